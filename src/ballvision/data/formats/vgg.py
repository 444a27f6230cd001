"""VGG JSON, from Make Sense and from the VGG Image Annotator."""

from pathlib import Path
from typing import Any

from ballvision.data.labels import Claim, Shape
from ballvision.data.survey import Survey
from ballvision.data.text import class_name, number


def _entries(content: dict[str, Any]) -> dict[str, Any]:
    return content.get("_via_img_metadata", content)


def recognizes(content: Any) -> bool:
    entries = _entries(content).values() if isinstance(content, dict) else ()
    return any(isinstance(entry, dict) and "regions" in entry for entry in entries)


def _name(attributes: dict[str, Any]) -> str:
    """The annotator lets people name the attribute, or have none."""
    for key, value in attributes.items():
        if len(attributes) == 1 or key.lower() in ("label", "class", "name", "type"):
            ticked = [box for box in value if value[box]] if isinstance(value, dict) else [value]
            if len(ticked) == 1:
                return class_name(ticked[0])
    if attributes:
        raise ValueError(f"expected one class in a 'label' attribute, got {attributes}")
    return "ball"


def _shape(region: dict[str, Any]) -> Shape:
    name, drawn = _name(region.get("region_attributes") or {}), region["shape_attributes"]

    def numbers(*keys: str) -> list[float]:
        return [number(drawn[key]) for key in keys]

    if "all_points_x" in drawn:
        xs, ys = (map(number, drawn[f"all_points_{axis}"]) for axis in "xy")
        return Shape.polygon(name, list(zip(xs, ys, strict=True)))
    if "width" in drawn:
        return Shape.sized(name, *numbers("x", "y", "width", "height"))
    if drawn["name"] == "point":
        return Shape.sized(name, number(drawn["cx"]), number(drawn["cy"]), 0, 0)
    radii = numbers("r", "r") if "r" in drawn else numbers("rx", "ry")
    return Shape.ellipse(name, numbers("cx", "cy"), radii, number(drawn.get("theta", 0)))


def read(survey: Survey, path: Path, content: dict[str, Any]) -> None:
    """The annotator lists every photo that was opened, so one without regions is not labelled."""
    for key, entry in _entries(content).items():
        with survey.reading(path, key):
            regions = entry["regions"]
            if regions and (photo := survey.photo_named(entry.get("filename", key), path)):
                shapes = map(_shape, regions.values() if isinstance(regions, dict) else regions)
                survey.claims.append(Claim(photo, path, "vgg", list(shapes)))
