import os
import queue
import sys
import time
import tty
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from ballvision.core.errors import DeviceError
from ballvision.robot.config import Gpio, Robomaster
from ballvision.robot.devices import serial_link
from ballvision.robot.devices.cameras import open_camera
from ballvision.robot.devices.gpio import open_gpio
from ballvision.robot.devices.robomaster import open_robomaster
from ballvision.robot.kinematics import Twist

WIRING = Gpio((17, 27), (23, 24), full_speed=0.5, least_power=0.2)


def test_motors_get_the_power_and_the_direction(pins):
    def powers():
        return [pins.pin(number).state for number in (17, 27, 23, 24)]

    with open_gpio(replace(WIRING, servo=18)) as drive:
        assert not any(powers()) and drive.travelled() is None
        drive.set_speeds(0.25, -0.125)
        assert powers() == pytest.approx([0.6, 0, 0, 0.4])
        drive.set_speeds(2, 1)  # too fast, so both are scaled
        assert powers() == pytest.approx([1, 0, 0.6, 0])
        drive.grip(True)
        assert pins.pin(18).state == pytest.approx(0.1)
    assert not any(powers())


def test_a_phase_enable_driver(pins):
    with open_gpio(replace(WIRING, driver="phase-enable")) as drive:
        drive.set_speeds(0.5, -0.25)
        assert [pins.pin(n).state for n in (17, 27, 23, 24)] == pytest.approx([0, 1, 1, 0.6])


def test_encoders_count_past_sixteen_steps(pins):
    wiring = replace(WIRING, left_encoder=(5, 6), right_encoder=(12, 13), steps_per_metre=1000)
    with open_gpio(wiring) as drive:
        for first, second in [(5, 6), (13, 12)] * 40:
            for change in ("drive_low", "drive_high"):
                getattr(pins.pin(first), change)()
                getattr(pins.pin(second), change)()
        assert drive.travelled() == (0.04, -0.04)


def test_one_wire_encoders_take_the_motors_direction(pins):
    with open_gpio(replace(WIRING, left_pulses=5, right_pulses=0, steps_per_metre=100)) as drive:
        drive.set_speeds(0.1, -0.1)
        for pin in [pins.pin(5), pins.pin(0)] * 3:
            pin.drive_low()
            pin.drive_high()
        assert drive.travelled() == (0.03, -0.03)


def test_picamera2_gives_bgr_from_the_whole_sensor(fake_module):
    class Picamera2:
        # An IMX219's.
        sensor_modes = tuple(
            {"size": size, "bit_depth": depth, "crop_limits": crop}
            for depth in (8, 10)
            for size, crop in {
                (640, 480): (1000, 752, 1280, 960),
                (1640, 1232): (0, 0, 3280, 2464),
                (1920, 1080): (680, 692, 1920, 1080),
                (3280, 2464): (0, 0, 3280, 2464),
            }.items()
        )

        def __init__(self, camera_num=0):
            cameras.append(self)

        def create_video_configuration(self, main, lores=None, *, queue=True, sensor=None):
            return {"main": {"format": "XBGR8888"} | main, "queue": queue, "sensor": sensor}

        def configure(self, camera_config=None):
            self.config = camera_config

        def start(self):
            self.started = True

        def capture_array(self, name="main"):
            red = {"RGB888": (0, 0, 255), "BGR888": (255, 0, 0), "XBGR8888": (255, 0, 0, 255)}
            stream = self.config[name]
            return np.tile(np.uint8(red[stream["format"]]), (*stream["size"][::-1], 1))

        def close(self):
            self.started = False

    cameras = []
    fake_module("picamera2", Picamera2=Picamera2)
    with open_camera("picamera2", 0, (320, 240)) as frames:
        assert next(frames)[239, 319].tolist() == [0, 0, 255] and cameras[0].started
    assert cameras[0].config["sensor"] == {"output_size": (1640, 1232), "bit_depth": 10}
    assert not cameras[0].config["queue"] and not cameras[0].started


@pytest.fixture
def sdk(fake_module):
    log, frames = [], [1, 2, 3]

    def read_cv2_image(timeout=3, strategy="pipeline"):
        if not frames:
            raise queue.Empty
        del frames[: -1 if strategy == "newest" else 0]
        return frames.pop(0)

    robot = SimpleNamespace(
        initialize=lambda conn_type="ap", proto_type="udp", sn=None: conn_type is sys.intern("ap"),
        close=lambda: log.append("closed"),
        chassis=SimpleNamespace(
            drive_speed=lambda x=0.0, y=0.0, z=0.0, timeout=None: log.append((x, y, z, timeout))
        ),
        gripper=SimpleNamespace(
            open=lambda power=50: log.append("open"), close=lambda power=50: log.append("grip")
        ),
        sensor=SimpleNamespace(
            sub_distance=lambda freq=5, callback=None: callback([0, 420, 0, 0]),
            unsub_distance=lambda: log.append("unsubscribed"),
        ),
        camera=SimpleNamespace(
            start_video_stream=lambda display=True, resolution="720p": log.append(
                (display, resolution)
            ),
            read_cv2_image=read_cv2_image,
            stop_video_stream=lambda: None,
        ),
    )
    fake_module("robomaster", robot=SimpleNamespace(Robot=lambda: robot))
    return log


def test_a_robomaster_turns_left_on_a_negative_z(sdk, monkeypatch):
    monkeypatch.setattr(np, "__version__", "2.2.6")
    with open_robomaster(Robomaster("AP".lower(), distance_sensor=2), 0.2) as drive:
        drive.set_speeds(*Twist(0.5, np.radians(30)).wheels(0.2))
        drive.set_speeds(0, 0)
        drive.grip(True)
        assert drive.clearance() == 0.42 and list(drive.frames((640, 360))) == [3]
    assert sdk[:2] == [(pytest.approx(0.5), 0, -30, 0.25), (0, 0, 0, None)]
    assert sdk[2:] == ["grip", (False, "360p"), *[(0, 0, 0, None)] * 3, "unsubscribed", "closed"]
    with (
        pytest.raises(DeviceError, match="answers by sta"),
        open_robomaster(Robomaster("sta"), 0.2),
    ):
        pass


def test_the_serial_drive_speaks_its_lines_and_notices_silence(monkeypatch):
    board, port = os.openpty()
    tty.setraw(port)
    with serial_link.open_link(os.ttyname(port), 115200) as link:
        os.write(board, b"\xffboot\r\nE 1 2\r\nE 1500 -20\r\nE 99")
        drive = serial_link.SerialDrive(link)
        assert drive.travelled() == (1.5, -0.02)
        drive.set_speeds(0.2, -0.1)
        assert os.read(board, 99) == b"V 200 -100\n"
        drive.grip(True)
        assert os.read(board, 99) == b"G 1\n"
        later = time.monotonic() + 1
        monkeypatch.setattr(serial_link, "time", SimpleNamespace(monotonic=lambda: later))
        with pytest.raises(DeviceError, match="no E line"):
            drive.travelled()
        os.close(board)
        with pytest.raises(DeviceError, match="link is lost"):
            drive.set_speeds(0, 0)
    os.close(port)
