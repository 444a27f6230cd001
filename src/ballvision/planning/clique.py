"""The densest group of balls as a maximum clique, after Gu et al. (Applied Sciences 9(18) 3746).

A set of vertices is the bits of an int, which Python intersects in one step.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ballvision.core.arrays import Floats, Mask


def distances_between(points: ArrayLike) -> Floats:
    places = np.reshape(np.asarray(points, float), (-1, 2))
    return np.hypot(*(places[:, None] - places).T)


def near_graph(points: ArrayLike) -> Mask:
    """Two balls are joined if they are no further apart than the mean of all pairs."""
    distances = distances_between(points)
    others = ~np.eye(len(distances), dtype=bool)
    return others & (distances <= distances.sum() / max(others.sum(), 1) * (1 + 1e-9))


def _neighbours(graph: Mask) -> list[int]:
    return [
        int.from_bytes(np.packbits(row, bitorder="little").tobytes(), "little") for row in graph
    ]


def backtrack(graph: Mask, among: Sequence[int] | None = None) -> list[int]:
    """The paper's search: take or leave each vertex in turn, while enough are left to win.

    `among` limits it to the vertices that something else proposes.
    """
    vertices = list(range(len(graph)) if among is None else among)
    joined, best = _neighbours(graph[np.ix_(vertices, vertices)]), 0

    def visit(first: int, clique: int) -> None:
        nonlocal best
        best = max(best, clique, key=int.bit_count)
        for k in range(first, len(vertices)):
            if clique.bit_count() + len(vertices) - k <= best.bit_count():
                return
            if joined[k] & clique == clique:
                visit(k + 1, clique | 1 << k)

    visit(0, 0)
    return sorted(vertex for k, vertex in enumerate(vertices) if best >> k & 1)


def maximum_clique(graph: Mask) -> list[int]:
    """Exact too, but bounded by a greedy colouring: a clique has one vertex of each colour."""
    order = np.argsort(-graph.sum(axis=1), kind="stable")
    joined, best = _neighbours(graph[np.ix_(order, order)]), 0

    def colored(left: int) -> list[tuple[int, int]]:
        ranked, color = [], 0
        while free := left:
            color += 1
            while free:
                k = (free & -free).bit_length() - 1
                ranked.append((color, k))
                left ^= 1 << k
                free &= ~(joined[k] | 1 << k)
        return ranked

    def visit(clique: int, left: int) -> None:
        nonlocal best
        best = max(best, clique, key=int.bit_count)
        for color, k in reversed(colored(left)):
            if clique.bit_count() + color <= best.bit_count():
                return
            visit(clique | 1 << k, left & joined[k])
            left ^= 1 << k

    visit(0, (1 << len(graph)) - 1)
    return sorted(vertex for k, vertex in enumerate(order.tolist()) if best >> k & 1)


def densest_group(points: ArrayLike) -> list[int]:
    """The rows of the largest set of balls that are all near each other."""
    return maximum_clique(near_graph(points))
