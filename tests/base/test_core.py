import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ballvision import Detections, draw
from ballvision.core.camera import Camera
from ballvision.core.files import replacing
from ballvision.core.geometry import box_iou
from ballvision.detectors.boxes import distinct
from ballvision.detectors.crops import Window, cut_crops
from ballvision.evaluation.overlap import covered_areas

box = st.tuples(*[st.integers(0, 30)] * 2, *[st.integers(1, 30)] * 2).map(
    lambda b: [b[0], b[1], b[0] + b[2], b[1] + b[3]]
)
boxes = st.lists(box, max_size=6).map(lambda rows: np.array(rows, np.float32).reshape(-1, 4))


def filled(rows):
    mask = np.zeros((60, 60), bool)
    for left, top, right, bottom in np.asarray(rows, int):
        mask[top:bottom, left:right] = True
    return mask


def test_detections_derive_and_select():
    balls = Detections([[0, 0, 10, 4], [20, 20, 26, 26]], [0.9, 0.5], ["silver", "black"])
    assert balls.center.tolist() == [[5, 2], [23, 23]]
    assert balls.radius.tolist() == [5, 3]
    assert balls[balls.label == "black"].xyxy.tolist() == [[20, 20, 26, 26]]
    assert [ball.label.item() for ball in balls] == ["silver", "black"]
    assert len(balls[[]]) == 0


def test_empty_detections_keep_their_shapes():
    none = Detections()
    assert (none.xyxy.shape, none.center.shape, none.radius.shape) == ((0, 4), (0, 2), (0,))
    assert not none


def test_detections_refuse_arrays_that_disagree():
    with pytest.raises(ValueError, match="expected xyxy"):
        Detections([[0, 0, 1, 1]], [0.5, 0.6], ["silver"])


def test_draw_leaves_the_original_alone():
    image = np.zeros((50, 50, 3), np.uint8)
    assert draw(image, Detections([[5, 5, 30, 30]], [0.9], ["mine"]))[30, 20].any()
    assert not image.any()


@given(box, box)
def test_iou_equals_counting_pixels(first, second):
    a, b = filled([first]), filled([second])
    assert box_iou(np.array([first]), np.array([second])) == pytest.approx(
        (a & b).sum() / (a | b).sum()
    )


@given(boxes, boxes)
def test_covered_areas_equal_counting_pixels(first, second):
    a, b = filled(first), filled(second)
    assert covered_areas(first, second) == (a.sum(), b.sum(), (a & b).sum())


@given(boxes)
def test_distinct_drops_exactly_what_overlaps_a_better_kept_box(rows):
    kept, iou = distinct(rows, 0.451), box_iou(rows, rows)
    for row in range(len(rows)):
        assert (row in kept) == all(iou[row, other] <= 0.451 for other in kept if other < row)


def test_distinct_drops_a_patch_inside_a_ball():
    assert distinct(
        np.array([[0, 0, 100, 100], [40, 40, 50, 50], [95, 0, 120, 25]]), 0.45, 0.8
    ) == [0, 2]


@given(box, box)
def test_box_terms_round_trip(truth, candidate):
    window = Window.around(candidate)
    assert window.decode(window.encode(truth)) == pytest.approx(truth)


@pytest.mark.parametrize("half", [4, 12, 60])
def test_a_crop_is_centred_on_its_box_at_every_scale(half):
    image = np.zeros((400, 400, 3), np.uint8)
    image[200 - half : 200 + half, 160 - half : 160 + half] = 200
    windows = [Window.around([160 - half, 200 - half, 160 + half, 200 + half])]
    crop = cut_crops([image, image[::2, ::2].copy()], windows)[0].astype(int)
    assert crop[20, 20, 0] == 255
    assert np.abs(crop - crop[::-1, ::-1]).max() <= 12


@given(
    st.floats(-3, 3),
    st.floats(0.7, 1.5),
    st.floats(-0.3, 0.3),
    st.floats(0, 640),
    st.floats(0, 480),
)
def test_pixel_to_floor_and_back(yaw, tilt, roll, x, y):
    camera = Camera(640, 480, 1.0, (0.3, -0.2, 0.15), yaw, tilt, roll, stretch=1.2)
    point = camera.floor_point(x, y)
    assert point[2] == pytest.approx(0, abs=1e-6)
    assert camera.project(point) == pytest.approx([x, y], abs=0.01)


def test_camera_conventions():
    camera = Camera(640, 480, math.pi / 2, (0, 0, 1))
    assert camera.project([2, 2, 1]) == pytest.approx([0, 240])  # positive y is to the left
    assert camera.project([2, 0, 0]) == pytest.approx([320, 400])
    assert camera.floor_point(320, 100) is None


def test_a_failed_write_keeps_the_earlier_file(tmp_path):
    (path := tmp_path / "model.onnx").write_text("good")
    with pytest.raises(OSError, match="full"), replacing(path) as scratch:
        scratch.write_text("half")
        raise OSError("disk full")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["good"]
