"""Gu et al.'s Table 2: the largest clique of random graphs, by each method."""

import time
from collections.abc import Callable, Iterator, Sequence

import networkx
import numpy as np
import torch
from numpy.random import Generator

from ballvision.core.arrays import Mask
from ballvision.nets.pointer import PointerNet
from ballvision.planning.clique import backtrack, maximum_clique
from ballvision.study.store import Record

_EDGE_CHANCE = 0.5  # the paper says only that it is over 0.4
_BATCH, _RATE = 32, 5e-3
Solver = Callable[[Mask], Sequence[Sequence[int]]]


def random_graphs(rng: Generator, count: int, vertices: int) -> Mask:
    edges = np.triu(rng.random((count, vertices, vertices)) < _EDGE_CHANCE, 1)
    return edges | edges.transpose(0, 2, 1)


def train_pointer(
    rng: Generator, sizes: Sequence[int], steps: int
) -> tuple[PointerNet, list[float]]:
    """And each step's loss. Every graph is new, so none can be learnt by heart."""
    torch.manual_seed(int(rng.integers(2**31)))
    net, losses = PointerNet(), []
    optimizer = torch.optim.Adam(net.parameters(), _RATE)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, steps)
    for _ in range(steps):
        graphs = random_graphs(rng, _BATCH, int(rng.choice(sizes)))
        answers = torch.zeros(graphs.shape[:2])
        for answer, graph in zip(answers, graphs, strict=True):
            answer[maximum_clique(graph)] = 1
        loss = net(torch.tensor(graphs).float(), answers)[1]
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        losses.append(loss.item())
    return net, losses


def _solvers(net: PointerNet) -> dict[str, Solver]:
    def each(solve: Callable[[Mask], Sequence[int]]) -> Solver:
        return lambda graphs: list(map(solve, graphs))

    def by_degree(graph: Mask) -> list[int]:
        return backtrack(graph, np.argsort(-graph.sum(axis=1))[: len(graph) // 2].tolist())

    @torch.no_grad()
    def pointed(graphs: Mask) -> list[list[int]]:
        return [row.nonzero()[:, 0].tolist() for row in net(torch.tensor(graphs).float())[0]]

    return {
        "networkx": each(lambda graph: networkx.max_weight_clique(networkx.Graph(graph), None)[0]),
        "backtracking": each(backtrack),
        "colour bound": each(maximum_clique),
        "pointer alone": pointed,
        "pointer + backtracking": lambda graphs: list(
            map(backtrack, graphs, net.propose(torch.tensor(graphs).float()))
        ),
        "degree + backtracking": each(by_degree),
    }


def compare(net: PointerNet, graphs: Mask) -> Iterator[Record]:
    """Accuracy is the paper's: the vertices found, over those in the largest cliques."""
    largest = None
    for method, solve in _solvers(net).items():
        started = time.perf_counter()
        cliques = solve(graphs)
        seconds = time.perf_counter() - started
        sizes = np.array(
            [
                len(clique)
                * (graph[np.ix_(clique, clique)].sum() == len(clique) * (len(clique) - 1))
                for graph, clique in zip(graphs, cliques, strict=True)
            ]
        )
        largest = sizes if largest is None else largest
        yield {
            "vertices": graphs.shape[1],
            "method": method,
            "accuracy": sizes.sum() / largest.sum(),
            "exact": (sizes == largest).mean(),
            "ms for 100 graphs": 1e5 * seconds / len(graphs),
        }
