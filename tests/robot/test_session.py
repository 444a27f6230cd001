import json
import os
import signal
import time
import tty
from http.client import HTTPConnection
from urllib.parse import urlsplit

import cv2
import numpy as np
import pytest

from ballvision.cli.calibrate import run_snap
from ballvision.cli.drive import run_drive
from ballvision.core.errors import BallvisionError
from ballvision.robot import doctor, eyes
from ballvision.robot.config import read_config
from ballvision.robot.preview import serving
from ballvision.robot.session import drive_robot

GPIO = 'kind = "gpio"\nleft = [17, 27]\nright = [23, 24]\nfull_speed = 0.5'


def has_turned(pins):
    return any(change.state for number in (17, 23) for change in pins.pin(number).states)


def is_turning(pins):
    return any(pins.pin(number).state for number in (17, 27, 23, 24))


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGTSTP"])
def test_a_signal_stops_the_motors(name, pins, scenery, robot_file):
    number = signal.Signals[name]
    before = signal.signal(number, signal.default_int_handler)
    ending = drive_robot(
        read_config(robot_file(GPIO)), lambda *_: is_turning(pins) and signal.raise_signal(number)
    )
    assert signal.signal(number, before) is signal.default_int_handler
    assert ending.signal == number and has_turned(pins) and not is_turning(pins)


@pytest.mark.parametrize("fault", ["unplugged", "hung", "frozen"])
def test_a_lost_camera_stops_the_motors(fault, pins, scenery, robot_file, monkeypatch):
    def watch(*_):
        if is_turning(pins):
            monkeypatch.setattr(eyes, "_LOST_S", 0.3)
            scenery.fault = fault

    with pytest.raises(BallvisionError, match="camera"):
        drive_robot(read_config(robot_file(GPIO)), watch)
    assert has_turned(pins) and not is_turning(pins)


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"size": (1280, 720)}, "camera file is for 1280x720"),
        ({"camera": "number = 3"}, "camera 3"),
        ({"camera": '[vision]\nmodel = "gone.onnx"'}, "gone.onnx"),
    ],
)
def test_no_pin_is_touched_until_all_else_works(changes, named, pins, scenery, robot_file):
    with pytest.raises(BallvisionError, match=named):
        drive_robot(read_config(robot_file(GPIO, **changes)))
    assert not pins.pins


def test_the_command_picks_nothing_up_from_an_empty_floor(pins, scenery, robot_file, capsys):
    scenery.image = np.full((8, 8, 3), 180, np.uint8)
    file = robot_file(GPIO, task="search_turns = 1\nturn_rate = 6")
    assert run_drive(file, ("127.0.0.1", 0)) == 1
    said = capsys.readouterr().out.splitlines()
    assert said[0].startswith("Preview: http://127.0.0.1:")
    assert said[1:] == ["searching", "No ball found."] and not is_turning(pins)


def test_it_reports_balls_down_a_serial_port(scenery, robot_file):
    board, port = os.openpty()
    tty.setraw(port)

    def watch(seen, state):
        if seen.tracks[0].hits == 4:
            signal.raise_signal(signal.SIGTERM)

    drive_robot(read_config(robot_file(f'kind = "report"\nport = "{os.ttyname(port)}"')), watch)
    time.sleep(0.05)
    first, *_, last, parting = os.read(board, 4096).decode().splitlines()
    assert first == parting == "B 0"
    _, count, *words = last.split()
    balls = {words[k + 1]: [int(words[k + 2]), int(words[k + 3])] for k in (0, 4)}
    assert count == "2"
    assert balls["silver"] == pytest.approx([302, 7], rel=0.05, abs=1)
    assert balls["black"] == pytest.approx([302, -7], rel=0.05, abs=1)


def test_the_preview_only_shows(scenery, robot_file):
    def ask(method, path, **headers):
        connection = HTTPConnection(urlsplit(preview.address).netloc)
        connection.request(method, path, headers=headers)
        with connection.getresponse() as answer:
            return answer.status, answer.read()

    def watch(seen, state):
        preview.show(seen, state)
        signal.raise_signal(signal.SIGTERM)

    with serving("127.0.0.1", 0) as preview:
        assert json.loads(ask("GET", "/status.json")[1])["state"] == "starting"
        drive_robot(read_config(robot_file('kind = "report"')), watch)
        assert len(json.loads(ask("GET", "/status.json")[1])["balls"]) == 2
        jpeg = np.frombuffer(ask("GET", "/frame.jpg?1")[1], np.uint8)
        assert cv2.imdecode(jpeg, cv2.IMREAD_COLOR).shape == (480, 640, 3)
        assert ask("POST", "/")[0] == 501 and ask("GET", "/../preview.py")[0] == 404
        assert ask("GET", "/frame.jpg", Host="other.example")[0] == 403


def test_snap_takes_a_photo_and_keeps_an_old_one(scenery, tmp_path):
    run_snap(photo := tmp_path / "a.png", "0", "320x240", None)
    assert cv2.imread(str(photo)).shape == (240, 320, 3)
    with pytest.raises(BallvisionError, match="new file"):
        run_snap(photo, "0", "640x480", None)


def test_the_doctor_checks_a_robot_without_its_motors(pins, scenery, robot_file):
    findings = {each.subject: each for each in doctor.examine(robot_file(GPIO), "rescue", None)}
    assert findings["camera"].detail.startswith("640x480") and "ms" in findings["model"].detail
    assert "problem" not in {each.verdict for each in findings.values()} and not pins.pins


@pytest.mark.parametrize(
    ("module", "source", "fix"),
    [
        ("onnxruntime", "import signal; signal.raise_signal(signal.SIGILL)", "--upgrade"),
        ("picamera2", "import libcamera", "--system-site-packages"),
        ("picamera2", "raise ValueError('numpy.dtype size changed')", "pip uninstall numpy"),
    ],
)
def test_the_doctor_names_the_fix(module, source, fix, tmp_path, monkeypatch):
    (tmp_path / f"{module}.py").write_text(source)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    assert fix in next(each.fix for each in doctor.check_install() if each.subject == module)
