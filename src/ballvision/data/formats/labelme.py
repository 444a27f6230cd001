"""labelme: a JSON file for each photo."""

import base64
import json
import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

import cv2
import numpy as np

from ballvision.data.formats.masks import shape_of_mask
from ballvision.data.labels import Claim, LabelledPhoto, Shape
from ballvision.data.photos import MAX_PIXELS
from ballvision.data.survey import Survey
from ballvision.data.text import class_name, number, stated_size


def recognizes(content: Any) -> bool:
    return isinstance(content, dict) and "shapes" in content


def shape_of(drawn: dict[str, Any]) -> Shape:
    name, kind = class_name(drawn["label"]), (drawn.get("shape_type") or "polygon").strip().lower()
    points = [(number(x), number(y)) for x, y in drawn["points"]]
    if kind in ("polygon", "oriented_rectangle"):
        return Shape.polygon(name, points)
    if kind not in ("circle", "rectangle", "point", "mask"):
        raise ValueError(f"a {kind} outlines no ball: expected a circle, rectangle or polygon")
    if len(points) < (1 if kind == "point" else 2):
        raise ValueError(f"a {kind} has too few points")
    if kind == "circle":
        return Shape.ellipse(name, points[0], [math.dist(points[0], points[1])] * 2)
    xs, ys = zip(*points, strict=True)
    if kind == "mask" and (encoded := base64.b64decode(drawn["mask"])):
        width, height = int.from_bytes(encoded[16:20]), int.from_bytes(encoded[20:24])
        if not encoded.startswith(b"\x89PNG") or width * height > MAX_PIXELS:
            raise ValueError(f"expected a mask as a PNG of up to {MAX_PIXELS // 10**6} megapixels")
        pixels = cv2.imdecode(np.frombuffer(encoded, np.uint8), cv2.IMREAD_GRAYSCALE)
        if pixels is not None and (shape := shape_of_mask(name, pixels, (min(xs), min(ys)))):
            return shape
    return Shape(name, (min(xs), min(ys), max(xs), max(ys)))


def _photo_of(survey: Survey, path: Path, written: str) -> Path | None:
    # Photos get renamed along with their label files, and the name inside is then stale.
    is_current = path.stem in (PureWindowsPath(written).stem, written)
    try:
        photo = survey.by_name.find(written, path) if is_current else None
    except ValueError:  # namesakes in subfolders, but labelme's paths start at the label file
        if (photo := path.parent / written) not in survey.photos:
            raise
    return photo or survey.photo_beside(path) or survey.photo_named(written, path)


def read(survey: Survey, path: Path, content: dict[str, Any]) -> None:
    if not (photo := _photo_of(survey, path, content.get("imagePath") or "")):
        return
    groups = defaultdict(list)
    for position, drawn in enumerate(content["shapes"], 1):
        with survey.reading(path, f"shape {position}"):
            shape, group = shape_of(drawn), drawn.get("group_id")
            is_piece = group is not None and shape.outline is not None and not shape.is_round
            groups[(shape.name, group) if is_piece else position].append(shape)
    shapes = [
        Shape.joined(
            first.name, [each.outline for each in (first, *rest) if each.outline is not None]
        )
        if rest
        else first
        for first, *rest in groups.values()
    ]
    size = stated_size(content.get("imageWidth"), content.get("imageHeight"))
    survey.claims.append(Claim(photo, path, "labelme", shapes, size))


def drawing_of(shape: Shape, size: tuple[int, int]) -> dict[str, Any]:
    kind, points = "rectangle", np.reshape(shape.box, (2, 2))
    if shape.is_point:
        kind, points = "point", points[:1]
    elif shape.outline is not None:
        kind, points = "polygon", shape.outline
        center = points.mean(axis=0)
        if shape.is_round and np.ptp(np.linalg.norm(points - center, axis=1)) < 0.01:
            kind, points = "circle", np.array([center, points[0]])
        else:
            points = points.clip(0, size)
    drawn = {"label": shape.name, "points": points.round(2).tolist(), "shape_type": kind}
    return drawn | {"group_id": None, "flags": {}}


def document(photo: str, size: tuple[int, int], drawings: list[dict[str, Any]]) -> dict[str, Any]:
    """The content of the label file beside the photo of this name."""
    return {
        "version": "5.0.0",
        "flags": {},
        "shapes": drawings,
        "imagePath": photo,
        "imageData": None,
        "imageWidth": size[0],
        "imageHeight": size[1],
    }


def write(folder: Path, photos: Sequence[LabelledPhoto], names: Sequence[str]) -> None:
    for photo in photos:
        drawings = [drawing_of(shape, photo.size) for shape in photo.shapes]
        content = document(Path(photo.name).name, photo.size, drawings)
        (folder / photo.name).with_suffix(".json").write_text(json.dumps(content), encoding="utf-8")
