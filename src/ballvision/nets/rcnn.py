"""torchvision's Faster R-CNN, on a backbone with timm's ImageNet weights."""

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
from ballvision.nets.pretrained import Normalize, fetching

_LOSS_NAMES = {  # the paper's
    "loss_classifier": "class",
    "loss_box_reg": "local",
    "loss_rpn_box_reg": "rpn",
    "loss_objectness": "object",
}


def _load_imagenet(body: nn.Module, backbone: str) -> None:
    """timm names the layers otherwise, but has them in the same order, and then a classifier."""
    with fetching(backbone):
        weights = timm.create_model(backbone, pretrained=True).state_dict()
    body.load_state_dict(dict(zip(body.state_dict(), weights.values(), strict=False)))


class BoxFinder(nn.Module):
    """Frames come resized and padded, so torchvision's own resizing is passed by."""

    decoder, output_names = "boxes", ("boxes", "confidence", "classes")

    def __init__(self, settings: FasterRcnn, classes: Sequence[str], pretrained: bool) -> None:
        super().__init__()
        self._classes, self.normalize = list(classes), Normalize(settings.backbone)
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

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For one frame."""
        found = self._stages(pixels, None)[0][0]
        return found["boxes"], found["scores"], found["labels"] - 1

    def losses(self, pixels: Tensor, truths: Sequence[Detections]) -> dict[str, Tensor]:
        targets = [
            {
                "boxes": torch.tensor(truth.xyxy, device=pixels.device),
                "labels": torch.tensor(
                    [self._classes.index(name) + 1 for name in truth.label],
                    dtype=torch.int64,
                    device=pixels.device,
                ),
            }
            for truth in truths
        ]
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
