"""How a paper's net is built and trained, as plain values. Vary one with `dataclasses.replace`."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class UNet:
    backbone: str  # timm's name for the encoder and its weights
    dice: float = 1  # the weights of the loss's three terms
    jaccard: float = 1
    bce: float = 0.8
    dropout: float = 0  # of the decoder's last channels
    frozen_norm: bool = False  # the encoder keeps its pretrained batch statistics


@dataclass(frozen=True)
class FasterRcnn:
    backbone: str  # timm's name for the weights
    builder: str  # torchvision's name for the detector
    boxes_per_image: int = 512  # that the second stage trains on
    proposals: int | None = None  # that it judges in a frame, if not the builder's own number


@dataclass(frozen=True)
class Optimizer:
    """Both rates fall to a quarter whenever two reviews in a row bring no gain on val."""

    kind: Literal["adam", "sgd"]
    rate: float
    backbone_rate: float
    anneals: bool = False  # the rates also fall to zero as the run ends


@dataclass(frozen=True)
class Recipe:
    name: str
    paper: str
    net: UNet | FasterRcnn
    optimizer: Optimizer
    input_size: int  # a frame's longer side
    tile_size: int  # the square of that frame that a training step sees
    batch_size: int
    assumed: tuple[str, ...] = ()  # our choices, where the paper is silent
    departures: tuple[str, ...] = ()  # our choices, against the paper's
