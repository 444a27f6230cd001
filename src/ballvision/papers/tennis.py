"""The paper "Deep Learning-Based Algorithm for Recognizing Tennis Balls": its four methods, and
the figures that it reports.
"""

from typing import NamedTuple

from ballvision.core.recipes import Cascade, ColorContour, FasterRcnn, MaskRcnn, Optimizer, Recipe

PAPER = "mask-rcnn"


def _rcnn(name: str, net: type[FasterRcnn], builder: str) -> Recipe:
    return Recipe(
        name,
        PAPER,
        net("resnet50.a1_in1k", builder, boxes_per_image=100),
        Optimizer("sgd", 1e-3, backbone_rate=1e-3),
        input_size=800,
        tile_size=800,
        batch_size=2,
        assumed=(
            "ResNet50 with a feature pyramid, pretrained on ImageNet",
            "the picture and batch sizes, SGD and its rate",
            "Keča's plateau rule",
        ),
        departures=("Keča's augmentation in place of two flips", "torchvision's smooth L1 loss"),
    )


def _counted(
    name: str, net: ColorContour | Cascade, assumed: tuple[str, ...], departures: tuple[str, ...]
) -> Recipe:
    return Recipe(name, PAPER, net, None, 320, 320, 16, ("320 px frames", *assumed), departures)


PUBLISHED = (
    _counted(
        "color-contour",
        ColorContour(),
        ("the HSV range with the best pixel Dice", "opening by 3 px and closing by 5 px"),
        ("each contour's enclosing circle and its roundness, in place of a Hough search",),
    ),
    _counted(
        "cascade",
        Cascade(),
        (
            "Haar-like features of a 16 px grey window, and Gentle AdaBoost stumps",
            "up to 24 stages, each keeping 99.5% of balls and 40% of the rest",
            "a stride of 2 px on 14 sizes, each 0.8 of the last",
        ),
        ("our own trainer, as OpenCV no longer has one",),
    ),
    _rcnn("faster-rcnn-tennis", FasterRcnn, "fasterrcnn_resnet50_fpn"),
    _rcnn("mask-rcnn", MaskRcnn, "maskrcnn_resnet50_fpn"),
)

TABLE_2 = {  # Mask R-CNN's losses after 5, 10, ... 35 rounds, under our names
    "local": (0.15360, 7.2653e-3, 4.9997e-3, 3.5553e-3, 3.5126e-3, 3.0002e-3, 2.2143e-3),
    "class": (8.1305e-3, 3.635e-3, 5.0013e-3, 3.3652e-3, 3.9756e-3, 1.5025e-3, 3.5784e-3),
    "mask": (0.05362, 0.04127, 0.03597, 0.03423, 0.03362, 0.03253, 0.03155),
    "total": (0.09865, 0.05623, 0.05123, 0.04864, 0.04556, 0.04376, 0.04289),
}


class Recognition(NamedTuple):
    accuracy: float
    ms: float
    distance_m: float


TABLE_3 = {
    "color-contour": Recognition(0.24, 698.7, 1),
    "cascade": Recognition(0.42, 372.2, 1.5),
    "faster-rcnn-tennis": Recognition(0.76, 180.4, 3),
    "mask-rcnn": Recognition(0.92, 236.5, 5),
}
