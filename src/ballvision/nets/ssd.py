"""torchvision's SSDlite on MobileNetV3, from random weights."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision import ops
from torchvision.models import detection
from torchvision.models.detection.anchor_utils import DefaultBoxGenerator
from torchvision.models.detection.image_list import ImageList

from ballvision.core.detections import Detections
from ballvision.core.recipes import SsdLite
from ballvision.nets.boxes import BOX_OUTPUTS, box_targets, surest
from ballvision.nets.paper_net import PaperNet
from ballvision.nets.pretrained import Normalize

_SIDE = 320  # its default boxes are laid out for one square size


class Ssd(PaperNet):
    decoder, output_names, from_scratch = "boxes", BOX_OUTPUTS, True
    anchors: Tensor

    def __init__(self, settings: SsdLite, classes: Sequence[str]) -> None:
        super().__init__(classes)
        self.normalize = Normalize()
        self.ssd = detection.ssdlite320_mobilenet_v3_large(
            weights_backbone=None,
            num_classes=len(classes) + 1,
            norm_layer=nn.BatchNorm2d,  # its own statistics settle too slowly for a short run
        )
        blank, boxes = torch.zeros(1, 3, _SIDE, _SIDE), [[2, 3]] * 6
        generator = DefaultBoxGenerator(boxes, settings.smallest_box, 0.95)
        with torch.no_grad():
            levels = list(self.ssd.backbone.eval()(blank).values())
        self.register_buffer("anchors", generator(ImageList(blank, [(_SIDE, _SIDE)]), levels)[0])
        self.train()

    def _head(self, pixels: Tensor) -> tuple[dict[str, Tensor], Tensor]:
        """And the scale from the frame, padded to a square, to the net's input."""
        height, width = (torch.as_tensor(side) for side in pixels.shape[1:3])
        side = torch.maximum(height, width)
        square = functional.pad(pixels, (0, 0, 0, side - width, 0, side - height))  # type: ignore[arg-type]
        frames = functional.interpolate(self.normalize(square), (_SIDE, _SIDE), mode="bilinear")
        outputs = self.ssd.head(list(self.ssd.backbone(frames).values()))
        return {name: each.float() for name, each in outputs.items()}, _SIDE / side.float()

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For one frame."""
        outputs, scale = self._head(pixels)
        boxes = self.ssd.box_coder.decode_single(outputs["bbox_regression"][0], self.anchors)
        return surest(boxes / scale, outputs["cls_logits"][0].softmax(1)[:, 1:])

    def losses(self, pixels: Tensor, truths: Sequence[Detections]) -> dict[str, Tensor]:
        (outputs, scale), targets = (
            self._head(pixels),
            box_targets(truths, self.classes, self.device),
        )
        matches = []
        for target in targets:
            boxes = target["boxes"] = target["boxes"] * scale
            matches.append(
                self.ssd.proposal_matcher(ops.box_iou(boxes, self.anchors))
                if len(boxes)
                else torch.full((len(self.anchors),), -1, device=self.device)
            )
        losses = self.ssd.compute_loss(targets, outputs, [self.anchors] * len(targets), matches)
        return {"box": losses["bbox_regression"], "class": losses["classification"]}
