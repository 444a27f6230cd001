"""A recipe's optimizer and learning rates."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import torch
from torch import nn

from ballvision.core.recipes import Optimizer, WarmedSgd
from ballvision.training.checkpoint import Record
from ballvision.training.optimizer import Stepper
from ballvision.training.schedule import Schedule

_PATIENCE, _CUT = 2, 0.25
_SETTLED = 0.5  # of a short run, from when batch norm keeps its statistics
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
        self._task, self._settings = task, settings
        self._inner = (
            torch.optim.Adam(groups, fused=True)
            if settings.kind == "adam"
            else torch.optim.SGD(
                groups, 0, momentum=0.9, weight_decay=5e-4, nesterov=isinstance(settings, WarmedSgd)
            )
        )

    def step(self, learning_rate: float) -> None:
        nn.utils.clip_grad_norm_(self._task.parameters(), _LONGEST_GRADIENT)
        for group in self._inner.param_groups:
            last, group["lr"] = group["lr"], learning_rate * group["share"]
            if isinstance(sgd := self._settings, WarmedSgd):
                warmth = learning_rate / sgd.rate if group["lr"] > last else 1
                group["momentum"] = sgd.momentum - (1 - warmth) * (
                    sgd.momentum - sgd.first_momentum
                )
        self._inner.step()
        self._inner.zero_grad()

    def state_dict(self) -> Any:
        return self._inner.state_dict()

    def load_state_dict(self, states: Any) -> None:
        self._inner.load_state_dict(states)


class _NoStep:
    """For a method that has learnt by the time it reports its error."""

    def step(self, learning_rate: float) -> None: ...
    def state_dict(self) -> None: ...
    def load_state_dict(self, states: None) -> None: ...


@dataclass(frozen=True, kw_only=True)
class PaperSchedule(Schedule):
    rates: Optimizer | None

    def optimizer(self, task: nn.Module) -> Stepper:
        return TwoRates(task, self.rates) if self.rates else _NoStep()

    def set_mode(self, task: Any, progress: float) -> None:
        """In a small batch, an unusual picture tames itself through batch norm's statistics. With
        the stored ones it blows up into sure false alarms, unless the net has trained on those.
        """
        if self.rates and self.rates.anneals and task.net.from_scratch and progress >= _SETTLED:
            for layer in task.modules():
                if isinstance(layer, nn.BatchNorm2d):
                    layer.eval()

    def rate_at(self, step: int, progress: float, history: Sequence[Record]) -> float:
        if self.rates is None:
            return 0
        if isinstance(self.rates, WarmedSgd):
            warmth = min(
                1, max(progress, 1e-4) / self.rates.warm_up, (step + 1) / self.warm_up_steps
            )
            return self.learning_rate * warmth * (1 - progress * (1 - self.rates.last_rate))
        rate = super().rate_at(step, progress if self.rates.anneals else 0, history)
        return rate * _CUT ** plateaus([record["merit"] for record in history])

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"rates": self.rates and asdict(self.rates)}
