import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

import ballvision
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


def small(name):
    return replace(RECIPES[name], tile_size=128, batch_size=4)


def test_train_writes_a_method_under_the_users_name(plain_photos, tmp_path, cli):
    (told,) = cli("train", plain_photos, "--method", UNET.upper(), "--minutes", 0.1, "--json").lines
    assert (told["settings"]["Method"], told["precision"]) == (UNET, "float")
    assert ballvision.load(tmp_path / "mine.onnx").labels == ("mine",)
    page = (tmp_path / "mine.html").read_text(encoding="utf-8")
    assert "timm/mobilenetv2_100" in page and "Team Airborne" not in page


@pytest.mark.parametrize(
    ("method", "message"), [("unet", "no such method"), ("hough-50-40-50", "needs no training")]
)
def test_a_wrong_method_is_named(plain_photos, tmp_path, method, message):
    with pytest.raises(ballvision.BallvisionError, match=message):
        finetune.train(plain_photos, tmp_path / "m.onnx", method=method)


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


def test_catalyst_trains_as_our_loop_does_and_resumes(plain_photos, tmp_path):
    def job(checkpoint):
        learner = PaperLearner(small(UNET), read_own_photos(plain_photos, (), ()), tmp_path)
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
