import copy
import json
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

import ballvision
from ballvision.core.dataset import Sample
from ballvision.data.labels import LabelledPhoto, Shape
from ballvision.evaluation.matching import match
from ballvision.evaluation.training_result import Choice, TrainingResult
from ballvision.scenes.striped import write_striped_photos
from ballvision.training import finetune, tiny_learner
from ballvision.training.contest import Contest
from ballvision.training.examples import IGNORED
from ballvision.training.own_photos import _split_anew, input_sizes_for, read_own_photos
from ballvision.training.shipped import load_net
from ballvision.training.tiny_learner import TinyLearner
from ballvision.training.transfer import Resemblance, ShippedRival

NAME = "<b>blå</b> ball"


@pytest.fixture(scope="module")
def striped(tmp_path_factory):
    write_striped_photos(folder := tmp_path_factory.mktemp("striped"), 15, seed=1)
    return folder


@pytest.fixture
def folder(striped, tmp_path):
    return Path(shutil.copytree(striped, tmp_path / "photos"))


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*")}


def test_it_learns_a_new_ball_under_the_users_name(folder, tmp_path, monkeypatch, shoot):
    usual = TinyLearner.schedule  # by steps, so that a slow machine learns as much as a fast one
    monkeypatch.setattr(
        TinyLearner, "schedule", lambda *time: replace(usual(*time), steps=400, checkpoints=2)
    )
    rows = [f"{n:04}.jpg\t{'test' if n > 11 else 'train'}" for n in range(15)]
    (folder / "files.tsv").write_text("\n".join(["file\tsplit", *rows]))
    originals, out = contents(folder), tmp_path / "new" / "mine.onnx"
    monkeypatch.setattr(tiny_learner, "_MOST_READYING", 8)
    result = finetune.train(folder, out, minutes=60, rename=f"striped={NAME}")

    shot = shoot("striped", "silver", "striped")
    assert sorted(ballvision.load(out)(shot.image).label) == [NAME, NAME]
    assert result.choice.shipped_share < 0.2
    assert result.history[-1]["heat"] < result.history[1]["heat"]
    assert [each.sample.name for each in result.after["test"]] == [
        f"00{n}.jpg" for n in (12, 13, 14)
    ]
    assert contents(folder) == originals
    assert sorted(path.name for path in out.parent.iterdir()) == ["mine.html", "mine.onnx"]
    page = result.report.read_text(encoding="utf-8")
    assert "&lt;b&gt;blå" in page
    assert "<b>" not in page


def test_a_known_ball_keeps_half_the_shipped_weights_unless_val_objects(plain_photos, tmp_path):
    own = read_own_photos(plain_photos, (), ())
    net = finetune._resemblance(own).head_start(load_net())
    contest, bias = Contest(net, own, tmp_path), net.finder.head.bias.data
    start = bias[4].item()
    bias[4] += 1
    assert contest.draw_back() == pytest.approx(0.5, abs=0.05)
    assert bias[4].item() == pytest.approx(start + 0.5, abs=0.05)

    # The same net with these signs turned works as well, but the mean of the two is blind.
    net.finder.down8[1][0].weight.data.neg_()
    net.finder.down8[1][1].running_mean.neg_()
    net.finder.down8[1][1].weight.data.neg_()
    tuned = copy.deepcopy(net.state_dict())
    assert contest.draw_back() == 0
    torch.testing.assert_close(net.state_dict(), tuned)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_keeps_the_old_model_and_resumes(folder, tmp_path, cli, stop):
    (tmp_path / "mine.onnx").write_bytes(b"the earlier model")
    command = [sys.executable, "-m", "ballvision", "train", folder, "--minutes", "0.6"]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not (saved := list(tmp_path.glob("mine.training/[!.]*.pt"))):
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.02)
        process.send_signal(stop)
        errors = process.stderr.read()
    assert "Traceback" not in errors
    assert ("--resume" in errors) == (stop == signal.SIGINT)
    assert (tmp_path / "mine.onnx").read_bytes() == b"the earlier model"
    step = torch.load(saved[0], weights_only=True)["step"]
    if stop == signal.SIGINT:
        with pytest.raises(ballvision.BallvisionError, match="Add --resume"):
            finetune.train(folder, tmp_path / "mine.onnx")
        with pytest.raises(ballvision.BallvisionError, match="have changed"):
            finetune.train(folder, tmp_path / "mine.onnx", rename=["striped=x"], resume=True)
        result = finetune.train(folder, tmp_path / "mine.onnx", minutes=0.05, resume=True)
        assert result.history[1]["step"] == step
    else:
        assert "Resuming" in cli("train", folder, "--minutes", 0.05, "--resume").stderr
    assert ballvision.load(tmp_path / "mine.onnx").labels == ("striped",)
    assert not (tmp_path / "mine.training").exists()


def test_two_processes_train_one_model(folder, tmp_path):
    launch = [
        "torch.distributed.run",
        "--standalone",
        "--local-addr=127.0.0.1",
        "--nproc-per-node=2",
    ]
    command = ["-m", "ballvision", "train", folder, "--minutes", "0.3", "--json"]
    told = subprocess.check_output([sys.executable, "-m", *launch, *command], cwd=tmp_path)
    assert json.loads(told)["model"] == "mine.onnx"
    page = (tmp_path / "mine.html").read_text(encoding="utf-8")
    assert " x2<" in page
    assert "of 32 tiles" in page
    assert ballvision.load(tmp_path / "mine.onnx").labels == ("striped",)


def shape(points, kind="rectangle", label="striped"):
    return [{"label": label, "points": points, "shape_type": kind}]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda f: (f / "0003.json").write_text("{"), r"0003\.json"),
        (lambda f: edit(f / "0003.json", imageWidth=99), r"0003\.json"),
        (lambda f: edit(f / "0003.json", shapes=shape([[900, 9], [950, 50]])), r"0003\.json"),
        (lambda f: edit(f / "0003.json", shapes=shape([[9, 9]], "point")), r"0003\.jpg.*point"),
        (lambda f: (f / "0003.jpg").write_bytes((f / "0003.jpg").read_bytes()[:2000]), "0003"),
        (lambda f: [path.unlink() for path in f.glob("*.json")], "no labels"),
        (lambda f: [edit(path, shapes=[]) for path in f.glob("*.json")], "at least two"),
        (lambda f: (f.parent / "mine.html").write_text("my page"), r"mine\.html"),
    ],
)
def test_bad_input_is_named_before_training(folder, tmp_path, monkeypatch, spoil, message):
    monkeypatch.setattr(finetune, "fit", None)
    spoil(folder)
    with pytest.raises(ballvision.BallvisionError, match=message):
        finetune.train(folder, tmp_path / "mine.onnx", minutes=0.3)


def test_unlabelled_and_test_photos_are_not_trained_on(folder):
    rows = [f"{n:04}.jpg\t{'test' if n > 11 else 'train'}" for n in range(15)]
    (folder / "files.tsv").write_text("\n".join(["file\tsplit", *rows]))
    (folder / "0000.json").unlink()
    splits = read_own_photos(folder, (), ()).splits
    assert splits["val"]
    used = sorted(photo.name for photo in splits["train"] + splits["val"])
    assert used == [f"{n:04}.jpg" for n in range(1, 12)]


@pytest.mark.parametrize("empties", [2, 40])
def test_no_place_is_trained_on_as_empty_while_its_balls_are_held_out(empties):
    ball, counts = [Shape.sized("a", 0, 0, 9, 9)], {"home": (30, 10), "school": (8, empties)}
    photos = [
        LabelledPhoto(Path(f"{place}-{n}.jpg"), "", (9, 9), ball * (n < balls), "", place)
        for place, (balls, others) in counts.items()
        for n in range(balls + others)
    ]
    held = _split_anew(photos)[0]
    train = [photo for photo in photos if photo.path not in held]
    assert {p.recording for p in train} == {p.recording for p in train if p.shapes}
    assert 0.1 <= len(held) / len(photos) <= 0.35


def test_a_run_stopped_on_the_earlier_split_finds_its_checkpoint(folder, tmp_path):
    rows = [f"{n:04}.jpg\ttrain\t{'school' if n > 10 else 'home'}" for n in range(15)]
    (folder / "files.tsv").write_text("\n".join(["file\tsplit\trecording", *rows]))
    for number in (0, 13, 14):
        edit(folder / f"{number:04}.json", shapes=[])
    earlier = read_own_photos(folder, (), (), empties_apart=True).fingerprint()
    assert earlier != read_own_photos(folder, (), ()).fingerprint()
    (tmp_path / "mine.training").mkdir()
    (tmp_path / "mine.training" / f"{earlier}.pt").write_text("found, if not loaded")
    with pytest.raises(ballvision.BallvisionError, match=rf"{earlier}\.pt: damaged"):
        finetune.train(folder, tmp_path / "mine.onnx", minutes=0.05, resume=True)


@pytest.mark.parametrize(
    ("width", "ball", "sizes"),
    [(160, 6, (320, 80)), (4000, 400, (320, 80)), (800, 11, (640, 160)), (4000, 9, (1280, 320))],
)
def test_smaller_balls_get_a_larger_input(width, ball, sizes):
    photo = LabelledPhoto(None, "", (width, 100), [Shape.sized("a", 0, 0, ball, ball)], "", "")
    assert input_sizes_for([photo]) == sizes


def test_rendered_balls_stand_in_only_for_a_class_that_they_clearly_are(victims):
    chances = [[0.1, 0.8, 0.1, 0, 0, 0], [0.1, 0, 0, 0, 0, 0.9]]
    assert Resemblance(("a", "b"), np.array(chances), np.zeros(5)).rendered_classes() == [
        0,
        None,
        None,
        None,
        IGNORED,
    ]
    unfamiliar = Resemblance(("a",), np.array([[0.55, 0.3, 0, 0, 0, 0.15]]), np.zeros(5))
    assert unfamiliar.rendered_classes() == [None] * 5
    rival = ShippedRival(Resemblance(("alive",), np.array(chances[:1]), np.zeros(5)))
    assert (rival.preset, rival(victims.image).label.tolist()) == ("rescue", ["alive"])


def test_the_verdict_admits_to_no_gain_and_to_float():
    truth = ballvision.Detections.certain([[0, 0, 9, 9]], ["a"])
    hit, miss = (
        {"val": [match(Sample("", None, truth), (9, 9), found)]} for found in (truth, truth[:0])
    )

    def verdict(before, after, int8_f1):
        choice = Choice(0.5, 0.9, int8_f1)
        return " ".join(
            TrainingResult(None, None, {}, {}, choice, [], "all", before, after).verdict()
        )

    assert "no better" in verdict(hit, hit, 0.9)
    assert "no better" not in verdict(miss, hit, 0.9)
    assert "float" in verdict(miss, hit, 0.889)
    assert "float" not in verdict(miss, hit, 0.891)


def test_a_kind_that_a_class_holds_a_few_of_is_not_taught_as_no_ball():
    mostly_silver = np.array([[0.06, 0.8, 0.09, 0, 0, 0.05]])
    for black, role in ((4, IGNORED), (0, None)):
        resemblance = Resemblance(("ball",), mostly_silver, np.array([38, black, 0, 0, 0]))
        assert resemblance.rendered_classes()[:2] == [0, role]
