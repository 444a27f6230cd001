"""How long to train, and at what rate."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from torch import nn

from ballvision.training.checkpoint import Record
from ballvision.training.optimizer import ConvOptimizer, Stepper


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

    def set_mode(self, task: nn.Module, progress: float) -> None:
        """Before each step, for layers that behave differently as training goes on."""

    def rate_at(self, step: int, progress: float, history: Sequence[Record]) -> float:
        """A short warm-up, a plateau, and a straight line down to zero."""
        return self.learning_rate * min((step + 1) / self.warm_up_steps, 1, (1 - progress) / 0.7)

    def settings(self) -> dict[str, Any]:
        """What a resumed run must share with the first."""
        return {k: v for k, v in asdict(self).items() if k not in ("seconds", "checkpoints")}
