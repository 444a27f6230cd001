"""From a folder of labelled photos to a scored model file, in a given time."""

import math
import os
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from ballvision.core.errors import InputError
from ballvision.detectors.loading import load
from ballvision.evaluation.scores import run
from ballvision.evaluation.training_result import TrainingResult
from ballvision.training.checkpoint import Record
from ballvision.training.contest import Contest, samples_of, spread
from ballvision.training.export import Calibration
from ballvision.training.fit import Schedule, fit, start_accelerator
from ballvision.training.own_mixture import OwnMixture
from ballvision.training.own_photos import OwnPhotos, read_own_photos
from ballvision.training.shipped import load_net
from ballvision.training.task import DetectorTask
from ballvision.training.transfer import Resemblance, ShippedRival
from ballvision.training.workspace import Workspace
from ballvision.viz.report import write_report

MAX_MINUTES = 10_000
_SCORED_PER_MINUTE, _LEAST_SCORED = 60, 100  # photos of val, and of test
_SHOWN_PER_CLASS = 24
_MOST_READYING = 30  # seconds for loading photos and rendering scenes before the first step


def _schedule(minutes: float, seconds: float) -> Schedule:
    return Schedule(
        seconds=max(seconds, 1),
        batch_size=16,
        learning_rate=1e-3,
        warm_up_steps=20,
        muon=False,
        checkpoints=max(4, math.ceil(2 * minutes)),
    )


def _resemblance(own: OwnPhotos) -> Resemblance:
    shown = {
        photo.name: photo
        for name in own.classes
        for photo in spread(
            [p for p in own.splits["train"] if any(shape.name == name for shape in p.shapes)],
            _SHOWN_PER_CLASS,
        )
    }
    return Resemblance.measure(load_net(), (own.levels(p)[0] for p in shown.values()), own.classes)


def train(
    folder: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    minutes: float = 5,
    pick: str | Sequence[str] = (),
    rename: str | Sequence[str] = (),
    resume: bool = False,
    tell: Callable[[str], None] = print,
    watch: Callable[[float], object] = lambda progress: None,
    started: float | None = None,
) -> TrainingResult | None:
    """Fine-tune the shipped net, and write the model `out` with an HTML report beside it.

    Args:
        folder: labelled photos, in any format that `ballvision data info` reads.
        minutes: for the whole call.
        pick, rename: classes to keep, and renamings as "OLD=NEW".
        resume: go on from where the same call was stopped.
        tell, watch: hear of each stage, and of training's progress from 0 to 1.
        started: the `time.monotonic()` from which the minutes count, if not now.

    Under torchrun, only the first process returns a result.
    """
    started = started or time.monotonic()
    if not 0 < minutes <= MAX_MINUTES:
        raise InputError(f"minutes: expected over 0 and at most {MAX_MINUTES}, got {minutes}")
    workspace = Workspace(Path(out))
    workspace.check()
    picks, renames = ([each] if isinstance(each, str) else each for each in (pick, rename))
    own = read_own_photos(Path(folder), picks, renames)
    resemblance, accelerator = _resemblance(own), start_accelerator()
    checkpoint = workspace.checkpoint(own.fingerprint(), resume)
    net, rival = resemblance.head_start(load_net()), ShippedRival(resemblance)
    rng = np.random.default_rng(accelerator.process_index)
    mixture = OwnMixture(own, resemblance.rendered_classes(), rng, min(4 * minutes, _MOST_READYING))
    task = DetectorTask(net, [0] * len(own.classes))
    if not accelerator.is_main_process:
        fit(task, mixture, _schedule(minutes, 60 * minutes), checkpoint, accelerator)
        accelerator.end_training()
        return None

    def report_step(progress: float, record: Record | None) -> None:
        watch(progress)
        if record:
            tell(f"{progress:4.0%}  step {record['step']}  val F1 {record['val_f1']:.3f}")

    for name, fact in own.facts().items():
        tell(f"{name}: {fact}")
    most = max(_LEAST_SCORED, round(_SCORED_PER_MINUTE * minutes))
    scored = {s: samples_of(spread(own.splits[s], most)) for s in ("val", "test") if own.splits[s]}
    with tempfile.TemporaryDirectory() as scratch:
        contest = Contest(net, own, Path(scratch))
        # A rehearsal of the last stage shows how much time to keep for it.
        rehearsal = time.monotonic()
        before = {split: run(rival, samples) for split, samples in scored.items()}
        scoring = time.monotonic()
        first = {"step": 0, "progress": 0} | contest.review(0)
        now = time.monotonic()
        reserve = (scoring - rehearsal) + 10 * (now - scoring)
        schedule = _schedule(minutes, started + 60 * minutes - now - reserve)
        if checkpoint.exists():
            tell(f"Resuming from {checkpoint}")
        state = fit(task, mixture, schedule, checkpoint, accelerator, contest.review, report_step)
        accelerator.end_training()
        choice = contest.finish(Calibration.drawn(mixture, 96), workspace.model)

    detector = load(workspace.model)
    result = TrainingResult(
        model=workspace.model,
        report=workspace.report,
        data=own.facts(),
        settings={
            "Minutes": minutes,
            "Device": f"{accelerator.device.type} x{accelerator.num_processes}",
            "Mixed precision": accelerator.mixed_precision,
            "Steps": f"{state.step} of {schedule.batch_size * accelerator.num_processes} tiles",
            "Checkpoint kept": f"step {state.best_record['step']}",
            "Learning rate": schedule.learning_rate,
            "Input size": " and ".join(map(str, own.input_sizes)),
        },
        choice=choice,
        history=[first, *state.history],
        preset=rival.preset,
        before=before,
        after={split: run(detector, samples) for split, samples in scored.items()},
    )
    write_report(result)
    workspace.clear(checkpoint)
    return result
