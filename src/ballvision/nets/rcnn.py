"""torchvision's Faster and Mask R-CNN, on a backbone with timm's ImageNet weights."""

from collections.abc import Sequence
from typing import Any

import timm
import torch
import torchvision
from timm.layers import freeze_batch_norm_2d
from torch import Tensor, nn
from torchvision.models.detection.image_list import ImageList

from ballvision.core.detections import Detections
from ballvision.core.recipes import FasterRcnn
from ballvision.nets.boxes import BOX_OUTPUTS, box_targets
from ballvision.nets.paper_net import PaperNet
from ballvision.nets.pretrained import Normalize, fetching

_LOSS_NAMES = {  # the paper's
    "loss_classifier": "class",
    "loss_box_reg": "local",
    "loss_rpn_box_reg": "rpn",
    "loss_objectness": "object",
    "loss_mask": "mask",
}


def _load_imagenet(body: nn.Module, backbone: str) -> None:
    """timm names the layers otherwise, but has them in the same order, and then a classifier."""
    with fetching(backbone):
        weights = timm.create_model(backbone, pretrained=True).state_dict()
    body.load_state_dict(dict(zip(body.state_dict(), weights.values(), strict=False)))


class BoxFinder(PaperNet):
    """Frames come resized and padded, so torchvision's own resizing is passed by."""

    decoder, output_names = "boxes", BOX_OUTPUTS

    def __init__(self, settings: FasterRcnn, classes: Sequence[str], pretrained: bool) -> None:
        super().__init__(classes)
        self.normalize = Normalize(settings.backbone)
        options: dict[str, Any] = {"box_batch_size_per_image": settings.boxes_per_image}
        if settings.proposals:
            for mode in ("train", "test"):
                options[f"rpn_pre_nms_top_n_{mode}"] = settings.proposals
                options[f"rpn_post_nms_top_n_{mode}"] = settings.proposals
        self.rcnn = torchvision.models.get_model(
            settings.builder, weights_backbone=None, num_classes=len(classes) + 1, **options
        )
        if pretrained:
            _load_imagenet(self.backbone, settings.backbone)
        freeze_batch_norm_2d(self.backbone)

    @property
    def backbone(self) -> nn.Module:
        return self.rcnn.backbone.body

    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        """For one frame."""
        found = self._stages(pixels, None)[0][0]
        masks = [found["masks"][:, 0]] if "masks" in found else []
        return found["boxes"], found["scores"], found["labels"] - 1, *masks

    def _targets(self, truths: Sequence[Detections]) -> list[dict[str, Tensor]]:
        return box_targets(truths, self.classes, self.device)

    def losses(self, pixels: Tensor, truths: Sequence[Detections]) -> dict[str, Tensor]:
        targets = self._targets(truths)
        return {_LOSS_NAMES[name]: loss for name, loss in self._stages(pixels, targets)[1].items()}

    def _stages(self, pixels: Tensor, targets: Any) -> tuple[Any, dict[str, Tensor]]:
        frames = self.normalize(pixels)
        images = ImageList(frames, [tuple(frames.shape[2:])] * (len(targets) if targets else 1))
        features = {name: each.float() for name, each in self.rcnn.backbone(frames).items()}
        # In bfloat16 a coordinate above 256 has no fraction.
        with torch.autocast(pixels.device.type, enabled=False):
            proposals, first = self.rcnn.rpn(images, features, targets)
            if not self.training:  # its ONNX form fails with no proposal, and drops an empty box
                proposals = [torch.cat([proposals[0], frames.new_zeros(1, 4)])]
            found, second = self.rcnn.roi_heads(features, proposals, images.image_sizes, targets)
        return found, first | second


class OutlineFinder(BoxFinder):
    decoder, output_names = "instances", (*BOX_OUTPUTS, "masks")

    def _targets(self, truths: Sequence[Detections]) -> list[dict[str, Tensor]]:
        return [
            target | {"masks": torch.tensor(truth.mask, dtype=torch.uint8, device=self.device)}
            for target, truth in zip(super()._targets(truths), truths, strict=True)
        ]
