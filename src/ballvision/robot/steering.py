"""Which way to drive, and how fast. Places are from the robot: x + iy, ahead and to the left."""

import cmath
import math
from collections.abc import Sequence

Circle = tuple[complex, float]  # that the robot's middle must stay out of
_SLOWING, _CRAWL = 4.0, 0.03  # metres a second: for each metre left, and at the least
_WIDEST_BEARING = 0.6  # beyond it, the robot turns on the spot


def is_free(goal: complex, circles: Sequence[Circle]) -> bool:
    """Whether the straight line to `goal` cuts none that lies ahead."""
    return not any(
        (along := (center / goal).real) > 0 and abs(center - goal * min(along, 1)) < radius
        for center, radius in circles
    )


def free_bearing(goal: complex, circles: Sequence[Circle]) -> float | None:
    """Straight at `goal`, or else along the free tangent of a circle that is nearest to that."""
    if is_free(goal, circles):
        return cmath.phase(goal)
    tangents = (
        cmath.rect(abs(goal), cmath.phase(center) + side * aside)
        for center, radius in circles
        for aside in [math.asin(radius / max(abs(center), radius)) + 1e-6]
        for side in (-1, 1)
    )
    free = [tangent for tangent in tangents if is_free(tangent, circles)]
    return cmath.phase(min(free, key=lambda tangent: abs(tangent - goal))) if free else None


def approach_speed(way_left: float, bearing: float, most: float) -> float:
    """It slows as it nears, and drives only as far as it already faces the right way."""
    facing = max(0.0, 1 - (bearing / _WIDEST_BEARING) ** 2)
    return math.copysign(min(max(_SLOWING * abs(way_left), _CRAWL), most), way_left) * facing
