"""The same photos mirrored, resized, or a stop darker or brighter."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from ballvision.augmentation.picture import resized
from ballvision.core.arrays import Image
from ballvision.core.detector import Detector
from ballvision.evaluation.matching import Outcome, is_point, match
from ballvision.evaluation.scores import Counts
from ballvision.scenes.colors import GAMMA

LEAST_SIZE = 8


class Variation(NamedTuple):
    scale: float = 1
    is_mirrored: bool = False
    stops: int = 0

    def applied(self, image: Image) -> Image:
        size = round(image.shape[1] * self.scale), round(len(image) * self.scale)
        image = cv2.convertScaleAbs(resized(image, size), alpha=2 ** (self.stops / GAMMA))
        return cv2.flip(image, 1) if self.is_mirrored else image

    def redone(self, detector: Detector, outcome: Outcome) -> Outcome:
        """Its boxes are carried back to the photo as it was."""
        image = self.applied(outcome.sample.image())
        found = detector(image)
        boxes = found.xyxy * np.tile(np.divide(outcome.size, image.shape[1::-1]), 2)
        if self.is_mirrored:
            boxes[:, [0, 2]] = outcome.size[0] - boxes[:, [2, 0]]
        return match(outcome.sample, outcome.size, replace(found, xyxy=boxes))


VARIATIONS = {
    "Mirrored": Variation(is_mirrored=True),
    "Half size": Variation(scale=0.5),
    "Double size": Variation(scale=2),
    "A stop darker": Variation(stops=-1),
    "A stop brighter": Variation(stops=1),
}


def _counts(outcomes: Sequence[Outcome], scale: float) -> Counts:
    """Of balls that stay large enough, or have no known size, and of every false alarm."""
    truths = [each.sample.truth for each in outcomes]
    counted = [is_point(t) | (2 * t.radius * min(scale, 1) > LEAST_SIZE) for t in truths]
    found = np.concatenate([each.is_found[k] for each, k in zip(outcomes, counted, strict=True)])
    false_alarms = sum(int((~each.is_hit).sum()) for each in outcomes)
    return Counts(int(found.sum()), int((~found).sum()), false_alarms)


def varied_counts(
    runs: Sequence[tuple[Detector, Sequence[Outcome]]],
) -> Iterator[tuple[str, Counts, Counts]]:
    """Each variation's name, and the pooled counts before and after it."""
    before = [outcome for _, outcomes in runs for outcome in outcomes]
    for name, variation in VARIATIONS.items():
        after = [
            variation.redone(detector, each) for detector, outcomes in runs for each in outcomes
        ]
        yield name, _counts(before, variation.scale), _counts(after, variation.scale)
