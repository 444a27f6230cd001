"""Gu et al., "Intelligent Tennis Robot Based on a Deep Neural Network", Applied Sciences 9(18)
3746, 2019: its nets, and the figures that it reports.
"""

from typing import NamedTuple

from ballvision.core.recipes import Optimizer, Recipe, YoloV3

PAPER = "gu"


def _yolo(name: str, net: YoloV3, rate: float) -> Recipe:
    return Recipe(
        name,
        PAPER,
        net,
        Optimizer("sgd", rate, backbone_rate=rate),
        input_size=416,
        tile_size=416,
        batch_size=64,
        assumed=(
            "no pretrained weights, and first kernels with a deviation of 0.05",
            "momentum 0.9 and weight decay 0.0005",
            "Keča's augmentation and plateau rule",
            "YOLOv3's whole neck on MobileNet, and leaky ReLU in both",
            "boxes are suppressed from an IoU of 0.45",
        ),
        departures=("YOLOv5's target assignment, box decoding and loss", "one class for each box"),
    )


PUBLISHED = (
    _yolo("yolov3", YoloV3(), 1e-3),
    _yolo("yolov3-mobilenet", YoloV3("mobilenet"), 1e-2),
    _yolo("yolov3-mobilenet-shortcuts", YoloV3("mobilenet", shortcuts=True), 1e-2),
)


class Performance(NamedTuple):
    recall: float
    iou: float
    precision: float
    cpu_s: float
    megabytes: float


TABLE_1 = {
    "yolov3": Performance(0.6770, 0.9319, 0.7718, 12.59, 246.3),
    "yolov3-mobilenet": Performance(0.7522, 0.8748, 0.8391, 6.46, 138.6),
    "yolov3-mobilenet-shortcuts": Performance(0.7541, 0.8895, 0.8833, 6.13, 138.7),
}
PRECISION_BY_LIGHT = {"daylight": 0.8833, "dim": 0.6297, "artificial": 0.7778}


class Grouping(NamedTuple):
    """Seconds are for 100 graphs."""

    backtracking_s: float
    combined_s: float
    accuracy: float


TABLE_2 = {
    10: Grouping(0.636, 0.107, 0.7225),
    20: Grouping(0.684, 0.219, 0.8346),
    30: Grouping(1.166, 0.282, 0.889),
    40: Grouping(1.700, 0.418, 0.786),
    45: Grouping(2.120, 0.447, 0.815),
}
