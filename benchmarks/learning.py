"""make learning: writes reports/learning.md and learning.json.

The runs take hours in all, so each is saved as it ends, and only those not yet in
learning.json are made. Delete that file to make them all again.
"""

import fnmatch
import json
import os
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import click

from ballvision.data.folders import read_collection
from ballvision.scenes.striped import write_striped_photos
from benchmarks.learners import run_ballvision, run_yolo, write_subset
from benchmarks.report import provenance, table, verdict, write_report

TASKS = {"rescue-chrome": (100, 0.95), "tennis-phone": (100, 0.95), "striped": (50, 0.97)}
MINUTES, TIME_SLACK, STRIPED_TEST_PHOTOS = 5, 0.2, 200
CURVE_SET, CURVE = "rescue-chrome", (10, 25, 50, 100, 282)


class Run(NamedTuple):
    learner: str
    dataset: str
    photos: int
    minutes: int

    def __str__(self) -> str:
        return "/".join(map(str, self))


def _runs(learner: str, minutes: int) -> list[Run]:
    return [Run(learner, name, photos, minutes) for name, (photos, _) in TASKS.items()]


OURS = _runs("ballvision", MINUTES)
CURVE_RUNS = [Run("ballvision", CURVE_SET, photos, MINUTES) for photos in CURVE]
PEERS = _runs("yolo26n", MINUTES), _runs("yolo26n", 10 * MINUTES)
ALL_RUNS = [*OURS, *PEERS[0], *CURVE_RUNS, *PEERS[1]]


def _make(run: Run, datasets: Path, work: Path) -> dict[str, Any]:
    if run.dataset == "striped":
        write_striped_photos(work / "photos", run.photos, seed=1)
        write_striped_photos(work / "test", STRIPED_TEST_PHOTOS, seed=2)
        test = read_collection(work / "test").photos
    else:
        write_subset(datasets / run.dataset, run.photos, work / "photos")
        test = [p for p in read_collection(datasets / run.dataset).photos if p.split == "test"]
    if run.learner == "ballvision":
        result = run_ballvision(work / "photos", test, run.minutes)
    else:
        cores = os.cpu_count() or 1
        threads = cores if run.minutes == MINUTES else max(1, cores - 1)
        result = run_yolo(work / "photos", test, run.minutes, threads)
    return result | {"machine": provenance()["machine"]}


def _counts(result: dict[str, Any]) -> str:
    return "{hits} / {misses} / {false_alarms}".format(**result)


def _training(result: dict[str, Any]) -> str:
    settings = result["settings"]
    arithmetic = "bfloat16" if settings["Mixed precision"] == "bf16" else "float32"
    return f"{settings['Steps']}, {arithmetic}"


def _our_row(run: Run, result: dict[str, Any]) -> list[object]:
    target, overrun = TASKS[run.dataset][1], result["seconds"] / (60 * run.minutes) - 1
    return [
        *(f"`{run.dataset}`", run.photos, _counts(result), f"{result['f1']:.3f}"),
        f"{target}, {verdict(result['f1'] >= target)}",
        f"{result['seconds']:.0f} s, {verdict(abs(overrun) <= TIME_SLACK)}",
        _training(result),
        f"{result['precision_of_export']}, {result['input_size']} px",
        f"{result['times_shipped']:.2f}x `{result['preset']}`",
    ]


def _peer_cell(ours: dict[str, Any], peer: dict[str, Any] | None) -> str:
    if peer is None:
        return "not run"
    return f"{peer['f1']:.3f} after {peer['epochs']} epochs, {verdict(ours['f1'] > peer['f1'])}"


def _sections(done: dict[Run, dict[str, Any]]) -> list[str]:
    counts = "Hits / misses / false alarms"
    return [
        "# Learning from a few photos",
        f"Written by `make learning`. Each run is `ballvision train --minutes {MINUTES}` on a "
        "seeded choice of a set's train photos, from which it takes its own val. The exported file "
        "is scored on the set's test split. The labels of `rescue-chrome` are model-labelled, and "
        "no person has checked them. `striped` is rendered: a blue striped ball that the shipped "
        f"net never saw, with {STRIPED_TEST_PHOTOS} test photos. Each figure is one run, and as "
        "training goes by the clock, the next may differ by 0.03 in F1. A frame's time is held "
        "against the nearest shipped preset's, at the same input size and on the same photos. It "
        "grows with the candidates judged, so a preset that overlooks a ball is quicker.",
        table(
            [
                *("Set", "Photos", counts, "F1", "Target", f"Time, within {TIME_SLACK:.0%}"),
                *("Steps", "Export", "Time for a frame, against the shipped preset's"),
            ],
            (_our_row(run, done[run]) for run in OURS if run in done),
        ),
        "## Against YOLO26n",
        "The target is to be ahead. YOLO26n gets the same photos, split and input size, bfloat16 "
        "where the processor has it, and its best threshold on val. "
        "**It starts from scratch**, as its "
        "pretrained weights could not be downloaded; with them it would do much better. Its set-up "
        "is not counted. In the short runs it has every core, as ours does. The long runs keep "
        "Ultralytics' default of all cores but one and share the machine with other jobs, so they "
        "get ten times the minutes but fewer than ten times the epochs.",
        table(
            ["Set", "ballvision F1", *(f"YOLO26n F1, {runs[0].minutes} minutes" for runs in PEERS)],
            (
                [
                    *(f"`{run.dataset}`", f"{done[run]['f1']:.3f}"),
                    *(_peer_cell(done[run], done.get(peer)) for peer in peers),
                ]
                for run, *peers in zip(OURS, *PEERS, strict=True)
                if run in done
            ),
        ),
        f"## Photos needed, on `{CURVE_SET}`",
        table(
            ["Photos", counts, "F1", "Steps"],
            (
                [run.photos, _counts(done[run]), f"{done[run]['f1']:.3f}", _training(done[run])]
                for run in CURVE_RUNS
                if run in done
            ),
        ),
    ]


def _done(stored: Path) -> dict[Run, dict[str, Any]]:
    """New shipped weights void our own runs."""
    earlier = json.loads(stored.read_text()) if stored.exists() else {}
    same_weights = earlier.get("weights") == provenance()["weights"]
    return {
        run: earlier["runs"][str(run)]
        for run in ALL_RUNS
        if str(run) in earlier.get("runs", ()) and (same_weights or run.learner != "ballvision")
    }


def _write(stored: Path, done: dict[Run, dict[str, Any]]) -> None:
    write_report(stored, _sections(done), {"runs": {str(run): done[run] for run in done}})


@click.command()
@click.argument("datasets", type=Path)
@click.argument("reports", type=Path)
@click.option("--only", default="*", help="Such as 'yolo26n/*/5': learner/set/photos/minutes.")
def main(datasets: Path, reports: Path, only: str) -> None:
    stored = reports / "learning.json"
    for run in ALL_RUNS:
        if fnmatch.fnmatch(str(run), only) and run not in _done(stored):
            with tempfile.TemporaryDirectory() as work:
                result = _make(run, datasets.resolve(), Path(work))
            _write(stored, _done(stored) | {run: result})  # another process may have added one
    _write(stored, _done(stored))


if __name__ == "__main__":
    main()
