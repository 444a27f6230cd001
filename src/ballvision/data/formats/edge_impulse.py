"""Edge Impulse: `bounding_boxes.labels` and `info.labels`."""

from pathlib import Path
from typing import Any

from ballvision.data.labels import Claim, Shape
from ballvision.data.lookup import split_named
from ballvision.data.survey import Survey
from ballvision.data.text import class_name, number


def recognizes(content: Any) -> bool:
    return isinstance(content, dict) and bool({"boundingBoxes", "files"} & set(content))


def _shape(box: dict[str, Any]) -> Shape:
    numbers = (number(box[key]) for key in ("x", "y", "width", "height"))
    return Shape.sized(class_name(box["label"]), *numbers)


def read(survey: Survey, path: Path, content: dict[str, Any]) -> None:
    listed = content.get("boundingBoxes") or {
        each["path"]: each["boundingBoxes"]
        for each in content.get("files", ())
        if "boundingBoxes" in each
    }
    categories = {each["path"]: each.get("category", "") for each in content.get("files", ())}
    for name, boxes in listed.items():
        with survey.reading(path, name):
            if photo := survey.photo_named(name, path):
                survey.claims.append(Claim(photo, path, "edge-impulse", list(map(_shape, boxes))))
                if split := split_named(categories.get(name, "")):
                    survey.splits[photo] = split
