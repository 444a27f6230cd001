"""Making and changing labelme's shapes, with every field that we do not know left as it is."""

from typing import Any

import numpy as np

from ballvision.core.arrays import Box
from ballvision.core.errors import InputError
from ballvision.data.formats.labelme import drawing_of, shape_of
from ballvision.data.labels import Shape
from ballvision.data.text import number

Drawing = dict[str, Any]  # one entry of a labelme file's "shapes"
Size = tuple[int, int]
MODEL, PERSON = "model", "person"


def maker(drawing: Drawing) -> str:
    """Labels from other tools name no maker, and count as a person's."""
    return MODEL if drawing.get("made_by") == MODEL else PERSON


def kind(drawing: Drawing) -> str:
    return str(drawing.get("shape_type") or "polygon").strip().lower()


def _checked(drawing: Drawing, size: Size) -> Drawing:
    """One stray shape would make training refuse the whole folder."""
    shape = shape_of(drawing)
    sides = np.minimum(shape.box[2:], size) - np.maximum(shape.box[:2], 0)
    if kind(drawing) != "point" and sides.min() < 1:
        raise InputError("a ball must cover at least a pixel of the photo")
    return drawing


def ball(name: str, box: Box, size: Size, made_by: str) -> Drawing:
    """A circle in a square box. labelme has no ellipse, so any other box gets a polygon."""
    low, high = np.reshape(box, (2, 2))
    shape = Shape.ellipse(name, (low + high) / 2, (high - low) / 2)
    return _checked(drawing_of(shape, size) | {"made_by": made_by}, size)


def renamed(drawing: Drawing, name: str) -> Drawing:
    return drawing if drawing["label"] == name else drawing | {"label": name, "made_by": PERSON}


def moved(drawing: Drawing, shift: tuple[float, float], scale: float, size: Size) -> Drawing:
    """Scaled about its middle, and shifted."""
    if kind(drawing) == "mask":
        raise InputError("a mask cannot be moved: delete it and add the ball again")
    middle = np.reshape(shape_of(drawing).box, (2, 2)).mean(axis=0)
    points = np.array([[number(x), number(y)] for x, y in drawing["points"]])
    points = (points - middle) * scale + middle + shift
    if kind(drawing) != "circle":
        points = points.clip(0, size)
    return _checked(drawing | {"points": points.round(2).tolist(), "made_by": PERSON}, size)
