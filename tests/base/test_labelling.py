import json
import os

import cv2
import numpy as np
import PIL.Image
import pytest

from ballvision import Detections
from ballvision.core.errors import InputError
from ballvision.core.geometry import box_iou
from ballvision.data.folders import read_collection
from ballvision.labelling.circles import circle_at, tighten
from ballvision.labelling.closeness import review, summary
from ballvision.labelling.practice import practice_folders
from ballvision.labelling.proposals import Proposer
from ballvision.labelling.session import Session

BALL = (60, 50, 160, 150)


class Stub:
    """Sees a silver ball a little off `BALL`, as surely as the photo's corner is bright."""

    labels, confidence = ("silver", "black"), 0.5

    def __call__(self, image):
        return Detections([(64, 52, 169, 155)], [image[0, 0, 0] / 255], ["silver"])


def scene(brightness=230, center=(110, 100), axes=(50, 50)):
    image = np.full((240, 320, 3), brightness, np.uint8)
    return cv2.ellipse(image, center, axes, 0, 0, 360, (20, 60, 30), -1, cv2.LINE_AA)


def fill(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
        cv2.imwrite(str(folder / name), scene())
    return folder


def labels(folder):
    photos = read_collection(folder).photos
    return {photo.name: [shape.name for shape in photo.shapes] for photo in photos}


def order(session):
    return [entry.sheet.photo.name for entry in session.entries]


def makers(path):
    return [shape["made_by"] for shape in json.loads(path.read_text())["shapes"]]


def iou(first, second):
    return box_iou(np.array([first]), np.array([second]))[0, 0]


def test_the_fit_tightens_a_loose_box():
    loose = (64, 52, 169, 155)
    assert iou(tighten(scene(), loose).box, BALL) > iou(loose, BALL) + 0.08


def test_a_ball_at_the_edge_gets_its_whole_circle():
    circle = tighten(scene(center=(20, 100)), (0, 50, 70, 150))
    assert circle == pytest.approx((20, 100, 50), abs=2)


def test_an_oval_ball_keeps_its_box():
    assert tighten(scene(axes=(70, 50)), (40, 50, 180, 150)) is None


@pytest.mark.parametrize("radius", [8, 30, 80])
def test_a_click_finds_a_ball_of_any_size(radius):
    circle = circle_at(scene(axes=(radius, radius)), 110 + radius / 4, 100)
    assert circle == pytest.approx((110.5, 100.5, radius + 0.5), abs=1 + radius / 12)


def test_least_certain_first(tmp_path):
    for name, brightness in [("a", 250), ("b", 135), ("c", 40), ("d", 100)]:
        cv2.imwrite(str(tmp_path / f"{name}.png"), scene(brightness))
    assert order(Session(tmp_path, Stub())) == ["b.png", "d.png", "c.png", "a.png"]


def test_only_finished_photos_are_labelled(tmp_path):
    session = Session(fill(tmp_path, "a.png", "b.png", "c.png", "d.png", "e.png"), Stub())
    session.add((200, 20, 240, 60), "black")
    session.accept()
    session.no_ball()
    session.delete(0)  # c has no shape now, but nobody has said that it has no ball
    session.go(3)
    session.move(0, (5, 0))
    assert labels(tmp_path) == {"a.png": ["silver", "black"], "b.png": []}
    assert makers(tmp_path / "a.json") == ["model", "person"]
    assert session.remaining == 3


def test_work_resumes_and_no_proposal_returns(tmp_path):
    session = Session(fill(tmp_path, "a.png", "b.png", "c.png"), Stub())
    session.no_ball()
    session.go(2)
    session.rename(0, "Nerf")
    resumed = Session(tmp_path, Stub())
    assert order(resumed) == ["a.png", "c.png", "b.png"] and resumed.position == 1
    assert [(s["label"], s["made_by"]) for s in resumed.page.shapes] == [("Nerf", "person")]
    assert "Nerf" in resumed.classes
    resumed.go(0)
    assert resumed.page.shapes == []


def test_undo_crosses_photos(tmp_path):
    session = Session(fill(tmp_path, "a.png", "b.png"), Stub())
    session.rename(0, "black")
    session.no_ball()
    session.undo()
    assert labels(tmp_path) == {} and session.remaining == 2
    assert (session.position, session.page.shapes[0]["label"]) == (0, "black")
    session.undo()
    assert session.page.shapes[0]["made_by"] == "model" and not list(tmp_path.rglob("*.json"))


def test_a_failed_save_leaves_the_old_labels(tmp_path, monkeypatch):
    session = Session(fill(tmp_path, "a.png"), Stub())
    session.accept()

    def full(_descriptor):
        raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError):
        session.delete(0)
    assert labels(tmp_path) == {"a.png": ["silver"]} and len(session.page.shapes) == 1
    assert sorted(os.listdir(tmp_path)) == ["a.json", "a.png"]


def test_a_second_session_cannot_overwrite_the_first(tmp_path):
    first, second = (Session(fill(tmp_path, "a.png"), Stub()) for _ in range(2))
    first.no_ball()
    with pytest.raises(InputError, match="another program"):
        second.accept()
    assert labels(tmp_path) == {"a.png": []}


def test_a_labelme_file_loses_nothing(tmp_path):
    polygon = {"label": "蓝", "points": [[1, 1], [30.125, 2], [9, 40]], "group_id": 4, "x": [1]}
    content = {"shapes": [polygon], "imagePath": "old.png", "flags": {"night": True}, "note": "é"}
    original = json.dumps(content).encode()
    (fill(tmp_path, "a.png") / "a.json").write_bytes(original)
    session = Session(tmp_path, Stub())
    session.accept()
    assert (tmp_path / "a.json").read_bytes() == original
    session.add(BALL, "蓝")
    session.move(1, scale=0.5)
    saved = json.loads((tmp_path / "a.json").read_bytes())
    assert saved["shapes"].pop()["shape_type"] == "circle" and content.items() <= saved.items()
    assert (tmp_path / ".labelling/originals/a.json").read_bytes() == original


def test_other_formats_are_only_read(tmp_path):
    (fill(tmp_path, "a.png", "b.png") / "a.txt").write_text("0 0.5 0.5 0.2 0.2")
    (tmp_path / "classes.txt").write_text("orange")
    session = Session(tmp_path, Stub())
    session.accept()
    session.go(0)
    with pytest.raises(InputError, match=r"a\.txt"):
        session.no_ball()
    assert labels(tmp_path) == {"a.png": ["orange"], "b.png": ["orange"]}
    assert not (tmp_path / "a.json").exists()


def test_broken_files_are_named_and_skipped(tmp_path):
    fill(tmp_path, "a.png", "b.png", "c.png", "d.png", "good.png")
    (tmp_path / ".labelling/drafts").mkdir(parents=True)
    broken = {
        "a.json": '{"shapes": [',
        "b.json": '{"shapes": [{"label": "x", "points": []}]}',
        "c.txt": "0 a b",
        ".labelling/drafts/d.png.json": "",
        "e.jpg": "no photo",
    }
    for name, text in broken.items():
        (tmp_path / name).write_text(text)
    session = Session(tmp_path, Stub())
    assert order(session) == ["good.png"]
    session.accept()
    for name, text in broken.items():
        assert sum(name.split("/")[-1] in problem for problem in session.problems) == 1
        assert (tmp_path / name).read_text() == text


def test_no_second_set_grows_beside_a_broken_one(tmp_path):
    (fill(tmp_path, "a.png") / "annotations.json").write_text('{"images": [')
    with pytest.raises(InputError, match=r"annotations\.json may hold labels"):
        Session(tmp_path, Stub())


def test_namesakes_and_sidecars_keep_their_own_files(tmp_path):
    names = ["a.jpg", "a.png", "b.png", "c.png", "day2/a.png", "day2/b.png"]
    (fill(tmp_path, *names) / "c.json").write_text('{"exposure": 3}')
    session = Session(tmp_path, Stub())
    for _ in names:
        session.rename(0, session.page.entry.sheet.photo.relative_to(tmp_path).as_posix())
        session.accept()
    assert labels(tmp_path) == {name: [name] for name in names}
    assert read_collection(tmp_path).problems == [] == Session(tmp_path, Stub()).problems
    assert (tmp_path / "c.json").read_text() == '{"exposure": 3}'


def test_a_large_turned_photo_is_labelled_upright(tmp_path):
    upright = cv2.circle(np.full((4000, 3000), 40, np.uint8), (900, 2800), 300, 250, -1)
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    PIL.Image.fromarray(np.rot90(upright)).save(tmp_path / "a.jpg", exif=exif)
    session = Session(tmp_path, Stub())
    session.add_at(950, 2760, "white")
    session.accept()
    (photo,) = read_collection(tmp_path).checked().photos
    assert iou(photo.shapes[0].box, (600, 2500, 1200, 3100)) > 0.9


def test_a_ball_cannot_leave_the_photo(tmp_path):
    session = Session(fill(tmp_path, "a.png"), Stub())
    with pytest.raises(InputError, match="at least a pixel"):
        session.move(0, (500, 0))


@pytest.mark.parametrize(
    ("classes", "in_use", "offered", "proposed"),
    [
        (None, [], ["silver", "black"], ["silver"]),
        (None, ["Black"], ["Black", "silver"], ["silver"]),
        (None, ["nerf"], ["nerf"], ["nerf"]),
        (["red", "Silver ball"], [], ["red", "Silver ball"], ["Silver ball"]),
        (["red", "RED", "blue"], [], ["red", "blue"], ["red"]),
        (["black"], [], ["black"], []),
    ],
)
def test_proposals_take_the_persons_names(tmp_path, classes, in_use, offered, proposed):
    proposer = Proposer(Stub(), classes, in_use)
    picture = Session(fill(tmp_path, "a.png"), Stub()).page.picture
    assert proposer.classes == offered
    assert [p.name for p in proposer.proposals(picture, proposer.guesses(picture))] == proposed


def test_closeness_counts_what_is_left_to_do():
    silver, black = (Detections.certain([BALL], [name]) for name in ("silver", "black"))
    scenes = [(scene(), silver), (scene(), black), (scene(60), silver), (scene(), Detections())]
    practice, answers = practice_folders(scenes)
    assert labels(practice) == {}
    reviews = review(answers, Stub())
    assert all(r.after[0] > 0.93 > 0.86 > r.before[0] for r in reviews if r.after)
    assert "correct 1, add 1, delete 1" in summary(reviews)
    assert "a click: 67%" in summary(reviews)
