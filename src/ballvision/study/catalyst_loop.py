"""The same run as `training.fit.fit` makes, driven by Catalyst's runner, as the paper's was."""

import math
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

from ballvision.core.errors import MissingExtraError
from ballvision.training.checkpoint import Checkpoint
from ballvision.training.fit import start_accelerator
from ballvision.training.run import Draw, Review, Run
from ballvision.training.schedule import Schedule

if not find_spec("catalyst"):
    raise MissingExtraError(
        "Catalyst is missing. In the repository, run: python scripts/install_catalyst.py"
    )

from catalyst import dl


class _Engine(dl.Engine):
    def mean_reduce_ddp_metrics(self, metrics: Any) -> Any:
        """Catalyst's own asks Accelerate about TPUs, which it no longer knows."""
        return metrics


class _Runner(dl.Runner):
    def __init__(self, run: Run) -> None:
        super().__init__()
        self._ours = run

    def handle_batch(self, batch: Any) -> None:
        """The loader only counts the steps, as the run draws each from its own seed."""
        losses = self._ours.losses(self.model, self._ours.batch(self._ours.state.step))
        self.engine.backward(sum(losses.values()))
        self._ours.step(losses)
        self.batch_metrics.update({name: loss.item() for name, loss in losses.items()})

    def on_epoch_end(self, runner: Any) -> None:
        self.epoch_metrics["_epoch_"].update(self._ours.review_if_due() or {})
        super().on_epoch_end(runner)


def catalyst_fit(
    task: nn.Module, draw: Draw, schedule: Schedule, path: Path, review: Review
) -> Checkpoint:
    """For a schedule of whole epochs, with a checkpoint after each."""
    usual = start_accelerator()
    engine = _Engine(cpu=usual.device.type == "cpu", mixed_precision=usual.mixed_precision)
    task.to(engine.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    run = Run(task, draw, schedule, path, review)
    steps = math.ceil(schedule.steps / schedule.checkpoints)
    if epochs := schedule.checkpoints - len(run.state.history):
        loader = DataLoader(TensorDataset(torch.arange(steps)))
        _Runner(run).train(model=task, engine=engine, loaders={"train": loader}, num_epochs=epochs)
    return run.finish()
