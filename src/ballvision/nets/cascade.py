"""A boosted cascade: each stage throws out some of the windows that those before it let through."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torchvision import ops

from ballvision.core.detections import Detections
from ballvision.core.recipes import Cascade
from ballvision.detectors.decode import MOST_BALLS
from ballvision.nets.boosting import MOST_STUMPS, WINDOW, Stage, boost, haar_kernels
from ballvision.nets.boxes import BOX_OUTPUTS, box_targets
from ballvision.nets.paper_net import PaperNet

_BALL = 10  # of the window's pixels across; the rest shows what lies around it
_STRIDE, _LEVELS, _SHRINK = 2, 14, 0.8
_NOISE = 25  # a variance that is added to each window's, so that a flat one stays flat
_DENSE_STAGES = 3  # run as convolutions, while most windows are still left
_EXAMPLES, _FEWEST_OTHERS, _OTHERS_A_TILE, _COPIES = 2000, 300, 50, 16
_PATIENCE = 300  # tiles, after which a stage makes do with fewer false alarms to learn from
_MOST_GROUPED, _HALF_SURE = 1000, 3  # windows


def _grey(pixels: Tensor) -> Tensor:
    """Around zero, where float32 keeps a flat window's variance."""
    return (pixels.float() * pixels.new_tensor([0.114, 0.587, 0.299], dtype=torch.float)).sum(3)[
        :, None
    ] - 128


def _unit_contrast(windows: Tensor) -> Tensor:
    centered = windows - windows.mean(1, keepdim=True)
    return centered / (centered.square().mean(1, keepdim=True) + _NOISE).sqrt()


def _passes(stage: Stage, features: Tensor) -> Tensor:
    return ((features > stage.cuts).float() * stage.gains).sum(1) >= stage.least


def _pyramid(grey: Tensor) -> tuple[Tensor, Tensor]:
    """Every size of one frame, one under another, and the box that each window stands for."""
    sheets, boxes, (height, width) = [], [], grey.shape[2:]
    rim, level = (WINDOW - _BALL) // 2, grey
    for _ in range(_LEVELS):
        rows, columns = level.shape[2:]
        sheet = functional.pad(
            level, (rim, rim + width - columns, rim, rim + rows % 2), "replicate"
        )
        sides = (torch.arange(0, side, _STRIDE).to(grey) for side in sheet.shape[2:])
        top, left = torch.meshgrid(*sides, indexing="ij")
        scale = torch.stack([torch.as_tensor(each) for each in (width / columns, height / rows)])
        box = torch.stack([left, top, left + _BALL, top + _BALL], -1) * scale.repeat(2).to(grey)
        is_whole = (left + _BALL <= columns) & (top + _BALL <= rows)
        sheets.append(sheet)
        boxes.append(box * is_whole[..., None])
        size: Any = [(torch.as_tensor(side) * _SHRINK).ceil().long() for side in (rows, columns)]
        level = functional.interpolate(level, size, mode="bilinear")
    spare = WINDOW - _STRIDE
    return functional.pad(torch.cat(sheets, 2), (0, spare, 0, spare)), torch.cat(boxes).flatten(
        0, 1
    )


class HaarCascade(PaperNet):
    """One cascade for each class. Features are dot products, equal to an integral image's sums."""

    decoder, output_names = "boxes", BOX_OUTPUTS
    kernels: Tensor
    cuts: Tensor
    gains: Tensor
    least: Tensor

    def __init__(self, settings: Cascade, classes: Sequence[str]) -> None:
        super().__init__(classes)
        self._settings, stages = settings, (len(classes), settings.stages)
        self.register_buffer("kernels", torch.zeros(*stages, MOST_STUMPS * WINDOW**2))
        self.register_buffer("cuts", torch.zeros(*stages, MOST_STUMPS))
        self.register_buffer("gains", torch.zeros(*stages, MOST_STUMPS))
        self.register_buffer("least", torch.zeros(stages))
        self._features: Tensor | None = None
        self._gathered: list[list[tuple[Tensor, Tensor]]] = [[] for _ in classes]

    def stages(self, kind: int) -> Iterator[Stage]:
        for k, gains in enumerate(self.gains[kind].tolist()):
            if count := MOST_STUMPS - gains.count(0):
                kernels = self.kernels[kind, k].view(MOST_STUMPS, -1)
                parts = kernels[:count], self.cuts[kind, k, :count], self.gains[kind, k, :count]
                yield Stage(*parts, self.least[kind, k])

    def _survivors(
        self, grey: Tensor, stages: list[Stage], most: int | None = None
    ) -> tuple[Tensor, Tensor]:
        """Windows and their boxes. With `most`, a random sample enters the later stages."""
        sheet, boxes = _pyramid(grey)
        is_left = boxes[:, 2] > 0
        if dense := stages[:_DENSE_STAGES]:
            mean, square = (
                functional.avg_pool2d(functional.avg_pool2d(each, _STRIDE), WINDOW // _STRIDE, 1)
                for each in (sheet, sheet.square())
            )
            contrast = (square - mean.square() + _NOISE).sqrt()
            kernels = torch.cat([stage.kernels for stage in dense]).view(-1, 1, WINDOW, WINDOW)
            features = (
                (functional.conv2d(sheet, kernels, stride=_STRIDE) / contrast)[0].flatten(1).T
            )
            for stage, own in zip(
                dense, features.split([len(s.cuts) for s in dense], 1), strict=True
            ):
                is_left = is_left & _passes(stage, own)
        left = is_left.nonzero()[:, 0]
        if most:
            left = left[torch.randperm(len(left))[:most]]
        pitch, steps = sheet.shape[3], torch.arange(WINDOW, device=self.device)
        across = (pitch - WINDOW) // _STRIDE + 1
        corners = (left // across * pitch + left % across) * _STRIDE
        offsets = (steps[:, None] * pitch + steps).flatten()
        # One blank window goes along, as ONNX Runtime fails on none.
        windows = functional.pad(sheet.flatten()[corners[:, None] + offsets], (0, 0, 1, 0))
        windows, boxes = _unit_contrast(windows), functional.pad(boxes[left], (0, 0, 1, 0))
        for stage in stages[_DENSE_STAGES:]:
            kept = (_passes(stage, windows @ stage.kernels.T) | (boxes[:, 2] == 0)).nonzero()[:, 0]
            windows, boxes = windows[kept], boxes[kept]
        return windows, boxes

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For one frame. A ball is the mean of a group of windows, and surer the more they are."""
        found = []
        for kind in range(len(self.classes)):
            stages = list(self.stages(kind))
            boxes = self._survivors(_grey(pixels), stages)[1][-_MOST_GROUPED:]
            group = (ops.box_iou(boxes, boxes) > 0.4).float()
            votes = group.sum(1) * float(bool(stages))
            means = group @ boxes / votes[:, None].clamp(1)
            found.append((means, votes / (votes + _HALF_SURE), torch.full_like(votes, kind).long()))
        boxes, confidence, kinds = (torch.cat(part) for part in zip(*found, strict=True))
        kept = ops.nms(boxes, confidence, 0.2)[:MOST_BALLS]
        return boxes[kept], confidence[kept], kinds[kept]

    def losses(self, pixels: Tensor, truths: Sequence[Detections]) -> dict[str, Tensor]:
        """Gather the balls and false alarms that pass so far. With enough of both, add a stage."""
        with torch.autocast(self.device.type, enabled=False):
            tiles = list(
                zip(_grey(pixels), box_targets(truths, self.classes, self.device), strict=True)
            )
            for kind, gathered in enumerate(self._gathered):
                stages = list(self.stages(kind))
                for grey, target in tiles if len(stages) < self._settings.stages else ():
                    own = target["boxes"][target["labels"] == kind + 1]
                    hits = self._hits(grey[None], own, stages)
                    needs_more = sum(len(others) for _, others in gathered) < _EXAMPLES
                    others = self._false_alarms(grey[None], own, stages) if needs_more else hits[:0]
                    gathered.append((hits, others))
                self._grow(kind, len(stages))
        return {"stages": self.gains.any(2).sum() / len(self.classes)}

    def _false_alarms(self, grey: Tensor, balls: Tensor, stages: list[Stage]) -> Tensor:
        is_early = len(stages) <= _DENSE_STAGES
        windows, boxes = self._survivors(grey, stages, 2 * _OTHERS_A_TILE if is_early else 10**6)
        is_other = (ops.box_iou(boxes, balls) < 0.3).all(1) & (boxes[:, 2] > 0)
        return windows[is_other][:_OTHERS_A_TILE]

    def _hits(self, grey: Tensor, balls: Tensor, stages: list[Stage]) -> Tensor:
        sizes = balls[:, 2:] - balls[:, :2]
        is_whole = (sizes.amin(1) > 0.75 * sizes.amax(1)) & (sizes.amin(1) > 0.8 * _BALL)
        # Each ball is cut out as the nearest window of the search might show it.
        balls = balls[is_whole].repeat(_COPIES, 1)
        side = (balls[:, 2:] - balls[:, :2]).mean(1, keepdim=True)
        side = side * _SHRINK ** (torch.rand_like(side) - 0.5)
        shift = (torch.rand_like(balls[:, :2]) - 0.5) * side * _STRIDE / _BALL * 0.7
        centers, half = (balls[:, :2] + balls[:, 2:]) / 2 + shift, side * WINDOW / _BALL / 2
        regions = [torch.cat([centers - half, centers + half], 1)]
        shown = _unit_contrast(ops.roi_align(grey, regions, WINDOW, aligned=True).flatten(1))
        for stage in stages:
            shown = shown[_passes(stage, shown @ stage.kernels.T)]
        return shown

    def _grow(self, kind: int, number: int) -> None:
        if not (gathered := self._gathered[kind]):
            return
        balls, others = (torch.cat(part)[-_EXAMPLES:] for part in zip(*gathered, strict=True))
        enough = _EXAMPLES // 2 if len(gathered) < _PATIENCE else _FEWEST_OTHERS
        if min(len(balls), len(others)) < enough:
            return
        if self._features is None:
            self._features = haar_kernels().to(self.device)
        rates = self._settings.hit_rate, self._settings.false_alarm_rate
        stage = boost(balls, others, self._features, *rates)
        self.kernels[kind, number, : stage.kernels.numel()] = stage.kernels.flatten()
        self.cuts[kind, number, : len(stage.cuts)] = stage.cuts
        self.gains[kind, number, : len(stage.cuts)] = stage.gains
        self.least[kind, number] = stage.least
        gathered.clear()
