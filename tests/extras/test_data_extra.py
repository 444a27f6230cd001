import json
import shutil

import numpy as np
import PIL.Image
import pillow_heif
import pytest
from pycocotools import mask
from pycocotools.coco import COCO

from ballvision.data.folders import open_dataset, read_collection


def test_heic_gives_the_clean_photos_balls(cli, tmp_path, photo):
    pillow_heif.from_pillow(PIL.Image.open(photo)).save(tmp_path / "phone.HEIC", quality=95)
    clean, heic = cli("detect", photo, "phone.HEIC", "-m", "rescue", "--json").lines
    boxes = [sorted(ball["xyxy"] for ball in line["balls"]) for line in (clean, heic)]
    assert len(boxes[0]) == 2
    assert np.allclose(*boxes, atol=2)


@pytest.mark.parametrize("names", ["[robot, bola]", "{0: robot, 1: bola}"])
def test_data_yaml_names_the_classes(tmp_path, photo, names):
    photo.with_suffix(".txt").write_text("1 0.5 0.5 0.1 0.1")
    (tmp_path / "classes.txt").write_text("left\nover")
    (tmp_path / "data.yaml").write_text(f"names: {names}")
    assert open_dataset(tmp_path)[0].truth.label.tolist() == ["bola"]


@pytest.mark.parametrize("text", ["", "nc: 2", "names: ball"])
def test_a_data_yaml_without_names_is_named(tmp_path, photo, text):
    photo.with_suffix(".txt").write_text("0 0.5 0.5 0.1 0.1")
    (tmp_path / "data.yaml").write_text(text)
    with pytest.raises(ValueError, match=r"data\.yaml: expected 'names'"):
        open_dataset(tmp_path)


def test_leftover_yaml_files_matter_only_in_a_real_conflict(tmp_path, photo):
    photo.with_suffix(".txt").write_text("0 0.5 0.5 0.1 0.1")
    (tmp_path / "classes.txt").write_text("ball")
    (tmp_path / "args.yaml").write_text("epochs: [")
    (tmp_path / "mine.yaml").write_text("names: [ball]")
    assert open_dataset(tmp_path)[0].truth.label.tolist() == ["ball"]
    (tmp_path / "mine.yaml").write_text("names: [robot]")
    with pytest.raises(ValueError, match=r"classes\.txt.*differently from .*mine\.yaml"):
        open_dataset(tmp_path)


@pytest.mark.parametrize("compressed", [True, False])
def test_coco_run_length_masks(tmp_path, photo, compressed):
    pixels = np.zeros((480, 640), np.uint8, order="F")
    pixels[20:40, 10:12] = 1
    counts = [4820, 20, 460, 20, 480 * 640 - 5320]
    code = {
        "size": [480, 640],
        "counts": mask.encode(pixels)["counts"].decode() if compressed else counts,
    }
    content = {
        "images": [{"id": 1, "file_name": photo.name}],
        "categories": [{"id": 1, "name": "ball"}],
        "annotations": [{"image_id": 1, "category_id": 1, "segmentation": code}],
    }
    (tmp_path / "coco.json").write_text(json.dumps(content))
    assert open_dataset(tmp_path)[0].truth.xyxy.tolist() == [[10, 20, 12, 40]]


@pytest.mark.parametrize("to", ["labelme", "coco", "yolo"])
def test_a_converted_set_reads_back_the_same(cli, tmp_path, photo, to):
    for name in ("train/=day1/a", "train/day2/a", "valid/b", "test/c", "train/unlabelled"):
        (path := tmp_path / "set" / f"{name}.png").parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(photo, path)
        if "unlabelled" not in name:
            path.with_suffix(".txt").write_text(
                ""
                if name == "valid/b"
                else "0 .1 .1 .3 .2 .2 .4\n1 .5 .5 .6 .5 .6 .7\n2 .9 .9 .1 .1"
            )
    (tmp_path / "set/classes.txt").write_text("alive\nno: č\nrobot", encoding="utf-8")
    options = ["--to", to, "--pick", "silver", "--pick", "no: č", "--rename", "Alive=silver"]
    assert "Left out 1 photo" in cli("data", "convert", "set", "new", *options).stdout
    before, after = (read_collection(tmp_path / name).checked() for name in ("set", "new"))
    assert after.formats == [to]
    for old, new in zip(before.photos, after.photos, strict=True):
        assert (old.split, old.recording) == (new.split, new.recording)
        assert new.truth.label.tolist() == ["silver", "no: č"][: len(old.shapes)]
        assert np.allclose(old.truth.xyxy[:2], new.truth.xyxy, atol=0.01)
        for ours, theirs in zip(old.shapes, new.shapes, strict=False):
            assert np.allclose(ours.outline, theirs.outline, atol=0.01)
    assert "already holds files" in cli("data", "convert", "set", "new").stderr
    if to == "coco":
        assert len(COCO(tmp_path / "new/annotations_train.json").getAnnIds()) == 4
