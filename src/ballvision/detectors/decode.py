"""From a whole-frame net's outputs to balls in the caller's pixels. See docs/model-format.md."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from ballvision.core.arrays import Floats
from ballvision.core.detections import Detections
from ballvision.core.geometry import box_area, boxes_around, clip_boxes

MOST_BALLS = 100
_FOREGROUND = 0.5
_OPENING, _CLOSING = (cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (n, n)) for n in (3, 5))
_SPECK = 12  # pixels of a round patch that is as likely a ball as not
Size = tuple[int, int]  # width, height


def from_boxes(
    outputs: Sequence[Floats], seen: Size, size: Size, classes: Sequence[str], least: float
) -> Detections:
    """`seen` is the frame's size at the net's input, without its padding."""
    boxes, confidence, kinds = outputs[:3]
    boxes = clip_boxes(boxes * np.tile(np.divide(size, seen), 2), *size)
    balls = Detections(boxes, confidence, np.asarray(classes)[kinds])
    is_kept = (confidence >= least) & (box_area(boxes) > 0)
    if len(outputs) == 3:
        return balls[is_kept]
    return _with_masks(balls[is_kept], outputs[3][is_kept], size)


def _with_masks(balls: Detections, patches: Iterable[Floats], size: Size) -> Detections:
    """Each patch of chances is stretched over its ball's box."""
    masks = np.zeros((len(balls), size[1], size[0]), bool)
    for mask, patch, box in zip(masks, patches, balls.xyxy, strict=True):
        (x0, y0), (x1, y1) = np.floor(box[:2]).astype(int), np.ceil(box[2:]).astype(int)
        mask[y0:y1, x0:x1] = cv2.resize(patch, (x1 - x0, y1 - y0)) >= _FOREGROUND
    return Detections(balls.xyxy, balls.confidence, balls.label, masks)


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
    shapes = (
        (patches[top:bottom, left:right] == row).astype(np.float32)
        for row, (left, top, right, bottom) in zip(rows, corners, strict=True)
    )
    balls = Detections(boxes, confidence[rows], np.asarray(classes)[kinds[rows]])
    return _with_masks(balls, shapes, size)


def from_circles(
    outputs: Sequence[Floats], seen: Size, size: Size, classes: Sequence[str], least: float
) -> Detections:
    """The circle around each cleaned patch, as sure as the patch is round and large."""
    rows = []
    for kind, chances in enumerate(outputs[0][0, :, : seen[1], : seen[0]]):
        mask = cv2.morphologyEx((chances > 0).view(np.uint8), cv2.MORPH_OPEN, _OPENING)
        mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, _CLOSING)
        for contour in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            # A contour runs through the centres of its outermost pixels.
            (x, y), radius = cv2.minEnclosingCircle(contour)
            area = cv2.contourArea(contour) + cv2.arcLength(contour, True) / 2
            rows.append((x + 0.5, y + 0.5, 2 * radius + 1, area, kind))
    centers, across, area, kinds = np.hsplit(np.reshape(rows, (-1, 5)), (2, 3, 4))
    boxes, area = clip_boxes(boxes_around(centers, across), *seen), area[:, 0]
    roundness = (area / (np.pi / 4 * box_area(boxes))).clip(0, 1)
    confidence = roundness * area / (area + _SPECK)
    best = np.argsort(-confidence, kind="stable")[:MOST_BALLS]
    found = boxes[best], confidence[best], kinds[best, 0].astype(int)
    return from_boxes(found, seen, size, classes, least)


DECODERS = {
    "boxes": from_boxes,
    "instances": from_boxes,
    "masks": from_masks,
    "circles": from_circles,
}
PIXEL_DECODERS = ("masks", "circles")  # which read a plane of chances for each class
