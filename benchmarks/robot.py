"""make benchmark-robot: writes reports/robot.md and robot.json."""

import time
from collections import Counter
from itertools import cycle
from pathlib import Path

import click
import networkx
import numpy as np

import ballvision
from ballvision.evaluation.machine import peak_megabytes
from ballvision.planning.clique import distances_between
from ballvision.planning.route import legs_of, nearest_first, shortest_route
from ballvision.robot.interfaces import Look
from ballvision.robot.loop import run
from ballvision.robot.pilot import Lookout, Pilot
from ballvision.robot.settings import Task
from ballvision.sim.rescue import SIZE, Simulation
from ballvision.sim.world import BODY, World, calibration_for
from ballvision.sim.zones import random_zone
from benchmarks.report import table, verdict, write_report

ZONES, HOUR_S = 200, 3600


def zones() -> dict:
    started = time.monotonic()
    trials = list(Simulation().trials(range(ZONES)))
    gaps = [trial.gap for trial in trials if trial.is_reached]
    return {
        "seconds": time.monotonic() - started,
        "outcomes": Counter(trial.outcome for trial in trials),
        "gaps": [min(gaps), max(gaps)],
        "black": sum(trial.is_reached and trial.label == "black" for trial in trials),
    }


def _world_and_pilot(number: int, delay: float, task: Task) -> tuple[World, Pilot]:
    rng = np.random.default_rng([1, number])
    world = World(random_zone(rng), ballvision.load("rescue"), delay, SIZE, rng)
    return world, Pilot(Lookout(calibration_for(SIZE)), BODY, task)


def frame_costs() -> list[float]:
    """At the camera's full rate: all the pilot's calls from one frame to the next, in ms."""
    costs = [0.0]

    def timed(call):
        def wrapper(*arguments):
            started = time.perf_counter()
            result = call(*arguments)
            costs[-1] += 1000 * (time.perf_counter() - started)
            return result

        return wrapper

    for number in range(8):
        world, pilot = _world_and_pilot(number, 0, Task(search_turns=1))
        pilot.feel, pilot.see, pilot.steer = map(timed, (pilot.feel, pilot.see, pilot.steer))
        run(world, world, pilot, world, lambda *_: costs.append(0))
    return np.percentile(costs, (50, 95)).tolist()


def hour() -> list[float | None]:
    """Peak MB after each ten minutes. A turn's frames go round and round, so tracks come and go."""
    world, pilot = _world_and_pilot(0, 0.15, Task(pick_up=1000, search_turns=10_000))
    images, detector, peaks = [], ballvision.load("rescue"), []
    for heading in np.arange(0, 6.2, 0.18).tolist():
        world.pose = world.pose._replace(heading=heading)
        images.append(world.shoot().image)
    frames = cycle(images)
    world.shoot = lambda: Look(world.now, image := next(frames), detector(image))
    for end in range(600, HOUR_S + 1, 600):
        assert not run(world, world, pilot, world, is_cancelled=lambda end=end: world.now > end)
        peaks.append(peak_megabytes())
    return peaks


def _optimum(points: np.ndarray) -> float:
    """By another method than the planner's: Dijkstra's, over sets of balls."""
    costs, count = distances_between(np.vstack([(0, 0), points])), len(points) + 1
    graph = networkx.DiGraph()
    graph.add_weighted_edges_from(
        ((held, at), (held | 1 << to, to), costs[at, to])
        for held in range(1, 1 << count, 2)
        for at in range(count)
        for to in range(count)
        if held >> at & 1 and not held >> to & 1
    )
    lengths = networkx.single_source_dijkstra_path_length(graph, (1, 0))
    return min(lengths[(1 << count) - 1, last] for last in range(1, count))


def routes() -> dict:
    rng, result = np.random.default_rng(7), {}
    few = rng.uniform(-5, 5, (10, 12, 2))
    result["excess"] = max(legs_of(p, shortest_route(p)).sum() / _optimum(p) - 1 for p in few)
    for count in (200, 2000):
        points, started = rng.random((count, 2)) * (24, 11), time.perf_counter()
        length = legs_of(points, shortest_route(points)).sum()
        seconds = time.perf_counter() - started
        result[count] = [seconds, 1 - length / legs_of(points, nearest_first(points)).sum()]
    return result


@click.command()
@click.argument("reports", type=Path)
def main(reports: Path) -> None:
    peaks, (median, p95), route, drives = hour(), frame_costs(), routes(), zones()
    outcomes, growth = drives["outcomes"], peaks[-1] - peaks[0]
    reached, fakes = outcomes["reached"], outcomes["stopped at a fake"]
    (least, most), excess = drives["gaps"], abs(route["excess"])
    rows = [
        ["Zones reached", f"{reached} of {ZONES}", "98%", reached >= 0.98 * ZONES],
        ["Stops at a fake", fakes, "none", not fakes],
        ["Their run", f"{drives['seconds']:.0f} s", "300 s", drives["seconds"] < 300],
        ["Ranging, tracking and control, median", f"{median:.2f} ms", "0.3 ms", median < 0.3],
        ["Memory's growth from minute 10 to 60", f"{growth:.1f} MB", "1 MB", growth < 1],
        ["Route over the optimum: 12 balls, worst of ten", f"{excess:.2%}", "1%", excess < 0.01],
        ["Route through 200 balls", f"{route[200][0]:.2f} s", "1 s", route[200][0] < 1],
    ]
    others = ", ".join(f"{name}: {n}" for name, n in outcomes.items() if name != "reached")
    parts = [
        "# The robot, in simulation",
        "Written by `make benchmark-robot`. Nothing here ran on a robot or a Raspberry Pi.",
        table(["What", "Figure", "Target", ""], [[*row[:3], verdict(row[3])] for row in rows]),
        "The zones are those of [`ballvision simulate`](../docs/simulation.md) with its defaults. "
        f"Other outcomes: {others or 'none'}. The true gaps of the reached run from "
        f"{1000 * least:.0f} to {1000 * most:.0f} mm, and {drives['black']} are at a black victim.",
        "The control time is all the work from one frame to the next, 40 ms later, apart from the "
        f"detector. Its 95th percentile is {p95:.2f} ms. The hour for memory replays one turn's "
        "frames through the detector and the loop.",
        f"A route through 200 balls is {route[200][1]:.0%} shorter than nearest first. "
        f"One through 2,000 takes {route[2000][0]:.1f} s.",
    ]
    figures = {"zones": drives, "frame_ms": [median, p95], "peak_mb": peaks, "route": route}
    write_report(reports / "robot", parts, figures)


if __name__ == "__main__":
    main()
