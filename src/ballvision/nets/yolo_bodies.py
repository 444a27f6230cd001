"""From a picture to features at strides 8, 16 and 32, as YOLOv3 and YOLOv5s make them."""

from itertools import pairwise

import torch
import torchvision
from torch import Tensor, nn

from ballvision.core.recipes import YoloV3, YoloV5
from ballvision.nets.yolo_blocks import (
    C3,
    Activation,
    CoordinateAttention,
    Fusion,
    GhostConv,
    MetaAcon,
    PyramidPooling,
    Residual,
    conv,
    doubled,
    leaky,
    silu,
)


class Backbone(nn.ModuleList):
    """Three runs of layers, which end at the three strides."""

    def __init__(self, *runs: list[nn.Module]) -> None:
        super().__init__(nn.Sequential(*run) for run in runs)

    def forward(self, features: Tensor) -> list[Tensor]:
        return [features := run(features) for run in self]


def _darknet53() -> Backbone:
    def stage(width: int, depth: int) -> list[nn.Module]:
        half = width // 2
        blocks = [
            Residual(conv(width, half, act=leaky), conv(half, width, 3, act=leaky))
            for _ in range(depth)
        ]
        for block in blocks:  # each starts as the identity, or 23 in a row blow up in a short run
            nn.init.zeros_(block.get_parameter("1.1.weight"))
        return [conv(half, width, 3, 2, act=leaky), *blocks]

    first = [conv(3, 32, 3, act=leaky), *stage(64, 1), *stage(128, 2), *stage(256, 8)]
    return Backbone(first, stage(512, 8), stage(1024, 4))


def _mobilenet_v1(shortcuts: bool) -> Backbone:
    def block(inputs: int, outputs: int, stride: int = 1, residual: bool = False) -> nn.Module:
        layers = conv(inputs, inputs, 3, stride, inputs, leaky), conv(inputs, outputs, act=leaky)
        return (Residual if residual else nn.Sequential)(*layers)

    first = [conv(3, 32, 3, 2, act=leaky), block(32, 64), block(64, 128, 2), block(128, 128)]
    return Backbone(
        [*first, block(128, 256, 2), block(256, 256)],
        [block(256, 512, 2), *(block(512, 512, residual=shortcuts) for _ in range(5))],
        [block(512, 1024, 2), block(1024, 1024)],
    )


class V3Body(nn.Module):
    widths = (256, 512, 1024)

    def __init__(self, settings: YoloV3) -> None:
        super().__init__()

        def five_layers(inputs: int, width: int) -> nn.Module:
            sides = [inputs, width, 2 * width, width, 2 * width, width]
            return nn.Sequential(
                *(conv(a, b, 3 if b > width else 1, act=leaky) for a, b in pairwise(sides))
            )

        is_darknet = settings.body == "darknet"
        self.backbone = _darknet53() if is_darknet else _mobilenet_v1(settings.shortcuts)
        self.mix = nn.ModuleList(map(five_layers, (384, 768, 1024), (128, 256, 512)))
        self.narrow = nn.ModuleList(conv(width, width // 2, act=leaky) for width in (256, 512))
        self.widen = nn.ModuleList(conv(width // 2, width, 3, act=leaky) for width in self.widths)

    def forward(self, picture: Tensor) -> list[Tensor]:
        levels = self.backbone(picture)
        levels[2] = self.mix[2](levels[2])
        for k in (1, 0):
            above = doubled(self.narrow[k](levels[k + 1]))
            levels[k] = self.mix[k](torch.cat([above, levels[k]], 1))
        return [widen(level) for widen, level in zip(self.widen, levels, strict=True)]


def _v5_backbone(settings: YoloV5, act: Activation) -> tuple[Backbone, tuple[int, int, int]]:
    """And its three widths."""
    if settings.body == "mobilenet":
        layers = list(torchvision.models.mobilenet_v3_small().features)
        return Backbone(layers[:4], layers[4:9], layers[9:12]), (24, 48, 96)
    if settings.body == "shufflenet":
        net = torchvision.models.shufflenet_v2_x1_0()
        runs = [net.conv1, net.maxpool, net.stage2], [net.stage3], [net.stage4]
        return Backbone(*runs), (116, 232, 464)
    ghost = settings.body == "ghost"

    def stage(width: int, depth: int) -> list[nn.Module]:
        halve = (GhostConv if ghost else conv)(width // 2, width, 3, 2, act=act)
        attention = [CoordinateAttention(width)] if settings.attention else []
        return [halve, C3(width, width, depth, ghost, True, act), *attention]

    first = [conv(3, 32, 6, 2), *stage(64, 1), *stage(128, 2)]
    last = [*stage(512, 1), PyramidPooling(512, act)]
    return Backbone(first, stage(256, 3), last), (128, 256, 512)


class V5Body(nn.Module):
    """A path down from the coarsest features, and one back up."""

    widths = (128, 256, 512)

    def __init__(self, settings: YoloV5) -> None:
        super().__init__()
        ghost, weighted = settings.body == "ghost", settings.weighted_fusion
        act, layer = MetaAcon if settings.meta_acon else silu, GhostConv if ghost else conv
        self.backbone, (fine, middle, coarse) = _v5_backbone(settings, act)
        self._skips = weighted  # BiFPN also feeds the middle level's input straight to its output
        sizes = (256 + middle, 256), (128 + fine, 128), (256 + middle * weighted, 256), (512, 512)
        self.mix = nn.ModuleList(C3(a, b, 1, ghost, False, act) for a, b in sizes)
        self.fuse = nn.ModuleList(Fusion(count, weighted) for count in (2, 2, 2 + weighted, 2))
        self.narrow = nn.ModuleList([layer(coarse, 256, act=act), layer(256, 128, act=act)])
        self.halve = nn.ModuleList(layer(width, width, 3, 2, act=act) for width in (128, 256))

    def forward(self, picture: Tensor) -> list[Tensor]:
        def node(number: int, *inputs: Tensor) -> Tensor:
            return self.mix[number](self.fuse[number](*inputs))

        fine, middle, coarse = self.backbone(picture)
        coarse = self.narrow[0](coarse)
        between = self.narrow[1](node(0, doubled(coarse), middle))
        fine = node(1, doubled(between), fine)
        middle = node(2, self.halve[0](fine), between, *[middle] * self._skips)
        return [fine, middle, node(3, self.halve[1](middle), coarse)]
