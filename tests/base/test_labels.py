import base64
import json
import shutil

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ballvision import BallvisionError
from ballvision.core.dataset import ANY_BALL
from ballvision.data.classes import match_classes
from ballvision.data.folders import open_dataset, read_collection

BOX = [10, 20, 30, 40]
HEADER = "filename,width,height,class,bbox_count,xmin0,xmax0,ymin0,ymax0"
MAKE_SENSE = "label_name,bbox_x,bbox_y,bbox_width,bbox_height,image_name,image_width,image_height"
ROW = "a.png,100,50,ball,1,10,30,20,40"


def coco(file_name="a.png", bbox=(10, 20, 20, 20), width=100):
    return json.dumps(
        {
            "images": [{"id": 7, "file_name": file_name, "width": width, "height": 50}],
            "categories": [{"id": 0, "name": "unused"}, {"id": 3, "name": "ball"}],
            "annotations": [{"image_id": 7, "category_id": 3, "bbox": bbox}],
        }
    )


def labelme(kind="rectangle", points=((30, 40), (10, 20)), **more):
    shape = {"label": "ball", "shape_type": kind, "points": points} | more
    return json.dumps(
        {"shapes": [shape], "imagePath": "..\\images\\a.png", "imageWidth": 100, "imageHeight": 50}
    )


def vgg(**shape):
    region = {"shape_attributes": shape, "region_attributes": {"label": "ball"}}
    opened = {"not-labelled-yet.png": {"regions": []}}
    return json.dumps({"a.png123": {"filename": "a.png", "regions": {"0": region}}} | opened)


def mask(
    value=255,
    suffix=".png",
):
    pixels = np.zeros((50, 100, 3), np.uint8)
    pixels[20:40, 10:30] = value
    return cv2.imencode(suffix, pixels)[1].tobytes()


VOC = """<annotation><filename>renamed.jpg</filename><size><width>0</width><height>0</height></size>
<object><name> ball </name><bndbox><xmin>10</xmin><ymin>20</ymin><xmax>30</xmax><ymax>40</ymax>
</bndbox></object></annotation>"""
EDGE_BOX = {"label": "ball", "x": 10, "y": 20, "width": 20, "height": 20}
WHITE = base64.b64encode(cv2.imencode(".png", np.full((20, 20), 255, np.uint8))[1]).decode()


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
        {"Annotations/a.xml": VOC, "project.xml": "<unclosed", "log.json": "{}\n{}"},
        {"elsewhere/old.json": labelme()},
        {"images/a.json": labelme("circle", [(20, 30), (26, 38)])},
        {"images/a.json": labelme(None, [(10, 20), (30, 25), (20, 40)])},
        {"images/a.json": labelme("mask", [(10, 20), (29, 39)], mask=WHITE)},
        {"vgg.json": vgg(all_points_x=[10, 30, 20, 10], all_points_y=[20, 25, 40, 20])},
        {"vgg.json": vgg(name="circle", cx=20, cy=30, r=10)},
        {"vgg.json": vgg(name="rect", x=10, y=20, width=20, height=20)},
        {"images/bounding_boxes.labels": json.dumps({"boundingBoxes": {"a.png": [EDGE_BOX]}})},
        {"info.labels": json.dumps({"files": [{"path": "a.png", "boundingBoxes": [EDGE_BOX]}]})},
        {"b.csv": f"{MAKE_SENSE}\nball,10,20,20,20,a.png,100,50"},
        {"b.csv": "filename,width,height,class,xmin,ymin,xmax,ymax\na.png,100,50,ball,10,20,30,40"},
        {"masks/a.png": mask()},
        {"masks/a.jpg": mask(suffix=".jpg")},
        {"images/a_mask.png": mask(1), "images/_classes.csv": "Pixel Value, Class\n1, ball"},
        {"yolo/a.txt": "0 0.2 0.6 0.2 0.4", "yolo/labels.txt": "ball"},
        {"images/a.txt": "\n1\t0.1 0.4 0.3 0.4 0.2 0.8", "obj.names": "robot\r\nball\r\n"},
    ],
)
def test_each_format_gives_the_same_ball(tmp_path, files):
    (sample,) = open_dataset(make(tmp_path, files, ["images/a.png", "images/not-labelled-yet.png"]))
    assert sample.truth.xyxy[0] == pytest.approx(BOX)
    assert sample.truth.label.tolist() == ["ball"]
    assert sample.image().shape == (50, 100, 3)


def test_a_table_typed_in_words_and_mixed_case(tmp_path):
    rows = [f"{name},10,20,20,20,a.png,100,50" for name in ("Ball", "ball", "ball")]
    text = "\n".join([MAKE_SENSE.replace("_", " ").title(), *rows])
    assert open_dataset(make(tmp_path, {"b.csv": text}))[0].truth.label.tolist() == ["ball"] * 3


def test_a_box_a_hair_over_the_edge_is_clipped(tmp_path):
    (sample,) = open_dataset(make(tmp_path, {"a.json": coco(bbox=(81, -1, 20, 20))}))
    assert sample.truth.xyxy.tolist() == [[81, 0, 100, 19]]


def test_labels_of_a_missing_train_photo_do_not_land_in_test(tmp_path):
    files = {"train/labels/a.txt": "0 .5 .5 .1 .1", "test/labels/a.txt": ""}
    collection = read_collection(make(tmp_path, files, ["test/images/a.png"])).checked()
    assert (collection.photos[0].shapes, collection.absent) == ([], ["a"])


def test_labels_of_a_deleted_photo_do_not_land_on_a_namesake(tmp_path):
    files = {"day1/labels/a.txt": "", "day1/labels/b.txt": ""}
    collection = read_collection(make(tmp_path, files, ["day1/images/b.png", "day2/images/a.png"]))
    assert [photo.name for photo in collection.photos] == ["day1/images/b.png"]


def test_soft_edges_are_no_classes_but_solid_values_are(tmp_path):
    disc = cv2.circle(np.zeros((100, 200), np.uint8), (60, 50), 21, 255, -1)
    two = np.kron([[0] * 5, [0, 1, 0, 200, 0], [0] * 5], np.ones((20, 20)))[:50].astype(np.uint8)
    for pixels, names in ((cv2.resize(disc, (100, 50)), ["ball"]), (two, ["1", "200"])):
        make(tmp_path, {"masks/a.png": cv2.imencode(".png", pixels)[1].tobytes()})
        assert open_dataset(tmp_path)[0].truth.label.tolist() == names


def test_a_zip_file_is_read_like_its_folder(tmp_path):
    make(tmp_path / "set", {"test/labels/a.txt": "0 0.2 0.6 0.2 0.4"}, ["test/images/a.png"])
    archive = shutil.make_archive(tmp_path / "export", "zip", tmp_path, "set")
    (sample,) = open_dataset(archive, "test")
    assert (sample.truth.xyxy.tolist(), sample.image().shape) == ([BOX], (50, 100, 3))
    make(tmp_path / "set", {"test/labels/a.txt": "0 x"}, [])
    with pytest.raises(BallvisionError, match=r"export\.zip/set/test/labels/a\.txt, line 1"):
        open_dataset(shutil.make_archive(tmp_path / "export", "zip", tmp_path, "set"))


def test_points_are_boxes_of_no_size(tmp_path):
    cases = [{"caseID": "0003", "balls": [{"ball_id": "tennis-ball.000", "image": [12, 34]}]}]
    (sample,) = open_dataset(make(tmp_path, {"cases.json": json.dumps(cases)}, ["testing0003.png"]))
    assert sample.truth.xyxy.tolist() == [[12, 34, 12, 34]]


def test_the_manifest_wins_over_folder_names(tmp_path):
    make(tmp_path, {"train/a.txt": "", "valid/b.txt": ""}, ["train/a.png", "valid/b.png"])
    assert [sample.name for sample in open_dataset(tmp_path, "val")] == ["valid/b.png"]
    make(tmp_path, {"files.tsv": "file\tsplit\ntrain/a.png\tTest\nvalid/b.png\ttrain\n"}, [])
    assert [sample.name for sample in open_dataset(tmp_path, "test")] == ["train/a.png"]
    with pytest.raises(BallvisionError, match="It has: train, test, all"):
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
        ({"a.json": coco(bbox=(90, 20, 30, 20))}, r"a\.json.*outside"),
        ({"a.json": coco(bbox=(0.1, 0.1, 0.2, 0.2))}, "smaller than a pixel"),
        ({"a.json": json.dumps(json.loads(coco()) | {"annotations": []})}, "labels nothing"),
        ({"a.xml": VOC[:-20]}, r"a\.xml: not valid XML"),
        ({"a.xml": VOC.replace("xmax", "x2")}, r"a\.xml, object 1: 'xmax' is missing"),
        ({"a.json": labelme("line")}, r"a\.json, shape 1: a line outlines no ball"),
        ({"a.json": labelme(), "a.xml": VOC.replace("30", "35")}, "disagree"),
        (
            {"a.txt": "", "classes.txt": "ball", "obj.names": "robot"},
            "names the classes differently",
        ),
        (
            {"masks/a.png": cv2.imencode(".png", np.full((50, 100), 255, np.uint8))[1].tobytes()},
            "black background",
        ),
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
        [
            ("a.json", labelme()),
            ("a.xml", VOC),
            ("v.json", vgg(name="circle", cx=20, cy=30, r=10)),
            ("a.json", coco()),
            ("b.csv", f"{HEADER}\n{ROW}"),
            ("labels/a.txt", "0 .2 .6 .2 .4"),
        ]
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


def test_class_names_are_borrowed_only_where_the_other_folders_agree(tmp_path):
    files = {f"{folder}/a.txt": "0 .5 .5 .1 .1" for folder in "xyz"} | {"y/classes.txt": "silver"}
    make(tmp_path, files, [f"{folder}/a.png" for folder in "xyz"])
    assert [each.truth.label[0] for each in open_dataset(tmp_path)] == ["silver"] * 3
    with pytest.raises(BallvisionError, match=r"x.a\.txt.*in different ways"):
        open_dataset(make(tmp_path, {"z/classes.txt": "black"}, []))


def test_an_accent_matches_however_it_is_stored(tmp_path):
    assert len(open_dataset(make(tmp_path, {"a.json": coco("\xe9.png")}, ["e\u0301.png"]))) == 1


def test_a_label_file_belongs_to_the_photo_beside_it_not_to_a_namesake_below(tmp_path):
    for folder, x in ((tmp_path, 0.2), (tmp_path / "more", 0.7)):
        folder.mkdir(exist_ok=True)
        cv2.imwrite(str(folder / "a.png"), np.full((50, 100, 3), x * 255, np.uint8))
        (folder / "a.txt").write_text(f"0 {x} 0.5 0.2 0.4")
    centers = {each.name: each.truth.center[0, 0] for each in open_dataset(tmp_path)}
    assert centers == {"a.png": 20, "more/a.png": 70}
