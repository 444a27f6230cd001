"""An image with a box and a mask for each of its balls."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from ballvision.core.arrays import Image, Mask
from ballvision.core.detections import Detections
from ballvision.core.errors import InputError
from ballvision.data.labels import Shape, truth_of

_FINE = 4  # OpenCV fills every pixel that an edge touches, so outlines are filled this much finer


@dataclass(frozen=True, eq=False)
class Picture:
    image: Image
    truth: Detections
    masks: Mask  # (n, height, width), in the order of `truth`

    def __post_init__(self) -> None:
        shape = (len(self.truth), *self.image.shape[:2])
        if self.masks.shape != shape or self.masks.dtype != bool:
            raise InputError(
                f"expected bool masks of shape {shape}, got {self.masks.dtype} {self.masks.shape}"
            )

    @classmethod
    def from_masks(cls, image: Image, masks: Mask, labels: ArrayLike) -> "Picture":
        """Each box is drawn tight around its mask. A ball with an empty mask is dropped."""
        shown = masks.any(axis=(1, 2))
        rectangles = (cv2.boundingRect(mask.astype(np.uint8)) for mask in masks[shown])
        boxes = [(x, y, x + width, y + height) for x, y, width, height in rectangles]
        return cls(image, Detections.certain(boxes, np.asarray(labels)[shown]), masks[shown])

    @classmethod
    def from_shapes(cls, image: Image, shapes: Sequence[Shape]) -> "Picture":
        """Each mask is the label's outline, or else the ellipse in its box."""
        masks = np.zeros((len(shapes), *image.shape[:2]), bool)
        for mask, shape in zip(masks, shapes, strict=True):
            _fill(mask, shape)
        return cls(image, truth_of(shapes), masks)

    @classmethod
    def from_boxes(cls, image: Image, truth: Detections) -> "Picture":
        """Each mask is the ellipse in its box."""
        rows = zip(truth.label.tolist(), truth.xyxy.tolist(), strict=True)
        return cls.from_shapes(image, [Shape(label, tuple(box)) for label, box in rows])

    @property
    def foreground(self) -> Mask:
        """(height, width): the pixels of any ball, which is what a U-Net learns."""
        return np.logical_or.reduce(self.masks)


def _fill(mask: Mask, shape: Shape) -> None:
    if shape.is_point:
        raise InputError(f"a {shape.name} is labelled by a point, but a mask needs at least a box")
    low, high = np.reshape(shape.box, (2, 2))
    outline = shape.outline
    if outline is None:
        outline = Shape.ellipse("", (low + high) / 2, (high - low) / 2).outline
    left, top = np.floor(low).clip(0).astype(int).tolist()
    right, bottom = np.ceil(high).clip(0).astype(int).tolist()
    window = mask[top:bottom, left:right]
    if window.size:
        fine = np.zeros(np.multiply(window.shape, _FINE), np.uint8)
        points = (np.asarray(outline) - (left, top)) * _FINE - 0.5
        cv2.fillPoly(fine, [(points * 16).round().astype(np.int32)], (255,), shift=4)
        cover = resized(fine, (window.shape[1], len(window)))
        window[:] = cover >= np.clip(cover.max(), 1, 128)  # the tiniest ball keeps a pixel


def resized(array: Image, size: tuple[int, int]) -> Image:
    """To (width, height), without aliasing."""
    shrinks = size[0] < array.shape[1]
    return cv2.resize(array, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)
