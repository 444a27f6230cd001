"""The training loop. It resumes from its checkpoint, and scales out under torchrun."""

import copy
import math
import os
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator, InitProcessGroupKwargs
from accelerate.utils import broadcast, broadcast_object_list
from numpy.random import Generator
from torch import nn

from ballvision.training.checkpoint import Checkpoint, Record
from ballvision.training.optimizer import ConvOptimizer, Stepper

Draw = Callable[[Generator], object]
Review = Callable[[float], Mapping[str, float]]


@dataclass(frozen=True)
class Schedule:
    """Training ends at its last step or its last second, whichever comes first."""

    steps: float = math.inf
    seconds: float = math.inf  # of a whole run; a resumed one takes the share that is left
    batch_size: int = 32  # for each process
    learning_rate: float = 4e-3
    weight_decay: float = 0.05
    warm_up_steps: int = 100
    muon: bool = True
    seed: int = 0
    checkpoints: int = 20  # evenly spaced

    def optimizer(self, task: nn.Module) -> Stepper:
        return ConvOptimizer(task, self.weight_decay, self.muon)

    def rate_at(self, step: int, progress: float, history: Sequence[Record]) -> float:
        """A short warm-up, a plateau, and a straight line down to zero."""
        return self.learning_rate * min((step + 1) / self.warm_up_steps, 1, (1 - progress) / 0.7)

    def settings(self) -> dict[str, Any]:
        """What a resumed run must share with the first."""
        return {k: v for k, v in asdict(self).items() if k not in ("seconds", "checkpoints")}


def start_accelerator() -> Accelerator:
    """CUDA if there is one, and bfloat16 where the hardware has it."""
    cuda = torch.cuda.is_available()
    fast_bfloat16 = (
        torch.cuda.is_bf16_supported(including_emulation=False)
        if cuda
        else torch.cpu._is_avx512_bf16_supported()
    )
    handlers = []
    if 0 < torch.cuda.device_count() < int(os.environ.get("LOCAL_WORLD_SIZE", 1)):
        # One process cannot make examples as fast as a GPU uses them, so several may share one.
        # NCCL refuses that, and Accelerate takes the local rank for the GPU's number.
        os.environ["LOCAL_RANK"] = str(int(os.environ["LOCAL_RANK"]) % torch.cuda.device_count())
        handlers.append(InitProcessGroupKwargs(backend="gloo"))
    precision = "bf16" if fast_bfloat16 else "no"
    return Accelerator(cpu=not cuda, mixed_precision=precision, kwargs_handlers=handlers)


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

    def batch(self, process: int = 0) -> tuple[list[object], Generator]:
        """Seeding each step makes a resumed run draw what an unbroken one would."""
        rng = np.random.default_rng([self._schedule.seed, self.state.step, process])
        return [self._draw(rng) for _ in range(self._schedule.batch_size)], rng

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


def fit(
    task: nn.Module,
    draw: Draw,
    schedule: Schedule,
    path: Path,
    accelerator: Accelerator,
    review: Review = lambda progress: {},
    watch: Callable[[float, Record | None], None] = lambda progress, record: None,
) -> Checkpoint:
    """Make a `Run`. Only the main process reviews, saves, and tells `watch` of every step."""
    started, is_main = time.monotonic(), accelerator.is_main_process
    task.to(accelerator.device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    model = accelerator.prepare(task)  # may move the weights, so it comes before the optimizer
    run = Run(task, draw, schedule, path, review)
    resumed_at, spent = run.progress, 0.0
    while run.progress < 1:
        losses = model(*run.batch(accelerator.process_index))
        accelerator.backward(sum(losses.values()))
        if schedule.seconds < math.inf:  # every process must go by the same clock
            own = resumed_at + (time.monotonic() - started) / schedule.seconds
            spent = broadcast(torch.tensor(own, device=accelerator.device)).item()
        run.step(losses, spent)
        record = run.review_if_due(is_main)
        if is_main:
            watch(run.progress, record)
    return run.finish() if is_main else run.state
