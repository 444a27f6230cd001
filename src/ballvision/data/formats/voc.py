"""Pascal VOC: an XML file for each photo.

The original counts pixels from 1 and Make Sense from 0, and no file says which. Corners are taken
as written.
"""

from pathlib import Path
from xml.etree import ElementTree

from ballvision.data.labels import Claim, Shape
from ballvision.data.survey import Survey
from ballvision.data.text import class_name, number, read_text, stated_size


def _read_file(survey: Survey, path: Path) -> None:
    photo, text = survey.photo_beside(path), read_text(path)
    if not (photo or "<annotation" in text):
        return
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise ValueError(f"not valid XML: {error}") from None
    if root.tag != "annotation":
        return
    if photo := photo or survey.photo_named(root.findtext("filename", "").strip(), path):
        size = stated_size(root.findtext("size/width"), root.findtext("size/height"))
        survey.claims.append(claim := Claim(photo, path, "voc", size=size))
        for position, thing in enumerate(root.findall("object"), 1):
            with survey.reading(path, f"object {position}"):
                edges = {edge.tag: edge.text for edge in thing.findall("bndbox/*")}
                box = (
                    number(edges["xmin"]),
                    number(edges["ymin"]),
                    number(edges["xmax"]),
                    number(edges["ymax"]),
                )
                claim.shapes.append(Shape(class_name(thing.findtext("name")), box))


def read(survey: Survey) -> None:
    for path in survey.with_suffix(".xml"):
        with survey.reading(path):
            _read_file(survey, path)
