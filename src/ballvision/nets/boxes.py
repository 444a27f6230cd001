"""What the nets that give boxes share."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torchvision import ops

from ballvision.core.detections import Detections
from ballvision.detectors.decode import MOST_BALLS

BOX_OUTPUTS: tuple[str, ...] = ("boxes", "confidence", "classes")
_LEAST_CONFIDENCE, _MOST_IOU = 0.01, 0.45


def box_targets(
    truths: Sequence[Detections], classes: Sequence[str], device: torch.device
) -> list[dict[str, Tensor]]:
    """As torchvision takes them, with class 0 kept for the background."""
    targets = []
    for truth in truths:
        kinds = [classes.index(name) + 1 for name in truth.label]
        labels = torch.tensor(kinds, dtype=torch.int64, device=device)
        targets.append({"boxes": torch.tensor(truth.xyxy, device=device), "labels": labels})
    return targets


def surest(boxes: Tensor, chances: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Non-maximum suppression across classes, as a ball has one. `chances` is (boxes, classes)."""
    confidence, kinds = chances.max(1)
    likely = (confidence > _LEAST_CONFIDENCE).nonzero()[:, 0]
    kept = likely[ops.nms(boxes[likely], confidence[likely], _MOST_IOU)[:MOST_BALLS]]
    return boxes[kept], confidence[kept], kinds[kept]
