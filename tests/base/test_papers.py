import json

import cv2
import numpy as np
import pytest

from ballvision import BallvisionError
from ballvision.detectors.decode import from_boxes, from_circles, from_masks
from ballvision.detectors.model_card import WholeFrameCard
from ballvision.evaluation.latency import Timing
from ballvision.evaluation.overlap import dice, iou
from ballvision.evaluation.timing_file import read_timings, timing_record
from ballvision.papers import keca_reported as reported
from ballvision.papers.catalog import RECIPES, methods


def test_every_method_of_table_7_is_listed():
    assert set(reported.TABLE_7) <= {method["name"] for method in methods()}
    assert sum(name.startswith("unet-") for name in RECIPES) == 22


def test_our_iou_follows_from_our_dice_as_in_the_papers_columns():
    tables = (reported.TABLE_3, reported.TABLE_4, reported.TABLE_5, reported.TABLE_6)
    pairs = [pair for table in tables for row in table.values() for pair in (row[:2], row[2:])]
    for theirs in [*pairs, *(row[:2] for row in reported.TABLE_7.values())]:
        areas = 1, 1, theirs[0]
        assert (dice(*areas), iou(*areas)) == pytest.approx(theirs, abs=4e-4)


def test_each_patch_of_a_mask_is_a_ball_in_the_callers_pixels():
    chances = np.zeros((1, 2, 32, 32), np.float32)
    chances[0, 0, 2:6, 2:8], chances[0, 1, 10:20, 20:30] = 0.7, 0.9
    chances[0, 0, 26:, :] = 1  # in the padding
    balls = from_masks([chances], (32, 24), (64, 48), ("a", "b"), 0.5)
    assert balls.label.tolist() == ["b", "a"]
    assert balls.xyxy.tolist() == [[40, 20, 60, 40], [4, 4, 16, 12]]
    assert balls.mask.shape == (2, 48, 64) and balls[1].mask.sum() == 12 * 8
    assert len(from_masks([chances], (32, 24), (64, 48), ("a", "b"), 0.8)) == 1


def test_boxes_in_the_padding_are_dropped():
    outputs = np.array([[0, 20, 8, 30], [0, 25, 8, 32]]), np.array([0.9, 0.8]), np.array([1, 0])
    balls = from_boxes(outputs, (32, 24), (64, 48), ("a", "b"), 0.5)
    assert (balls.xyxy.tolist(), balls.label.tolist()) == ([[0, 40, 16, 48]], ["b"])


@pytest.mark.parametrize(
    ("key", "value"),
    [("decoder", '"x"'), ("decoder", "{}"), ("input_size", "1e9"), ("classes", "[]")],
)
def test_damaged_metadata_is_named(key, value):
    metadata = WholeFrameCard(("a",), 320, 0.5, "masks").to_metadata()
    with pytest.raises(BallvisionError, match=r"m\.onnx"):
        WholeFrameCard.from_metadata(metadata | {f"ballvision.{key}": value}, "m.onnx")


def test_a_timing_file_reads_back_or_is_named(tmp_path):
    timing = Timing("m", 1.0, 2.0, 3.0, 20, None, {"now": ["throttled"], "since_boot": []})
    record, path = timing_record([timing], 1, (640, 480)), tmp_path / "pi.json"
    path.write_text(json.dumps(record), encoding="utf-8-sig")
    (row,) = read_timings(path)
    assert (row["method"], row["median_ms"], row["throttled"]) == ("m", 2, True)
    for damaged in ("", "[]", "{}", json.dumps(record | {"format_version": 2})):
        path.write_text(damaged)
        with pytest.raises(BallvisionError, match=r"pi\.json"):
            read_timings(path)


def test_a_round_patch_is_surer_than_a_bar_and_a_speck_is_gone():
    chances = np.zeros((64, 96), np.float32)
    cv2.circle(chances, (20, 30), 10, 1, cv2.FILLED)
    chances[10:16, 40:90] = chances[50, 50] = 1
    balls = from_circles([chances[None, None]], (96, 64), (192, 128), ("a",), 0)
    assert len(balls) == 2 and balls.confidence[0] > 0.85 > 0.3 > balls.confidence[1]
    assert balls.xyxy[0] == pytest.approx([20, 40, 62, 82], abs=1)
    assert not len(from_circles([0 * chances[None, None]], (96, 64), (96, 64), ("a",), 0))


def test_an_instances_mask_fills_its_own_box():
    left_half = np.float32([[[1, 1, 0, 0]] * 4])
    outputs = np.array([[4, 4, 12, 8]]), np.array([0.9]), np.array([0]), left_half
    (mask,) = from_boxes(outputs, (32, 24), (64, 48), ("a",), 0.5).mask
    assert mask[8:16, 8:16].all() and mask.sum() == 64
