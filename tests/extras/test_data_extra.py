import numpy as np
import PIL.Image
import pillow_heif
import pytest

from ballvision.data.folders import open_dataset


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
