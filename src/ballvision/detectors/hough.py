"""Hough circles: the classical baseline, with the settings of Keča et al.'s Table 6."""

from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np

from ballvision.core.arrays import Floats, Image
from ballvision.core.detections import Detections
from ballvision.core.detector import as_bgr
from ballvision.core.geometry import boxes_around, clip_boxes
from ballvision.detectors.grid import fit_within

REFERENCE_SIDE = 800  # the paper's photos are 600x800


@dataclass(frozen=True)
class Hough:
    """Lengths are for a photo of `REFERENCE_SIDE`, and shrink with a smaller one."""

    edge_threshold: float  # OpenCV's param1
    votes: float  # param2: a count, or with `alt` a roundness from 0 to 1
    min_distance: float
    min_radius: float
    max_radius: float
    accumulator_step: float = 1.0  # dp
    alt: bool = False  # HOUGH_GRADIENT_ALT
    useful_side: int = REFERENCE_SIDE  # a larger photo is shrunk to this

    labels: ClassVar[tuple[str, ...]] = ("ball",)
    confidence: ClassVar[float] = 0  # the threshold: no circle is dropped

    @property
    def name(self) -> str:
        kind = "hough-alt" if self.alt else "hough"
        return f"{kind}-{self.edge_threshold:g}-{self.votes:g}-{self.min_distance:g}"

    def __call__(self, image: Image, /) -> Detections:
        """Most votes first. Votes are no share of anything, so every confidence is 1."""
        height, width = (image := as_bgr(image)).shape[:2]
        small = fit_within(image, min(max(height, width), self.useful_side))
        circles, across = self._circles(small), np.divide((width, height), small.shape[1::-1])
        boxes = boxes_around(circles[:, :2] * across, 2 * circles[:, 2:] * across)
        return Detections.certain(clip_boxes(boxes, width, height), self.labels * len(boxes))

    def _circles(self, image: Image) -> Floats:
        scale = max(image.shape[:2]) / REFERENCE_SIDE
        circles = cv2.HoughCircles(
            cv2.medianBlur(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), 5),  # texture costs minutes
            cv2.HOUGH_GRADIENT_ALT if self.alt else cv2.HOUGH_GRADIENT,
            dp=self.accumulator_step,
            minDist=self.min_distance * scale,
            param1=self.edge_threshold,
            param2=self.votes,
            minRadius=round(self.min_radius * scale),
            maxRadius=max(1, round(self.max_radius * scale)),  # zero would mean no limit
        )
        return np.empty((0, 3), np.float32) if circles is None else circles.reshape(-1, 3)


NAMED_HOUGHS = {
    hough.name: hough
    for hough in (
        Hough(40, 110, 150, min_radius=5, max_radius=150),
        Hough(40, 90, 50, min_radius=5, max_radius=150),
        Hough(40, 90, 150, min_radius=5, max_radius=150),
        Hough(50, 40, 50, min_radius=25, max_radius=300, accumulator_step=1.2),
    )
}
