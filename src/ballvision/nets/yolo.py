"""The head, decoder and loss that all the YOLOs share."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision import ops

from ballvision.core.arrays import Floats
from ballvision.core.detections import Detections
from ballvision.core.recipes import YoloV3, YoloV5
from ballvision.nets.boxes import BOX_OUTPUTS, box_targets, surest
from ballvision.nets.paper_net import PaperNet
from ballvision.nets.pretrained import Normalize
from ballvision.nets.yolo_bodies import V3Body, V5Body
from ballvision.nets.yolo_targets import BOX_LOSSES, assign, cluster_anchors, fitting_anchors

_STRIDES, _ANCHORS = (8, 16, 32), 3
_OBJECT_WEIGHTS = (4, 1, 0.4)  # a level's loss is a mean, and finer levels have more empty cells
_BOX_WEIGHT, _CLASS_WEIGHT = 0.05, 0.02
_FIRST_CHANCE = 0.005
# Batch norm ignores a kernel's scale, so one spread for all makes every layer learn equally fast.
_FIRST_SPREAD = 0.05
_LEAST_HALF = 0.01  # pixels: CIoU divides a box's width by its height


class Yolo(PaperNet):
    decoder, output_names, from_scratch = "boxes", BOX_OUTPUTS, True
    anchors: Tensor  # (levels, anchors, 2): width and height in pixels

    def __init__(self, settings: YoloV3 | YoloV5, classes: Sequence[str]) -> None:
        super().__init__(classes)
        self.normalize = Normalize()
        self.body = V3Body(settings) if isinstance(settings, YoloV3) else V5Body(settings)
        for layer in self.body.modules():
            if isinstance(layer, nn.Conv2d) and layer.bias is None:
                nn.init.normal_(layer.weight, std=_FIRST_SPREAD)
        self._box_loss = BOX_LOSSES[settings.box_loss if isinstance(settings, YoloV5) else "ciou"]
        first = torch.tensor([0, 0, 0, 0, math.log(_FIRST_CHANCE), *[0] * len(classes)])
        heads = [nn.Conv2d(width, _ANCHORS * len(first), 1) for width in self.body.widths]
        for head in heads:
            head.bias = nn.Parameter(first.repeat(_ANCHORS))
        self.heads = nn.ModuleList(heads)
        self.register_buffer("anchors", torch.logspace(1, 2.2, 9).view(3, 3, 1).repeat(1, 1, 2))

    def fit_anchors(self, sizes: Floats) -> None:
        self.anchors.copy_(torch.tensor(cluster_anchors(sizes, 9)).view_as(self.anchors))

    def _levels(self, pixels: Tensor) -> list[tuple[Tensor, Tensor]]:
        """Boxes, and logits of an object and each class: (frames, anchors, rows, columns, ...)."""
        levels = []
        for level, features in enumerate(self.body(self.normalize(pixels))):
            frames, _, rows, columns = features.shape
            raw = self.heads[level](features).float().reshape(frames, _ANCHORS, -1, rows, columns)
            raw = raw.permute(0, 1, 3, 4, 2)
            sides = (torch.arange(side, device=raw.device) for side in (rows, columns))
            cells = torch.stack(torch.meshgrid(*sides, indexing="ij")[::-1], -1)
            terms = 2 * raw[..., :4].sigmoid()
            centers = (cells + terms[..., :2] - 0.5) * _STRIDES[level]
            halves = terms[..., 2:] ** 2 * self.anchors[level, :, None, None] / 2
            halves = halves.clamp(min=_LEAST_HALF)
            levels.append((torch.cat([centers - halves, centers + halves], -1), raw[..., 4:]))
        return levels

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For one frame."""
        boxes, logits = (
            torch.cat([level.flatten(0, 3) for level in part])
            for part in zip(*self._levels(pixels), strict=True)
        )
        return surest(boxes, logits[:, :1].sigmoid() * logits[:, 1:].softmax(1))

    def losses(self, pixels: Tensor, truths: Sequence[Detections]) -> dict[str, Tensor]:
        targets = box_targets(truths, self.classes, pixels.device)
        wanted, kinds = (torch.cat([each[key] for each in targets]) for key in ("boxes", "labels"))
        frames = torch.cat([torch.full_like(each["labels"], k) for k, each in enumerate(targets)])
        fits = fitting_anchors(wanted, self.anchors)
        losses = dict.fromkeys(("box", "object", "class"), wanted.new_zeros(()))
        for level, (boxes, logits) in enumerate(self._levels(pixels)):
            ball, *cell = assign(wanted, fits[:, level], _STRIDES[level], boxes.shape[2:4])
            at, quality = (frames[ball], *cell), torch.zeros_like(logits[..., 0])
            terms = {}
            if len(ball):
                quality[at] = ops.box_iou(boxes[at].detach(), wanted[ball]).diagonal()
                named = functional.cross_entropy(logits[at][:, 1:], kinds[ball] - 1)
                terms["box"] = _BOX_WEIGHT * self._box_loss(boxes[at], wanted[ball]).mean()
                terms["class"] = _CLASS_WEIGHT * named
            seen = functional.binary_cross_entropy_with_logits(logits[..., 0], quality)
            terms["object"] = _OBJECT_WEIGHTS[level] * seen
            # The rates of the papers are for a sum over the batch.
            losses |= {name: losses[name] + len(pixels) * term for name, term in terms.items()}
        return losses
