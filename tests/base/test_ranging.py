import json
import math
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from ballvision import Detections
from ballvision.core.camera import Camera
from ballvision.core.errors import InputError
from ballvision.ranging.calibration import Calibration, read_calibration
from ballvision.ranging.fitting import fit_to_ball
from ballvision.ranging.locate import locate
from ballvision.scenes.render import outline
from ballvision.sim.range_trials import calibration_photos

SIZE = (640, 480)
CAMERA = Camera(*SIZE, 1.2, (0.03, 0, 0.12), tilt=0.4)
CALIBRATION = Calibration.from_view(SIZE, 1.2, 0.12, 0.4, ahead=0.03)
QUICK_START = ["--size", "640X480", "--fov", 63.03, "--height", 0.1, "--tilt", 14.4]


def boxed(rim):
    return Detections.certain([[*rim.min(axis=0), *rim.max(axis=0)]], ["silver"])


def sphere(x, y, radius=0.0225, lift=0):
    return boxed(outline(CAMERA, np.array([x, y, radius + lift]), radius))


@given(st.floats(0.17, 1.2), st.floats(-0.45, 0.45), st.floats(0.02, 0.025))
def test_an_exact_box_gives_the_place_whatever_the_size(x, side, radius):
    (seen,) = locate(ball := sphere(x, x * side, radius), CALIBRATION, {})
    assume(seen.is_whole)
    assert seen.place == pytest.approx(complex(x, x * side), rel=0.01)
    assert seen.radius == pytest.approx(radius, rel=0.02)
    assert locate(ball, CALIBRATION)[0].fake is None


@given(st.lists(st.floats(0, 1, width=32), min_size=4, max_size=4))
def test_any_box_gets_finite_figures(shares):
    corners = np.sort(np.reshape(shares, (2, 2)), axis=0) * SIZE
    (seen,) = locate(boxed(corners), CALIBRATION)
    assert np.isfinite([seen.range, seen.error, seen.radius]).all()


def test_fakes_are_named():
    disc = np.exp(1j * np.linspace(0, 7, 50)) * 0.025 + 0.25
    flat = boxed(CAMERA.project(np.column_stack([disc.real, disc.imag, 0 * disc.real])))
    fakes = [sphere(0.3, 0, 0.014), sphere(0.3, 0, 0.034), sphere(0.4, 0, lift=0.125), flat]
    faults = [locate(ball, CALIBRATION)[0].fake for ball in fakes]
    assert faults == ["too small", "too large", "above the floor", "flat"]


def test_a_quick_start_two_degrees_off_rejects_no_real_ball():
    for error in np.radians([-2, 2]):
        rough = replace(CALIBRATION, tilt=0.4 + error)
        assert not any(locate(sphere(x, 0), rough)[0].fake for x in (0.2, 0.5, 1))


def test_depth_ranges_a_ball_off_the_floor():
    depth = np.zeros(SIZE[::-1], np.float32)
    center = np.array([0.5, 0.1, 0.1])
    view = CAMERA.to_view(center)
    depth[::2] = view[2] * (1 - 0.0225 / np.linalg.norm(view))
    (seen,) = locate(sphere(0.5, 0.1, lift=0.0775), CALIBRATION, depth=depth)
    assert seen.place == pytest.approx(0.5 + 0.1j, rel=0.01) and not seen.fake
    with pytest.raises(InputError, match="floats in metres"):
        locate(Detections(), CALIBRATION, depth=depth.astype(np.uint16))


@pytest.mark.parametrize(("lens", "hand"), [("fisheye", 1), ("mirror", -1)])
def test_a_radial_camera_is_fitted_from_a_ball(lens, hand):
    def box_at(place):  # an equisolid lens that looks straight down from 0.7 m, turned by 2 radians
        points = np.random.default_rng(0).normal(size=(3000, 3))
        points = 0.11 * points / np.linalg.norm(points, axis=1, keepdims=True)
        flat = place + points[:, 0] + 1j * points[:, 1]
        radius = 320 * np.sin(np.arctan2(abs(flat), 0.59 - points[:, 2]) / 2)
        pixels = 330 + 236j + radius * np.exp(1j * (2 - hand * np.angle(flat)))
        return boxed(np.column_stack([pixels.real, pixels.imag]))

    places = np.linspace(0.5, 3, 10) * np.exp(2.4j * np.arange(10))
    boxes = np.vstack([box_at(place).xyxy for place in places])
    fitted = fit_to_ball(SIZE, boxes, np.column_stack([places.real, places.imag]), lens)
    for place in (0.7 - 0.2j, -1 + 1j, 2.5j):
        assert locate(box_at(place), fitted, {})[0].place == pytest.approx(place, rel=0.02)
        assert fitted.sees(place)


def test_calibrating_from_photos_of_a_ball(cli, tmp_path):
    rows = []
    for number, (place, image) in enumerate(calibration_photos(np.random.default_rng(3)).items()):
        cv2.imwrite(str(tmp_path / f"{number}.png"), image)
        rows.append([f"{number}.png", str(place.real), str(place.imag)])

    def calibrate(out):
        lines = map(";".join, [["File", "X (m)", "Y (m)"], *rows])
        (tmp_path / "places.csv").write_text("\n".join(lines))
        return cli("calibrate", "places.csv", "--out", out)

    assert calibrate("camera.json").returncode == 0
    (ball,) = cli("detect", "3.png", "--camera-file", "camera.json", "--json").lines[0]["balls"]
    assert [ball["range_m"], ball["bearing_deg"]] == pytest.approx([0.412, 14.04], rel=0.03)
    assert "new file" in calibrate("camera.json").stderr
    rows[2][2] = "0.1"
    assert "no pinhole camera fits" in calibrate("other.json").stderr


def test_calibrating_from_a_chessboard(cli, tmp_path):
    squares = np.pad(np.indices((6, 8)).sum(axis=0) % 2, 1, constant_values=1) * 255
    board, corners = (
        np.kron(squares, np.ones((40, 40))).astype(np.uint8),
        [[0, 0], [1, 0], [1, 1], [0, 1]],
    )
    (tmp_path / "board").mkdir()
    for number, (yaw, tilt, roll) in enumerate([(0.1, 0.7, 0.05), (0.7, 1, 0.3), (-0.8, 0.9, 1)]):
        eye = (-0.25 * math.cos(yaw), -0.25 * math.sin(yaw), 0.25 * math.tan(tilt))
        camera = Camera(1280, 960, 1.2, eye, yaw, tilt, roll)
        floor = np.pad((np.array(corners) - 0.5) * (0.2, -0.16), ((0, 0), (0, 1)))
        ends = np.float32(corners) * (400, 320), camera.project(floor)
        warp = cv2.getPerspectiveTransform(*(np.float32(each - 0.5) for each in ends))
        photo = cv2.warpPerspective(board, warp, (1280, 960), borderValue=200)
        cv2.imwrite(str(tmp_path / "board" / f"{number}.png"), cv2.resize(photo, SIZE))
    options = ["--square", 0.02, "--floor", "0.png", "--chessboard"]
    assert "no chessboard of 9x6" in cli("calibrate", "board", *options, "9x6").stderr
    assert cli("calibrate", "board", *options, "7x5").returncode == 0
    fitted = read_calibration(tmp_path / "camera.json")
    assert fitted.focal == pytest.approx(CALIBRATION.focal, rel=0.02)
    pose = [fitted.position[2], fitted.tilt, fitted.roll]
    assert pose == pytest.approx([0.25 * math.tan(0.7), 0.7, 0.05], abs=0.008)


def test_detect_adds_range_and_rejects_fakes(cli, tmp_path, photo, victims):
    assert cli("calibrate", *QUICK_START).returncode == 0
    detect = ["detect", "--camera-file", "camera.json"]
    (line,) = cli(*detect, photo, "--json").lines
    assert [ball["range_m"] for ball in line["balls"]] == pytest.approx([0.302] * 2, rel=0.03)
    (line,) = cli(*detect, photo, "--json", "--diameter", 0.067).lines
    assert not line["balls"] and [fake["fault"] for fake in line["fakes"]] == ["too small"] * 2
    cv2.imwrite(str(tmp_path / "half.png"), victims.image[::2, ::2])
    assert "half.png: 320x240 pixels, but" in cli(*detect, "half.png").stderr
    assert "needs --tilt" in cli("calibrate", *QUICK_START[:-2], "--out", "b.json").stderr


def test_a_camera_file_of_format_1_opens(tmp_path):
    stored = json.loads((Path(__file__).parents[1] / "stored/camera-1.json").read_text())

    def read(**changes):
        (tmp_path / "c.json").write_text(json.dumps(stored | changes), encoding="utf-8-sig")
        return read_calibration(tmp_path / "c.json")

    assert locate(sphere(0.5, 0), read())[0].range == pytest.approx(0.5, rel=0.01)
    for key, value in {"focal": [0, 1], "tilt": math.nan, "size": 640, "tlit": 1}.items():
        with pytest.raises(InputError, match=f"c.json.*{key}"):
            read(**{key: value})
    with pytest.raises(InputError, match="newer ballvision"):
        read(ballvision_camera=2)
