"""Which way to drive, and how fast. Places are from the robot: x + iy, ahead and to the left."""

import cmath
import math
from collections.abc import Iterable

Circle = tuple[complex, float]  # that the robot's middle must stay out of
_SLOWING, _CRAWL = 4.0, 0.03  # metres a second: for each metre left, and at the least
_WIDEST_BEARING = 0.6  # beyond it, the robot turns on the spot


def in_the_way(goal: complex, circles: Iterable[Circle]) -> Circle | None:
    """The nearest that the straight line to `goal` cuts."""

    def is_cut(circle: Circle) -> bool:
        along = (circle[0] / goal).real
        return along > 0 and abs(circle[0] - goal * min(along, 1)) < circle[1]

    return min(filter(is_cut, circles), key=lambda circle: abs(circle[0]), default=None)


def bearing_past(ball: complex, circle: Circle) -> float:
    """Along the circle's tangent, on the ball's side."""
    center, radius = circle
    aside = math.asin(radius / max(abs(center), radius))
    return cmath.phase(center * cmath.rect(1, math.copysign(aside, (ball / center).imag)))


def approach_speed(way_left: float, bearing: float, most: float) -> float:
    """It slows as it nears, and drives only as far as it already faces the right way."""
    facing = max(0.0, 1 - (bearing / _WIDEST_BEARING) ** 2)
    return math.copysign(min(max(_SLOWING * abs(way_left), _CRAWL), most), way_left) * facing
