"""The training loop. It resumes from its checkpoint, and scales out under torchrun."""

import copy
import math
import os
import time
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator, InitProcessGroupKwargs
from accelerate.utils import broadcast
from numpy.random import Generator
from torch import nn

from ballvision.training.checkpoint import Checkpoint, Record
from ballvision.training.optimizer import ConvOptimizer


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

    def rate_at(self, step: int, progress: float) -> float:
        """A short warm-up, a plateau, and a straight line down to zero."""
        return self.learning_rate * min((step + 1) / self.warm_up_steps, 1, (1 - progress) / 0.7)

    def settings(self) -> dict[str, float]:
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


def fit(
    task: nn.Module,
    draw: Callable[[Generator], object],
    schedule: Schedule,
    path: Path,
    accelerator: Accelerator,
    review: Callable[[float], Mapping[str, float]] = lambda progress: {},
    watch: Callable[[float, Record | None], None] = lambda progress, record: None,
) -> Checkpoint:
    """Train `task`, which maps a list of `draw`'s examples and a generator to named losses.

    At each checkpoint the main process calls `review` for more figures to record. It ends with
    the weights whose "merit" was highest, or else with the last. `watch` hears of every step.
    """
    started = time.monotonic()
    task.to(accelerator.device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    model = accelerator.prepare(task)  # may move the weights, so it comes before the optimizer
    optimizer = ConvOptimizer(task, schedule.weight_decay, schedule.muon)
    state = Checkpoint(schedule.settings())
    if path.exists():
        state = Checkpoint.restore(path, schedule.settings(), task, optimizer)
    resumed_at = progress = state.progress

    totals: Counter[str] = Counter()
    while progress < 1:
        # Seeding each step makes a resumed run draw what an unbroken one would.
        rng = np.random.default_rng([schedule.seed, state.step, accelerator.process_index])
        losses = model([draw(rng) for _ in range(schedule.batch_size)], rng)
        accelerator.backward(sum(losses.values()))
        optimizer.step(schedule.rate_at(state.step, progress))
        totals.update({"steps": 1} | {name: loss.item() for name, loss in losses.items()})

        state.step += 1
        progress = min(1, state.step / schedule.steps)
        if schedule.seconds < math.inf:  # every process must go by the same clock
            spent = resumed_at + (time.monotonic() - started) / schedule.seconds
            shared = broadcast(torch.tensor(spent, device=accelerator.device))
            progress = min(1, max(progress, shared.item()))
        if not accelerator.is_main_process:
            continue
        record = None
        if int(progress * schedule.checkpoints) > int(state.progress * schedule.checkpoints):
            record = {"step": state.step, "progress": progress}
            record |= {name: totals[name] / totals["steps"] for name in losses}
            state.history.append(record := record | dict(review(progress)))
            if state.best_record is record:
                state.best = copy.deepcopy(task.state_dict())
            state.save(path, task, optimizer)
            totals.clear()
        watch(progress, record)
    if accelerator.is_main_process:
        task.load_state_dict(state.best)
    return state
