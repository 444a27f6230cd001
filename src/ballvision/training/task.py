"""The detector's training task: examples in, named losses out."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from ballvision.core.arrays import Floats, Image
from ballvision.nets.tiny import TinyNet
from ballvision.training.augment import finder_batch
from ballvision.training.examples import Example
from ballvision.training.targets import NO_BALL, finder_targets, judge_targets

CROPS_PER_EXAMPLE = 5


class DetectorTask(nn.Module):
    """Trains finder and judge together."""

    def __init__(self, net: TinyNet, family_of_kind: Sequence[int]) -> None:
        super().__init__()
        self.net, self._family_of_kind = net, family_of_kind

    def forward(self, examples: Sequence[Example], rng: Generator) -> dict[str, Tensor]:
        grids = self.net.finder(self._pixels(finder_batch(examples))).float()
        wanted = finder_targets(examples, self._family_of_kind, *grids.shape[2:])
        logits, heat = grids[:, 4:], self._tensor(wanted.heat)
        # Quality focal loss: cross-entropy that fades where the answer is already close.
        focal = functional.binary_cross_entropy_with_logits(logits, heat, reduction="none")
        focal = focal * (logits.sigmoid() - heat).square() * self._tensor(wanted.heat_weight)
        misplaced = (grids[:, :4] - self._tensor(wanted.terms)).abs() * self._tensor(
            wanted.term_weight
        )

        proposals = np.ascontiguousarray(grids.detach().cpu().numpy())
        judged = judge_targets(rng, examples, proposals, CROPS_PER_EXAMPLE * len(examples))
        verdicts = self.net.judge(self._pixels(judged.crops)).float().flatten(1)
        classes = self._tensor(judged.classes)
        refit = (verdicts[:, :4] - self._tensor(judged.terms)).abs().sum(dim=1)
        return {
            "heat": focal.sum() / len(examples),
            "box": misplaced.sum() / len(examples),
            "verdict": functional.cross_entropy(verdicts[:, 4:], classes, label_smoothing=0.005),
            "refit": (refit * (classes != NO_BALL)).mean() * 2,
        }

    def _tensor(self, array: Floats) -> Tensor:
        return torch.from_numpy(array).to(self.net.judge.head.weight.device)

    def _pixels(self, images: Image) -> Tensor:
        device = self.net.judge.head.weight.device.type
        kind = (
            torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else torch.float32
        )
        return self._tensor(images).permute(0, 3, 1, 2).to(kind)
