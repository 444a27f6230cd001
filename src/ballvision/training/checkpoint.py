"""What a stopped training run needs to go on."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from ballvision.core.errors import InputError
from ballvision.core.files import replacing
from ballvision.training.optimizer import Stepper

CHECKPOINT_VERSION = 1
Record = dict[str, float]  # step, progress from 0 to 1, mean losses, and the review's figures


@dataclass
class Checkpoint:
    settings: dict[str, Any]
    step: int = 0
    history: list[Record] = field(default_factory=list)
    best: dict[str, Tensor] = field(default_factory=dict)  # the weights at `best_record`

    @property
    def progress(self) -> float:
        return self.history[-1]["progress"] if self.history else 0

    @property
    def best_record(self) -> Record:
        """Of equals, the latest."""
        return max(reversed(self.history), key=lambda record: record.get("merit", 0))

    def save(self, path: Path, task: nn.Module, optimizer: Stepper) -> None:
        parts = {"task": task.state_dict(), "optimizer": optimizer.state_dict()}
        # Given a path, torch would report a full disk as a RuntimeError.
        with replacing(path) as scratch, scratch.open("wb") as file:
            torch.save({"version": CHECKPOINT_VERSION} | vars(self) | parts, file)

    @classmethod
    def restore(
        cls, path: Path, settings: dict[str, Any], task: nn.Module, optimizer: Stepper
    ) -> "Checkpoint":
        """Only tensors and plain values are read, so a checkpoint cannot run code."""
        advice = "Move it away to start anew"
        try:
            saved = torch.load(path, "cpu", weights_only=True)
            if (saved.pop("version"), saved["settings"]) != (CHECKPOINT_VERSION, settings):
                raise InputError(f"{path}: made with other settings. {advice}")
            task.load_state_dict(saved.pop("task"))
            optimizer.load_state_dict(saved.pop("optimizer"))
            return cls(**saved)
        except InputError:
            raise
        except Exception:  # torch's errors for a foreign file share no narrower base
            raise InputError(f"{path}: damaged, or not a ballvision checkpoint. {advice}") from None
