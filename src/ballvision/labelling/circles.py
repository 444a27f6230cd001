"""Fitting a circle to a ball's rim, by a Hough vote near a first guess.

After the assisted labelling in "Deep Learning-Based Algorithm for Recognizing Tennis Balls", which
runs Hough circles on a first model's masks. Our model gives boxes, so the photo's edges vote.
"""

import math
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from ballvision.core.arrays import Box, Floats, Image
from ballvision.core.geometry import box_iou, clip_boxes

_ANGLES = np.linspace(0, math.tau, 48, endpoint=False)
_COS, _SIN = np.cos(_ANGLES), np.sin(_ANGLES)
_PER_RADIUS = 32  # samples along a ray
_ALONG = np.arange(2 * _PER_RADIUS) / _PER_RADIUS
_NOISE = 3.0  # levels a sample: a weaker edge gets less than half a vote

# The guards, chosen on the train and val splits of the public sets.
_LEAST_RADIUS = 20.0  # in pixels: the detector outlines a smaller ball as well as its edges do
_LEAST_SUPPORT = 0.55
_LEAST_IOU = 0.8
_TRUST = 0.7  # of the way from the detector's circle to the fitted one
_SMALL = 36.0  # a radius
_ROUND = 0.99  # IoU of a box with its own circle's


class Circle(NamedTuple):
    x: float
    y: float
    radius: float

    @property
    def box(self) -> Box:
        return (
            self.x - self.radius,
            self.y - self.radius,
            self.x + self.radius,
            self.y + self.radius,
        )


def circle_in(box: Box, size: tuple[int, int]) -> Circle:
    """The ball whose visible part fills the box. It may pass the photo's edge."""
    low, high = np.array(box[:2]), np.array(box[2:])
    sides = high - low
    cut_low, cut_high = low < 1, high > np.array(size) - 1
    radius = (sides.max() if (cut_low | cut_high).any() else sides.mean()) / 2
    center = np.select(
        [cut_low & ~cut_high, cut_high & ~cut_low], [high - radius, low + radius], (low + high) / 2
    )
    return Circle(float(center[0]), float(center[1]), float(radius))


def _edges(image: Image, guess: Circle) -> Floats:
    """Change of colour along rays from the guess's centre, (ray, sample)."""
    reach = 2 * guess.radius + 2
    left, top = (max(0, int(middle - reach)) for middle in guess[:2])
    crop = image[top : int(guess.y + reach) + 1, left : int(guess.x + reach) + 1]
    # Skipping pixels first keeps a large ball as quick as a small one.
    skip = max(1, min(int(guess.radius / _PER_RADIUS / 2), *crop.shape[:2]))
    crop = crop[::skip, ::skip].astype(np.float32)
    crop = cv2.GaussianBlur(crop, (0, 0), max(0.5, 0.7 * guess.radius / skip / _PER_RADIUS))
    xs = (guess.x - left - 0.5 + guess.radius * np.outer(_COS, _ALONG)) / skip
    ys = (guess.y - top - 0.5 + guess.radius * np.outer(_SIN, _ALONG)) / skip
    maps = xs.astype(np.float32), ys.astype(np.float32)
    rays = cv2.remap(crop, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    inside = (xs >= 0) & (ys >= 0) & (xs < crop.shape[1]) & (ys < crop.shape[0])
    return np.linalg.norm(np.gradient(rays, axis=1), axis=-1) * inside


@cache
def _ballot(shift: float, growth: float) -> tuple[Floats, Floats]:
    """Circles near the unit circle, and where in the flattened edges each crosses each ray."""
    offsets, radii = np.linspace(-shift, shift, 15), np.linspace(1 - growth, 1 + growth, 11)
    circles = np.stack(np.meshgrid(offsets, offsets, radii), axis=-1).reshape(-1, 3)
    circles = circles[np.hypot(circles[:, 0], circles[:, 1]) <= shift]
    x, y, radius = circles.T[..., None]
    distance = x * _COS + y * _SIN + np.sqrt(radius**2 - (y * _COS - x * _SIN) ** 2)
    samples = np.rint(distance * _PER_RADIUS).astype(int)
    return circles, samples + len(_ALONG) * np.arange(len(_ANGLES))


def _elect(votes: Floats, guess: Circle, shift: float, growth: float) -> tuple[Circle, float]:
    circles, crossings = _ballot(shift, growth)
    tally = votes.ravel()[crossings].mean(axis=1)
    x, y, radius = (circles[tally.argmax()] * guess.radius).tolist()
    return Circle(guess.x + x, guess.y + y, radius), float(tally.max())


def _fit(image: Image, guess: Circle) -> tuple[Circle, float]:
    """The best circle close to the guess, and the share of its rim that lies on an edge."""
    edges = _edges(image, guess)
    # One vote a ray at most, or a highlight would outvote the rest of the rim.
    strongest = edges[:, np.abs(_ALONG - 1) < 0.35].max(axis=1, keepdims=True)
    return _elect(edges / (strongest + _NOISE), guess, shift=0.16, growth=0.14)


def tighten(image: Image, box: Box) -> Circle | None:
    """The circle for a detector's box, or None where the box itself is the safer outline."""
    size = width, height = image.shape[1], image.shape[0]
    guess = circle_in(box, size)

    def overlap(circle: Circle) -> float:
        visible = clip_boxes(np.array([circle.box]), width, height)
        return float(box_iou(visible, np.array([box]))[0, 0])

    if guess.radius >= _LEAST_RADIUS:
        fitted, support = _fit(image, guess)
        # A shadow or a reflection has a rim too, so the detector keeps a say.
        if support >= _LEAST_SUPPORT and overlap(fitted) >= _LEAST_IOU:
            x, y, radius = (a + _TRUST * (b - a) for a, b in zip(guess, fitted, strict=True))
            # A small ball is mostly blur, and its sharpest edge lies inside its labelled rim.
            return Circle(x, y, radius if guess.radius >= _SMALL else max(radius, guess.radius))
    return guess if overlap(guess) >= _ROUND else None


def circle_at(image: Image, x: float, y: float) -> Circle:
    """The clearest circle around a click, of whatever size and colour."""
    largest = max(min(image.shape[:2]) / 2, 8)
    found = []
    for radius in np.geomspace(4, largest, 20).tolist():
        guess = Circle(x, y, radius)
        edges = np.log1p(_edges(image, guess) / 2)
        # A rim stands out from what lies just outside it. A texture does not.
        votes = edges - 0.7 * np.roll(edges, -6, axis=1)
        circle, support = _elect(votes, guess, shift=0.5, growth=0.14)
        # Larger circles hold the click too, such as a lens's or a mirror's.
        found.append((support / circle.radius**0.4, circle))
    return max(found)[1]
