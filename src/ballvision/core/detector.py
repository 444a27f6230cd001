"""The one detector interface."""

from typing import Protocol

import cv2
import numpy as np

from ballvision.core.arrays import Image
from ballvision.core.detections import Detections
from ballvision.core.errors import InputError

MAX_SIDE = 32_000  # OpenCV's warps address pixels with 16 bits


class Detector(Protocol):
    @property
    def labels(self) -> tuple[str, ...]:
        """The labels that it can give."""

    def __call__(self, image: Image, /) -> Detections:
        """The balls in a BGR image, surest first. With no ball the result is empty, never None."""


def as_bgr(image: object) -> Image:
    """Check a caller's image. Grey becomes BGR; anything that would need a guess is refused."""
    expected = (
        "expected a uint8 NumPy array of shape (height, width, 3) in BGR order, or a grey one"
    )
    if not isinstance(image, np.ndarray):
        hint = "cv2.imread gives None for a file that it cannot read. " if image is None else ""
        hint += "For a file, use ballvision.read_photo(path)"
        raise InputError(f"{expected}, got {type(image).__name__}. {hint}")
    channels = image.shape[2:] if image.ndim > 1 else None
    if image.dtype != np.uint8 or not image.size or channels not in ((), (1,), (3,)):
        # Four channels are BGRA from OpenCV but RGBX from Picamera2's default format.
        hint = ". Drop the fourth channel with cv2.cvtColor" if channels == (4,) else ""
        raise InputError(f"{expected}, got {image.dtype} of shape {image.shape}{hint}")
    if max(image.shape) > MAX_SIDE:
        raise InputError(f"expected at most {MAX_SIDE} pixels a side, got shape {image.shape}")
    return (
        np.ascontiguousarray(image) if channels == (3,) else cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)
    )
