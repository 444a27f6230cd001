import cv2
import numpy as np
import pytest

import ballvision
from ballvision.data.formats import labelme
from ballvision.data.labels import LabelledPhoto, Shape
from ballvision.detectors.hough import NAMED_HOUGHS

HOUGH = "hough-50-40-50"


def disc(width, x=0.5):
    """A dark ball a fifth of the width across."""
    image = np.full((width * 3 // 4, width, 3), 220, np.uint8)
    cv2.circle(image, (round(x * width), width // 4), width // 10, (30, 30, 30), -1, cv2.LINE_AA)
    return image


@pytest.mark.parametrize("width", [400, 800, 3200])
def test_the_circle_is_in_the_callers_pixels(width):
    balls = ballvision.load(HOUGH.upper())(disc(width))
    assert balls.label.tolist() == ["ball"]
    assert balls.xyxy[0] / width == pytest.approx([0.4, 0.15, 0.6, 0.35], abs=0.01)


def test_a_box_stays_in_the_frame():
    assert ballvision.load(HOUGH)(disc(800, x=0.07)).xyxy[0, 0] == 0


@pytest.mark.parametrize("name", NAMED_HOUGHS)
@pytest.mark.parametrize("shape", [(480, 640, 3), (1, 1, 3), (3, 2000, 3), (48, 64)])
def test_a_blank_frame_has_no_circle(name, shape):
    assert len(ballvision.load(name)(np.zeros(shape, np.uint8))) == 0


def test_it_detects_and_is_scored_on_any_kind_of_ball(tmp_path, cli):
    (folder := tmp_path / "set").mkdir()
    cv2.imwrite(str(folder / "a.png"), disc(800))
    shapes = [Shape("black", (320, 120, 480, 280)), Shape("robot", (0, 0, 50, 50))]
    photo = LabelledPhoto(folder / "a.png", "a.png", (800, 600), shapes, "test", "")
    labelme.write(folder, [photo], ["black", "robot"])

    (line,) = cli("detect", folder, "--model", HOUGH, "--json").lines
    assert [ball["radius"] for ball in line["balls"]] == [pytest.approx(80, abs=3)]
    (line,) = cli("evaluate", folder, "--model", HOUGH, "--split", "all", "--json").lines
    assert (line["model"], line["hits"], line["misses"]) == (HOUGH, 1, 0)


def test_methods_lists_the_papers_four_settings(cli):
    (methods,) = cli("methods", "--json").lines
    names = {"hough-40-110-150", "hough-40-90-50", "hough-40-90-150", HOUGH}
    assert names <= {method["name"] for method in methods if method["paper"] == "keca"}
    assert HOUGH in cli("methods").stdout
