"""Areas of filled boxes, and Dice and IoU from areas."""

import numpy as np

from ballvision.core.arrays import Floats


def dice(first: float, second: float, shared: float) -> float:
    return 2 * shared / (first + second)


def iou(first: float, second: float, shared: float) -> float:
    return shared / (first + second - shared)


def covered_areas(first: Floats, second: Floats) -> tuple[float, float, float]:
    """The area under the first boxes, under the second, and under both.

    It is exact, and its cost does not depend on the photo's size: the boxes' edges cut the plane
    into cells that are each wholly in or out.
    """
    boxes = np.vstack([first, second]).astype(np.float64)
    xs, ys = np.unique(boxes[:, ::2]), np.unique(boxes[:, 1::2])
    cells = np.diff(ys)[:, None] * np.diff(xs)
    masks = np.zeros((2, *cells.shape), bool)
    for row, box in enumerate(boxes):
        (left, right), (top, bottom) = xs.searchsorted(box[::2]), ys.searchsorted(box[1::2])
        masks[int(row >= len(first)), top:bottom, left:right] = True
    return (
        float(cells[masks[0]].sum()),
        float(cells[masks[1]].sum()),
        float(cells[masks.all(0)].sum()),
    )
