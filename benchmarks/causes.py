"""Why a detector makes its mistakes."""

from collections import Counter
from collections.abc import Iterable

from ballvision.core.detector import Detector
from ballvision.core.geometry import box_holds, box_iou
from ballvision.evaluation.matching import Outcome
from ballvision.evaluation.scores import outcome_of

_TOUCHING = 0.1  # IoU
CAUSES = (
    "Missed: never proposed",
    "Missed: too unsure",
    "Missed: wrong box or label",
    "False: on a ball",
    "False: elsewhere",
)
_UNPROPOSED, _UNSURE, _MISPLACED, _ON_A_BALL, _ELSEWHERE = CAUSES


def causes(outcomes: Iterable[Outcome], lenient: Detector) -> Counter[str]:
    """`lenient` is the same detector at a confidence of 0."""
    counts: Counter[str] = Counter()
    for outcome in outcomes:
        boxes, truth = outcome.found.xyxy, outcome.sample.truth
        touching = box_holds(boxes, truth.center) | (box_iou(boxes, truth.xyxy) > _TOUCHING)
        counts.update(_ON_A_BALL if row.any() else _ELSEWHERE for row in touching[~outcome.is_hit])
        if (missed := ~outcome.is_found).any():
            is_proposed = outcome_of(lenient, outcome.sample).is_found[missed]
            for proposed, touched in zip(is_proposed, touching.any(0)[missed], strict=True):
                counts[_UNSURE if proposed else _MISPLACED if touched else _UNPROPOSED] += 1
    return counts
