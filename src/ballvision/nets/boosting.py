"""Haar-like features, and one stage of a cascade boosted from them (Gentle AdaBoost)."""

from dataclasses import dataclass
from itertools import product

import torch
from torch import Tensor

WINDOW = 16
MOST_STUMPS = 64  # in a stage
_BINS, _CANDIDATES = 32, 1500
_PATTERNS = ([[1, -1]], [[1, -2, 1]], [[1, -1], [-1, 1]], [[-1] * 3, [-1, 8, -1], [-1] * 3])


def haar_kernels() -> Tensor:
    """(features, pixels): edges, lines, corners and spots of every size. Each sums to zero."""
    kernels = []
    for pattern in map(torch.tensor, _PATTERNS):
        for tall, wide in product((1, 2, 3, 4, 5, 6, 8, 12, 16), repeat=2):
            part = torch.kron(pattern, torch.ones(tall, wide))
            rows, columns = part.shape
            for top, left in product(*(range(0, WINDOW - side + 1, 2) for side in part.shape)):
                kernel = torch.zeros(WINDOW, WINDOW)
                kernel[top : top + rows, left : left + columns] = part / part.norm()
                kernels += [kernel, kernel.T]
    return torch.stack(kernels).flatten(1).unique(dim=0)


@dataclass(frozen=True)
class Stage:
    """A window passes if `gains` of the features above their `cuts` add up to `least`."""

    kernels: Tensor
    cuts: Tensor
    gains: Tensor
    least: Tensor


def boost(
    balls: Tensor, others: Tensor, kernels: Tensor, hit_rate: float, false_alarm_rate: float
) -> Stage:
    """From windows of unit contrast. Stumps are added until both rates are met."""
    kernels = kernels[torch.randperm(len(kernels))[:_CANDIDATES]]
    values = kernels @ torch.cat([balls, others]).T
    signs = torch.cat([balls.new_ones(len(balls)), -others.new_ones(len(others))])
    cuts = values.sort(1).values[:, torch.arange(1, _BINS) * len(signs) // _BINS].contiguous()
    bins = torch.searchsorted(cuts, values)
    start = torch.where(signs > 0, 1 / len(balls), 1 / len(others))
    score, constant, stumps = torch.zeros_like(signs), 0.0, []
    for _ in range(MOST_STUMPS):
        weights = start * (-signs * (score + constant)).exp()
        weights /= weights.sum()
        mass, signed = (
            values.new_zeros(len(values), _BINS)
            .scatter_add(1, bins, each.expand_as(bins))
            .cumsum(1)
            for each in (weights, weights * signs)
        )
        below, above = signed[:, :-1], signed[:, -1:] - signed[:, :-1]
        low, high = below / (mass[:, :-1] + 1e-6), above / (1 - mass[:, :-1]).clamp(1e-6)
        best = feature, cut = divmod(int((low * below + high * above).argmax()), _BINS - 1)
        stumps.append((kernels[feature], cuts[best], high[best] - low[best]))
        score += (bins[feature] > cut) * stumps[-1][2]
        constant += float(low[best])
        least = score[signs > 0].quantile(1 - hit_rate, interpolation="lower") - 1e-4
        if (score[signs < 0] >= least).float().mean() <= false_alarm_rate:
            break
    return Stage(*map(torch.stack, zip(*stumps, strict=True)), least)  # type: ignore[call-arg, misc]
