"""Boxes in CSV files: Make Sense's, TensorFlow's, and `tennis-phone`'s with a photo in each row."""

import re
from itertools import count, takewhile
from pathlib import Path

from ballvision.data.labels import Claim, Shape
from ballvision.data.survey import Survey
from ballvision.data.text import Row, class_name, number, read_table, stated_size

_CORNERS = ("xmin", "ymin", "xmax", "ymax")
_MAKE_SENSE = ("bbox_x", "bbox_y", "bbox_width", "bbox_height")
_PHOTO_COLUMNS = ("filename", "image_name", "file_name", "file", "image", "image_path", "path")
_CLASS_COLUMNS = ("class", "label_name", "label", "class_name", "name")


def _cell(row: Row, columns: tuple[str, ...]) -> str | None:
    return next((row[column] for column in columns if column in row), None)


def _shapes(row: Row) -> list[Shape]:
    def name() -> str:
        written = _cell(row, _CLASS_COLUMNS)
        return "ball" if written is None else class_name(written)

    if "bbox_x" in row:
        return [Shape.sized(name(), *(number(row[column]) for column in _MAKE_SENSE))]
    shapes: list[Shape] = []
    numbered = takewhile(lambda index: f"xmin{index}" in row, count())
    for index in [""] if "xmin" in row else numbered:
        if any(cells := [row[f"{corner}{index}"] for corner in _CORNERS]):
            left, top, right, bottom = map(number, cells)
            # The published set has a second box with x, y, x, y under its x, x, y, y columns.
            # Read that way, it is square.
            if index and right < left and abs((top - left) - (bottom - right)) < (top - left) / 10:
                top, right = right, top
            shapes.append(Shape(name(), (left, top, right, bottom)))
    if row.get("bbox_count") and number(row["bbox_count"]) != len(shapes):
        raise ValueError(f"bbox_count is {row['bbox_count']}, but the row has {len(shapes)} boxes")
    return shapes


def _read_file(survey: Survey, path: Path) -> None:
    with path.open("rb") as file:  # a log in another encoding is no fault of the labels
        if not re.search(b"xmin|bbox", file.read(1 << 16).replace(b"\0", b"").lower()):
            return
    claims: dict[Path, Claim] = {}
    tables = (read_table(path, column) for column in ("xmin", "xmin0", "bbox_x"))
    for line, row in next(filter(None, tables), []):
        if (written := _cell(row, _PHOTO_COLUMNS)) is None:
            raise ValueError("expected a column 'filename'")
        with survey.reading(path, f"line {line}"):
            if photo := survey.photo_named(written, path):
                size = stated_size(*(_cell(row, (f"image_{s}", s)) for s in ("width", "height")))
                kind = "make-sense" if "bbox_x" in row else "csv"
                claim = claims.setdefault(photo, Claim(photo, path, kind, size=size))
                claim.shapes.extend(_shapes(row))
    survey.claims += claims.values()


def read(survey: Survey) -> None:
    for path in survey.with_suffix(".csv", ".tsv"):
        with survey.reading(path):
            _read_file(survey, path)
