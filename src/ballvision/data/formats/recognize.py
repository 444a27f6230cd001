"""Handing each file to the reader of its format."""

import json
import re

from ballvision.data.formats import (
    coco,
    edge_impulse,
    labelme,
    masks,
    points,
    tables,
    vgg,
    voc,
    yolo,
)
from ballvision.data.survey import Survey
from ballvision.data.text import read_text

FORMAT_NAMES = "YOLO, COCO, VOC, labelme, VGG, Edge Impulse, masks, or a CSV with a header"
_LABEL_NAME = re.compile("annotation|label|coco|instances", re.IGNORECASE)
_JSON_FORMATS = (coco, labelme, edge_impulse, vgg, points)
_TELLTALE = re.compile(r'"(images|annotations|shapes|boundingBoxes|regions|caseID)"\s*:')


def read_labels(survey: Survey) -> None:
    for path in survey.with_suffix(".json", ".labels"):
        with survey.reading(path):
            text = read_text(path)
            # A broken file matters only if it was meant for labels.
            is_emptied = not text.strip() and _LABEL_NAME.search(path.name)
            if not (is_emptied or _TELLTALE.search(text) or survey.photo_beside(path)):
                continue
            try:
                content = json.loads(text)
            except ValueError as error:
                raise ValueError(f"not valid JSON: {error}") from None
            del text
            if known := next((each for each in _JSON_FORMATS if each.recognizes(content)), None):
                known.read(survey, path, content)
    for reader in (voc.read, tables.read, yolo.read, masks.read):  # masks only fill gaps
        reader(survey)
