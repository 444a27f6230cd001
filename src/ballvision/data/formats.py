"""Readers of label formats. Each yields what a folder's files say, or nothing if it has none."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import count, takewhile
from pathlib import Path
from typing import Any

from ballvision.core.errors import require_extra
from ballvision.data.lookup import Folder
from ballvision.data.text import Row, class_name, number, parsing, read_json, read_table, read_text


@dataclass(frozen=True)
class PhotoLabels:
    photo: Path
    source: str  # where the labels stand, for messages
    boxes: list[list[float]] = field(default_factory=list)  # xyxy
    names: list[str] = field(default_factory=list)
    size: tuple[float, float] | None = None  # of the photo, if the file states it
    relative: bool = False  # boxes run from 0 to 1


def _coco(folder: Folder, path: Path, content: dict[str, Any]) -> Iterator[PhotoLabels]:
    names = {str(each["id"]): class_name(each["name"]) for each in content["categories"]}
    found: dict[str, PhotoLabels | None] = {}
    for image in content["images"]:
        photo = folder.find(image["file_name"], path)
        size = (number(image["width"]), number(image["height"])) if "width" in image else None
        found[str(image["id"])] = PhotoLabels(photo, str(path), size=size) if photo else None
    for annotation in content["annotations"]:
        image, category = str(annotation["image_id"]), str(annotation["category_id"])
        if image not in found or category not in names:
            raise ValueError(f"an annotation's image {image} or category {category} is not listed")
        if labels := found[image]:
            left, top, width, height = map(number, annotation["bbox"])
            labels.boxes.append([left, top, left + width, top + height])
            labels.names.append(names[category])
    yield from filter(None, found.values())


def _point_cases(folder: Folder, path: Path, cases: list[Any]) -> Iterator[PhotoLabels]:
    """`tennis-court`'s format: a point on each ball, in photos whose names end in the case's id."""
    digits = len(cases[0]["caseID"])
    photos = {photo.stem[-digits:]: photo for photo in folder.photos}
    for case in cases:
        if photo := photos.get(case["caseID"]):
            points = [[number(x), number(y)] * 2 for x, y in (b["image"] for b in case["balls"])]
            names = [ball["ball_id"].partition(".")[0] for ball in case["balls"]]
            yield PhotoLabels(photo, str(path), points, names)


def read_json_labels(folder: Folder) -> Iterator[PhotoLabels]:
    for path in folder.with_suffix(".json"):
        content = read_json(path)
        with parsing(path):
            if isinstance(content, dict) and {"images", "annotations"} & set(content):
                yield from _coco(folder, path, content)
            elif content and isinstance(content, list) and "caseID" in str(content[0]):
                yield from _point_cases(folder, path, content)


def _row_boxes(row: Row) -> list[list[float]]:
    boxes: list[list[float]] = []
    for index in takewhile(lambda index: f"xmin{index}" in row, count()):
        cells = [row[f"{edge}{index}"] for edge in ("xmin", "ymin", "xmax", "ymax")]
        if any(cells):
            left, top, right, bottom = map(number, cells)
            # The published set has a second box with x, y, x, y under its x, x, y, y columns.
            # Read that way, it is square.
            if index and right < left and abs((top - left) - (bottom - right)) < (top - left) / 10:
                top, right = right, top
            boxes.append([left, top, right, bottom])
    if row.get("bbox_count") and number(row["bbox_count"]) != len(boxes):
        raise ValueError(f"bbox_count is {row['bbox_count']}, but the row has {len(boxes)} boxes")
    return boxes


def read_box_tables(folder: Folder) -> Iterator[PhotoLabels]:
    """`tennis-phone`'s format: one row a photo, with xmin0, ymin0, xmax0, ymax0, xmin1, ..."""
    for path in folder.with_suffix(".csv"):
        for line, row in read_table(path, "filename", "xmin0") or ():
            if photo := folder.find(row["filename"], path):
                with parsing(source := f"{path}, line {line}"):
                    boxes = _row_boxes(row)
                    size = (number(row["width"]), number(row["height"])) if "width" in row else None
                    names = [class_name(row["class"]) for _ in boxes]
                    yield PhotoLabels(photo, source, boxes, names, size)


def _names_files(folder: Folder) -> dict[Path, Path]:
    """For each folder that has any, the file that names the classes."""
    order = ["data.yaml", "data.yml", "dataset.yaml", "dataset.yml", "classes.txt"]
    listed = (file for file in folder.files if file.name.lower() in order)
    ranked = sorted(listed, key=lambda file: order.index(file.name.lower()))
    if ranked and ranked[0].stem.lower() == "data":  # it wins over leftovers in any folder
        ranked = [file for file in ranked if file.stem.lower() == "data"]
    else:
        ranked += folder.with_suffix(".names") + [
            file for file in folder.files if file.name.lower() == "_darknet.labels"
        ]
    nearest = {file.parent: file for file in reversed(ranked)}
    return {folder.root: ranked[0]} | nearest if ranked else {}


def _yolo_names(path: Path) -> dict[int, str]:
    if path.suffix.lower() in (".yaml", ".yml"):
        require_extra("data", f"{path}: reading YAML", "yaml")
        import yaml

        with parsing(path):
            try:
                content = yaml.safe_load(read_text(path))
            except yaml.YAMLError as error:
                raise ValueError(f"not valid YAML: {error}") from None
            names = content.get("names") if isinstance(content, dict) else None
            if not isinstance(names, list | dict):
                raise ValueError("expected 'names' with a list of the classes")
            pairs = enumerate(names) if isinstance(names, list) else names.items()
            return {int(index): class_name(name) for index, name in pairs}
    return dict(enumerate(filter(None, map(str.strip, read_text(path).splitlines()))))


def _yolo_box(values: list[float]) -> list[float]:
    if len(values) == 4:
        x, y, width, height = values
        return [x - width / 2, y - height / 2, x + width / 2, y + height / 2]
    if len(values) < 6 or len(values) % 2:
        raise ValueError("expected a class and four numbers, or a class and a polygon")
    return [min(values[::2]), min(values[1::2]), max(values[::2]), max(values[1::2])]


def read_yolo(folder: Folder) -> Iterator[PhotoLabels]:
    """A text file for each photo, beside it or in `labels` instead of `images`."""

    def key(path: Path) -> tuple[str, ...]:
        parts = (part.lower() for part in path.relative_to(folder.root).with_suffix("").parts)
        return tuple(part for part in parts if part not in ("images", "labels"))

    texts = {key(path): path for path in folder.with_suffix(".txt")}
    pairs = [(photo, texts[key(photo)]) for photo in folder.photos if key(photo) in texts]
    names_files, names_in = _names_files(folder), cache(_yolo_names)
    for photo, path in pairs:
        names = next((names_in(names_files[up]) for up in path.parents if up in names_files), {})
        labels = PhotoLabels(photo, str(path), relative=True)
        for line, text in enumerate(read_text(path).splitlines(), 1):
            if text.strip():
                with parsing(f"{path}, line {line}"):
                    index, *values = map(number, text.split())
                    labels.boxes.append(_yolo_box(values))
                    if names and index not in names:
                        raise ValueError(
                            f"class {index:g} is not among the {len(names)} named ones"
                        )
                    labels.names.append(names.get(int(index), f"{index:g}"))
        yield labels


READERS = (read_json_labels, read_box_tables, read_yolo)
