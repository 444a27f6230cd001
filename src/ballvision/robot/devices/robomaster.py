"""A DJI RoboMaster EP, through its SDK: chassis, gripper, distance sensor and camera."""

import math
import queue
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import numpy as np

from ballvision.core.arrays import Image
from ballvision.core.errors import DeviceError
from ballvision.robot.config import Robomaster
from ballvision.robot.interfaces import Drive
from ballvision.robot.traps import ROBOMASTER, fix_for

_RESOLUTIONS = {(640, 360): "360p", (960, 540): "540p", (1280, 720): "720p"}
_TIMEOUT_S, _LAST_STOPS = 0.25, 3


class RobomasterDrive(Drive):
    """The chassis holds its own speeds, so they serve as odometry."""

    def __init__(
        self, robot: Any, settings: Robomaster, wheel_base: float, stack: ExitStack
    ) -> None:
        self._robot, self._wheel_base, self._stack = robot, wheel_base, stack
        self._clearance = math.inf
        if number := settings.distance_sensor:

            def note(millimetres: Sequence[int]) -> None:
                self._clearance = millimetres[number - 1] / 1000 or math.inf

            robot.sensor.sub_distance(freq=20, callback=note)
            stack.callback(robot.sensor.unsub_distance)
        stack.callback(self._halt)

    def set_speeds(self, left: float, right: float) -> None:
        rightward = round(math.degrees((left - right) / self._wheel_base))
        timeout = _TIMEOUT_S if left or right else None
        self._robot.chassis.drive_speed((left + right) / 2, 0, rightward, timeout)

    def _halt(self) -> None:
        """A speed is one UDP packet, which nothing answers."""
        for _ in range(_LAST_STOPS):
            self.set_speeds(0, 0)
            time.sleep(0.02)

    def grip(self, is_closed: bool) -> None:
        (self._robot.gripper.close if is_closed else self._robot.gripper.open)(power=50)

    def clearance(self) -> float:
        return self._clearance

    def frames(self, size: tuple[int, int]) -> Iterator[Image]:
        if size not in _RESOLUTIONS:
            sizes = ", ".join(f"{width}x{height}" for width, height in _RESOLUTIONS)
            raise DeviceError(
                f"the camera file is for {size[0]}x{size[1]}; a RoboMaster has {sizes}"
            )
        if np.lib.NumpyVersion(np.__version__) >= "2.3.0":
            raise DeviceError(
                'the RoboMaster\'s video needs an older NumPy: pip install "numpy<2.3"'
            )
        camera = self._robot.camera
        camera.start_video_stream(display=False, resolution=_RESOLUTIONS[size])
        self._stack.callback(camera.stop_video_stream)

        def newest() -> Iterator[Image]:
            with suppress(queue.Empty):
                while (frame := camera.read_cv2_image(timeout=3, strategy="newest")) is not None:
                    yield frame

        return newest()


@contextmanager
def open_robomaster(settings: Robomaster, wheel_base: float) -> Iterator[RobomasterDrive]:
    try:
        from robomaster import robot as sdk
    except ImportError as error:
        raise DeviceError(f"RoboMaster: {error}. {fix_for(ROBOMASTER, str(error))}") from None
    robot, silent = sdk.Robot(), f"[drive] no RoboMaster answers by {settings.connection}"
    try:  # the SDK compares the name with `is`
        is_connected = robot.initialize(conn_type=sys.intern(settings.connection))
    except Exception as error:  # the SDK lets through whatever its sockets raise
        raise DeviceError(f"{silent}: {error}") from None
    if not is_connected:
        raise DeviceError(silent)
    with ExitStack() as stack:
        stack.callback(robot.close)
        yield RobomasterDrive(robot, settings, wheel_base, stack)
