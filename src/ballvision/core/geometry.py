"""Arithmetic on xyxy boxes."""

import numpy as np

from ballvision.core.arrays import Floats, Mask


def box_area(boxes: Floats) -> Floats:
    return (boxes[..., 2] - boxes[..., 0]).clip(0) * (boxes[..., 3] - boxes[..., 1]).clip(0)


def box_intersection(first: Floats, second: Floats) -> Floats:
    """Shared area of every pair, (len(first), len(second))."""
    low = np.maximum(first[:, None, :2], second[None, :, :2])
    high = np.minimum(first[:, None, 2:], second[None, :, 2:])
    sides = (high - low).clip(0)
    return sides[..., 0] * sides[..., 1]


def box_iou(first: Floats, second: Floats) -> Floats:
    """Intersection over union of every pair, (len(first), len(second))."""
    shared = box_intersection(first, second)
    return shared / np.maximum(box_area(first)[:, None] + box_area(second) - shared, 1e-9)


def clip_boxes(boxes: Floats, width: float, height: float) -> Floats:
    return np.minimum(np.maximum(boxes, 0), np.array([width, height] * 2, np.float32))


def boxes_around(centers: Floats, sizes: Floats) -> Floats:
    return np.concatenate([centers - sizes / 2, centers + sizes / 2], axis=-1)


def box_holds(boxes: Floats, points: Floats) -> Mask:
    """For each box and each point."""
    return ((boxes[:, None, :2] <= points) & (points <= boxes[:, None, 2:])).all(axis=-1)
