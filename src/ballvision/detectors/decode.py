"""From a whole-frame net's outputs to balls in the caller's pixels. See docs/model-format.md."""

from collections.abc import Sequence

import cv2
import numpy as np

from ballvision.core.arrays import Floats
from ballvision.core.detections import Detections
from ballvision.core.geometry import box_area, clip_boxes

MOST_BALLS = 100
_FOREGROUND = 0.5
Size = tuple[int, int]  # width, height


def from_boxes(
    outputs: Sequence[Floats], seen: Size, size: Size, classes: Sequence[str], least: float
) -> Detections:
    """`seen` is the frame's size at the net's input, without its padding."""
    boxes, confidence, kinds = outputs
    boxes = clip_boxes(boxes * np.tile(np.divide(size, seen), 2), *size)
    balls = Detections(boxes, confidence, np.asarray(classes)[kinds])
    return balls[(confidence >= least) & (box_area(boxes) > 0)]


def from_masks(
    outputs: Sequence[Floats], seen: Size, size: Size, classes: Sequence[str], least: float
) -> Detections:
    """Each connected patch is one ball, as sure as its pixels are on average."""
    chances = outputs[0][0, :, : seen[1], : seen[0]]
    likeliest = chances.max(axis=0)
    count, patches, stats, _ = cv2.connectedComponentsWithStats(
        (likeliest > _FOREGROUND).view(np.uint8)
    )
    owners = patches.ravel().astype(int)
    sums = [np.bincount(owners, plane.ravel(), count) for plane in (likeliest, *chances)]
    confidence, kinds = sums[0] / np.maximum(stats[:, 4], 1), np.argmax(sums[1:], axis=0)
    rows = 1 + np.argsort(-confidence[1:], kind="stable")[:MOST_BALLS]
    rows = rows[confidence[rows] >= least]
    corners = np.hstack([stats[rows, :2], stats[rows, :2] + stats[rows, 2:4]])
    boxes = clip_boxes(corners * np.tile(np.divide(size, seen), 2), *size)
    masks = np.zeros((len(rows), size[1], size[0]), bool)
    for mask, row, (left, top, right, bottom), box in zip(masks, rows, corners, boxes, strict=True):
        (x0, y0), (x1, y1) = np.floor(box[:2]).astype(int), np.ceil(box[2:]).astype(int)
        patch = (patches[top:bottom, left:right] == row).astype(np.float32)
        mask[y0:y1, x0:x1] = cv2.resize(patch, (x1 - x0, y1 - y0)) >= _FOREGROUND
    return Detections(boxes, confidence[rows], np.asarray(classes)[kinds[rows]], masks)


DECODERS = {"boxes": from_boxes, "masks": from_masks}
