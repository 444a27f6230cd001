"""Where `ballvision train` spends a step: in the net, or in making its examples and targets."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from ballvision.scenes.colors import pick
from ballvision.scenes.striped import write_striped_photos
from ballvision.training import task
from ballvision.training.fit import fit, start_accelerator
from ballvision.training.own_photos import read_own_photos
from ballvision.training.run import Draw
from ballvision.training.shipped import load_net
from ballvision.training.tiny_learner import TinyLearner
from ballvision.training.transfer import Resemblance

STEPS = 150


def _step_ms(learner: TinyLearner, draw: Draw, checkpoint: Path) -> tuple[float, float]:
    """Of a whole step, and of making its targets."""
    targets, ends = [], []

    def timed(function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            started, result = time.perf_counter(), function(*arguments)
            if ends:  # the first step plans the convolutions
                targets.append(time.perf_counter() - started)
            return result

        return call

    schedule = replace(learner.schedule(3600), steps=STEPS + 1, checkpoints=1)
    names = ("finder_batch", "finder_targets", "judge_targets")
    with patch.multiple(task, **{name: timed(getattr(task, name)) for name in names}):
        job = learner.task, draw, schedule, checkpoint, start_accelerator()
        fit(*job, watch=lambda *_: ends.append(time.perf_counter()))
    return 1000 * (ends[-1] - ends[0]) / STEPS, 1000 * sum(targets) / STEPS


def _shares(folder: Path, count: int) -> dict[str, Any]:
    write_striped_photos(folder, count, seed=9)
    own = read_own_photos(folder, (), ())
    shown = (own.levels(photo)[0] for photo in own.splits["train"][:24])
    learner = TinyLearner(Resemblance.measure(load_net(), shown, own.classes), own, folder, 5, 0)
    whole, _ = _step_ms(learner, learner.draw, folder / "whole.pt")
    ready = [learner.draw(np.random.default_rng(seed)) for seed in range(64)]
    fed, targets = _step_ms(learner, lambda rng: pick(rng, ready), folder / "fed.pt")
    return {
        "photos": count,
        "precision": start_accelerator().mixed_precision,
        "step_ms": whole,
        "net_share": (fed - targets) / whole,
    }


def training_shares(scratch: Path) -> list[dict[str, Any]]:
    return [_shares(scratch / f"striped-{count}", count) for count in (30, 300)]
