"""Zhao et al., "Lightweight Tennis Ball Detection Algorithm Based on Robomaster EP", Applied
Sciences 13(6) 3461, 2023: its nets, and the figures that its text gives.
"""

from dataclasses import replace

from ballvision.core.recipes import Recipe, SsdLite, WarmedSgd, YoloV5

PAPER, EPOCHS = "zhao", 300
Z_SAVES = {"parameters": 0.42, "GFLOPs": 0.44}  # shares of YOLOv5s's
Z_GAINS = {"mAP50": 0.02}

_SGD = WarmedSgd(
    "sgd", 0.01, 0.01, momentum=0.937, first_momentum=0.8, warm_up=3 / EPOCHS, last_rate=0.01
)
_ASSUMED = (
    "Nesterov momentum, weight decay 0.0005, and a rate that falls straight to a hundredth",
    "the mosaic's values, and Keča's augmentation after it",
    "boxes are suppressed from an IoU of 0.45",
)
_YOLO = ("anchors by k-means, and YOLOv5's loss weights", "first kernels with a deviation of 0.05")


def _recipe(name: str, net: YoloV5 | SsdLite, *assumed: str) -> Recipe:
    departures = ("one class for each box",)
    return Recipe(name, PAPER, net, _SGD, 640, 640, 16, (*_ASSUMED, *assumed), departures)


def _ablation() -> list[Recipe]:
    """Each step keeps those before it."""
    steps = {
        "yolov5s-ghost": ({"body": "ghost"}, "Ghost's cheap half is a 5x5 depthwise convolution"),
        "yolov5s-ghost-ca": ({"attention": True}, "attention follows each C3 of the backbone"),
        "yolov5s-ghost-ca-bifpn": (
            {"weighted_fusion": True},
            "BiFPN concatenates its weighted inputs, and skips only at stride 16",
        ),
        "yolov5s-ghost-ca-bifpn-eiou": ({"box_loss": "eiou"}, "EIoU has no focal weight"),
        "yolov5s-z": ({"meta_acon": True}, "Meta-ACON ends each block, and SiLU stays inside C3"),
    }
    net, assumed = YoloV5(), [*_YOLO]
    recipes = [_recipe("yolov5s", net, *assumed)]
    for name, (change, assumption) in steps.items():
        net = replace(net, **change)  # type: ignore[arg-type]
        assumed.append(assumption)
        recipes.append(_recipe(name, net, *assumed))
    return recipes


ABLATION = tuple(_ablation())
RIVALS = (
    _recipe(
        "yolov5s-mobilenet", YoloV5("mobilenet"), "MobileNetV3-Small under YOLOv5s's neck", *_YOLO
    ),
    _recipe(
        "yolov5s-shufflenet", YoloV5("shufflenet"), "ShuffleNetV2 1.0x under YOLOv5s's neck", *_YOLO
    ),
    replace(
        _recipe("ssdlite", SsdLite(smallest_box=0.05), "SSDlite stands for the paper's SSD"),
        input_size=320,
        tile_size=320,
        departures=("default boxes from 5% of the frame, not 20%", "batch norm's usual momentum"),
    ),
)
PUBLISHED = (*ABLATION, *RIVALS)
