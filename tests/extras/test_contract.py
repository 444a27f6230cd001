"""What holds for every detector."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

import ballvision
from ballvision.papers.catalog import RECIPES
from ballvision.training.fit import fit, start_accelerator
from ballvision.training.own_photos import read_own_photos
from ballvision.training.paper_learner import PaperLearner
from ballvision.training.paper_task import torch_detector

NEAR = 0.17  # metres, as in `plain_photos`
SMALL = {"tile_size": 128, "batch_size": 4}
LEARNERS = {  # steps, and changes that make a step quick
    "unet-mobilenet_v2": (60, SMALL),
    "faster-rcnn-mobilenet_v3_320": (60, SMALL),
    "yolov5s-z": (200, SMALL),
    "color-contour": (4, {}),
    "cascade": (40, {}),
    "pixel-network": (100, {}),
    "pixel-network-kmeans": (100, {}),
}
# These take minutes to learn anything, so the study shows that, and here they take one step.
SLOW = [name for name, each in RECIPES.items() if each.paper != "keca" and name not in LEARNERS]
READY = ["tennis", "hough-50-40-50"]


@pytest.fixture(scope="module")
def made(plain_photos, tmp_path_factory):
    """From a name to the model and its torch original."""
    known = {name: (name, None) for name in READY}

    def make(name):
        if name not in known:
            steps, changes = LEARNERS.get(name, (1, SMALL | {"batch_size": 2}))
            out, own = (
                tmp_path_factory.mktemp("made") / "m.onnx",
                read_own_photos(plain_photos, (), ()),
            )
            learner = PaperLearner(replace(RECIPES[name], **changes), own, out.parent)
            schedule = replace(learner.schedule(), steps=steps, checkpoints=1)
            fit(learner.task, learner.draw, schedule, out.with_suffix(".pt"), start_accelerator())
            for head in getattr(learner.task.net, "heads", []) if name in SLOW else []:
                head.bias.data.view(3, -1)[:, 4] = torch.tensor([1, -9, -9])  # or it finds no box
            learner.finish(out)
            known[name] = out, learner.task.net
        return known[name]

    return make


def at_the_edge(shot):
    shift = int(shot.truth.xyxy[0, 0]) - 1
    return np.roll(shot.image, -shift, axis=1), shot.truth.center[0] - (shift, 0)


@pytest.mark.parametrize("name", [*LEARNERS, "tennis"])
def test_it_finds_a_plain_ball_at_any_size_and_at_the_edge(name, made, shoot):
    detector = ballvision.load(made(name)[0], confidence=0.05)
    for size in ((320, 240), (900, 700), (333, 400)):
        shot = shoot("tennis", size=size, seed=21, distance=NEAR)
        for image, center in ((shot.image, shot.truth.center[0]), at_the_edge(shot)):
            surest = detector(image)[:4]  # after seconds of training, a shadow may come first
            assert np.linalg.norm(surest.center - center, axis=1).min() < shot.truth.radius[0]


@pytest.mark.parametrize("name", [*LEARNERS, *SLOW])
def test_the_file_agrees_with_torch(name, made, shoot):
    path, net = made(name)
    exported = ballvision.load(path, confidence=0)
    original = replace(torch_detector(net, exported.card), confidence=0)
    for size in ((320, 240), (333, 400)):
        image = shoot("tennis", size=size, seed=21, distance=NEAR).image
        ours, theirs = exported(image), original(image)[:1]
        assert np.abs(ours.xyxy - theirs.xyxy).max(axis=1).min() < 0.5
        assert ours.confidence[0] == pytest.approx(theirs.confidence[0], abs=0.01)
        assert exported.labels == ("mine",)
        assert (ours.mask is None) == (not name.startswith(("unet", "mask")))


@pytest.mark.parametrize("name", [*LEARNERS, *SLOW, *READY])
def test_any_frame_gives_boxes_inside_it(name, made, shoot):
    detector = ballvision.load(made(name)[0], confidence=0)
    blanks = [np.full(shape, 99, np.uint8) for shape in [(1, 1, 3), (3, 2000, 3), (48, 64)]]
    for image in [*blanks, at_the_edge(shoot("tennis", seed=21, distance=NEAR))[0][:, 20:]]:
        balls, shape = detector(image), image.shape
        assert (balls.xyxy >= 0).all() and (balls.xyxy[:, 2:] <= shape[1::-1]).all()


@pytest.mark.parametrize("name", [*LEARNERS, *READY])
def test_an_empty_floor_has_no_sure_ball(name, made, shoot):
    assert not len(ballvision.load(made(name)[0], confidence=0.8)(shoot(size=(320, 240)).image))


@pytest.mark.parametrize("name", ["unet-mobilenet_v2", "yolov5s-z", "cascade", "pixel-network"])
def test_the_file_runs_without_torch(name, made, plain_photos, tmp_path):
    code = (
        "import sys; sys.modules['torch'] = None; from ballvision.cli.app import main; "
        "sys.argv[0] = 'ballvision'; main()"
    )
    for command in (
        ["detect", plain_photos / "3.jpg"],
        ["evaluate", plain_photos, "--split", "all"],
    ):
        arguments = [sys.executable, "-c", code, *command, "--model", made(name)[0], "--json"]
        told = json.loads(subprocess.check_output(arguments, cwd=tmp_path))
        assert told.get("photos", 10) == 10 and told.get("width", 320) == 320
