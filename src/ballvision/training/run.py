"""The bookkeeping of one training run."""

import copy
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from accelerate.utils import broadcast_object_list
from numpy.random import Generator
from torch import nn

from ballvision.training.checkpoint import Checkpoint, Record
from ballvision.training.schedule import Schedule

Draw = Callable[[Generator], object]
Review = Callable[[float], Mapping[str, float]]


class Run:
    """A run's batches, rates, records and checkpoints, for whichever loop drives it.

    `task` maps a list of `draw`'s examples and a generator to named losses, and is on its device.
    At each checkpoint `review` gives more figures to record.
    """

    def __init__(
        self, task: nn.Module, draw: Draw, schedule: Schedule, path: Path, review: Review
    ) -> None:
        self._task, self._draw, self._schedule = task, draw, schedule
        self._path, self._review = path, review
        self._optimizer, self.state = schedule.optimizer(task), Checkpoint(schedule.settings())
        if path.exists():
            self.state = Checkpoint.restore(path, schedule.settings(), task, self._optimizer)
        self.progress = self.state.progress
        self._totals: Counter[str] = Counter()

    def batch(self, step: int, process: int = 0) -> tuple[list[object], Generator]:
        """Seeding each step makes a resumed run draw what an unbroken one would."""
        rng = np.random.default_rng([self._schedule.seed, step, process])
        return [self._draw(rng) for _ in range(self._schedule.batch_size)], rng

    def losses(self, model: nn.Module, batch: Sequence[object]) -> Mapping[str, torch.Tensor]:
        """`model` is the task, as the loop has wrapped it."""
        self._schedule.set_mode(self._task, self.progress)
        return model(*batch)

    def step(self, losses: Mapping[str, torch.Tensor], time_spent: float = 0) -> None:
        """After the backward pass. `time_spent` is a share of the schedule's seconds."""
        state = self.state
        self._optimizer.step(self._schedule.rate_at(state.step, self.progress, state.history))
        self._totals.update({"steps": 1} | {name: loss.item() for name, loss in losses.items()})
        state.step += 1
        self.progress = min(1, max(state.step / self._schedule.steps, time_spent))

    def review_if_due(self, is_main: bool = True) -> Record | None:
        state, totals = self.state, self._totals
        reached, recorded = (
            int(each * self._schedule.checkpoints + 1e-9)
            for each in (self.progress, state.progress)
        )
        if reached <= recorded:
            return None
        steps = totals.pop("steps")
        record = {"step": state.step, "progress": self.progress}
        record |= {name: total / steps for name, total in totals.items()}
        totals.clear()
        if is_main:
            record |= self._review(self.progress)
        if torch.distributed.is_initialized():  # a plateau must cut every process's rate
            record = broadcast_object_list([record])[0]
        state.history.append(record)
        if is_main:
            if state.best_record is record:
                state.best = copy.deepcopy(self._task.state_dict())
            state.save(self._path, self._task, self._optimizer)
        return record

    def finish(self) -> Checkpoint:
        """The task gets the weights whose "merit" was highest, or else the last."""
        self._task.load_state_dict(self.state.best)
        return self.state
