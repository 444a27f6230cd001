import json

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ballvision import BallvisionError
from ballvision.core.dataset import ANY_BALL
from ballvision.data.classes import match_classes
from ballvision.data.folders import open_dataset

BOX = [10, 20, 30, 40]
HEADER = "filename,width,height,class,bbox_count,xmin0,xmax0,ymin0,ymax0"
ROW = "a.png,100,50,ball,1,10,30,20,40"


def coco(file_name="a.png", bbox=(10, 20, 20, 20), width=100):
    return json.dumps(
        {
            "images": [{"id": 7, "file_name": file_name, "width": width, "height": 50}],
            "categories": [{"id": 0, "name": "unused"}, {"id": 3, "name": "ball"}],
            "annotations": [{"image_id": 7, "category_id": 3, "bbox": bbox}],
        }
    )


def make(root, files, photos=("images/a.png",)):
    png = cv2.imencode(".png", np.zeros((50, 100, 3), np.uint8))[1].tobytes()
    for name, content in (dict.fromkeys(photos, png) | files).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return root


@pytest.mark.parametrize(
    "files",
    [
        {"annotations.json": coco()},
        {"annotations.json": "\ufeff" + coco("C:\\Users\\team\\A.PNG")},
        {"boxes.csv": f"{HEADER}\n{ROW}\nelsewhere.png,1,1,ball,0,,,,\n"},
        {
            "boxes.CSV": f"\ufeffOur balls\r\n\r\n{HEADER.upper()}\r\n,,\r\n{ROW}\r\n".replace(
                ",", ";"
            )
        },
        {"labels/a.txt": "0 0.2 0.6 0.2 0.4\n", "classes.txt": "ball\n"},
        {"labels/a.txt": "0 0.2 0.6 0.2 0.4\n", "_darknet.labels": "ball", "a.json": coco()},
        {"images/a.txt": "\n1\t0.1 0.4 0.3 0.4 0.2 0.8", "obj.names": "robot\r\nball\r\n"},
    ],
)
def test_each_format_gives_the_same_ball(tmp_path, files):
    (sample,) = open_dataset(make(tmp_path, files, ["images/a.png", "images/not-labelled-yet.png"]))
    assert sample.truth.xyxy[0] == pytest.approx(BOX)
    assert sample.truth.label.tolist() == ["ball"]
    assert sample.image().shape == (50, 100, 3)


def test_points_are_boxes_of_no_size(tmp_path):
    cases = [{"caseID": "0003", "balls": [{"ball_id": "tennis-ball.000", "image": [12, 34]}]}]
    (sample,) = open_dataset(make(tmp_path, {"cases.json": json.dumps(cases)}, ["testing0003.png"]))
    assert sample.truth.xyxy.tolist() == [[12, 34, 12, 34]]


def test_the_manifest_wins_over_folder_names(tmp_path):
    make(tmp_path, {"train/a.txt": "", "valid/b.txt": ""}, ["train/a.png", "valid/b.png"])
    assert [sample.name for sample in open_dataset(tmp_path, "val")] == ["valid/b.png"]
    make(tmp_path, {"files.tsv": "file\tsplit\ntrain/a.png\tTest\nvalid/b.png\ttrain\n"}, [])
    assert [sample.name for sample in open_dataset(tmp_path, "test")] == ["train/a.png"]
    with pytest.raises(BallvisionError, match="It has: test, train, all"):
        open_dataset(tmp_path, "val")


def test_a_manifest_alone_is_a_set_without_balls(tmp_path):
    (sample,) = open_dataset(
        make(tmp_path, {"files.tsv": "file\tsplit\nimages/a.png\ttest\n"}), "test"
    )
    assert len(sample.truth) == 0


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "found no labels"),
        ({"files.tsv": "file\tsplit\na.png\ttest", "other.csv": "x,y"}, "found no labels"),
        (
            {"files.tsv": "file\tsplit\nb.png\ttest"},
            r"files\.tsv, line 2: the photo b\.png is missing",
        ),
        ({"a.json": coco()[:-9]}, r"a\.json: not valid JSON"),
        ({"a.json": coco(width=200)}, r"a\.json: a\.png is 100x50, but is labelled as 200x50"),
        ({"a.json": coco(bbox=(300, 0, 5, 5))}, r"a\.json.*outside"),
        ({"a.json": coco(), "b.json": coco(bbox=(1, 1, 5, 5))}, r"a\.json and .*b\.json disagree"),
        ({"b.csv": f"{HEADER}\n{ROW.replace('30', 'x')}"}, r"b\.csv, line 2: expected a number"),
        ({"b.csv": f"{HEADER}\n{ROW.replace('ball', '')}"}, "line 2: a class has no name"),
        ({"labels/a.txt": "0 0.5 0.5 1,010 2"}, "could mark thousands or decimals"),
        ({"labels/a.txt": "0 0.5 0.5"}, r"a\.txt, line 1: expected a class and four"),
        ({"labels/a.txt": "0 20 30 20 20"}, r"a\.txt.*outside"),
        ({"labels/a.txt": "4 .2 .6 .2 .4", "classes.txt": "ball"}, "class 4 is not among"),
    ],
)
def test_broken_labels_are_named(tmp_path, files, message):
    with pytest.raises(BallvisionError, match=message):
        open_dataset(make(tmp_path, files))


@given(
    st.sampled_from(
        [("a.json", coco()), ("b.csv", f"{HEADER}\n{ROW}"), ("labels/a.txt", "0 .2 .6 .2 .4")]
    ),
    st.floats(0, 1),
    st.integers(0, 4),
    st.text('0123456789.,-e"[]{}: \nnaif', max_size=4),
)
def test_damaged_labels_give_sound_boxes_or_our_error(tmp_path_factory, file, where, cut, inserted):
    name, text = file
    start = int(where * len(text))
    root = make(
        tmp_path_factory.mktemp("set"), {name: text[:start] + inserted + text[start + cut :]}
    )
    try:
        boxes = open_dataset(root)[0].truth.xyxy
    except BallvisionError as error:
        assert str(root) in str(error)
    else:
        assert (
            (boxes[:, :2] >= 0) & (boxes[:, :2] <= boxes[:, 2:]) & (boxes[:, 2:] <= (100, 50))
        ).all()


def test_class_names_meet_model_labels():
    names = ["TennisBall", "tennis-ball", "Silver Ball", "ball", "bola", "Football", "goal post"]
    matched = match_classes(names, ["silver", "black", "tennis", "soccer"])
    expected = ["tennis", "tennis", "silver", ANY_BALL, ANY_BALL, "soccer", None]
    assert [matched.get(name) for name in names] == expected
    assert match_classes(["0"], ["tennis"]) == {"0": ANY_BALL}
    assert match_classes(["0", "1"], ["silver", "black"]) == {}


def test_each_label_file_goes_with_the_photos_and_names_beside_it(tmp_path):
    files = {
        "x/a.json": coco("C:/a.png"),
        "y/a.txt": "0 .5 .5 .1 .1",
        "y/classes.txt": "silver",
        "z/a.txt": "0 .5 .5 .1 .1",
        "z/classes.txt": "black",
    }
    make(tmp_path, files, ["x/images/a.png", "y/a.png", "z/a.png"])
    assert [each.truth.label[0] for each in open_dataset(tmp_path)] == ["ball", "silver", "black"]
    with pytest.raises(BallvisionError, match="could be"):
        open_dataset(make(tmp_path, {"all.json": coco()}, []))


def test_an_accent_matches_however_it_is_stored(tmp_path):
    assert len(open_dataset(make(tmp_path, {"a.json": coco("\xe9.png")}, ["e\u0301.png"]))) == 1
