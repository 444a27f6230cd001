"""What a model thinks is in a photo, in the person's own class names."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from ballvision.core.arrays import Box, Floats, Image
from ballvision.core.dataset import ANY_BALL
from ballvision.core.detections import Detections
from ballvision.core.detector import Detector
from ballvision.data.classes import match_classes
from ballvision.data.photos import read_reduced
from ballvision.data.text import class_name
from ballvision.detectors.loading import load
from ballvision.labelling.circles import circle_at, tighten

Model = str | os.PathLike[str] | Detector
_WORKING_SIDE = 2000  # a 12-megapixel JPEG then decodes at half size, which is twice as fast
_FAINT = 0.3  # of the model's threshold: weaker guesses are noise
_USUAL_THRESHOLD = 0.5


@dataclass(frozen=True, eq=False)
class Picture:
    """A photo at the size that we work on and show."""

    image: Image
    size: tuple[int, int]  # of the photo itself, upright

    @classmethod
    def read(cls, path: Path) -> "Picture":
        image, size = read_reduced(path, _WORKING_SIDE)
        if (factor := max(image.shape) / _WORKING_SIDE) > 1.25:
            smaller = [max(1, round(side / factor)) for side in image.shape[1::-1]]
            image = cv2.resize(image, smaller, interpolation=cv2.INTER_AREA)
        return cls(image, size)

    def in_photo(self, box: Box | Floats) -> Box:
        left, top, right, bottom = (np.array(box, np.float64) * self.scale).tolist()
        return left, top, right, bottom

    @property
    def scale(self) -> float:
        return max(self.size) / max(self.image.shape[:2])


@dataclass(frozen=True)
class Proposal:
    name: str
    detected: Box  # in the photo's pixels, as is `fitted`
    fitted: Box  # square around a circle, which may pass the edge; otherwise as detected


def _distinct(names: Sequence[str]) -> list[str]:
    """As the readers see them: letter case and spacing make no new class."""
    first: dict[str, str] = {}
    for name in map(class_name, names):
        first.setdefault(name.casefold(), name)
    return list(first.values())


class Proposer:
    """`classes` are all that the person wants. Without them, `in_use` are joined by the model's."""

    def __init__(
        self, model: Model, classes: Sequence[str] | None = None, in_use: Sequence[str] = ()
    ) -> None:
        if isinstance(model, str | os.PathLike):
            self._threshold = load(model).confidence
            self._detector: Detector = load(model, confidence=self._threshold * _FAINT)
        else:
            self._detector = model
            self._threshold = getattr(model, "confidence", _USUAL_THRESHOLD)
        labels, wanted = self._detector.labels, _distinct(classes or in_use)
        matched = match_classes(wanted, labels)
        self._names = {label: name for name, label in matched.items()}
        # A ball that the model has never seen still looks like some ball to it.
        own = [name for name in wanted if name not in matched] if classes or not matched else []
        other = self._names.pop(ANY_BALL, None) or next(iter(own), None)
        for label in labels:
            if other or not classes:
                self._names.setdefault(label, other or label)
        self.classes = _distinct([*wanted, *self._names.values(), *in_use])

    def guesses(self, picture: Picture) -> Detections:
        """In the picture's pixels, with those that are too faint to propose."""
        found = self._detector(picture.image)
        return found[np.isin(found.label, list(self._names))]

    def doubt(self, guesses: Detections) -> float:
        """1 if a guess lies right on the threshold, and 0 if all is plainly ball or nothing."""
        closeness = np.interp(guesses.confidence, [0, self._threshold, 1], [0, 1, 0])
        return float(closeness.max(initial=0))

    def proposals(self, picture: Picture, guesses: Detections) -> list[Proposal]:
        sure, proposals = guesses[guesses.confidence >= self._threshold], []
        for box, label in zip(sure.xyxy.tolist(), sure.label.tolist(), strict=True):
            if min(box[2] - box[0], box[3] - box[1]) >= 2:
                circle = tighten(picture.image, box)
                fitted = picture.in_photo(circle.box if circle else box)
                proposals.append(Proposal(self._names[label], picture.in_photo(box), fitted))
        return proposals

    def box_at(self, picture: Picture, x: float, y: float) -> Box:
        """Around the ball under a click, which is in the photo's pixels."""
        x, y = x / picture.scale, y / picture.scale
        for box in self._detector(picture.image).xyxy.tolist():
            if box[0] < x < box[2] and box[1] < y < box[3]:
                circle = tighten(picture.image, box)
                return picture.in_photo(circle.box if circle else box)
        return picture.in_photo(circle_at(picture.image, x, y).box)
