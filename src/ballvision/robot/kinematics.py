"""A two-wheeled robot's motion. A place on the floor is the complex number x + iy, in metres."""

import cmath
from collections import deque
from typing import NamedTuple

from ballvision.core.errors import DeviceError

Wheels = tuple[float, float]  # left and right
_HISTORY = 20_000  # poses: minutes of ticks, for the slowest detector
_CORRECTION, _MOST_LAG = 3.0, 0.02
_CHECKED_METRES, _LEAST_ROLLED = 0.15, 0.1


class Twist(NamedTuple):
    speed: float = 0.0
    turn: float = 0.0  # radians a second, to the left

    def wheels(self, wheel_base: float) -> Wheels:
        return self.speed - self.turn * wheel_base / 2, self.speed + self.turn * wheel_base / 2


class Pose(NamedTuple):
    place: complex = 0j
    heading: float = 0.0  # never wrapped
    driven: float = 0.0  # metres and radians so far, either way: odometry's error grows with them
    turned: float = 0.0

    def moved(self, left: float, right: float, wheel_base: float) -> "Pose":
        """After the wheels have rolled so many metres."""
        ahead, turn = (left + right) / 2, (right - left) / wheel_base
        place = self.place + cmath.rect(ahead, self.heading + turn / 2)
        return Pose(place, self.heading + turn, self.driven + abs(ahead), self.turned + abs(turn))

    def to_robot(self, place: complex) -> complex:
        return (place - self.place) * cmath.rect(1, -self.heading)

    def to_world(self, place: complex) -> complex:
        return self.place + place * cmath.rect(1, self.heading)


class Odometry:
    """Where the robot is, and where it was when a frame was taken."""

    def __init__(self, wheel_base: float) -> None:
        self._wheel_base, self.pose = wheel_base, Pose()
        self._history: deque[tuple[float, Pose]] = deque(maxlen=_HISTORY)

    def advance(self, now: float, rolled: Wheels) -> None:
        self.pose = self.pose.moved(*rolled, self._wheel_base)
        self._history.append((now, self.pose))

    def at(self, time: float) -> Pose:
        """Times must not go back, as earlier poses are dropped."""
        history = self._history
        while len(history) > 1 and history[1][0] <= time:
            history.popleft()
        if len(history) < 2:
            return self.pose
        (start, before), (end, after) = history[0], history[1]
        share = max(time - start, 0) / (end - start or 1)
        place = before.place + (after.place - before.place) * share
        return Pose(place, before.heading + (after.heading - before.heading) * share, *before[2:])


class EncoderCorrection:
    """Keča et al.'s rule for driving straight: the wheel that has fallen behind is sped up."""

    def __init__(self) -> None:
        self._lag = 0.0  # of the right wheel against the left, beyond what was asked

    def note(self, asked: Wheels, rolled: Wheels) -> None:
        lag = self._lag + (asked[1] - asked[0]) - (rolled[1] - rolled[0])
        self._lag = max(-_MOST_LAG, min(lag, _MOST_LAG)) if any(asked) else 0

    def applied(self, speeds: Wheels) -> Wheels:
        push = _CORRECTION * self._lag if any(speeds) else 0
        return speeds[0] - push, speeds[1] + push


class EncoderCheck:
    """A dead or reversed encoder would leave the robot turning for ever."""

    def __init__(self) -> None:
        self._asked, self._rolled = [0.0, 0.0], [0.0, 0.0]

    def note(self, asked: Wheels, rolled: Wheels) -> None:
        for side, name in enumerate(("left", "right")):
            self._asked[side] += abs(asked[side])
            self._rolled[side] += rolled[side] * ((asked[side] > 0) - (asked[side] < 0))
            if self._asked[side] > _CHECKED_METRES:
                if self._rolled[side] < _LEAST_ROLLED * self._asked[side]:
                    raise DeviceError(
                        f"the {name} wheel is stuck or too weak, or its encoder is dead or reversed"
                    )
                self._asked[side] = self._rolled[side] = 0
