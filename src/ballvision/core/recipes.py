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
class MaskRcnn(FasterRcnn):
    """With a third branch, which outlines what is in each box."""


@dataclass(frozen=True)
class YoloV3:
    body: Literal["darknet", "mobilenet"] = "darknet"
    shortcuts: bool = False  # around MobileNet's five blocks of equal width


@dataclass(frozen=True)
class YoloV5:
    body: Literal["csp", "ghost", "mobilenet", "shufflenet"] = "csp"  # Ghost's neck is Ghost too
    attention: bool = False  # coordinate attention
    weighted_fusion: bool = False  # BiFPN's
    box_loss: Literal["ciou", "eiou"] = "ciou"
    meta_acon: bool = False


@dataclass(frozen=True)
class SsdLite:
    smallest_box: float = 0.2  # its finest default box, as a share of the frame


@dataclass(frozen=True)
class PixelNetwork:
    hidden: tuple[int, ...] = (16, 8)  # neurons in each hidden layer
    tolerance: float = 0.3  # how far each output may lie from its ideal of 1 or -1
    segmented: bool = False  # k-means picks the regions that are classified


@dataclass(frozen=True)
class ColorContour:
    """It has no settings: the colour range comes from the labels."""


@dataclass(frozen=True)
class Cascade:
    stages: int = 24  # at most
    hit_rate: float = 0.995  # of the balls that reach a stage, the share that it lets through
    false_alarm_rate: float = 0.4  # a stage grows until it lets through no more of the others


Architecture = UNet | FasterRcnn | YoloV3 | YoloV5 | SsdLite | PixelNetwork | ColorContour | Cascade


@dataclass(frozen=True)
class Optimizer:
    """Both rates fall to a quarter whenever two reviews in a row bring no gain on val."""

    kind: Literal["adam", "sgd"]
    rate: float
    backbone_rate: float
    anneals: bool = False  # the rates also fall to zero as the run ends


@dataclass(frozen=True, kw_only=True)
class WarmedSgd(Optimizer):
    """Rate and momentum rise over the run's start, and the rate then falls in a straight line."""

    momentum: float
    first_momentum: float
    warm_up: float  # as a share of the run
    last_rate: float  # as a share of the full rate


@dataclass(frozen=True)
class Recipe:
    name: str
    paper: str
    net: Architecture
    optimizer: Optimizer | None  # None for a method that learns by counting, with no gradient
    input_size: int  # a frame's longer side
    tile_size: int  # the square of that frame that a training step sees
    batch_size: int
    assumed: tuple[str, ...] = ()  # our choices, where the paper is silent
    departures: tuple[str, ...] = ()  # our choices, against the paper's

    @property
    def backbone(self) -> str | None:
        """timm's name for the pretrained weights that it starts from, if any."""
        return self.net.backbone if isinstance(self.net, UNet | FasterRcnn) else None
