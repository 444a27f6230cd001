"""The finder's side of the net: a frame in, candidate boxes out of its grid of cells."""

import math

import cv2
import numpy as np

from ballvision.core.arrays import Box, Floats, Image
from ballvision.detectors.boxes import box_from_terms

STRIDE = 8
ALIGNMENT = 32  # the net's coarsest stride
USUAL_SIZE = 24.0  # a box term of zero, in pixels
_NEIGHBOURS = np.ones((3, 3), np.uint8)


def fit_within(image: Image, long_side: int) -> Image:
    """Resize, keeping the shape. The cost does not grow with the photo."""
    height, width = image.shape[:2]
    scale = long_side / max(height, width)
    size = (max(1, round(width * scale)), max(1, round(height * scale)))
    if scale < 0.5:  # halving averages four samples, where one step would skip most pixels
        image = cv2.resize(image, (size[0] * 2, size[1] * 2))
    return image if scale == 1 else cv2.resize(image, size)


def padded(image: Image) -> Image:
    """With black, right and below, to a size that the nets' strides divide."""
    below, right = (-side % ALIGNMENT for side in image.shape[:2])
    if below or right:
        image = cv2.copyMakeBorder(image, 0, below, 0, right, cv2.BORDER_CONSTANT)
    return image


def finder_input(image: Image) -> Image:
    """Pad, and view each run of four pixels as 12 channels.

    The view is free, and ONNX Runtime's fast int8 kernel takes only multiples of four channels.
    """
    image = padded(image)
    return image.reshape(len(image), -1, 12)


def peaks(grid: Floats, floor: float, most: int) -> list[tuple[float, Box]]:
    """Heat and box of the hottest cells above `floor` that top their neighbours, hottest first.

    For each cell, `grid` holds the shift to a ball's centre in cells, its log size, and then a
    heat logit for each family of balls.
    """
    logits = grid[4] if len(grid) == 5 else grid[4:].max(axis=0)
    least = math.log((floor + 1e-9) / (1 - floor + 1e-9))
    cells = np.flatnonzero(logits >= np.maximum(cv2.dilate(logits, _NEIGHBOURS), least))
    found = []
    for cell in cells[(-logits.take(cells)).argsort(kind="stable")[:most]].tolist():
        row, column = divmod(cell, logits.shape[1])
        dx, dy, log_width, log_height, *families = grid[:, row, column].tolist()
        x, y = (column + 0.5 + dx) * STRIDE, (row + 0.5 + dy) * STRIDE
        heat = (1 + math.tanh(max(families) / 2)) / 2
        found.append((heat, box_from_terms(x, y, log_width, log_height, USUAL_SIZE)))
    return found
