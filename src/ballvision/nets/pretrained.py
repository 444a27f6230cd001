"""What the nets on ImageNet backbones share."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import timm
import torch
from torch import Tensor, nn

from ballvision.core.errors import ModelError

# It warns of the classifier's weights, which a backbone does not use.
logging.getLogger("timm.models._builder").setLevel(logging.ERROR)


@contextmanager
def fetching(backbone: str) -> Iterator[None]:
    """Training never goes on from random weights."""
    try:
        yield
    except Exception as error:  # the hub's, its HTTP client's and timm's share no narrower base
        raise ModelError(
            f"timm/{backbone}: its weights could not be fetched from Hugging Face: {error}"
        ) from error


class Normalize(nn.Module):
    """From uint8 BGR frames, channels last, to what the backbone was trained on, or to RGB."""

    mean: Tensor
    std: Tensor

    def __init__(self, backbone: str | None = None) -> None:
        super().__init__()
        settings = timm.models.get_pretrained_cfg(backbone) if backbone else None
        for name in ("mean", "std"):
            values = 255 * torch.tensor(getattr(settings, name) if settings else [0.5] * 3)
            self.register_buffer(name, values.view(3, 1, 1))

    def forward(self, pixels: Tensor) -> Tensor:
        return (pixels.float()[..., [2, 1, 0]].permute(0, 3, 1, 2) - self.mean) / self.std
