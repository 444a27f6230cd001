import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import cv2
import numpy as np
import pytest

import ballvision
from ballvision.core.dataset import Sample
from ballvision.core.geometry import box_iou
from ballvision.detectors.loading import PRESET_NAMES, WEIGHTS
from ballvision.detectors.model_card import ModelCard
from ballvision.evaluation.scores import run, score
from ballvision.scenes.scene import Material

LABELS = {
    "rescue": ("silver", "black"),
    "tennis": ("tennis",),
    "soccer": ("soccer",),
    "all": ("silver", "black", "tennis", "soccer"),
}


@pytest.fixture(scope="module", params=PRESET_NAMES)
def detector(request):
    detector = ballvision.load(request.param)
    assert detector.labels == LABELS[request.param]
    return detector


def scored(detector, shots):
    return score(run(detector, [Sample("", lambda s=s: s.image, s.truth) for s in shots]))


def test_finds_its_balls_near_and_far(detector, shoot):
    distances = np.geomspace(0.2, 1.2, 16)
    shots = [shoot(*detector.labels, seed=seed, distance=d) for seed, d in enumerate(distances)]
    scores = scored(detector, shots)
    assert scores.counts.f1 >= 0.9
    assert scores.box_dice >= 0.9


@pytest.mark.parametrize("size", [(160, 120), (333, 517), (2000, 1125)])
def test_boxes_are_in_the_callers_pixels(detector, shoot, size):
    shots = [shoot(detector.labels[-1], size=size, seed=seed) for seed in range(3)]
    assert scored(detector, shots).counts.f1 == 1


@pytest.mark.parametrize("where", [{"sideways": 0.185}, {"distance": 0.035}])
def test_a_ball_cut_by_the_edge_or_very_close(detector, shoot, where):
    shots = [shoot(detector.labels[-1], seed=seed, **where) for seed in range(5)]
    assert scored(detector, shots).counts.hits >= 4
    boxes = np.vstack([detector(shot.image).xyxy for shot in shots])
    assert (boxes >= 0).all() and (boxes[:, 2:] <= (640, 480)).all()


@pytest.mark.parametrize("shape", [(480, 640, 3), (1, 1, 3), (3, 2000, 3), (2000, 3, 3), (48, 64)])
@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blank_frame_has_no_ball(detector, shape, level):
    assert detector(np.full(shape, level, np.uint8)).xyxy.shape == (0, 4)


def test_views_and_threads_change_nothing(victims):
    detector = ballvision.load("rescue")
    expected = detector(victims.image).records()
    frozen = victims.image.copy()
    frozen.flags.writeable = False
    views = [frozen, np.asfortranarray(frozen), frozen[..., ::-1].copy()[..., ::-1]] * 4
    with ThreadPoolExecutor(4) as pool:
        assert [balls.records() for balls in pool.map(detector, views)] == [expected] * 12
    assert ballvision.load(WEIGHTS / "rescue.onnx", threads=2)(frozen).records() == expected


def test_grey_frames_are_accepted(victims):
    balls = ballvision.load("rescue")(cv2.cvtColor(victims.image, cv2.COLOR_BGR2GRAY))
    assert sorted(balls.label) == ["black", "silver"]


@pytest.mark.parametrize("preset", ["tennis", "soccer"])
def test_yellow_balls_are_not_lost_to_their_resemblance(shoot, preset):
    felt = Material(np.array([0.04, 0.75, 0.7], np.float32), "felt")
    shot = shoot(
        "tennis",
        "soccer",
        distance=0.9,
        materials=[felt, replace(felt, pattern="plain", gloss=0.3)],
    )
    assert (
        (box_iou(shot.truth.xyxy, ballvision.load(preset)(shot.image).xyxy) > 0.5).any(axis=1).all()
    )


def test_a_preset_leaves_other_kinds_alone(shoot, victims):
    assert not ballvision.load("tennis")(victims.image)
    assert not ballvision.load("rescue")(shoot("tennis").image)


def test_confidence_is_a_threshold(victims):
    surest, second = ballvision.load("rescue")(victims.image).confidence.tolist()
    assert len(ballvision.load("rescue", confidence=(surest + second) / 2)(victims.image)) == 1


@pytest.mark.parametrize(
    "wrong",
    [
        None,
        "photo.jpg",
        np.zeros((9, 9, 3)),
        *(np.zeros(s, np.uint8) for s in [(3, 9, 9), (9, 9, 4), (0, 9, 3), (9,)]),
    ],
)
def test_a_wrong_array_says_what_was_expected(wrong):
    with pytest.raises(
        ValueError, match=r"expected a uint8 NumPy array of shape \(height, width, 3\)"
    ):
        ballvision.load("rescue")(wrong)


@pytest.mark.parametrize(
    "wrong", [{"threads": 0}, {"threads": 1.5}, {"confidence": 50}, {"confidence": np.nan}]
)
def test_wrong_settings_are_refused(wrong):
    with pytest.raises(ballvision.BallvisionError, match=f"expected {next(iter(wrong))}"):
        ballvision.load("rescue", **wrong)


def test_wrong_models_say_what_was_expected(tmp_path):
    with pytest.raises(ValueError, match="expected rescue, tennis, soccer"):
        ballvision.load("golf")
    good = (WEIGHTS / "rescue.onnx").read_bytes()
    for content, message in [
        (b"", "expected an ONNX model"),
        (good[:9000], "expected an ONNX model"),
        (good.replace(b"ballvision.format", b"somebodies.format"), "no ballvision metadata"),
        (good.replace(b'["silver", "black"]', b'["silver"]         '), "expected a ballvision net"),
    ]:
        (tmp_path / "bad.onnx").write_bytes(content)
        with pytest.raises(ValueError, match=f"bad.onnx.*{message}"):
            ballvision.load(tmp_path / "bad.onnx")


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("format_version", "3"),
        ("input_sizes", "[99999]"),
        ("input_sizes", "7"),
        ("classes", '"ab"'),
        ("confidence", "{"),
    ],
)
def test_damaged_metadata_is_refused(key, value):
    card = ballvision.load("rescue").card
    assert ModelCard.from_metadata(card.to_metadata(), "m.onnx") == card
    with pytest.raises(ValueError, match=r"m\.onnx"):
        ModelCard.from_metadata(card.to_metadata() | {f"ballvision.{key}": value}, "m.onnx")


def test_shipped_files_are_under_a_megabyte():
    sizes = {path.name: path.stat().st_size for path in WEIGHTS.iterdir()}
    assert {f"{name}.onnx" for name in PRESET_NAMES} < set(sizes)
    assert max(sizes.values()) < 1_000_000


def test_importing_does_no_work():
    code = "import sys, ballvision.cli.app; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
