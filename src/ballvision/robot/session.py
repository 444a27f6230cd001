"""A run on real hardware: opening what robot.toml names, and closing it again."""

import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from ballvision.core.detections import Detections
from ballvision.detectors.loading import load
from ballvision.ranging.locate import diameters_of
from ballvision.robot import loop
from ballvision.robot.config import Config, Gpio, Report, Robomaster, Serial, read_config
from ballvision.robot.devices.cameras import camera_named, open_camera
from ballvision.robot.devices.gpio import open_gpio
from ballvision.robot.devices.robomaster import open_robomaster
from ballvision.robot.devices.serial_link import SerialDrive, ball_line, open_link
from ballvision.robot.eyes import Finder, LiveEyes
from ballvision.robot.interfaces import Drive, Look
from ballvision.robot.pilot import Lookout, Pilot, Seen

_SETTLING_FRAMES = 20
# Ctrl-Z would freeze the process with the motors on.
_STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGTSTP")


class Ending(NamedTuple):
    state: str
    collected: int
    signal: int | None  # that cut it short


@contextmanager
def _noting_signals() -> Iterator[list[int]]:
    """A second Ctrl-C would otherwise break into the stopping of the motors."""
    caught: list[int] = []
    numbers = [each for each in signal.Signals if each.name in _STOP_SIGNALS]
    with ExitStack() as stack:
        for number in (each for each in numbers if signal.getsignal(each) != signal.SIG_IGN):
            before = signal.signal(number, lambda number, _: caught.append(number))
            stack.callback(signal.signal, number, before)
        yield caught


def open_eyes(config: Config, detector: Finder, stack: ExitStack) -> tuple[LiveEyes, Drive | None]:
    """Checked against the calibration. A RoboMaster's camera comes with its drive."""
    camera, size, drive = config.camera, config.calibration.size, None
    if isinstance(config.drive, Robomaster) and config.body:
        drive = stack.enter_context(open_robomaster(config.drive, config.body.wheel_base))
    if drive and camera.kind == "robomaster":
        frames = drive.frames(size)
    else:
        frames = stack.enter_context(open_camera(camera.kind, camera.number, size))
    eyes = stack.enter_context(LiveEyes(frames, detector, camera.lag))
    image = eyes.next_look().image
    config.calibration.check_size((image.shape[1], len(image)), f"camera {camera.number}")
    return eyes, drive


def some_looks(config_file: Path | None, camera: str | None, size: tuple[int, int]) -> list[Look]:
    """Enough frames for the exposure to settle, from that robot's camera or else the named one."""

    def blind(_: object) -> Detections:
        return Detections()

    with ExitStack() as stack:
        if config_file:
            eyes = open_eyes(read_config(config_file), blind, stack)[0]
        else:
            frames = stack.enter_context(open_camera(*camera_named(camera), size))
            eyes = stack.enter_context(LiveEyes(frames, blind))
        return [eyes.next_look() for _ in range(_SETTLING_FRAMES)]


def _reporting(
    settings: Report, watch: loop.Watch, stack: ExitStack
) -> Callable[[Seen, str], None]:
    if not settings.port:
        return watch
    link = stack.enter_context(open_link(settings.port, settings.baud))
    stack.callback(link.send, ball_line([]))

    def send(seen: Seen, state: str) -> None:
        if not link.is_busy():  # on a slow link, lines would queue and grow old
            link.send(ball_line(seen.tracks))
        watch(seen, state)

    return send


def drive_robot(config: Config, watch: loop.Watch = lambda seen, state: None) -> Ending:
    """From the main thread. No motor is opened until the model and the camera have worked."""
    vision, settings = config.vision, config.drive
    detector = load(vision.model, threads=vision.threads, confidence=vision.confidence)
    lookout = Lookout(config.calibration, diameters_of(detector.labels, vision.diameter))
    with ExitStack() as stack:
        eyes, drive = open_eyes(config, detector, stack)
        if isinstance(settings, Gpio):
            drive = stack.enter_context(open_gpio(settings))
        elif isinstance(settings, Serial):
            drive = SerialDrive(stack.enter_context(open_link(settings.port, settings.baud)))
        elif isinstance(settings, Report):
            watch = _reporting(settings, watch, stack)
        caught = stack.enter_context(_noting_signals())
        if not (drive and config.body):
            loop.report(eyes, lookout, watch, lambda: bool(caught))
            return Ending("reporting", 0, caught[0])
        pilot = Pilot(lookout, config.body, config.task)
        loop.run(eyes, drive, pilot, watch=watch, is_cancelled=lambda: bool(caught))
        return Ending(pilot.controller.state, pilot.controller.collected, next(iter(caught), None))
