"""A recipe's optimizer and learning rates."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import torch
from torch import nn

from ballvision.core.recipes import Optimizer
from ballvision.training.checkpoint import Record
from ballvision.training.schedule import Schedule

_PATIENCE, _CUT = 2, 0.25
_LONGEST_GRADIENT = 10  # one tile of a ball's edge can otherwise wreck a Faster R-CNN


def plateaus(merits: Sequence[float]) -> int:
    """How often two reviews in a row brought no gain."""
    count, waited, best = 0, 0, float("-inf")
    for merit in merits:
        waited, best = (0, merit) if merit > best else (waited + 1, best)
        if waited == _PATIENCE:
            count, waited = count + 1, 0
    return count


class TwoRates:
    """The pretrained backbone at one rate, and the new layers at another."""

    def __init__(self, task: Any, settings: Optimizer) -> None:
        old = set(task.net.backbone.parameters())
        groups = [
            {"params": [p for p in task.parameters() if (p in old) == is_old], "share": share}
            for is_old, share in ((True, settings.backbone_rate / settings.rate), (False, 1))
        ]
        self._task = task
        self._inner = (
            torch.optim.Adam(groups, fused=True)
            if settings.kind == "adam"
            else torch.optim.SGD(groups, momentum=0.9, weight_decay=5e-4)
        )

    def step(self, learning_rate: float) -> None:
        nn.utils.clip_grad_norm_(self._task.parameters(), _LONGEST_GRADIENT)
        for group in self._inner.param_groups:
            group["lr"] = learning_rate * group["share"]
        self._inner.step()
        self._inner.zero_grad()

    def state_dict(self) -> Any:
        return self._inner.state_dict()

    def load_state_dict(self, states: Any) -> None:
        self._inner.load_state_dict(states)


@dataclass(frozen=True, kw_only=True)
class PaperSchedule(Schedule):
    rates: Optimizer

    def optimizer(self, task: nn.Module) -> TwoRates:
        return TwoRates(task, self.rates)

    def rate_at(self, step: int, progress: float, history: Sequence[Record]) -> float:
        rate = super().rate_at(step, progress if self.rates.anneals else 0, history)
        return rate * _CUT ** plateaus([record["merit"] for record in history])

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"rates": asdict(self.rates)}
