"""Training examples: a picture, its boxes, and each box's kind."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from ballvision.core.arrays import Floats, Image
from ballvision.core.detections import Detections
from ballvision.detectors.crops import Window, cut_crops
from ballvision.training.kinds import KINDS

IGNORED = -1  # a ball too small, faint or hidden to ask for, yet no false alarm if it is found
RIM = np.array([[np.cos(a), np.sin(a)] for a in np.arange(24) * np.pi / 12], np.float32)


@dataclass(frozen=True, eq=False)
class Example:
    image: Image
    boxes: Floats
    kinds: NDArray[Any]  # indices into the net's kinds, or IGNORED

    def ball_crops(self) -> Image:
        return cut_crops([self.image], list(map(Window.around, self.boxes)))


def ellipse_in(box: Floats, scale: float = 1.0) -> Floats:
    return (box[:2] + box[2:]) / 2 + RIM * (box[2:] - box[:2]) * (scale / 2)


def colors_around(image: Image, box: Floats, scale: float) -> Floats:
    x, y = ellipse_in(box, scale).astype(int).T
    return image[y.clip(0, len(image) - 1), x.clip(0, image.shape[1] - 1)].astype(np.float32)


def rim_contrast(image: Image, box: Floats, quantile: float = 0.5) -> float:
    """Grey levels between a ball and what lies around it."""
    inside, outside = (colors_around(image, box, scale) for scale in (0.7, 1.3))
    return float(np.quantile(np.abs(inside - outside).max(axis=1), quantile))


def least_contrast_in_clutter(size: float) -> float:
    return 12 + 120 / size


def example_of(image: Image, truth: Detections) -> Example:
    kinds = []
    for box, label in zip(truth.xyxy, truth.label.tolist(), strict=True):
        if label == "soccer":
            typical = np.median(colors_around(image, box, 0.5), axis=0)
            hue, saturation, _ = cv2.cvtColor(typical[None, None], cv2.COLOR_BGR2HSV)[0, 0]
            label = "yellow football" if 45 < hue < 110 and saturation > 0.15 else "other football"
        kinds.append(KINDS.index(label))
    return Example(image, truth.xyxy, np.array(kinds, int))
