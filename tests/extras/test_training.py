import itertools
import os
from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import onnx
import pytest
import torch

import ballvision
from ballvision.core.geometry import box_iou
from ballvision.detectors.grid import finder_input, fit_within, peaks
from ballvision.nets.tiny import TinyNet
from ballvision.training import export, real_photos
from ballvision.training.augment import level_tile, photo_tile, scene_tile, vary
from ballvision.training.bank import Bank, render_shard
from ballvision.training.examples import IGNORED, Example
from ballvision.training.export import Calibration
from ballvision.training.fit import fit, start_accelerator
from ballvision.training.kinds import FAMILIES, FAMILY_OF_KIND, KINDS, PRESETS
from ballvision.training.mixture import Mixture
from ballvision.training.negatives import dyed
from ballvision.training.optimizer import ConvOptimizer
from ballvision.training.pool import Pool
from ballvision.training.rounding import round_kernels
from ballvision.training.schedule import Schedule
from ballvision.training.shipped import export_presets, load_net, save_net
from ballvision.training.targets import finder_targets
from ballvision.training.task import DetectorTask

SCHEDULE = Schedule(steps=6, batch_size=2, checkpoints=2)


@pytest.fixture(scope="module")
def mixture(tmp_path_factory):
    render_shard(path := tmp_path_factory.mktemp("bank") / "scenes.npy", 0, 40, [])
    return Mixture(Bank([path]), [])


def fresh_net():
    torch.manual_seed(0)
    return TinyNet(FAMILIES, len(KINDS))


def trained(draw, checkpoint, schedule=SCHEDULE, **hooks):
    task = DetectorTask(net := fresh_net(), FAMILY_OF_KIND)
    fit(task, draw, schedule, checkpoint, start_accelerator(), **hooks)
    return net


@pytest.mark.parametrize("cut", [scene_tile, photo_tile, level_tile])
def test_boxes_follow_every_augmentation(cut):
    image = cv2.circle(np.zeros((192, 256, 3), np.uint8), (215, 40), 25, (255, 255, 255), -1)
    example, checked = Example(image, np.array([[190, 15, 241, 66]], np.float32), np.array([0])), 0
    for seed in range(80):
        tile = vary(rng := np.random.default_rng(seed), cut(rng, example))
        if tile.kinds.tolist() == [0]:
            left, top, width, height = cv2.boundingRect(
                (tile.image[..., 1] > tile.image[..., 1].max() * 0.7).view(np.uint8)
            )
            assert tile.boxes[0] == pytest.approx([left, top, left + width, top + height], abs=4)
            checked += 1
    assert checked > 40


def test_dye_colours_one_thing_like_a_ball():
    image = np.full((20, 40, 3), (200, 60, 60), np.uint8)
    image[:, 20:] = 10
    for seed in range(10):
        painted = dyed(np.random.default_rng(seed), image)
        is_changed = (painted != image).any(axis=2)
        blue, _, red = painted[is_changed].T
        assert is_changed.mean() == 0.5 and (red > blue).all()


def test_a_pasted_ball_is_asked_for_only_where_it_shows():
    image = cv2.circle(np.full((192, 256, 3), 250, np.uint8), (100, 100), 31, (9, 9, 9), -1)
    black = Example(image, np.array([[70, 70, 130, 130]], np.float32), np.array([1]))
    mixture = Mixture(SimpleNamespace(draw=lambda rng: black), [])

    def kinds_pasted_on(grey):
        kinds = []
        for seed in range(40):
            tile = Example(np.full((160, 224, 3), grey, np.uint8), black.boxes[:0], black.kinds[:0])
            kinds += mixture._pasted(np.random.default_rng(seed), tile, 1).kinds.tolist()
        return kinds

    assert kinds_pasted_on(200).count(1) > 30
    assert kinds_pasted_on(9) == [IGNORED] * 40


def test_int8_upsampling_by_copies_equals_resizing(mixture, tmp_path, monkeypatch):
    net, calibration, grids = load_net(), Calibration.drawn(mixture, 8), []
    card, path = export.card_for(("ball",), (320,), 0.5), tmp_path / "net.onnx"
    for resizes in (0, 2):
        export.export(net, path, card, [0, 1], [[0]], calibration)
        branches = onnx.load(path).graph.node[0].attribute
        assert sum(node.op_type == "Resize" for b in branches for node in b.g.node) == resizes
        grids.append(ballvision.load(path).finder(calibration.frames))
        monkeypatch.setattr(export, "without_resizes", lambda graph: graph.node)
    assert np.array_equal(*grids)


def test_muon_steps_without_bfloat16():
    net = fresh_net().to(memory_format=torch.channels_last)
    for parameter in net.parameters():
        parameter.grad = torch.randn_like(parameter)
    with torch.profiler.profile(record_shapes=True) as profile:
        ConvOptimizer(net, 0, muon=True).step(1e-3)
    products = [event for event in profile.events() if event.name == "aten::addmm"]
    assert {event.input_dtypes[0] for event in products} == {"float"}


def test_finder_targets_decode_to_their_boxes():
    boxes = np.array(
        [[3, 4, 9, 10], [50, 30, 170, 150], [180, 20, 210, 45], [10, 100, 30, 120]], np.float32
    )
    targets = finder_targets(
        [Example(None, boxes, np.array([0, 1, 2, IGNORED]))], FAMILY_OF_KIND, 20, 28
    )
    grid = np.vstack([targets.terms[0], targets.heat[0] - 0.99])
    found = np.array([box for _, box in peaks(grid, 0.5, 9)])
    assert box_iou(boxes, found).max(axis=1) == pytest.approx([1, 1, 1, 0], abs=1e-3)
    assert targets.heat_weight[0, 0, 13, 2] == 0


def test_training_moves_every_weight_and_resumes_exactly(mixture, tmp_path):
    whole, drawn = trained(mixture, tmp_path / "whole.pt"), []
    for (name, before), after in zip(
        fresh_net().named_parameters(), whole.parameters(), strict=True
    ):
        assert not torch.equal(before, after.cpu()), name

    def interrupted(rng):
        drawn.append(1)
        if len(drawn) == 9:
            raise KeyboardInterrupt
        return mixture(rng)

    with pytest.raises(KeyboardInterrupt):
        trained(interrupted, tmp_path / "broken.pt")
    resumed = trained(interrupted, tmp_path / "broken.pt")
    assert len(drawn) == 9 + 6
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict())
    with pytest.raises(ballvision.BallvisionError, match="other settings"):
        trained(mixture, tmp_path / "whole.pt", replace(SCHEDULE, steps=7))


def test_training_ends_with_its_best_checkpoint(mixture, tmp_path):
    schedule = replace(SCHEDULE, checkpoints=3)
    merits = iter([0.2, 0.9, 0.5])
    best = trained(mixture, tmp_path / "a.pt", schedule, review=lambda _: {"merit": next(merits)})

    def stop_at_the_second(progress, record):
        if record and record["step"] == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        trained(mixture, tmp_path / "b.pt", schedule, watch=stop_at_the_second)
    second = torch.load(tmp_path / "b.pt", weights_only=True)["task"]
    torch.testing.assert_close(best.state_dict(prefix="net."), second)


def test_a_checkpoint_cannot_run_code(mixture, tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"version": Trap()}, tmp_path / "trap.pt")
    with pytest.raises(ballvision.BallvisionError, match=r"trap\.pt: damaged"):
        trained(mixture, tmp_path / "trap.pt")
    assert not (tmp_path / "ran").exists()


def test_a_pool_renews_itself_within_its_memory():
    items = ([Example(np.zeros(10, np.uint8), None, number)] for number in itertools.count())
    pool, rng = Pool(items, share=1, most_bytes=35), np.random.default_rng(0)
    pool.fill(60)
    assert len(pool.items) == 3
    assert max(pool.draw(rng)[0].kinds for _ in range(50)) > 10
    assert len(pool.items) == 3


def test_rounded_kernels_are_on_the_int8_grid_and_keep_their_sums():
    net, exact = fresh_net(), fresh_net()
    net.judge.summary[0].weight.data[0] = 0
    round_kernels(net)
    assert not net.judge.summary[0].weight[0].any()
    for name in ("judge.features.0.weight", "finder.down8.1.0.weight"):
        rounded, before = net.get_parameter(name), exact.get_parameter(name)
        step = rounded.abs().amax(dim=(1, 2, 3), keepdim=True) / 64
        levels, errors = rounded / step, (rounded - before) / step
        assert torch.allclose(levels, levels.round(), atol=1e-3)
        assert errors.abs().max() < 1 and errors.sum(dim=(2, 3)).abs().max() < 0.501


def test_exports_agree_with_torch_and_with_the_shipped_files(mixture, tmp_path, shoot):
    save_net(load_net(), tmp_path / "again.safetensors")
    net = load_net(tmp_path / "again.safetensors")
    export_presets(net, tmp_path / "float")
    export_presets(net, tmp_path / "int8", Calibration.drawn(mixture, 64))
    image = shoot("silver", "black", "tennis", "soccer").image

    frame = finder_input(fit_within(image, 320))[None]
    grid = net.finder(torch.from_numpy(frame).permute(0, 3, 1, 2).float()).detach()
    exported = ballvision.load(tmp_path / "float/rescue.onnx").finder(frame)
    assert np.allclose(exported, grid[:, :5], atol=1e-3)

    for name in PRESETS:
        shipped = ballvision.load(name)
        expected = shipped(image)
        for kind in ("float", "int8"):
            detector = ballvision.load(tmp_path / kind / f"{name}.onnx")
            balls = detector(image)
            assert detector.card == shipped.card
            assert sorted(balls.label) == sorted(expected.label)
            assert box_iou(expected.xyxy, balls.xyxy).max(axis=1).min() > 0.9


def test_shipped_weights_read_only_the_allowed_train_splits(monkeypatch, tmp_path):
    opened = []
    monkeypatch.setattr(
        real_photos, "open_dataset", lambda path, split: opened.append((path.name, split)) or []
    )
    real_photos.allowed_photos(tmp_path)
    assert opened == [
        (name, "train") for name in ("rescue-airborne", "soccer-msl", "soccer-omni", "no-ball")
    ]
