"""The figures that Keča et al. report, on their own photos, which are not public."""

from typing import NamedTuple


class Overlaps(NamedTuple):
    test_dice: float
    test_iou: float
    test_aug_dice: float
    test_aug_iou: float


class Compared(NamedTuple):
    """Filled boxes on TEST. The scores are those from Colab."""

    dice: float
    iou: float
    pi_s: float  # a Raspberry Pi 400


TABLE_3 = {  # masks
    "unet-efficientnet-b0": Overlaps(0.9659, 0.9341, 0.828, 0.7065),
    "unet-efficientnet-b1": Overlaps(0.967, 0.9361, 0.8583, 0.7518),
    "unet-efficientnet-b2": Overlaps(0.9637, 0.9299, 0.8435, 0.7294),
    "unet-efficientnet-b3": Overlaps(0.9658, 0.9338, 0.8374, 0.7203),
    "unet-efficientnet-b4": Overlaps(0.9637, 0.93, 0.8041, 0.6724),
}
TABLE_4 = {  # filled boxes, from a confidence of 0.5
    "faster-rcnn-resnet50": Overlaps(0.9502, 0.905, 0.7422, 0.59),
    "faster-rcnn-mobilenet_v3_large": Overlaps(0.9621, 0.9269, 0.7683, 0.6238),
    "faster-rcnn-mobilenet_v3_320": Overlaps(0.9585, 0.9203, 0.8041, 0.6724),
}
TABLE_5 = {  # the same from 0.95
    "faster-rcnn-resnet50": Overlaps(0.9755, 0.9522, 0.6903, 0.5271),
    "faster-rcnn-mobilenet_v3_large": Overlaps(0.9611, 0.9251, 0.6685, 0.502),
    "faster-rcnn-mobilenet_v3_320": Overlaps(0.9579, 0.9192, 0.7332, 0.5788),
}
TABLE_6 = {  # filled circles
    "hough-40-110-150": Overlaps(0.1193, 0.0634, 0.1642, 0.0895),
    "hough-40-90-50": Overlaps(0.1538, 0.0833, 0.1316, 0.0704),
    "hough-40-90-150": Overlaps(0.147, 0.0793, 0.1392, 0.0748),
    "hough-50-40-50": Overlaps(0.134, 0.0718, 0.1462, 0.0788),
}
TABLE_7 = {
    "faster-rcnn-resnet50": Compared(0.9763, 0.9536, 69.79),
    "unet-efficientnet-b0": Compared(0.9655, 0.9333, 8.23),
    "unet-efficientnet-b1": Compared(0.9677, 0.9373, 9.12),
    "faster-rcnn-mobilenet_v3_large": Compared(0.9616, 0.926, 7.40),
    "unet-densenet121": Compared(0.9605, 0.924, 14.13),
    "unet-xception": Compared(0.9604, 0.9238, 17.29),
    "faster-rcnn-mobilenet_v3_320": Compared(0.9579, 0.9192, 2.01),
    "unet-mobilenet_v2": Compared(0.9526, 0.9094, 8.05),
    "unet-densenet169": Compared(0.9501, 0.905, 14.60),
    "unet-densenet201": Compared(0.946, 0.8975, 16.76),
    "unet-resnet18": Compared(0.9462, 0.8978, 8.93),
    "unet-resnet50": Compared(0.9404, 0.8875, 13.58),
    "unet-resnet34": Compared(0.9388, 0.8847, 10.98),
    "unet-vgg11": Compared(0.9283, 0.8663, 17.62),
    "unet-densenet161": Compared(0.9255, 0.8613, 23.78),
    "unet-resnet101": Compared(0.9253, 0.861, 17.37),
    "unet-vgg19": Compared(0.9241, 0.8589, 34.29),
    "unet-resnet152": Compared(0.9241, 0.8589, 22.11),
    "unet-efficientnet-b4": Compared(0.9616, 0.926, 14.04),
    "unet-efficientnet-b3": Compared(0.9649, 0.9322, 11.90),
    "unet-dpn68": Compared(0.9139, 0.8415, 10.94),
    "unet-vgg13": Compared(0.9119, 0.838, 23.51),
    "unet-dpn98": Compared(0.9108, 0.8363, 24.77),
    "unet-vgg16": Compared(0.8754, 0.7784, 29.19),
    "unet-efficientnet-b2": Compared(0.9613, 0.9256, 10.13),
    "hough-40-90-50": Compared(0.1622, 0.0883, 0.24),
    "hough-50-40-50": Compared(0.1583, 0.0859, 0.43),
}


class Driven(NamedTuple):
    """On its robot. Times are seconds."""

    dice: float
    iou: float
    total_s: float
    start_up_s: float
    prediction_s: float
    driving_s: float
    megabytes: float


TABLE_8 = {
    "faster-rcnn-mobilenet_v3_320": Driven(0.8559, 0.7482, 12.74, 5.33, 4.69, 2.17, 236),
    "faster-rcnn-resnet50": Driven(0.8899, 0.8016, 158.71, 17.62, 148.27, 2.18, 458),
    "unet-efficientnet-b0": Driven(0.7373, 0.5839, 26.82, 3.0, 16.35, 2.95, 52),
    "unet-mobilenet_v2": Driven(0.7598, 0.6126, 26.22, 3.28, 15.28, 3.81, 55),
    "hough-50-40-50": Driven(0.7989, 0.6651, 4.71, 0.22, 0.17, 2.44, 17.81),
}
