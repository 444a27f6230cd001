"""COCO: one JSON file for many photos."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ballvision.core.errors import require_extra
from ballvision.data.formats.masks import shape_of_mask
from ballvision.data.labels import Claim, LabelledPhoto, Shape
from ballvision.data.photos import photo_size
from ballvision.data.survey import Survey
from ballvision.data.text import class_name, number, stated_size


def recognizes(content: Any) -> bool:
    has_annotations = isinstance(content, dict) and "annotations" in content
    return has_annotations and "'caption'" not in str(content["annotations"][:1])


def _run_length_shape(name: str, code: dict[str, Any], claim: Claim) -> Shape | None:
    require_extra("data", f"{claim.file}: reading run-length masks", "pycocotools")
    from pycocotools import mask

    width, height = photo_size(claim.photo)
    if list(code["size"]) != [height, width]:
        raise ValueError(f"its mask is {code['size']}, but {claim.photo.name} is {[height, width]}")
    if isinstance(code["counts"], list):
        if min(code["counts"]) < 0 or sum(code["counts"]) != width * height:
            raise ValueError("its mask's runs do not fill the photo")
        code = mask.frPyObjects(code, height, width)
    pixels = mask.decode(code)
    if np.count_nonzero(pixels) != mask.area(code):
        raise ValueError("its mask's runs do not fill the photo")
    return shape_of_mask(name, np.ascontiguousarray(pixels))


def _shape(name: str, annotation: dict[str, Any], claim: Claim) -> Shape:
    drawn, outlined = annotation.get("segmentation"), None
    if isinstance(drawn, dict):
        outlined = _run_length_shape(name, drawn, claim)
    elif drawn and drawn != [[]]:
        pieces = drawn if isinstance(drawn[0], list) else [drawn]
        outlined = Shape.joined(name, [list(map(number, piece)) for piece in pieces])
    if outlined and not annotation.get("bbox"):
        return outlined
    if len(annotation["bbox"]) != 4:
        raise ValueError("expected four numbers in 'bbox'")
    boxed = Shape.sized(name, *map(number, annotation["bbox"]))
    return replace(outlined, box=boxed.box) if outlined else boxed


def read(survey: Survey, path: Path, content: dict[str, Any]) -> None:
    names = {str(each["id"]): class_name(each["name"]) for each in content["categories"]}
    claims: dict[str, Claim | None] = {}
    for image in content["images"]:
        if str(image["id"]) in claims:
            raise ValueError(f"two images have the id {image['id']}")
        claims[str(image["id"])] = None
        with survey.reading(path, f"image {image['id']}"):
            if photo := survey.photo_named(image["file_name"], path):
                size = stated_size(image.get("width"), image.get("height"))
                claims[str(image["id"])] = Claim(photo, path, "coco", size=size)
    for position, annotation in enumerate(content["annotations"], 1):
        with survey.reading(path, f"annotation {position}"):
            image, category = str(annotation["image_id"]), str(annotation["category_id"])
            if image not in claims or category not in names:
                raise ValueError(f"its image {image} or its category {category} is not listed")
            if claim := claims[image]:
                claim.shapes.append(_shape(names[category], annotation, claim))
    survey.claims += filter(None, claims.values())


def write(folder: Path, photos: Sequence[LabelledPhoto], names: Sequence[str]) -> None:
    """One file for each split, as COCO's own tools expect."""
    ids = {name: number for number, name in enumerate(names, 1)}
    for split in {photo.split for photo in photos}:
        images: list[dict[str, Any]] = []
        annotations: list[dict[str, Any]] = []
        for photo in (photo for photo in photos if photo.split == split):
            size = {"width": photo.size[0], "height": photo.size[1]}
            images.append({"id": len(images) + 1, "file_name": photo.name} | size)
            for shape in photo.shapes:
                left, top, right, bottom = shape.box
                area, polygons = (right - left) * (bottom - top), []
                if shape.outline is not None:
                    outline = shape.outline.clip(0, photo.size)
                    area = cv2.contourArea(outline.astype(np.float32))
                    polygons = [outline.round(2).ravel().tolist()]
                annotations.append(
                    {
                        "id": len(annotations) + 1,  # the evaluator reads 0 as "no match"
                        "image_id": len(images),
                        "category_id": ids[shape.name],
                        "bbox": np.round([left, top, right - left, bottom - top], 2).tolist(),
                        "segmentation": polygons,
                        "area": round(area, 2),
                        "iscrowd": 0,
                    }
                )
        categories = [{"id": number, "name": name} for name, number in ids.items()]
        content = {
            "info": {},
            "images": images,
            "annotations": annotations,
            "categories": categories,
        }
        (folder / f"annotations_{split}.json").write_text(json.dumps(content), encoding="utf-8")
