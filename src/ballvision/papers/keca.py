"""The nets of Keča et al., "Ball Detection Using Deep Learning Implemented on an Educational Robot
Based on Raspberry Pi", Sensors 23(8) 4071, 2023.
"""

from dataclasses import replace
from itertools import product

from ballvision.core.recipes import FasterRcnn, Optimizer, Recipe, UNet
from ballvision.detectors.hough import Hough

PAPER = "keca"
EPOCHS, PHOTO_SIDE = 20, 800

_ENCODERS = {
    "resnet18": "resnet18.a1_in1k",
    "resnet34": "resnet34.a1_in1k",
    "resnet50": "resnet50.a1_in1k",
    "resnet101": "resnet101.a1_in1k",
    "resnet152": "resnet152.a1_in1k",
    **{f"vgg{depth}": f"vgg{depth}.tv_in1k" for depth in (11, 13, 16, 19)},
    "efficientnet-b0": "efficientnet_b0.ra_in1k",
    "efficientnet-b1": "efficientnet_b1.ft_in1k",
    "efficientnet-b2": "efficientnet_b2.ra_in1k",
    "efficientnet-b3": "efficientnet_b3.ra2_in1k",
    "efficientnet-b4": "efficientnet_b4.ra2_in1k",
    **{f"dpn{depth}": f"dpn{depth}.mx_in1k" for depth in (68, 98)},
    "xception": "legacy_xception.tf_in1k",
    "mobilenet_v2": "mobilenetv2_100.ra_in1k",
    **{f"densenet{depth}": f"densenet{depth}.tv_in1k" for depth in (121, 161, 169, 201)},
}
_MOBILENET = "mobilenetv3_large_100.ra_in1k"
_ASSUMED = ("the batch size", "a plateau quarters the rates", "the augmentation's values")


def _unet(name: str, backbone: str) -> Recipe:
    return Recipe(
        f"unet-{name}",
        PAPER,
        UNet(backbone),
        Optimizer("adam", rate=1e-2, backbone_rate=1e-3),
        PHOTO_SIDE,
        tile_size=PHOTO_SIDE,
        batch_size=8,
        assumed=_ASSUMED,
        departures=("the encoder and its ImageNet weights are timm's",),
    )


def _faster_rcnn(name: str, backbone: str, builder: str, rate: float, side: int) -> Recipe:
    return Recipe(
        f"faster-rcnn-{name}",
        PAPER,
        FasterRcnn(backbone, f"fasterrcnn_{builder}_fpn"),
        Optimizer("sgd", rate, backbone_rate=rate),
        side,
        tile_size=side,
        batch_size=4,
        assumed=(*_ASSUMED, "momentum 0.9 and weight decay 0.0005"),
        departures=("only the backbone is pretrained, on ImageNet, not the whole net on COCO",),
    )


PUBLISHED = (
    *(_unet(name, backbone) for name, backbone in _ENCODERS.items()),
    _faster_rcnn("resnet50", "resnet50.a1_in1k", "resnet50", 5e-3, PHOTO_SIDE),
    _faster_rcnn("mobilenet_v3_large", _MOBILENET, "mobilenet_v3_large", 5e-3, PHOTO_SIDE),
    # Its 320 is the shorter side of a 3:4 photo.
    _faster_rcnn("mobilenet_v3_320", _MOBILENET, "mobilenet_v3_large_320", 5e-4, 416),
)


def ablations(recipe: Recipe) -> list[Recipe]:
    """The changes to a U-Net's training that the paper leaves to future work."""
    net = recipe.net
    assert isinstance(net, UNet)
    changed = {
        "no-dice": replace(net, dice=0),
        "no-iou": replace(net, jaccard=0),
        "no-bce": replace(net, bce=0),
        "dropout": replace(net, dropout=0.2),
        "frozen-norm": replace(net, frozen_norm=True),
    }
    return [replace(recipe, name=f"{recipe.name}+{k}", net=v) for k, v in changed.items()]


def hough_grid() -> list[Hough]:
    """Each algorithm has a grid of its own, as param2 is a count in one and a share in the other.

    Photos are searched at half size. At full size a loose setting takes minutes on one carpet.
    """
    grids = {
        False: ((50, 100, 200, 300), (15, 22, 32, 45, 70)),
        True: ((25, 50, 150, 300), (0.5, 0.7, 0.8, 0.9)),
    }
    return [
        Hough(edges, votes, distance, 10, largest, 1.5, alt, useful_side=PHOTO_SIDE // 2)
        for alt, (thresholds, counts) in grids.items()
        for edges, votes, distance, largest in product(
            thresholds, counts, (50, 150, 400), (100, 400)
        )
    ]
