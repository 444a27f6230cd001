"""Scores of a detector on a data set."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from ballvision.core.dataset import Sample
from ballvision.core.detector import Detector
from ballvision.evaluation.matching import Outcome, is_point, match
from ballvision.evaluation.overlap import covered_areas, dice

SIZE_BANDS = {"under 10": 0, "10 to 20": 10, "20 to 40": 20, "40 to 80": 40, "80 and over": 80}
PLAIN_SIZE = 20


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


@dataclass(frozen=True)
class Counts:
    hits: int
    misses: int
    false_alarms: int

    @property
    def precision(self) -> float | None:
        return _ratio(self.hits, self.hits + self.false_alarms)

    @property
    def recall(self) -> float | None:
        return _ratio(self.hits, self.hits + self.misses)

    @property
    def f1(self) -> float | None:
        """None where there is no ball to find."""
        if self.recall is None:
            return None
        return 2 * self.hits / (2 * self.hits + self.misses + self.false_alarms)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"precision": self.precision, "recall": self.recall, "f1": self.f1}


@dataclass(frozen=True)
class Scores:
    photos: int
    counts: Counts
    plain: Counts  # see _plain_counts
    box_dice: float | None  # None without labelled boxes
    found_by_size: dict[str, tuple[int, int]]  # hits and balls, by the box's longer side

    @property
    def false_alarms_per_photo(self) -> float:
        return self.counts.false_alarms / self.photos

    def to_dict(self) -> dict[str, Any]:
        return {
            "photos": self.photos,
            **self.counts.to_dict(),
            "box_dice": self.box_dice,
            "false_alarms_per_photo": self.false_alarms_per_photo,
            "recall_by_size": {
                band: {"hits": hits, "balls": balls, "recall": _ratio(hits, balls)}
                for band, (hits, balls) in self.found_by_size.items()
            },
            "plain": self.plain.to_dict(),
        }


def outcome_of(detector: Detector, sample: Sample) -> Outcome:
    """Without masks, which are as large as the photo and count for no score here."""
    image = sample.image()
    return match(sample, (image.shape[1], len(image)), replace(detector(image), mask=None))


def run(detector: Detector, samples: Iterable[Sample]) -> list[Outcome]:
    return [outcome_of(detector, sample) for sample in samples]


def _plain_counts(outcome: Outcome) -> tuple[int, int, int]:
    """Only balls over 20 px in full view, and every false alarm over 20 px.

    Labels do not say what is hidden, so "in full view" is a box clear of the frame's edge and no
    longer than 1.5 times its width.
    """
    boxes = outcome.sample.truth.xyxy
    sides = np.sort(boxes[:, 2:] - boxes[:, :2], axis=1)
    inside = ((boxes[:, :2] > 1) & (boxes[:, 2:] < np.subtract(outcome.size, 1))).all(axis=1)
    plain = inside & (sides[:, 1] > PLAIN_SIZE) & (sides[:, 1] <= 1.5 * sides[:, 0])
    false_alarms = ~outcome.is_hit & (2 * outcome.found.radius > PLAIN_SIZE)
    hits, misses = plain & outcome.is_found, plain & ~outcome.is_found
    return int(hits.sum()), int(misses.sum()), int(false_alarms.sum())


def score(outcomes: Sequence[Outcome]) -> Scores:
    """Counts and areas are pooled over all photos, not averaged by photo."""
    is_hit = np.concatenate([outcome.is_hit for outcome in outcomes])
    is_found = np.concatenate([outcome.is_found for outcome in outcomes])
    sizes = np.concatenate([2 * outcome.sample.truth.radius for outcome in outcomes])
    bands = np.where(sizes > 0, np.digitize(sizes, list(SIZE_BANDS.values())) - 1, -1)

    areas, plain = np.zeros(3), np.zeros(3, int)
    for outcome in outcomes:
        if not is_point(outcome.sample.truth).any():
            areas += covered_areas(outcome.sample.truth.xyxy, outcome.found.xyxy)
            plain += _plain_counts(outcome)
    labelled, detected, shared = areas.tolist()
    return Scores(
        photos=len(outcomes),
        counts=Counts(int(is_hit.sum()), int((~is_found).sum()), int((~is_hit).sum())),
        plain=Counts(*plain.tolist()),
        box_dice=dice(labelled, detected, shared) if labelled else None,
        found_by_size={
            name: (int(is_found[bands == band].sum()), int((bands == band).sum()))
            for band, name in enumerate(SIZE_BANDS)
        },
    )
