import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ballvision import Detections
from ballvision.core.dataset import Sample
from ballvision.evaluation.matching import match
from ballvision.evaluation.mistakes import worst_mistakes
from ballvision.evaluation.scores import Counts, score
from ballvision.evaluation.thresholds import THRESHOLDS, best_threshold, f1_by_threshold


def outcome(truth, found, found_label="silver"):
    sample = Sample(
        "a",
        lambda: np.zeros((720, 1280, 3), np.uint8),
        Detections.certain(truth, ["silver"] * len(truth)),
    )
    return match(
        sample,
        (1280, 720),
        Detections(found, np.linspace(0.9, 0.6, len(found)), [found_label] * len(found)),
    )


@pytest.mark.parametrize(
    ("found", "label", "counts"),
    [
        ([[10, 10, 50, 30]], "silver", Counts(1, 0, 0)),  # IoU is exactly 0.5
        ([[10, 10, 50, 29]], "silver", Counts(0, 1, 1)),
        ([[10, 10, 50, 50]], "black", Counts(0, 1, 1)),
        ([[10, 10, 50, 50], [11, 10, 50, 50]], "silver", Counts(1, 0, 1)),
        ([], "silver", Counts(0, 1, 0)),
    ],
)
def test_a_hit_needs_overlap_the_label_and_a_free_ball(found, label, counts):
    assert score([outcome([[10, 10, 50, 50]], found, label)]).counts == counts


@pytest.mark.parametrize(
    ("box", "hits"), [([90, 40, 112, 60], 1), ([101, 40, 120, 60], 0), ([60, 10, 140, 90], 0)]
)
def test_a_point_needs_a_box_of_plausible_size_around_it(box, hits):
    scores = score([outcome([[100, 50, 100, 50]], [box])])
    assert (scores.counts.hits, scores.box_dice) == (hits, None)


def test_scores_are_pooled_over_photos():
    large, small = [10, 10, 100, 100], [10, 10, 20, 25]
    scores = score(
        [outcome([large], [large]), outcome([small], []), outcome([], [small, [50, 50, 80, 80]])]
    )
    assert scores.counts.f1 == pytest.approx(2 / 5)
    assert scores.box_dice == pytest.approx(2 * 8100 / (8100 + 150 + 8100 + 150 + 900))
    assert scores.false_alarms_per_photo == pytest.approx(2 / 3)
    assert (scores.found_by_size["10 to 20"], scores.found_by_size["80 and over"]) == (
        (0, 1),
        (1, 1),
    )
    assert scores.plain == Counts(1, 0, 1)


def test_worst_mistakes_come_first():
    mistakes = worst_mistakes(
        [outcome([[0, 0, 9, 9], [100, 0, 190, 90]], [[300, 0, 320, 20], [400, 0, 420, 20]])]
    )
    captions = [
        "missed silver 90 px",
        "false silver 0.90",
        "missed silver 9 px",
        "false silver 0.60",
    ]
    assert [mistake.caption for mistake in mistakes] == captions


@given(st.lists(st.tuples(st.integers(0, 5), st.floats(0.2, 1)), max_size=12))
def test_f1_by_threshold_is_what_each_threshold_would_score(guesses):
    boxes = np.array([[20 * k, 0, 20 * k + 10, 10] for k in range(6)])
    sample = Sample("", None, Detections.certain(boxes[:3], ["a"] * 3))
    found = Detections(
        [boxes[k] for k, _ in guesses], [c for _, c in guesses], ["a"] * len(guesses)
    )
    curve = f1_by_threshold([match(sample, (200, 20), found)])
    for threshold, f1 in list(zip(THRESHOLDS, curve, strict=True))[::15]:
        kept = found[found.confidence >= np.array([threshold])]
        assert f1 == pytest.approx(score([match(sample, (200, 20), kept)]).counts.f1)


def test_the_threshold_leaves_the_usual_only_on_evidence():
    boxes = [[0, 0, 10, 10], [20, 0, 30, 10]]
    sample = Sample("", None, Detections.certain(boxes[:1], ["a"]))

    def chosen(hit, alarm):
        return best_threshold(
            [match(sample, (40, 10), Detections(boxes, [hit, alarm], ["a", "a"]))] * 20
        )

    assert chosen(0.99, 0.21) == 0.55
    assert 0.7 < chosen(0.95, 0.7) < 0.9
    assert 0.25 < chosen(0.45, 0.25) < 0.45
