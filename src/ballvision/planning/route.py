"""The shortest open path from the robot through every ball.

The well-kept solvers bring pandas or Matplotlib, which a robot should not need. Stop 0 is the
start, and a last stop at no distance from any other leaves the path's end free.
"""

import numpy as np
from numpy.typing import ArrayLike

from ballvision.core.arrays import Floats
from ballvision.core.errors import InputError
from ballvision.planning.clique import densest_group, distances_between

MOST_EXACT, MOST_BALLS = 13, 2000
_KICKS, _KICK_REACH, _LONGEST_MOVE = 250, 30, 3


def _costs(points: ArrayLike, start: ArrayLike) -> Floats:
    places = np.reshape(points, (-1, 2))
    if len(places) > MOST_BALLS:
        raise InputError(f"{len(places)} balls: over the limit of {MOST_BALLS}")
    return np.pad(distances_between(np.vstack([start, places])), (0, 1))


def _length(costs: Floats, path: Floats) -> float:
    return float(costs[path[:-1], path[1:]].sum())


def _exact(costs: Floats) -> list[int]:
    """Held and Karp: the shortest path through each set of balls, to each one of them."""
    between, balls = costs[1:-1, 1:-1], np.arange(len(costs) - 2)
    sets = np.arange(1 << len(balls))
    holds = (sets[:, None] >> balls) & 1
    best, sizes = np.full(holds.shape, np.inf), holds.sum(axis=1)
    best[1 << balls, balls] = costs[0, 1:-1]
    for size in range(2, len(balls) + 1):
        chosen, last = np.nonzero(holds * (sizes == size)[:, None])
        best[chosen, last] = (best[chosen ^ (1 << last)] + between[last]).min(axis=1)
    route: list[int] = []
    left, onward = len(sets) - 1, np.zeros(len(balls))
    while left:
        route.insert(0, int((best[left] + onward).argmin()))
        left, onward = left ^ (1 << route[0]), between[route[0]]
    return route


def _greedy(costs: Floats) -> Floats:
    path, closed = [0], np.zeros(len(costs))
    for _ in range(len(costs) - 2):
        closed[[path[-1], -1]] = np.inf
        path.append(int((costs[path[-1]] + closed).argmin()))
    return np.array([*path, len(costs) - 1])


def _better_at(costs: Floats, path: Floats, at: int, least: float) -> tuple[Floats, Floats] | None:
    """A shorter path without the leg from `at`, and the places in the old one that were cut.

    It reverses a stretch (2-opt), or moves the next few stops elsewhere (Or-opt).
    """
    legs, first = costs[path[:-1], path[1:]], costs[path[at + 1]][path]
    gains = legs[at] + legs - costs[path[at]][path[:-1]] - first[1:]
    gains[at] = 0
    if gains[to := int(gains.argmax())] > least:
        low, high = sorted((at + 1, to + 1))
        return np.concatenate([path[:low], path[low:high][::-1], path[high:]]), np.array([at, to])
    for end in range(at + 1, min(at + 1 + _LONGEST_MOVE, len(legs))):
        last, stretch = costs[path[end]][path], path[at + 1 : end + 1]
        forwards, backwards = first[:-1] + last[1:], last[:-1] + first[1:]
        gains = legs - np.minimum(forwards, backwards)
        gains[at : end + 1] = -np.inf
        saved = legs[at] + legs[end] - costs[path[at], path[end + 1]]
        if saved + gains[to := int(gains.argmax())] > least:
            rest, slot = (
                np.delete(path, np.s_[at + 1 : end + 1]),
                to + 1 - (to > end) * len(stretch),
            )
            stretch = stretch if forwards[to] <= backwards[to] else stretch[::-1]
            return np.insert(rest, slot, stretch), np.array([at, end, to])
    return None


def _improved(costs: Floats, path: Floats, stops: Floats) -> Floats:
    """Until no move helps at any of `stops`, or at a stop that a move touches."""
    waiting, least = dict.fromkeys(stops.tolist()), 1e-9 * _length(costs, path)
    while waiting:
        at = int((path == waiting.popitem()[0]).argmax())
        if at < len(path) - 1 and (better := _better_at(costs, path, at, least)):
            waiting |= dict.fromkeys(path[np.append(better[1], better[1] + 1)].tolist())
            path = better[0]
    return path


def shortest_route(points: ArrayLike, start: ArrayLike = (0, 0)) -> list[int]:
    """Rows of (n, 2) `points`, in order. Exact up to `MOST_EXACT`, and a local search beyond."""
    if len(costs := _costs(points, start)) - 2 <= MOST_EXACT:
        return _exact(costs)
    path, rng = _greedy(costs), np.random.default_rng(0)
    path = _improved(costs, path, path)
    for _ in range(_KICKS):  # swap two stretches that lie side by side, and mend the rest
        first = int(rng.integers(1, len(path) - 2))
        room = np.arange(first + 1, min(first + _KICK_REACH, len(path)))
        cuts = np.array([first, *np.sort(rng.choice(room, 2, replace=False))])
        before, one, other, after = np.split(path, cuts)
        kicked = np.concatenate([before, other, one, after])
        trial = _improved(costs, kicked, path[np.append(cuts - 1, cuts)])
        path = trial if _length(costs, trial) < _length(costs, path) else path
    return (path[1:-1] - 1).tolist()


def nearest_first(points: ArrayLike, start: ArrayLike = (0, 0)) -> list[int]:
    return (_greedy(_costs(points, start))[1:-1] - 1).tolist()


def densest_first(points: ArrayLike, start: ArrayLike = (0, 0)) -> list[int]:
    """The shortest route through Gu's densest group, and from its end through the rest."""
    places = np.reshape(points, (-1, 2))
    group = np.array(densest_group(places), int)
    rest = np.setdiff1d(np.arange(len(places)), group)
    route = group[shortest_route(places[group], start)].tolist()
    return route + rest[shortest_route(places[rest], places[route[-1]])].tolist() if route else []


def legs_of(points: ArrayLike, route: list[int], start: ArrayLike = (0, 0)) -> Floats:
    """The length of each."""
    return np.hypot(*np.diff(np.vstack([start, np.reshape(points, (-1, 2))[route]]), axis=0).T)
