"""The training loop. It resumes from its checkpoint, and scales out under torchrun."""

import math
import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
from accelerate import Accelerator, InitProcessGroupKwargs
from accelerate.utils import broadcast
from torch import nn

from ballvision.training.checkpoint import Checkpoint, Record
from ballvision.training.run import Draw, Review, Run
from ballvision.training.schedule import Schedule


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
    with ThreadPoolExecutor(1) as drawer:
        batch = drawer.submit(run.batch, run.state.step, accelerator.process_index)
        while run.progress < 1:
            losses = run.losses(model, batch.result())
            # The backward pass frees the GIL, so a spare core can make the next batch meanwhile.
            if (following := run.state.step + 1) < schedule.steps:
                batch = drawer.submit(run.batch, following, accelerator.process_index)
            if any(loss.requires_grad for loss in losses.values()):  # a cascade has no gradient
                accelerator.backward(sum(losses.values()))
            if schedule.seconds < math.inf:  # every process must go by the same clock
                own = resumed_at + (time.monotonic() - started) / schedule.seconds
                spent = broadcast(torch.tensor(own, device=accelerator.device)).item()
            run.step(losses, spent)
            record = run.review_if_due(is_main)
            if is_main:
                watch(run.progress, record)
    return run.finish() if is_main else run.state
