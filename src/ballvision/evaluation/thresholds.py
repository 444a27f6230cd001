"""Choosing a confidence threshold from few photos."""

from collections.abc import Sequence

import numpy as np

from ballvision.core.arrays import Floats
from ballvision.evaluation.matching import Outcome

THRESHOLDS = np.arange(20, 96) / 100
_USUAL, _REACH, _SMOOTHING = 0.55, 0.2, 0.04


def ball_count(outcomes: Sequence[Outcome]) -> int:
    return sum(len(outcome.sample.truth) for outcome in outcomes)


def f1_by_threshold(outcomes: Sequence[Outcome]) -> Floats:
    """At each of THRESHOLDS, from detections made at the lowest.

    Surer detections are matched first, so dropping the less sure changes no other match.
    """
    confidence = np.concatenate([outcome.found.confidence for outcome in outcomes])
    is_hit = np.concatenate([outcome.is_hit for outcome in outcomes])
    kept = confidence >= THRESHOLDS[:, None]
    return 2 * (kept & is_hit).sum(axis=1) / (kept.sum(axis=1) + ball_count(outcomes))


def best_threshold(outcomes: Sequence[Outcome]) -> float:
    """The top of the smoothed F1 curve. To lie `_REACH` from the usual, it must gain one ball."""
    weights = np.exp(-0.5 * ((THRESHOLDS - THRESHOLDS[:, None]) / _SMOOTHING) ** 2)
    smooth = weights @ f1_by_threshold(outcomes) / weights.sum(axis=1)
    doubt = ((THRESHOLDS - _USUAL) / _REACH) ** 2 / (2 * ball_count(outcomes))
    return float(THRESHOLDS[np.argmax(smooth - doubt)])
