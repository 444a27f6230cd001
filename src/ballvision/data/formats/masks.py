"""Mask images: black background, and a value or colour for each class."""

import re
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from ballvision.core.arrays import Image
from ballvision.data.labels import Claim, Shape
from ballvision.data.photos import photo_size, read_raw
from ballvision.data.survey import Survey
from ballvision.data.text import class_name, number, read_table, read_text

_MOST_SHAPES = 1000
_LEAST_PIXELS = 4
_VOC_BORDER = 255
_INSTANCES = "SegmentationObject"  # VOC's second set of masks, whose values are no classes
_LABELMAP_LINE = re.compile(r"^([^#:\n]+):(\d+),(\d+),(\d+)", re.MULTILINE)


def _shape(name: str, contour: Image, origin: tuple[float, float]) -> Shape:
    left, top, width, height = cv2.boundingRect(contour)
    points = contour.reshape(-1, 2).astype(float)
    # A contour joins the middles of the rim's pixels, and so falls half a pixel short all round.
    spread = (width, height) / np.maximum([width - 1, height - 1], 1)
    outline = (points - (left, top)) * spread + (left, top) + origin
    if min(width, height, len(outline) - 1) < 2:
        return Shape.sized(name, left + origin[0], top + origin[1], width, height)
    return Shape.polygon(name, outline)


def _contours(mask: Image) -> list[Image]:
    return list(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0])


def shape_of_mask(name: str, mask: Image, origin: tuple[float, float] = (0, 0)) -> Shape | None:
    """One thing, though it may show in pieces."""
    pieces = _contours(mask)
    if len(pieces) > 1:
        pieces = [cv2.convexHull(np.vstack(pieces))]
    return _shape(name, pieces[0], origin) if pieces else None


def _is_soft(codes: Image, values: list[int]) -> bool:
    """Whether it is bright with blended edges, whose values fill no 3x3 square."""
    if not values or values[-1] < 128:
        return False
    spread = cv2.morphologyEx(
        codes.astype(np.float32), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)
    )
    return len(values) > 1 and not np.isin(values, codes[spread == 0]).all()


def _classes(path: Path, names: dict[int, str]) -> Iterator[tuple[str, Image]]:
    pixels, has_palette = read_raw(path)
    if pixels.ndim == 3 and (pixels == pixels[..., :1]).all():
        pixels = pixels[..., 0]
    is_grey = pixels.ndim == 2
    codes = pixels if is_grey else pixels @ np.array([1 << 16, 1 << 8, 1], np.int32)
    if (codes[:: len(codes) - 1 or 1, :: codes.shape[1] - 1 or 1] > 32).all():
        raise ValueError("expected a mask with a black background")
    values = np.unique(codes[codes > 0]).tolist()
    if path.suffix.lower() in (".jpg", ".jpeg") or (not has_palette and _is_soft(codes, values)):
        level = pixels if is_grey else pixels.max(axis=2)
        if ((level > 32) & (level < 0.8 * level.max())).mean() > 0.1:
            raise ValueError("expected a mask, but it has the shades of a photo")
        yield "ball", (level > max(level.max() // 2, 32)).view(np.uint8)
        return
    for value in values:
        if not (has_palette and value == _VOC_BORDER and len(values) > 1):
            name = ("ball" if value == 255 else str(value)) if is_grey else f"#{value:06x}"
            yield names.get(value, name), (codes == value).view(np.uint8)


def _value_names(survey: Survey) -> dict[int, str]:
    """From Roboflow's `_classes.csv` and CVAT's `labelmap.txt`."""
    names = {}
    for path in survey.with_suffix(".csv", ".txt"):
        with survey.reading(path):
            if path.name == "_classes.csv":
                for _, row in read_table(path, "pixel_value", "class") or []:
                    names[int(number(row["pixel_value"]))] = class_name(row["class"])
            elif path.name == "labelmap.txt":
                for name, *color in _LABELMAP_LINE.findall(read_text(path)):
                    names[int.from_bytes(bytes(map(int, color)))] = class_name(name)
    return names


def read(survey: Survey) -> None:
    """Each connected patch is one ball. A photo that has other labels keeps those."""
    names = _value_names(survey) if survey.masks else {}
    labelled = {claim.photo for claim in survey.claims}
    labelled_by_class = {p for m, p in survey.masks.items() if m.parent.name != _INSTANCES}
    for path, photo in survey.masks.items():
        if photo in labelled or (path.parent.name == _INSTANCES and photo in labelled_by_class):
            continue
        with survey.reading(path):
            shapes: list[Shape] = []
            for name, mask in _classes(path, names):
                if len(contours := _contours(mask)) + len(shapes) > _MOST_SHAPES:
                    raise ValueError(f"over {_MOST_SHAPES} patches: this is no mask of balls")
                large = (c for c in contours if np.prod(cv2.boundingRect(c)[2:]) >= _LEAST_PIXELS)
                shapes += [_shape(name, contour, (0, 0)) for contour in large]
            survey.claims.append(Claim(photo, path, "masks", shapes, photo_size(path)))
