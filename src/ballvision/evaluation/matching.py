"""Which detections are hits."""

from dataclasses import dataclass

import numpy as np

from ballvision.core.arrays import Floats, Mask
from ballvision.core.dataset import ANY_BALL, Sample
from ballvision.core.detections import Detections
from ballvision.core.geometry import box_holds, box_iou

MIN_IOU = 0.5


@dataclass(frozen=True, eq=False)
class Outcome:
    """One photo's detections against its labels."""

    sample: Sample
    size: tuple[int, int]  # width, height
    found: Detections
    partner: Floats  # for each detection, the row of the ball that it hit, or -1

    @property
    def is_hit(self) -> Mask:
        return self.partner >= 0

    @property
    def is_found(self) -> Mask:
        return np.isin(np.arange(len(self.sample.truth)), self.partner)


def is_point(truth: Detections) -> Mask:
    return truth.radius == 0


def widest_ball(y: Floats, height: int) -> Floats:
    """How wide a box on a labelled point may be, as balls lower in the frame are nearer.

    It is about 1.4 times a ball's width in `tennis-court`, the one set that has points.
    """
    return 0.03 * height + 0.35 * y


def _fit(found: Detections, truth: Detections, height: int) -> Floats:
    """IoU with each labelled box; for a labelled point, 1 or 0."""
    points, holds = truth.center, box_holds(found.xyxy, truth.center)
    plausible = 2 * found.radius[:, None] <= widest_ball(points[:, 1], height)
    return np.where(is_point(truth), holds & plausible, box_iou(found.xyxy, truth.xyxy))


def match(sample: Sample, size: tuple[int, int], found: Detections) -> Outcome:
    """Surest detections choose first; each ball is hit once, and only with its own label."""
    truth = sample.truth
    right_label = (found.label[:, None] == truth.label) | (truth.label == ANY_BALL)
    fit = _fit(found, truth, size[1]) * right_label
    partner = np.full(len(found), -1)
    for row in np.argsort(-found.confidence, kind="stable"):
        if fit[row].max(initial=0) >= MIN_IOU:
            partner[row] = fit[row].argmax()
            fit[:, partner[row]] = 0
    return Outcome(sample, size, found, partner)
