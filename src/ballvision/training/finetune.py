"""From a folder of labelled photos to a scored model file, in a given time."""

import os
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ballvision.core.errors import InputError, require_extra
from ballvision.core.recipes import Recipe
from ballvision.detectors.loading import load
from ballvision.evaluation.scores import run
from ballvision.evaluation.training_result import TrainingResult
from ballvision.papers.catalog import recipe_named
from ballvision.training.checkpoint import Record
from ballvision.training.contest import samples_of, spread
from ballvision.training.fit import fit, start_accelerator
from ballvision.training.own_photos import OwnPhotos, read_own_photos
from ballvision.training.shipped import load_net
from ballvision.training.tiny_learner import TinyLearner
from ballvision.training.transfer import Resemblance, ShippedRival
from ballvision.training.workspace import Workspace
from ballvision.viz.report import write_report

if TYPE_CHECKING:
    from ballvision.training.paper_learner import PaperLearner

MAX_MINUTES = 10_000
_SHOWN_PER_CLASS = 24


def _paper_learner(recipe: Recipe, own: OwnPhotos, scratch: Path, minutes: float) -> "PaperLearner":
    require_extra("train", recipe.name, "segmentation_models_pytorch", "timm", "torchvision")
    from ballvision.training.paper_learner import PaperLearner  # its imports take seconds

    return PaperLearner(recipe, own, scratch, minutes)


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
    method: str | None = None,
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
        method: one of `ballvision methods`, to train in place of the shipped net.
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
    recipe = recipe_named(method) if method else None
    own = read_own_photos(Path(folder), picks, renames)
    if resume and not recipe and not workspace.holds(own.fingerprint()):
        earlier = read_own_photos(Path(folder), picks, renames, empties_apart=True)
        own = earlier if workspace.holds(earlier.fingerprint()) else own
    resemblance, accelerator = _resemblance(own), start_accelerator()
    if recipe and not recipe.optimizer and accelerator.num_processes > 1:
        raise InputError(f"{recipe.name} learns in one process. Start it without torchrun")
    run_name = own.fingerprint() + (f"-{recipe.name}" if recipe else "")
    checkpoint, rival = workspace.checkpoint(run_name, resume), ShippedRival(resemblance)

    def report_step(progress: float, record: Record | None) -> None:
        watch(progress)
        if record:
            tell(f"{progress:4.0%}  step {record['step']}  val F1 {record['val_f1']:.3f}")

    with tempfile.TemporaryDirectory() as scratch:
        learner = (
            _paper_learner(recipe, own, Path(scratch), minutes)
            if recipe
            else TinyLearner(resemblance, own, Path(scratch), minutes, accelerator.process_index)
        )
        task, draw = learner.task, learner.draw
        if not accelerator.is_main_process:
            fit(task, draw, learner.schedule(60 * minutes), checkpoint, accelerator)
            accelerator.end_training()
            return None

        for name, fact in own.facts().items():
            tell(f"{name}: {fact}")
        scored = {
            split: samples_of(spread(own.splits[split], learner.most_scored))
            for split in ("val", "test")
            if own.splits[split]
        }
        # A rehearsal of the last stage shows how much time to keep for it.
        rehearsal = time.monotonic()
        before = {split: run(rival, samples) for split, samples in scored.items()}
        scoring = time.monotonic() - rehearsal
        first, finishing = learner.rehearse()
        left = started + 60 * minutes - time.monotonic() - scoring - finishing
        schedule = learner.schedule(max(left, 1))
        if checkpoint.exists():
            tell(f"Resuming from {checkpoint}")
        state = fit(task, draw, schedule, checkpoint, accelerator, learner.review, report_step)
        accelerator.end_training()
        choice = learner.finish(workspace.model)

    detector = load(workspace.model, threads=(os.cpu_count() or 1) if recipe else 1)
    result = TrainingResult(
        model=workspace.model,
        report=workspace.report,
        data=own.facts(),
        settings={
            "Method": recipe.name if recipe else "ballvision",
            "Minutes": minutes,
            "Device": f"{accelerator.device.type} x{accelerator.num_processes}",
            "Mixed precision": accelerator.mixed_precision,
            "Steps": f"{state.step} of {schedule.batch_size * accelerator.num_processes} tiles",
            "Checkpoint kept": f"step {state.best_record['step']}",
            "Share of shipped weights": round(choice.shipped_share, 2),
            "Learning rate": schedule.learning_rate,
            "Input size": " and ".join(map(str, learner.input_sizes)),
        },
        choice=choice,
        backbone=learner.backbone,
        history=[{"step": 0, "progress": 0} | first, *state.history],
        preset=rival.preset,
        before=before,
        after={split: run(detector, samples) for split, samples in scored.items()},
    )
    write_report(result)
    workspace.clear(checkpoint)
    return result
