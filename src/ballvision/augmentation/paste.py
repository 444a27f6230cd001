"""Cutting balls out of labelled photos and blending them into other pictures."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from ballvision.augmentation.picture import resized
from ballvision.core.arrays import Floats, Image
from ballvision.core.detections import Detections
from ballvision.core.errors import InputError
from ballvision.core.geometry import box_intersection, clip_boxes
from ballvision.scenes.lookalikes import silhouette

SMALLEST_PX = 10
LONGEST_RATIO = 1.5  # some cameras stretch a ball to 1.4:1; one longer than this is half hidden
_LARGEST_PATCH_PX = 160  # bounds the cost of a paste, however large the photo was
_CORNER = 0.15  # of a box's side, between it and the square that its ball fills
_SHADOW = np.outer(*[np.hanning(32)] * 2).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Cutout:
    patch: Image  # the ball's box
    alpha: Floats  # float32 (height, width): 1 on the ball, fading to 0 at its rim
    label: str


def cutouts(image: Image, truth: Detections) -> list[Cutout]:
    """The ellipse in each box that holds a whole ball.

    Balls that touch the frame's edge, overlap another, are tiny or are far from round are left out.
    """
    boxes = truth.xyxy.round()
    short, long = np.sort(boxes[:, 2:] - boxes[:, :2], axis=1).T
    inside = ((boxes[:, :2] > 0) & (boxes[:, 2:] < image.shape[1::-1])).all(axis=1)
    alone = (box_intersection(boxes, boxes) > 0).sum(axis=1) == 1
    whole = inside & alone & (short >= SMALLEST_PX) & (long <= LONGEST_RATIO * short)
    found = []
    for row in np.flatnonzero(whole):
        left, top, right, bottom = boxes[row].astype(int).tolist()
        patch = image[top:bottom, left:right]
        patch = resized(patch, _size_of(patch, min(long[row], _LARGEST_PATCH_PX)))
        found.append(Cutout(patch, _soft_ellipse(*patch.shape[1::-1]), str(truth.label[row])))
    return found


def decoy(rng: Generator, ball: Cutout) -> Cutout:
    """The ball's surface in an outline that no ball has, so that colour alone cannot tell them."""
    height, width = ball.alpha.shape
    down, across = round(height * _CORNER), round(width * _CORNER)
    middle = ball.patch[down : height - down, across : width - across]
    patch = cv2.copyMakeBorder(middle, down, down, across, across, cv2.BORDER_REFLECT)
    outline = resized(silhouette(rng)[0], (width, height))
    return Cutout(patch, outline / np.float32(255), ball.label)


def rolled(ball: Cutout, degrees: float) -> Cutout:
    """The pattern turned within the same outline, which a camera may have stretched."""
    height, width = ball.alpha.shape
    side = max(height, width)
    turn = cv2.getRotationMatrix2D(((side - 1) / 2, (side - 1) / 2), degrees, 1)
    square = cv2.resize(ball.patch, (side, side))
    square = cv2.warpAffine(square, turn, (side, side), borderMode=cv2.BORDER_REPLICATE)
    return Cutout(cv2.resize(square, (width, height)), ball.alpha, ball.label)


def partly_hidden(rng: Generator, ball: Cutout) -> Cutout:
    """With up to half cut off along a straight edge. The box shrinks to what shows."""
    across, down = _unit_grid(*ball.alpha.shape[::-1])
    angle = rng.uniform(0, math.tau)
    alpha = ball.alpha * (across * math.cos(angle) + down * math.sin(angle) < rng.uniform(0, 0.6))
    left, top, width, height = cv2.boundingRect((alpha > 0).astype(np.uint8))
    shown = np.s_[top : top + height, left : left + width]
    return Cutout(ball.patch[shown], alpha[shown], ball.label)


def paste(
    rng: Generator,
    image: Image,
    cutout: Cutout,
    center_xy: ArrayLike,
    size_px: float,
    shadow_chance: float = 0.7,
) -> Floats:
    """Blend a ball into `image`, in place, and return its xyxy box clipped to the frame.

    `size_px` is the ball's longer side. It may be mirrored, and made a little lighter or darker.
    A ball wholly outside the frame gets a box of no area.
    """
    x, y = np.asarray(center_xy, float).tolist()
    if not (size_px > 0 and math.isfinite(x + y + size_px)):
        raise InputError(f"expected a finite centre and a size above 0, got {x, y} and {size_px}")
    width, height = size = _size_of(cutout.patch, size_px)
    left, top = round(x - width / 2), round(y - height / 2)
    if rng.random() < shadow_chance:
        spread = (round(width * 1.6), max(1, round(height * 0.6)))
        shade = cv2.resize(_SHADOW, spread) * np.float32(rng.uniform(0.3, 0.8))
        corner = round(x - spread[0] / 2 + rng.normal(0, 0.1) * width), round(y + 0.15 * height)
        _blend(image, np.zeros((*shade.shape, 3), np.uint8), shade, *corner)
    patch = cv2.convertScaleAbs(resized(cutout.patch, size), alpha=rng.uniform(0.85, 1.15))
    alpha = resized(cutout.alpha, size)
    if rng.random() < 0.5:  # never upside down: balls are lit from above
        patch, alpha = cv2.flip(patch, 1), cv2.flip(alpha, 1)
    _blend(image, patch, alpha, left, top)
    box = np.array([left, top, left + width, top + height], np.float32)
    return clip_boxes(box, *image.shape[1::-1])


def _size_of(patch: Image, longer_side: float) -> tuple[int, int]:
    height, width = patch.shape[:2]
    scale = float(longer_side) / max(height, width)
    return max(1, round(width * scale)), max(1, round(height * scale))


def _unit_grid(width: int, height: int) -> tuple[Floats, Floats]:
    """A row and a column of pixel centres, each from -1 to 1."""
    across, down = ((2 * np.arange(side) + 1) / side - 1 for side in (width, height))
    return across, down[:, None]


def _soft_ellipse(width: int, height: int) -> Floats:
    """It fades mostly inside the ellipse, so that little of the old background comes along."""
    rim = max(0.06, 3 / min(width, height))
    return ((1 - np.hypot(*_unit_grid(width, height))) / rim + 0.25).clip(0, 1).astype(np.float32)


def _blend(image: Image, patch: Image, alpha: Floats, left: int, top: int) -> None:
    height, width = alpha.shape
    behind = image[max(top, 0) : max(top + height, 0), max(left, 0) : max(left + width, 0)]
    if behind.size:
        x, y = max(-left, 0), max(-top, 0)
        part = np.s_[y : y + behind.shape[0], x : x + behind.shape[1]]
        behind[:] = cv2.blendLinear(patch[part], behind, alpha[part], 1 - alpha[part])
