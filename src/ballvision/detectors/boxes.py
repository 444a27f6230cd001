"""Arithmetic on single boxes. A frame has only a handful, and for so few, floats beat NumPy."""

import math
from collections.abc import Iterable

from ballvision.core.arrays import Box


def box_from_terms(x: float, y: float, log_width: float, log_height: float, usual: float) -> Box:
    half_width = math.exp(min(log_width, 9)) * usual / 2
    half_height = math.exp(min(log_height, 9)) * usual / 2
    return x - half_width, y - half_height, x + half_width, y + half_height


def clipped(box: Box, width: float, height: float) -> Box:
    """A box that lies outside comes back reversed, and `distinct` drops it."""
    return max(box[0], 0), max(box[1], 0), min(box[2], width), min(box[3], height)


def distinct(boxes: Iterable[Box], most_iou: float, most_inside: float = 1.0) -> list[int]:
    """Which to keep, of boxes that come best first.

    A box goes if its IoU with a kept one is over `most_iou`, or if more than `most_inside` of
    either lies in the other: a highlight or a football's patch can pass for a small ball. OpenCV's
    NMS has no such rule.
    """
    kept: dict[int, tuple[float, ...]] = {}
    for row, (left, top, right, bottom) in enumerate(boxes):
        area = (right - left) * (bottom - top)
        for x0, y0, x1, y1, other in kept.values():
            if x0 < right and left < x1 and y0 < bottom and top < y1:
                shared = (min(right, x1) - max(left, x0)) * (min(bottom, y1) - max(top, y0))
                if shared > min(most_iou * (area + other - shared), most_inside * min(area, other)):
                    break
        else:
            if right > left and bottom > top:
                kept[row] = (left, top, right, bottom, area)
    return list(kept)
