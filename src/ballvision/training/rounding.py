"""Rounding kernels for int8 so that the errors cancel."""

import torch
from torch import Tensor, nn

from ballvision.nets.tiny import Stem, TinyNet

LEVELS = 64  # on each side of zero, in ONNX Runtime's reduced range


def _rounded_to_same_sum(values: Tensor) -> Tensor:
    """Along axis 1, those nearest to the next whole number go up, and the rest go down."""
    fractions = values - values.floor()
    ranks = fractions.argsort(dim=1, descending=True).argsort(dim=1)
    return values.floor() + (ranks < fractions.sum(dim=1, keepdim=True).round())


@torch.no_grad()
def round_kernels(net: TinyNet) -> None:
    """In place, onto the grid that the quantiser will choose, which then changes nothing.

    Neighbouring inputs are alike, so a kernel's error is mostly that of its sum over each input
    plane. Plain rounding lets that sum drift, by enough to lose a faint ball.
    """
    for layer in net.modules():
        if isinstance(layer, nn.Conv2d) and layer is not net.judge.head:
            kernels = layer.weight.permute(0, 2, 3, 1)
            planes = 1 if layer.kernel_size == (1, 1) else layer.in_channels
            taps = kernels.reshape(len(kernels), -1, 3 if isinstance(layer, Stem) else planes)
            step = taps.abs().amax(dim=(1, 2), keepdim=True).clamp(min=1e-12) / LEVELS
            kernels.copy_((_rounded_to_same_sum(taps / step) * step).reshape(kernels.shape))
