"""The training loop. It resumes from its checkpoint, and scales out under torchrun."""

import os
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs, InitProcessGroupKwargs
from numpy.random import Generator
from torch import nn

from ballvision.core.errors import InputError
from ballvision.core.files import replacing
from ballvision.training.optimizer import ConvOptimizer

CHECKPOINT_VERSION = 1


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch_size: int = 32  # for each process
    learning_rate: float = 4e-3
    weight_decay: float = 0.05
    seed: int = 0
    checkpoint_every: int = 500

    def rate_at(self, step: int) -> float:
        """A short warm-up, a plateau, and a straight line down to zero."""
        return self.learning_rate * min((step + 1) / 100, 1, (1 - step / self.steps) / 0.7)


def start_accelerator() -> Accelerator:
    """CUDA if there is one, and bfloat16 where the hardware has it."""
    cuda = torch.cuda.is_available()
    fast_bfloat16 = (
        torch.cuda.is_bf16_supported(including_emulation=False)
        if cuda
        else torch.cpu._is_avx512_bf16_supported()
    )
    handlers = [DistributedDataParallelKwargs(broadcast_buffers=False)]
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
    checkpoint: Path,
    accelerator: Accelerator,
) -> None:
    """Train `task`, which maps a list of `draw`'s examples and a generator to named losses."""
    task.to(accelerator.device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    model = accelerator.prepare(task)  # may move the weights, so it comes before the optimizer
    optimizer, first = ConvOptimizer(task, schedule.weight_decay), 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, accelerator.device, weights_only=True)
        if (saved["version"], saved["schedule"]) != (CHECKPOINT_VERSION, asdict(schedule)):
            raise InputError(f"{checkpoint}: made with other settings. Move it away to start anew")
        task.load_state_dict(saved["task"])
        optimizer.load_state_dict(saved["optimizer"])
        first = saved["step"]

    totals: Counter[str] = Counter()
    started = time.monotonic()
    for step in range(first, schedule.steps):
        # Seeding each step makes a resumed run draw what an unbroken one would.
        rng = np.random.default_rng([schedule.seed, step, accelerator.process_index])
        losses = model([draw(rng) for _ in range(schedule.batch_size)], rng)
        accelerator.backward(sum(losses.values()))
        optimizer.step(schedule.rate_at(step))
        totals.update({"steps": 1} | {name: loss.item() for name, loss in losses.items()})

        done = step + 1
        if accelerator.is_main_process and (
            done % schedule.checkpoint_every == 0 or done == schedule.steps
        ):
            state = {"version": CHECKPOINT_VERSION, "schedule": asdict(schedule), "step": done}
            with replacing(checkpoint) as scratch:
                torch.save(
                    state | {"task": task.state_dict(), "optimizer": optimizer.state_dict()},
                    scratch,
                )
            means = "  ".join(f"{name} {totals[name] / totals['steps']:.3f}" for name in losses)
            minutes = (time.monotonic() - started) / 60
            print(f"step {done}/{schedule.steps}  {minutes:.1f} min  {means}", flush=True)
            totals.clear()
