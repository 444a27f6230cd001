"""Labels, whatever format they came in."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike

from ballvision.core.arrays import Box, Floats
from ballvision.core.detections import Detections

_TURN = np.linspace(0, math.tau, 32, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])


@dataclass(frozen=True, eq=False, slots=True)
class Shape:
    """One labelled thing. A point is a box of no size."""

    name: str
    box: Box
    outline: Floats | None = None  # (n, 2), where more than the box was drawn
    is_round: bool = False  # drawn as a circle or an ellipse, which may well pass the photo's edge

    @classmethod
    def sized(cls, name: str, left: float, top: float, width: float, height: float) -> "Shape":
        return cls(name, (left, top, left + width, top + height))

    @classmethod
    def polygon(cls, name: str, points: ArrayLike, is_round: bool = False) -> "Shape":
        outline = np.asarray(points, np.float64).reshape(-1, 2)
        if len(outline) < 3:
            raise ValueError("a polygon needs at least three points")
        (left, top), (right, bottom) = outline.min(axis=0).tolist(), outline.max(axis=0).tolist()
        return cls(name, (left, top, right, bottom), outline, is_round)

    @classmethod
    def joined(cls, name: str, pieces: Sequence[ArrayLike]) -> "Shape":
        """One thing, which something in front of it may have cut into pieces."""
        points = np.vstack([np.reshape(piece, (-1, 2)) for piece in pieces])
        if len(pieces) > 1:
            points = points[
                cv2.convexHull(points.astype(np.float32), returnPoints=False).ravel().astype(int)
            ]
        return cls.polygon(name, points)

    @classmethod
    def ellipse(
        cls, name: str, center: Sequence[float], radii: Sequence[float], angle: float = 0
    ) -> "Shape":
        cos, sin = math.cos(angle), math.sin(angle)
        rim = (_CIRCLE * radii) @ np.array([[cos, sin], [-sin, cos]])
        return cls.polygon(name, rim + center, is_round=True)

    @property
    def is_point(self) -> bool:
        return self.box[:2] == self.box[2:]


@dataclass(frozen=True, slots=True)
class Claim:
    """What one label file says of one photo, not yet checked against it."""

    photo: Path
    file: Path
    format: str
    shapes: list[Shape] = field(default_factory=list)
    size: tuple[float, float] | None = None  # of the photo, if the file states it
    relative: bool = False  # coordinates run from 0 to 1


@dataclass(frozen=True, slots=True)
class LabelledPhoto:
    path: Path
    name: str  # its path below the set's folder
    size: tuple[int, int]
    shapes: list[Shape]  # in pixels, with their boxes inside the photo
    split: str
    recording: str

    @property
    def truth(self) -> Detections:
        return truth_of(self.shapes)


def truth_of(shapes: Sequence[Shape]) -> Detections:
    return Detections.certain([each.box for each in shapes], [each.name for each in shapes])
