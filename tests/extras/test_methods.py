import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

import ballvision
from ballvision.data.formats import labelme
from ballvision.data.labels import LabelledPhoto, Shape
from ballvision.data.photos import write_photo
from ballvision.detectors.model_card import WholeFrameCard
from ballvision.nets.building import build
from ballvision.papers import keca
from ballvision.papers.catalog import RECIPES
from ballvision.study.catalyst_loop import catalyst_fit
from ballvision.training import finetune
from ballvision.training.fit import fit, start_accelerator
from ballvision.training.own_photos import read_own_photos
from ballvision.training.paper_learner import PaperLearner
from ballvision.training.paper_schedule import plateaus
from ballvision.training.paper_task import export_paper_net, torch_detector

UNET, RCNN = "unet-mobilenet_v2", "faster-rcnn-mobilenet_v3_320"
NEAR = 0.17  # metres: a ball as large as the smallest anchor, which seconds of training can learn


def small(name):
    return replace(RECIPES[name], tile_size=128, batch_size=4)


@pytest.fixture(scope="module")
def folder(tmp_path_factory, shoot):
    folder, photos = tmp_path_factory.mktemp("plain"), []
    for seed in range(10):
        shot = shoot(
            "tennis", size=(320, 240), seed=seed, sideways=0.01 * (seed - 5), distance=NEAR
        )
        write_photo(path := folder / f"{seed}.jpg", shot.image)
        shapes = [Shape("mine", tuple(shot.truth.xyxy[0].tolist()))]
        photos.append(LabelledPhoto(path, path.name, (320, 240), shapes, "", ""))
    labelme.write(folder, photos, ["mine"])
    return folder


@pytest.fixture(scope="module", params=[UNET, RCNN])
def trained(request, folder, tmp_path_factory):
    out = tmp_path_factory.mktemp("trained") / "m.onnx"
    learner = PaperLearner(small(request.param), read_own_photos(folder, (), ()), out.parent)
    schedule = replace(learner.schedule(), steps=60, checkpoints=2)
    job = learner.task, learner.draw, schedule, out.with_suffix(".pt")
    fit(*job, start_accelerator(), learner.review)
    learner.finish(out)
    return learner.task.net, out


def test_it_learns_and_its_file_agrees_with_torch(trained, shoot):
    net, path = trained
    exported = ballvision.load(path, confidence=0.3)
    original = replace(torch_detector(net, exported.card), confidence=0.3)
    for size in ((320, 240), (900, 700), (333, 400)):
        shot = shoot("tennis", size=size, seed=20, distance=NEAR)
        ours, theirs = exported(shot.image), original(shot.image)
        assert ours.label[0] == "mine"
        assert ours.center[0] == pytest.approx(shot.truth.center[0], abs=size[0] / 30)
        assert ours.xyxy == pytest.approx(theirs.xyxy, abs=0.5)
        assert ours.confidence == pytest.approx(theirs.confidence, abs=0.01)


@pytest.mark.parametrize("shape", [(1, 1, 3), (3, 2000, 3), (48, 64), (480, 640, 3)])
def test_any_frame_gives_boxes_inside_it(trained, shape):
    for confidence in (0, 1):
        balls = ballvision.load(trained[1], confidence=confidence)(np.full(shape, 99, np.uint8))
        assert (balls.xyxy >= 0).all() and (balls.xyxy[:, 2:] <= shape[1::-1]).all()
    assert not len(balls)


def test_the_file_runs_without_torch(trained, folder, tmp_path):
    code = (
        "import sys; sys.modules['torch'] = None; from ballvision.cli.app import main; "
        "sys.argv[0] = 'ballvision'; main()"
    )
    for command in (["detect", folder / "3.jpg"], ["evaluate", folder, "--split", "all"]):
        arguments = [sys.executable, "-c", code, *command, "--model", trained[1], "--json"]
        told = json.loads(subprocess.check_output(arguments, cwd=tmp_path))
        assert told.get("photos", 10) == 10 and told.get("width", 320) == 320


def test_train_writes_a_method_under_the_users_name(folder, tmp_path, cli):
    (told,) = cli("train", folder, "--method", UNET.upper(), "--minutes", 0.1, "--json").lines
    assert (told["settings"]["Method"], told["precision"]) == (UNET, "float")
    assert ballvision.load(tmp_path / "mine.onnx").labels == ("mine",)
    page = (tmp_path / "mine.html").read_text(encoding="utf-8")
    assert "timm/mobilenetv2_100" in page and "Team Airborne" not in page


@pytest.mark.parametrize(
    ("method", "message"), [("unet", "no such method"), ("hough-50-40-50", "needs no training")]
)
def test_a_wrong_method_is_named(folder, tmp_path, method, message):
    with pytest.raises(ballvision.BallvisionError, match=message):
        finetune.train(folder, tmp_path / "m.onnx", method=method)


@pytest.mark.parametrize("name", [UNET, RCNN])
def test_missing_weights_stop_the_run(name, monkeypatch):
    def refuse(*arguments, **options):
        raise OSError("offline")

    monkeypatch.setattr("timm.models._builder.load_pretrained", refuse)
    with pytest.raises(ballvision.BallvisionError, match="could not be fetched"):
        build(RECIPES[name], ["ball"])


def test_torchvisions_backbone_computes_what_timms_does():
    import timm

    frames = torch.rand(1, 3, 64, 64)
    theirs = timm.create_model(RECIPES[RCNN].net.backbone, pretrained=True).eval()
    ours = build(RECIPES[RCNN], ["ball"]).backbone(frames)["1"]
    assert torch.allclose(ours, theirs.forward_features(frames), atol=1e-2)


@pytest.mark.parametrize("name", ["unet-vgg11", "unet-dpn68", "unet-xception", "unet-densenet121"])
def test_the_other_families_export(name, tmp_path):
    net, card = (
        build(RECIPES[name], "ab", pretrained=False),
        WholeFrameCard(("a", "b"), 96, 0, "masks"),
    )
    export_paper_net(net, card, tmp_path / "m.onnx")
    pixels = np.random.default_rng(0).integers(255, size=(1, 64, 96, 3), dtype=np.uint8)
    (ours,) = ballvision.load(tmp_path / "m.onnx").run(pixels)
    assert ours == pytest.approx(torch_detector(net, card).run(pixels)[0], abs=1e-3)


def test_catalyst_trains_as_our_loop_does_and_resumes(folder, tmp_path):
    def job(checkpoint):
        learner = PaperLearner(small(UNET), read_own_photos(folder, (), ()), tmp_path)
        return learner.task, learner.draw, learner.schedule(epochs=2), tmp_path / checkpoint

    def review(progress):
        return {"merit": progress}

    def review_once(progress):
        return review(progress) if progress < 1 else sys.exit()

    ours = fit(*job("ours.pt"), start_accelerator(), review)
    with pytest.raises(SystemExit):
        catalyst_fit(*job("catalyst.pt"), review_once)
    theirs = catalyst_fit(*job("catalyst.pt"), review)
    assert [pytest.approx(record, rel=1e-3) for record in ours.history] == theirs.history


def test_two_reviews_without_a_gain_are_a_plateau():
    assert [plateaus([5, 6, 6, 4, 7, 1, 1, 1][:n]) for n in range(9)] == [0, 0, 0, 0, 1, 1, 1, 2, 2]


def test_each_ablation_changes_one_setting():
    base = vars(RECIPES[UNET].net)
    changed = [vars(each.net).items() - base.items() for each in keca.ablations(RECIPES[UNET])]
    assert [name for ((name, _),) in changed] == [
        "dice",
        "jaccard",
        "bce",
        "dropout",
        "frozen_norm",
    ]
