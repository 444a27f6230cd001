"""Ribeiro et al.'s perceptron, which calls each 5x5 window field, ball or other."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from ballvision.core.detections import Detections
from ballvision.core.recipes import PixelNetwork
from ballvision.nets.paper_net import PaperNet
from ballvision.nets.pretrained import Normalize

FIELD = ""  # the label of a rendered field's mask, which no class can share
_WINDOW, _COARSE, _ROUNDS = 5, 4, 2
_PROMISING = -0.5  # a segment is classified if its mean colour gets a ball output above this
_HARDEST = 0.02  # look-alikes are so few of the pixels that their error needs a term of its own


class WindowClassifier(PaperNet):
    """Its outputs are the field, other things, and then each class. The right one should be 1."""

    decoder, output_names = "circles", ("chances",)
    tolerance: Tensor
    seeds: Tensor

    def __init__(self, settings: PixelNetwork, classes: Sequence[str]) -> None:
        super().__init__(classes)
        self._segmented, self.normalize = settings.segmented, Normalize()
        self.layers = nn.Sequential()
        for k, widths in enumerate(pairwise((3, *settings.hidden, 2 + len(classes)))):
            self.layers.extend([nn.Conv2d(*widths, 1 if k else _WINDOW), nn.Tanh()])
        self.register_buffer("tolerance", torch.tensor([settings.tolerance]))
        self.register_buffer("seeds", torch.cartesian_prod(*[torch.tensor([-0.7, 0, 0.7])] * 3))

    def _bordered(self, pixels: Tensor) -> Tensor:
        return functional.pad(self.normalize(pixels), [_WINDOW // 2] * 4, mode="replicate")

    def _chances(self, outputs: Tensor) -> Tensor:
        """The tolerance rule: every output must lie near what the class should give."""
        planes = [outputs[:, k : k + 1] for k in range(2 + len(self.classes))]
        worst = []
        for kind in range(2, len(planes)):
            others = torch.cat([plane for k, plane in enumerate(planes) if k != kind], 1)
            worst.append(torch.maximum(1 - planes[kind], 1 + others.amax(1, keepdim=True)))
        errors = torch.cat(worst, 1)
        return (1 - errors / 2) * (errors <= self.tolerance)

    def _promising(self, frame: Tensor) -> Tensor:
        """(height, width): the k-means segments whose colour may be a ball's, and their rims."""
        coarse = functional.avg_pool2d(frame, _COARSE)
        colors, centers = coarse.flatten(2)[0].T, self.seeds
        for _ in range(_ROUNDS):
            nearest = (colors @ (2 * centers.T) - centers.square().sum(1)).argmax(1)
            members = functional.one_hot(nearest, len(self.seeds)).T.float()
            centers = members @ colors / members.sum(1, keepdim=True).clamp(1)
        flat = centers[..., None, None].expand(-1, -1, _WINDOW, _WINDOW)
        chosen = (self.layers(flat)[:, 2:, 0, 0].amax(1) > _PROMISING).float()[nearest]
        grown = functional.max_pool2d(chosen.view_as(coarse[:, :1]), 3, 1, 1)
        return functional.interpolate(grown, scale_factor=float(_COARSE))[0, 0]

    def forward(self, pixels: Tensor) -> tuple[Tensor]:
        frame = self._bordered(pixels)
        if not self._segmented:
            return (self._chances(self.layers(frame)),)
        promising = self._promising(frame[..., 2:-2, 2:-2])
        spots, steps = promising.flatten().nonzero()[:, 0], torch.arange(_WINDOW).to(self.device)
        spots = functional.pad(spots, (1, 0))  # ONNX Runtime cannot convolve no window at all
        height, width = promising.shape
        corners = spots + spots // width * (_WINDOW - 1)
        offsets = (steps[:, None] * (width + _WINDOW - 1) + steps).flatten()
        windows = frame[0].flatten(1).T[corners[:, None] + offsets].flatten(1)
        # The first layer as a product, so that the windows can go on as one row of pixels.
        first: Any = self.layers[0]
        hidden = first.weight.permute(0, 2, 3, 1).flatten(1) @ windows.T + first.bias[:, None]
        found = self._chances(self.layers[1:](hidden[None, :, None]))[0, :, 0]
        blank = found.new_zeros(len(self.classes), height * width)
        return (blank.scatter(1, spots.expand_as(found), found).view(1, -1, height, width),)

    def losses(self, pixels: Tensor, truths: Sequence[Detections]) -> dict[str, Tensor]:
        """Squared errors. Boxes do not say where the field is, so either answer passes there."""
        outputs = self.layers(self._bordered(pixels)).float()
        balls, field = self.class_masks(truths).float(), self.class_masks(truths, [FIELD])
        is_known = field.any((2, 3), keepdim=True)
        is_field = torch.where(is_known, field, outputs[:, :1] > outputs[:, 1:2])
        # A box's ellipse may miss its ball's rim, so a band on either side of it is left out.
        anywhere = balls.amax(1, keepdim=True)
        far = functional.max_pool2d(anywhere, _WINDOW, 1, _WINDOW // 2) == 0
        inside = functional.max_pool2d(1 - anywhere, 3, 1, 1) == 0
        wanted = torch.cat([is_field & far, ~is_field & far, balls], 1)
        errors = (outputs - (2 * wanted - 1)).square().mean(1, keepdim=True)
        sizes = inside.sum((2, 3), keepdim=True)
        rest = errors[far]
        return {
            "ball": (errors * inside / sizes.clamp(1)).sum() / sizes.count_nonzero().clamp(1),
            "rest": rest.sum() / max(len(rest), 1),
            "hardest": rest.topk(count := int(_HARDEST * len(rest))).values.sum()
            / max(count, 1)
            / 4,
        }
