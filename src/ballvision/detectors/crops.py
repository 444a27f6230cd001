"""The judge's side of the net: close-ups of candidates in, refined boxes out.

Training and the robot share this code, so that the net sees the same pixels in both.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ballvision.core.arrays import Box, Image
from ballvision.detectors.boxes import box_from_terms

CROP_SIZE = 40
_USUAL_SHARE = 0.55  # of a window's side that its ball spans
_OUTSIDE = 128
_WARP = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP


class Window(NamedTuple):
    """A square, by its centre."""

    x: float
    y: float
    side: float

    @classmethod
    def around(cls, box: Sequence[float]) -> "Window":
        """Small balls get more context."""
        left, top, right, bottom = box
        return cls(
            (left + right) / 2, (top + bottom) / 2, max(right - left, bottom - top) * 1.5 + 10
        )

    def encode(self, box: Sequence[float]) -> list[float]:
        """The judge's four terms for a box."""
        (left, top, right, bottom), usual = box, self.side * _USUAL_SHARE
        shift = [((left + right) / 2 - self.x) / usual, ((top + bottom) / 2 - self.y) / usual]
        return shift + [math.log(max(side, 1) / usual) for side in (right - left, bottom - top)]

    def decode(self, terms: Sequence[float]) -> Box:
        (dx, dy, log_width, log_height), usual = terms, self.side * _USUAL_SHARE
        return box_from_terms(
            self.x + dx * usual, self.y + dy * usual, log_width, log_height, usual
        )


def _blank_outside(crop: Image, x: float, y: float, scale: float, width: int, height: int) -> None:
    """Repeated edge pixels would make a ball that the frame cuts look like a rod."""
    left, top, right, bottom = (
        max(0, round(CROP_SIZE / 2 + offset * scale)) for offset in (-x, -y, width - x, height - y)
    )
    for outside in (crop[:top], crop[bottom:], crop[:, :left], crop[:, right:]):
        outside.fill(_OUTSIDE)


def cut_crops(pyramid: Sequence[Image], windows: Sequence[Window]) -> Image:
    """One crop for each window. `pyramid` is the image, then any smaller copies of it."""
    crops = np.empty((len(windows), CROP_SIZE, CROP_SIZE, 3), np.uint8)
    height, width = pyramid[0].shape[:2]
    for crop, (x, y, side) in zip(crops, windows, strict=True):
        source = pyramid[0]
        for smaller in pyramid[1:]:
            if smaller.shape[1] < source.shape[1] and side * smaller.shape[1] >= CROP_SIZE * width:
                source = smaller
        # Where one step would skip pixels, sample twice as finely and average.
        size = CROP_SIZE * 2 if side * source.shape[1] > CROP_SIZE * 2 * width else CROP_SIZE
        across, down, step = source.shape[1] / width, len(source) / height, side / size
        left, top = x + (step - side) / 2, y + (step - side) / 2
        warp = np.array(
            [[step * across, 0, left * across - 0.5], [0, step * down, top * down - 0.5]]
        )
        cut = cv2.warpAffine(
            source, warp, (size, size), flags=_WARP, borderMode=cv2.BORDER_REPLICATE
        )
        if size > CROP_SIZE:
            cut = cv2.resize(cut, (CROP_SIZE, CROP_SIZE))
        # Stretching the contrast hides exposure and haze from the net.
        cv2.normalize(cut, crop, 0, 255, cv2.NORM_MINMAX)
        if min(x, y, width - x, height - y) < side / 2:
            _blank_outside(crop, x, y, CROP_SIZE / side, width, height)
    return crops
