"""What the loop needs from a robot, be it real or simulated."""

import math
from typing import NamedTuple, Protocol

from ballvision.core.arrays import Floats, Image
from ballvision.core.detections import Detections
from ballvision.robot.kinematics import Wheels


class Look(NamedTuple):
    taken_at: float
    image: Image
    balls: Detections
    depth: Floats | None = None


class Eyes(Protocol):
    frame_at: float  # when the camera last gave a new frame, looked at or not

    def look(self) -> Look | None:
        """The newest result, once. It never waits."""


class Clock(Protocol):
    """The module `time` is one."""

    def monotonic(self) -> float: ...
    def sleep(self, seconds: float, /) -> None: ...


class Drive:
    """Only `set_speeds` must be overridden."""

    def set_speeds(self, left: float, right: float) -> None:
        """In metres a second. It is called on every tick."""
        raise NotImplementedError

    def travelled(self) -> Wheels | None:
        """Each wheel's metres so far. Without encoders, the speeds are taken on trust."""
        return None

    def grip(self, is_closed: bool) -> None:
        """It is called at the start, and then on each change."""

    def clearance(self) -> float:
        """The free metres ahead, by a distance sensor."""
        return math.inf
