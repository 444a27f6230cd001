"""What every paper's method offers to the training loop and the exporter."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from ballvision.core.detections import Detections


class PaperNet(nn.Module):
    """Called with one uint8 BGR frame, it gives the outputs that its `decoder` reads."""

    decoder: ClassVar[str]
    output_names: ClassVar[tuple[str, ...]]
    from_scratch: ClassVar[bool] = False  # a deep net with no pretrained part

    def __init__(self, classes: Sequence[str]) -> None:
        super().__init__()
        self.classes = list(classes)

    @property
    def backbone(self) -> nn.Module:
        """The pretrained part, which learns at a rate of its own."""
        return nn.Identity()

    @property
    def device(self) -> torch.device:
        return next(self.buffers()).device

    def losses(self, pixels: Tensor, truths: Sequence[Detections]) -> dict[str, Tensor]:
        """A method without gradients learns from the batch here, and reports its error."""
        raise NotImplementedError

    def class_masks(self, truths: Sequence[Detections], names: Sequence[str] = ()) -> Tensor:
        """(frames, classes, height, width), for `names` or else the net's own classes."""
        planes = [
            [truth.mask[truth.label == name].any(axis=0) for name in names or self.classes]
            for truth in truths
            if truth.mask is not None
        ]
        return torch.tensor(np.array(planes), device=self.device)
