"""YOLO and Darknet: a text file for each photo, and the classes' names in another."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from ballvision.core.errors import require_extra
from ballvision.data.labels import Claim, LabelledPhoto, Shape
from ballvision.data.survey import Survey
from ballvision.data.text import NOTES, check_size, class_name, number, read_text

Names = dict[int, str]
_MOST_PHOTO_BYTES, _MOST_YAML_BYTES = 5_000_000, 250_000
_YAML = (".yaml", ".yml")
_OTHER_TEXT = re.compile(r"labelmap|default|(.*_)?(train|val|test)[a-z]*$", re.IGNORECASE)
_NAME_LISTS = ("classes.txt", "labels.txt", "_darknet.labels")


def _is_main(path: Path) -> bool:
    return path.stem.lower() == "data" and path.suffix.lower() in _YAML


def _settings(path: Path) -> dict[str, Any]:
    """A YAML file's content, if it names classes."""
    text = read_text(path)
    if not (_is_main(path) or re.search(r"\bnames\W*:", text)):
        return {}
    check_size(path, _MOST_YAML_BYTES)
    require_extra("data", f"{path}: reading YAML", "yaml")
    import yaml

    try:
        content = yaml.load(text, yaml.BaseLoader)  # all text, so a class "no" is not False
    except yaml.YAMLError as error:
        raise ValueError(f"not valid YAML: {error}") from None
    if not (isinstance(content, dict) and isinstance(content.get("names"), list | dict)):
        if _is_main(path):
            raise ValueError("expected 'names' with a list of the classes")
        return {}
    if "kpt_shape" in content:
        raise ValueError("these are keypoint labels: expected boxes or polygons")
    return content


def _note_splits(survey: Survey, settings: dict[str, Any]) -> None:
    """By the end of each split's path, as its start may be another computer's."""
    ends = {
        PureWindowsPath(path).parts[-2:]: split
        for split in ("test", "val", "train")  # a folder named twice is train, and is split anew
        if isinstance(path := settings.get(split), str) and path
    }
    for photo in survey.photos:
        if stated := ends.get(photo.parent.parts[-2:]) or ends.get(photo.parent.parts[-1:]):
            survey.splits[photo] = stated


def _names_in(survey: Survey, path: Path) -> Names:
    if path.suffix.lower() in _YAML:
        _note_splits(survey, settings := _settings(path))
        names = settings.get("names", [])
    else:
        names = [line for line in read_text(path).splitlines() if line.strip()]
    pairs = enumerate(names) if isinstance(names, list) else names.items()
    return {int(number(index)): class_name(name) for index, name in pairs}


def _names_by_folder(survey: Survey, claims: list[Claim]) -> dict[Path, Names]:
    """`data.yaml` wins in its folder and below. Without one, the files of a folder must agree."""
    lists = survey.with_suffix(".txt", ".labels")
    files = survey.with_suffix(*_YAML, ".names")
    files += [path for path in lists if path.name.lower() in _NAME_LISTS]
    with_labels = {
        up for folder in {c.file.parent for c in claims} for up in (folder, *folder.parents)
    }
    ruled = {p.parent if p.parent in with_labels else survey.root for p in files if _is_main(p)}
    sources: dict[Path, list[tuple[Path, Names]]] = defaultdict(list)
    for path in (path for path in files if _is_main(path) or ruled.isdisjoint(path.parents)):
        with survey.reading(path):
            if names := _names_in(survey, path):
                for other, others in sources[path.parent]:
                    if any(others.get(index, name) != name for index, name in names.items()):
                        raise ValueError(f"it names the classes differently from {other}")
                sources[path.parent].append((path, names))
    return {
        folder: {index: name for _, names in found for index, name in names.items()}
        for folder, found in sources.items()
    }


def _names_for(label_file: Path, by_folder: dict[Path, Names]) -> Names:
    """Those of the nearest folder above it, or else those that all other folders share."""
    for folder in label_file.parents:
        if folder in by_folder:
            return by_folder[folder]
    first, *others = by_folder.values() or [{}]
    if any(names != first for names in others):
        raise ValueError(
            "no file here names its classes, and other folders name them in different ways. "
            "Add a classes.txt"
        )
    return first


def _shape(text: str, names: Names) -> Shape:
    index, *values = map(number, text.split())
    if index < 0 or not index.is_integer():
        raise ValueError(f"expected a whole number for the class, got {index:g}")
    if names and index not in names:
        raise ValueError(f"class {index:g} is not among the {len(names)} named ones")
    name = names.get(int(index), str(int(index)))
    if len(values) == 4:
        x, y, width, height = values
        return Shape(name, (x - width / 2, y - height / 2, x + width / 2, y + height / 2))
    if len(values) < 6 or len(values) % 2:
        raise ValueError("expected a class and four numbers, or a class and a polygon")
    return Shape.polygon(name, values)


def read(survey: Survey) -> None:
    claims = []
    for path in survey.with_suffix(".txt"):
        with survey.reading(path):
            if photo := survey.photo_beside(path):
                claims.append(Claim(photo, path, "yolo", relative=True))
            elif not (
                path.name.lower() in _NAME_LISTS
                or _OTHER_TEXT.match(path.stem)
                or NOTES.match(path.name)
            ):
                survey.absent.add(path.stem)
    by_folder = _names_by_folder(survey, claims) if claims else {}
    for claim in claims:
        with survey.reading(claim.file):
            names = _names_for(claim.file, by_folder)
            lines = read_text(claim.file, _MOST_PHOTO_BYTES).splitlines()
            for line, text in enumerate(lines, 1):
                if text.strip():
                    with survey.reading(claim.file, f"line {line}"):
                        claim.shapes.append(_shape(text, names))
    survey.claims += claims


def write(folder: Path, photos: Sequence[LabelledPhoto], names: Sequence[str]) -> None:
    """Polygons if every shape has an outline, as YOLO takes no mixture; otherwise boxes."""
    outlined = all(shape.outline is not None for photo in photos for shape in photo.shapes)
    ids = {name: index for index, name in enumerate(names)}
    for photo in photos:
        lines = []
        for shape in photo.shapes:
            corners = np.reshape(shape.box, (2, 2))
            points = np.array([corners.mean(axis=0), corners[1] - corners[0]])
            if outlined and shape.outline is not None:
                points = shape.outline.clip(0, photo.size)
            values = " ".join(f"{value:.6f}" for value in (points / photo.size).flat)
            lines.append(f"{ids[shape.name]} {values}\n")
        path = (folder / "labels" / Path(photo.name).relative_to("images")).with_suffix(".txt")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(lines), encoding="utf-8")
    splits = "".join(f"{split}: images/{split}\n" for split in sorted({p.split for p in photos}))
    listed = json.dumps(list(names), ensure_ascii=False)  # a JSON list is YAML too
    (folder / "data.yaml").write_text(f"{splits}names: {listed}\n", encoding="utf-8")
