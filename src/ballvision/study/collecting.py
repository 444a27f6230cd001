"""Three orders in which to clear a tennis court, when every ball's place is known."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from ballvision.core.arrays import Floats
from ballvision.planning.route import densest_first, legs_of, nearest_first, shortest_route

COURT = (24, 11)  # metres, from the corner where the robot starts
ORDERS = {
    "densest group": densest_first,
    "nearest first": nearest_first,
    "shortest route": shortest_route,
}
_HEAPED, _HEAP_SPREAD = 0.6, 1.0


def practice_court(rng: Generator, count: int) -> Floats:
    """After a drill: most balls lie about one or two targets, and the rest anywhere."""
    targets = rng.random((rng.integers(1, 3), 2)) * COURT
    heaped = rng.normal(rng.choice(targets, count), _HEAP_SPREAD).clip(0, COURT)
    return np.where(rng.random((count, 1)) < _HEAPED, heaped, rng.random((count, 2)) * COURT)


def metres_driven(courts: list[Floats]) -> pd.DataFrame:
    """A row for each order, and a column for each count of balls collected: the courts' mean."""
    driven = {
        name: np.mean([legs_of(balls, order(balls)).cumsum() for balls in courts], axis=0)
        for name, order in ORDERS.items()
    }
    return pd.DataFrame(driven, pd.RangeIndex(1, len(courts[0]) + 1)).T
