"""robot.toml. Every key is checked here, before any device is opened."""

import tomllib
from dataclasses import dataclass, fields, replace
from os.path import expanduser, isfile
from pathlib import Path
from typing import Annotated, Any, Literal

from ballvision.core.errors import InputError
from ballvision.core.settings import Within, by_key, checked, filled
from ballvision.data.text import MAX_SETTINGS_BYTES, read_text
from ballvision.detectors.ncnn import CARD
from ballvision.ranging.calibration import Calibration, read_calibration
from ballvision.robot.settings import Body, Length, Speed, Task

Pin = Annotated[int, Within(0, 27, "(a BCM number, not a place on the header)")]
_Position = Annotated[float, Within(-1, 1)]


@dataclass(frozen=True)
class CameraSettings:
    calibration: str
    kind: Literal["opencv", "picamera2", "robomaster"] = "opencv"
    number: Annotated[int, Within(0, 999)] = 0
    lag: Annotated[float, Within(0, 1, "seconds")] = 0.03  # from exposure until we have the frame


@dataclass(frozen=True)
class VisionSettings:
    model: str = "rescue"
    confidence: Annotated[float, Within(0, 1)] | None = None
    threads: Annotated[int, Within(1, 64)] = 1
    diameter: Length | None = None


@dataclass(frozen=True)
class Gpio:
    left: tuple[Pin, Pin]
    right: tuple[Pin, Pin]
    full_speed: Speed  # at full power
    driver: Literal["forward-backward", "phase-enable"] = "forward-backward"
    least_power: Annotated[float, Within(0, 0.9)] = 0.15  # at which a wheel begins to turn
    left_enable: Pin | None = None
    right_enable: Pin | None = None
    left_encoder: tuple[Pin, Pin] | None = None
    right_encoder: tuple[Pin, Pin] | None = None
    left_pulses: Pin | None = None  # an encoder with one wire, which tells no direction
    right_pulses: Pin | None = None
    steps_per_metre: Annotated[float, Within(10, 1e6)] | None = None
    servo: Pin | None = None
    servo_open: _Position = -1.0
    servo_closed: _Position = 1.0


@dataclass(frozen=True)
class Robomaster:
    connection: Literal["ap", "sta", "rndis"] = "ap"
    distance_sensor: Annotated[int, Within(1, 4)] | None = None


@dataclass(frozen=True)
class Serial:
    port: str
    baud: Annotated[int, Within(19_200, 4_000_000)] = 115_200


@dataclass(frozen=True)
class Report:
    port: str | None = None
    baud: Annotated[int, Within(9600, 4_000_000)] = 115_200


DriveSettings = Gpio | Robomaster | Serial | Report
_DRIVES = {kind.__name__.lower(): kind for kind in (Gpio, Robomaster, Serial, Report)}
_PIN_KEYS = [f.name for f in fields(Gpio) if f.name.startswith(("left", "right"))] + ["servo"]


@dataclass(frozen=True)
class Config:
    camera: CameraSettings
    calibration: Calibration
    vision: VisionSettings
    drive: DriveSettings
    body: Body | None  # a robot that only reports needs none
    task: Task


def _check_wiring(gpio: Gpio, where: str) -> None:
    users: dict[int, str] = {}
    for key in _PIN_KEYS:
        pins = getattr(gpio, key)
        for pin in pins if isinstance(pins, tuple) else [pins] * (pins is not None):
            if pin in users:
                raise InputError(f"{where} {key}: pin {pin} is already used by {users[pin]}")
            users[pin] = key
    given = set(users.values())
    for part in ("enable", "encoder", "pulses"):
        if len(pair := {f"left_{part}", f"right_{part}"} - given) == 1:
            raise InputError(f"{where}: missing {pair.pop()}, as the other wheel has one")
    counters = {"left_encoder", "left_pulses"} & given
    if len(counters) != (gpio.steps_per_metre is not None):
        raise InputError(f"{where}: steps_per_metre goes with either encoders or pulses")
    if gpio.driver == "phase-enable" and "left_enable" in given:
        raise InputError(f"{where} left_enable: a phase-enable driver has that pin in `left`")


def _drive(table: Any, where: str) -> DriveSettings:
    rest = dict(table) if isinstance(table, dict) else {}
    if not (key := next((key for key in rest if key.lower() == "kind"), None)):
        raise InputError(f"{where}: missing kind: one of {', '.join(_DRIVES)}")
    kind = checked(rest.pop(key), Literal[tuple(_DRIVES)], f"{where} kind")
    drive: Any = filled(_DRIVES[kind], rest, where)
    if isinstance(drive, Gpio):
        _check_wiring(drive, where)
    return drive


def read_config(path: Path) -> Config:
    """Files that it names are looked for beside it."""
    text = read_text(path, MAX_SETTINGS_BYTES)
    try:
        content = tomllib.loads(text)
        repr(content)  # fails on a hexadecimal number that is too long for a message to show
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not TOML: {error!s:.200}") from None
    tables = by_key(content, ["camera", "vision", "drive", "body", "task"], str(path))

    def section(name: str, kind: type) -> Any:
        return filled(kind, tables.get(name, {}), f"{path}: [{name}]")

    camera, vision = section("camera", CameraSettings), section("vision", VisionSettings)
    task, drive = section("task", Task), _drive(tables.get("drive"), f"{path}: [drive]")
    body = None if isinstance(drive, Report) and "body" not in tables else section("body", Body)
    if camera.kind == "robomaster" and not isinstance(drive, Robomaster):
        raise InputError(f"{path}: [camera] kind: robomaster needs the same kind of [drive]")
    fastest = max(task.speed, task.turn_rate * body.wheel_base / 2) if body else 0
    if isinstance(drive, Gpio) and fastest > drive.full_speed:
        raise InputError(
            f"{path}: [task] speed or turn_rate needs {fastest:g} metres a second, "
            f"but [drive] full_speed is {drive.full_speed:g}"
        )
    beside = path.parent / expanduser(vision.model)
    if isfile(beside / CARD) or vision.model.lower().endswith(".onnx"):
        vision = replace(vision, model=str(beside))
    if not isfile(file := path.parent / expanduser(camera.calibration)):
        raise InputError(
            f"{path}: [camera] calibration: no {file!s:.500}. Run `ballvision calibrate`"
        )
    return Config(camera, read_calibration(file), vision, drive, body, task)
