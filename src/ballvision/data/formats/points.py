"""`tennis-court`'s format: a point on each ball, in photos whose names end in the case's id."""

from pathlib import Path
from typing import Any

from ballvision.data.labels import Claim, Shape
from ballvision.data.survey import Survey
from ballvision.data.text import class_name, number


def recognizes(content: Any) -> bool:
    return isinstance(content, list) and bool(content) and "caseID" in str(content[0])


def _shape(ball: dict[str, Any]) -> Shape:
    x, y = map(number, ball["image"])
    return Shape(class_name(ball["ball_id"].partition(".")[0]), (x, y, x, y))


def read(survey: Survey, path: Path, cases: list[Any]) -> None:
    digits = len(cases[0]["caseID"])
    photos = {photo.stem[-digits:]: photo for photo in survey.photos}
    for position, case in enumerate(cases, 1):
        with survey.reading(path, f"case {position}"):
            if photo := photos.get(case["caseID"]):
                survey.claims.append(Claim(photo, path, "points", list(map(_shape, case["balls"]))))
