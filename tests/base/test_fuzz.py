"""Damaged files are read, or refused in a short message that names them."""

import base64
import io
import json
import random
import re
import zipfile
from pathlib import Path

import cv2
import numpy as np
import pytest

from ballvision import BallvisionError
from ballvision.data.folders import read_collection
from ballvision.data.places import read_places
from ballvision.detectors.model_card import ModelCard, WholeFrameCard
from ballvision.evaluation.timing_file import read_timings
from ballvision.ranging.calibration import read_calibration
from ballvision.robot.config import read_config

LONGEST_MESSAGE = 1000
ODD_VALUES = [
    *'null true -1 0 0.5 1e-320 1e308 NaN Infinity nan -inf "" [] [[]] {} {"a":1} [null]'.split(),
    *r'"\u0000" "\ud800" "~nobody/a" "../a" 999999999 0x7f'.split(),
    "9" * 400,
    "9" * 5000,
    "0x" + "f" * 5000,
    f'"{"x" * 5000}"',
    "[" * 900 + "]" * 900,
    "[" * 100_000,
]
TOKEN = re.compile(r'"[^"\n]*"|[-+\w.]+|\[[^][]*\]|\{[^{}]*\}')


def png(pixels):
    return cv2.imencode(".png", pixels)[1].tobytes()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return buffer.getvalue()


PHOTO = png(np.zeros((50, 100), np.uint8))
PATCH = png(np.pad(np.ones((20, 20), np.uint8), [(20, 10), (10, 70)]))
BOX = {"x": 10, "y": 20, "width": 20, "height": 20}
CORNERS = [[10, 20], [30, 40]]
CAMERA = json.loads((Path(__file__).parents[1] / "stored/camera-1.json").read_text())
NEIGHBOURS = {"a.png": PHOTO, "camera.json": json.dumps(CAMERA)}


def coco(**drawn):
    return {
        "images": [{"id": 7, "file_name": "a.png", "width": 100, "height": 50}],
        "categories": [{"id": 3, "name": "ball"}],
        "annotations": [{"image_id": 7, "category_id": 3} | drawn],
    }


def labelme(*shapes):
    return {"shapes": shapes, "imagePath": "a.png", "imageWidth": 100, "imageHeight": 50}


def drawing(kind, points=CORNERS, **more):
    return {"label": "ball", "shape_type": kind, "points": points} | more


def region(**shape):
    return {"shape_attributes": shape, "region_attributes": {"label": "ball"}}


def labels(path):
    return read_collection(path if path.suffix == ".zip" else path.parent).checked()


def card(kind):
    def read(path):
        lines = (line.partition("=") for line in path.read_text("latin-1").splitlines())
        return kind.from_metadata({f"ballvision.{key}": value for key, _, value in lines}, path)

    return read


YOLO = {"a.txt": "0 0.2 0.6 0.2 0.4\n0 0.1 0.4 0.3 0.4 0.2 0.8\n"}
# Each has its reader and its files. The first file is the one to damage.
SAMPLES = {
    "coco": (
        labels,
        {"a.json": coco(bbox=[10, 20, 20, 20], segmentation=[[10, 20, 30, 20, 9, 40]])},
    ),
    "coco runs": (
        labels,
        {"a.json": coco(segmentation={"size": [50, 100], "counts": [520, 20, 30, 20, 4410]})},
    ),
    "coco packed runs": (
        labels,
        {"a.json": coco(segmentation={"size": [50, 100], "counts": "X`0d0n00lX4"})},
    ),
    "labelme": (
        labels,
        {
            "a.json": labelme(
                drawing("circle", [[20, 30], [26, 38]]),
                drawing("polygon", [*CORNERS, [9, 40]], group_id=1),
                drawing("polygon", [*CORNERS, [30, 9]], group_id=1),
                drawing("mask", [[0, 0], [99, 49]], mask=base64.b64encode(PATCH).decode()),
            )
        },
    ),
    "vgg": (
        labels,
        {
            "vgg.json": {
                "a.png1": {
                    "filename": "a.png",
                    "regions": [
                        region(**BOX),
                        region(name="ellipse", cx=20, cy=30, rx=9, ry=8, theta=1),
                        region(all_points_x=[10, 30, 20], all_points_y=[20, 25, 40]),
                    ],
                }
            }
        },
    ),
    "edge impulse": (
        labels,
        {
            "info.labels": {
                "files": [
                    {
                        "path": "a.png",
                        "category": "testing",
                        "boundingBoxes": [BOX | {"label": "b"}],
                    }
                ]
            }
        },
    ),
    "points": (
        labels,
        {"cases.json": [{"caseID": "a", "balls": [{"ball_id": "ball.1", "image": [20, 30]}]}]},
    ),
    "voc": (
        labels,
        {
            "a.xml": "<annotation><size><width>100</width><height>50</height></size><object>"
            "<name>ball</name><bndbox><xmin>10</xmin><ymin>20</ymin><xmax>30</xmax>"
            "<ymax>40</ymax></bndbox></object></annotation>"
        },
    ),
    "yolo": (labels, YOLO),
    "yaml": (labels, {"data.yaml": "train: images/train\nnames:\n  0: ball\n  1: robot\n"} | YOLO),
    "box table": (
        labels,
        {
            "b.csv": "filename,width,height,class,xmin,ymin,xmax,ymax\n"
            "a.png,100,50,ball,10,20,30,40\n"
        },
    ),
    "make sense": (
        labels,
        {
            "b.csv": "label_name,bbox_x,bbox_y,bbox_width,bbox_height,image_name\n"
            "b,10,20,9,9,a.png\n"
        },
    ),
    "manifest": (
        labels,
        {"files.tsv": "file\tsplit\trecording\turl\na.png\ttest\tone\tx\na.txt\t\t\tx\n"} | YOLO,
    ),
    "mask": (labels, {"a_mask.png": PATCH}),
    "mask classes": (
        labels,
        {"_classes.csv": "Pixel Value, Class\n1, ball\n", "a_mask.png": PATCH},
    ),
    "label map": (labels, {"labelmap.txt": "ball:0,0,1::\n", "a_mask.png": PATCH}),
    "zip": (labels, {"set.zip": zipped({"a.png": PHOTO} | YOLO)}),
    "places": (read_places, {"places.csv": "file,x,y\na.png,0.2,0.05\nb.png,0.8,-0.2\n"}),
    "camera": (read_calibration, {"camera.json": CAMERA}),
    "robot": (
        read_config,
        {
            "robot.toml": '[camera]\ncalibration = "camera.json"\n[vision]\nmodel = "a.onnx"\n'
            "[body]\nwheel_base = 0.13\nfront = 0.08\nwidth = 0.16\n"
            '[task]\nsteering = [3, 0.5, 0.1]\npick_up = 1\n[drive]\nkind = "gpio"\n'
            "left = [17, 27]\nright = [23, 24]\nfull_speed = 0.5\n"
        },
    ),
    "timings": (
        read_timings,
        {
            "pi.json": {
                "format_version": 1,
                "board": "Pi",
                "threads": 1,
                "models": [
                    {"model": "rescue", "median_ms": 9, "p95_ms": 11, "start_up_s": 0.8}
                    | {"peak_mb": 90, "throttling": {"now": []}}
                ],
            }
        },
    ),
    "model format 1": (
        card(ModelCard),
        {
            "card": 'format_version=1\nclasses=["a"]\ninput_sizes=[320]\nconfidence=0.5\n'
            "candidate_threshold=0.1\nmax_candidates=8\nheat_weight=0.3"
        },
    ),
    "model format 2": (
        card(WholeFrameCard),
        {
            "card": 'format_version=2\nclasses=["a"]\ninput_size=320\n'
            'confidence=0.5\ndecoder="masks"'
        },
    ),
}
EXTRAS = {"coco runs": "pycocotools", "coco packed runs": "pycocotools", "yaml": "yaml"}


def as_bytes(content):
    content = content if isinstance(content, str | bytes) else json.dumps(content)
    return content.encode() if isinstance(content, str) else content


def laid_out(folder, files):
    """The path of the first file."""
    for name, content in (NEIGHBOURS | files).items():
        (folder / name).write_bytes(as_bytes(content))
    return folder / next(iter(files))


def damaged(content, rng):
    """Cut short, with one byte changed, or with one value swapped for an odd one."""
    place, way = rng.randrange(len(content)), rng.random()
    if way < 0.1:
        return content[:place]
    if way < 0.2 or not content.isascii():
        return content[:place] + rng.randbytes(1) + content[place + 1 :]
    text = content.decode()
    token = TOKEN.search(text, place) or TOKEN.search(text)
    return (text[: token.start()] + rng.choice(ODD_VALUES) + text[token.end() :]).encode()


def refusal(read, path):
    """None for a file that is read."""
    try:
        read(path)
    except BallvisionError as error:
        assert str(path.parent) in str(error)
        assert len(str(error)) < LONGEST_MESSAGE
        return str(error)
    return None


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_is_read_or_named(tmp_path, name):
    if name in EXTRAS:
        pytest.importorskip(EXTRAS[name])
    (read, files), rng = SAMPLES[name], random.Random(name)
    read(path := laid_out(tmp_path, files))
    sound, refused = path.read_bytes(), 0
    for _ in range(10 if name == "yaml" else 40):  # PyYAML takes a second over deep nesting
        path.unlink()  # overwriting would make ext4 wait for the disk
        path.write_bytes(damaged(sound, rng))
        refused += bool(refusal(read, path))
    assert refused


ALIASES = "a0: &a0 x\n" + "".join(f"a{k + 1}: &a{k + 1} [*a{k}, *a{k}]\n" for k in range(20))
VAST_MASK = base64.b64encode(PATCH[:16] + (40_000).to_bytes(4) * 2 + PATCH[24:]).decode()
BOX_LINE = "0 0.2 0.6 0.2 0.4\n"
OVER_A_LIMIT = {
    "got a list": (labels, {"data.yaml": ALIASES + "names: [*a20]"} | YOLO),
    "0.25 MB": (labels, {"data.yaml": "names: [a]" + "\n" * 250_000} | YOLO),
    "5 MB": (labels, {"a.txt": " " * 5_000_001}),
    "2,000 shapes": (labels, {"a.txt": BOX_LINE * 2001}),
    "1000 more": (labels, {"a.txt": "x\n" * 5000}),
    "200 characters": (labels, {"classes.txt": "x" * 201} | YOLO),
    "250 megapixels": (labels, {"a.json": labelme(drawing("mask", mask=VAST_MASK))}),
    "1,000,000 lines": (labels, {"b.csv": "filename,xmin" + "\n" * 1_000_001}),
    "Deflate": (labels, {"set.zip": zipped({"a.png": PHOTO} | YOLO, zipfile.ZIP_BZIP2)}),
    "cannot be unpacked": (labels, {"set.zip": zipped({"a": "", "a/b": ""})}),
    "not TOML": (read_config, {"robot.toml": "[camera]\nnumber = 0x" + "f" * 5000}),
    "1 MB": (read_timings, {"pi.json": " " * 1_000_001}),
}


@pytest.mark.parametrize("cause", OVER_A_LIMIT)
def test_a_file_over_a_limit_is_refused(tmp_path, cause):
    read, files = OVER_A_LIMIT[cause]
    if "data.yaml" in files:
        pytest.importorskip("yaml")
    assert cause in refusal(read, laid_out(tmp_path, files))
