"""The layers that the YOLOs are made of."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

Activation = Callable[[int], nn.Module] | None  # made from a number of channels


def silu(channels: int) -> nn.Module:
    return nn.SiLU(inplace=True)


def leaky(channels: int) -> nn.Module:
    return nn.LeakyReLU(0.1, inplace=True)


def conv(
    inputs: int,
    outputs: int,
    size: int = 1,
    stride: int = 1,
    groups: int = 1,
    act: Activation = silu,
) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, groups=groups, bias=False),
        nn.BatchNorm2d(outputs),
        act(outputs) if act else nn.Identity(),
    )


def doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0)


class Residual(nn.Sequential):
    def forward(self, features: Tensor) -> Tensor:
        return features + super().forward(features)


class GhostConv(nn.Module):
    """Half of the channels are computed in full, and the rest cheaply from those."""

    def __init__(
        self, inputs: int, outputs: int, size: int = 1, stride: int = 1, act: Activation = silu
    ) -> None:
        super().__init__()
        half = outputs // 2
        self.full = conv(inputs, half, size, stride, act=act)
        self.cheap = conv(half, half, 5, groups=half, act=act)

    def forward(self, features: Tensor) -> Tensor:
        return torch.cat([full := self.full(features), self.cheap(full)], 1)


class C3(nn.Module):
    """Half of the channels go through `depth` bottlenecks, and the other half pass them by."""

    def __init__(
        self, inputs: int, outputs: int, depth: int, ghost: bool, residual: bool, act: Activation
    ) -> None:
        super().__init__()
        half = outputs // 2

        def bottleneck() -> nn.Module:
            if ghost:
                return Residual(GhostConv(half, half // 2), GhostConv(half // 2, half, act=None))
            return (Residual if residual else nn.Sequential)(conv(half, half), conv(half, half, 3))

        self.deep = nn.Sequential(conv(inputs, half), *(bottleneck() for _ in range(depth)))
        self.bypass, self.join = conv(inputs, half), conv(outputs, outputs, act=act)

    def forward(self, features: Tensor) -> Tensor:
        return self.join(torch.cat([self.deep(features), self.bypass(features)], 1))


class PyramidPooling(nn.Module):
    """SPPF: the maxima over windows of 1, 5, 9 and 13 cells."""

    def __init__(self, channels: int, act: Activation) -> None:
        super().__init__()
        self.narrow = conv(channels, channels // 2)
        self.join = conv(2 * channels, channels, act=act)

    def forward(self, features: Tensor) -> Tensor:
        pooled = [self.narrow(features)]
        for _ in range(3):
            pooled.append(functional.max_pool2d(pooled[-1], 5, 1, 2))
        return self.join(torch.cat(pooled, 1))


class CoordinateAttention(nn.Module):
    """Weighs each channel by row and by column."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        narrow = max(8, channels // 32)
        self.shared = conv(channels, narrow, act=lambda _: nn.Hardswish())
        self.rows, self.columns = nn.Conv2d(narrow, channels, 1), nn.Conv2d(narrow, channels, 1)

    def forward(self, features: Tensor) -> Tensor:
        means = torch.cat([features.mean(3), features.mean(2)], 2)
        both, height = self.shared(means[..., None]), features.shape[2]
        rows, columns = self.rows(both[:, :, :height]), self.columns(both[:, :, height:])
        return features * rows.sigmoid() * columns.sigmoid().transpose(2, 3)


class Fusion(nn.Module):
    """Concatenation. With `weighted`, each input is scaled by its share of learnt weights."""

    def __init__(self, count: int, weighted: bool) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.ones(count)) if weighted else None

    def forward(self, *inputs: Tensor) -> Tensor:
        if self.weights is None:
            return torch.cat(inputs, 1)
        shares = self.weights.relu() / (self.weights.relu().sum() + 1e-4)
        return torch.cat([shares[k] * each for k, each in enumerate(inputs)], 1)


class MetaAcon(nn.Module):
    """A smooth choice between two learnt slopes. How sharp it is depends on the picture."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        narrow = max(16, channels // 16)
        self.switch = nn.Sequential(nn.Conv2d(channels, narrow, 1), nn.Conv2d(narrow, channels, 1))
        self.upper = nn.Parameter(torch.ones(channels, 1, 1))
        self.lower = nn.Parameter(torch.zeros(channels, 1, 1))

    def forward(self, features: Tensor) -> Tensor:
        sharpness = self.switch(features.mean((2, 3), keepdim=True)).sigmoid()
        gap = (self.upper - self.lower) * features
        return gap * (sharpness * gap).sigmoid() + self.lower * features
