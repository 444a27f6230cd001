"""A range of hue, saturation and value for each class, fitted to the labelled pixels."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ballvision.core.arrays import Floats
from ballvision.core.detections import Detections
from ballvision.nets.paper_net import PaperNet

_STEP, _LEVELS = 4, 64  # colours are looked up in a table, so that no frame is converted to HSV
_BINS = (45, 32, 32)


def _bin_of_each_color() -> NDArray[np.int64]:
    colors = np.indices([_LEVELS] * 3, np.uint8).reshape(3, 1, -1).T * _STEP + _STEP // 2
    hsv = cv2.cvtColor(colors, cv2.COLOR_BGR2HSV)[:, 0].astype(int)
    return np.ravel_multi_index(tuple((hsv * _BINS // (180, 256, 256)).T), _BINS, mode="wrap")


def best_range(ball: Floats, rest: Floats) -> NDArray[np.bool_]:
    """The box of HSV bins whose pixels have the best Dice, found one axis at a time.

    Hue is a circle, so its range may run through zero, as a red ball's does.
    """
    shift = len(ball) // 2 - int(ball.sum((1, 2)).argmax())
    counts = np.roll([ball, rest], shift, axis=1)
    seen = np.argwhere(counts[0] >= ball.max() / 10)
    box = list(map(slice, seen.min(axis=0), seen.max(axis=0) + 1))
    for axis in (0, 1, 2) * 3:
        box[axis] = slice(None)
        along = np.moveaxis(counts[:, *box], axis + 1, 1).sum((2, 3))
        below = np.pad(along.cumsum(1), [(0, 0), (1, 0)])
        hits, false_alarms = (below[:, None] - below[..., None]).clip(0)
        dice = hits / (hits + false_alarms + ball.sum() + 1e-9)
        # Of equals the widest, as tomorrow's light will differ a little.
        spans = np.arange(len(dice)) - np.arange(len(dice))[:, None]
        box[axis] = slice(*np.unravel_index((dice + 1e-5 * spans).argmax(), dice.shape))
    inside = np.zeros(ball.shape, bool)
    inside[*box] = ball.any()
    return np.roll(inside, -shift, axis=0)


class ColorRange(PaperNet):
    decoder, output_names = "circles", ("chances",)
    bins: Tensor
    counts: Tensor  # of pixels in each bin: those of no ball, and then each class's
    table: Tensor

    def __init__(self, classes: Sequence[str]) -> None:
        super().__init__(classes)
        self.register_buffer("bins", torch.tensor(_bin_of_each_color()), persistent=False)
        self.register_buffer("counts", torch.zeros(1 + len(classes), math.prod(_BINS)).double())
        self.register_buffer("table", torch.zeros(len(classes), _LEVELS**3, dtype=torch.bool))

    def _colors(self, pixels: Tensor) -> Tensor:
        blue, green, red = (pixels.float() / _STEP).floor().unbind(3)
        return ((red * _LEVELS + green) * _LEVELS + blue).long()

    def forward(self, pixels: Tensor) -> tuple[Tensor]:
        return (self.table[:, self._colors(pixels)[0]][None].float(),)

    def losses(self, pixels: Tensor, truths: Sequence[Detections]) -> dict[str, Tensor]:
        colors, balls = self._colors(pixels), self.class_masks(truths).transpose(0, 1)
        wrong = (self.table[:, colors] != balls).float().mean()
        for counts, mask in zip(self.counts, [~balls.any(0), *balls], strict=True):
            counts += self.bins[colors[mask]].bincount(minlength=len(counts))
        seen = self.counts.view(-1, *_BINS).cpu().numpy()
        for row, ball in zip(self.table, seen[1:], strict=True):
            inside = torch.tensor(best_range(ball, seen.sum(0) - ball), device=self.device)
            row.copy_(inside.flatten()[self.bins])
        return {"wrong pixels": wrong}
