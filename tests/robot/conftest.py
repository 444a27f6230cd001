import sys
import threading
import time
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from gpiozero import Device
from gpiozero.pins.mock import MockFactory, MockPWMPin

from ballvision.ranging.calibration import Calibration


@pytest.fixture
def pins(monkeypatch):
    with MockFactory(pin_class=MockPWMPin) as factory:
        monkeypatch.setattr(Device, "pin_factory", factory)
        yield factory
        factory.reset()


class Scenery:
    """Frames of two victims, with a sensor's noise until a test says otherwise."""

    def __init__(self, image):
        self.image, self.fault, self.count, self.over = image, None, 0, threading.Event()

    def frame(self, size):
        time.sleep(0.01)
        if self.fault == "hung":
            self.over.wait()
        self.count += self.fault != "frozen"
        return cv2.add(cv2.resize(self.image, size), np.full(4, self.count % 2, float))


@pytest.fixture
def scenery(monkeypatch, victims):
    scenery = Scenery(victims.image)

    class VideoCapture:
        def __init__(self, index):
            self.is_open, self.values = index == 0, {}

        def isOpened(self):
            return self.is_open

        def set(self, propId, value):
            self.values[propId] = value

        def get(self, propId):
            return 0

        def read(self, image=None):
            asked = (self.values[cv2.CAP_PROP_FRAME_WIDTH], self.values[cv2.CAP_PROP_FRAME_HEIGHT])
            return scenery.fault != "unplugged", scenery.frame(min(asked, (640, 480)))

        def release(self):
            self.is_open = False

    monkeypatch.setattr(cv2, "VideoCapture", VideoCapture)
    yield scenery
    scenery.over.set()


@pytest.fixture
def robot_file(tmp_path):
    def write(drive, camera="", size=(640, 480), task=""):
        Calibration.from_view(size, 1.1, 0.1, np.arctan2(0.077, 0.3)).save(tmp_path / "camera.json")
        (path := tmp_path / "robot.toml").write_text(
            f'[camera]\ncalibration = "camera.json"\n{camera}\n[drive]\n{drive}\n[task]\n{task}\n'
            "[body]\nwheel_base = 0.13\nfront = 0.08\nwidth = 0.04\n"
        )
        return path

    return write


@pytest.fixture
def fake_module(monkeypatch):
    return lambda name, **parts: monkeypatch.setitem(sys.modules, name, SimpleNamespace(**parts))
