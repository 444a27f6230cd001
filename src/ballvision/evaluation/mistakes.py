"""A contact sheet of the worst mistakes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import cv2
import numpy as np

from ballvision.core.arrays import Floats, Image
from ballvision.core.overlay import draw_box
from ballvision.evaluation.matching import Outcome

TILE, CAPTION, COLUMNS = 176, 34, 8
_LABELLED, _WRONG, _RIGHT = (80, 220, 80), (70, 70, 255), (255, 200, 0)


@dataclass(frozen=True, eq=False)
class Mistake:
    outcome: Outcome
    box: Floats
    caption: str
    severity: float


def worst_mistakes(outcomes: Sequence[Outcome], most: int = 32) -> list[Mistake]:
    """The largest missed balls and the surest false alarms, in turn."""
    misses, alarms = [], []
    for outcome in outcomes:
        missed, wrong = outcome.sample.truth[~outcome.is_found], outcome.found[~outcome.is_hit]
        for box, label, radius in zip(missed.xyxy, missed.label, missed.radius, strict=True):
            size = f" {2 * radius:.0f} px" if radius else ""
            misses.append(Mistake(outcome, box, f"missed {label}{size}", radius))
        for box, label, confidence in zip(wrong.xyxy, wrong.label, wrong.confidence, strict=True):
            alarms.append(Mistake(outcome, box, f"false {label} {confidence:.2f}", confidence))
    ranked = (sorted(group, key=lambda mistake: -mistake.severity) for group in (misses, alarms))
    return [mistake for pair in zip_longest(*ranked) for mistake in pair if mistake][:most]


def _write(image: Image, text: str, y: int) -> None:
    cv2.putText(
        image, text, (4, y), cv2.FONT_HERSHEY_SIMPLEX, 0.42, (255, 255, 255), 1, cv2.LINE_AA
    )


def _tile(mistake: Mistake) -> Image:
    outcome, box = mistake.outcome, mistake.box
    side = max(2.5 * float((box[2:] - box[:2]).max()), 48, max(outcome.size) / 10)
    corner, scale = (box[:2] + box[2:] - side) / 2, TILE / side
    warp = np.column_stack([np.eye(2) * scale, (0.5 - corner) * scale - 0.5])
    tile = cv2.warpAffine(outcome.sample.image(), warp, (TILE, TILE))
    colors = [_RIGHT if hit else _WRONG for hit in outcome.is_hit] + [_LABELLED] * len(
        outcome.sample.truth
    )
    for other, color in zip([*outcome.found.xyxy, *outcome.sample.truth.xyxy], colors, strict=True):
        draw_box(tile, (other - np.tile(corner, 2)) * scale + (-1, -1, 1, 1), color)
    tile = cv2.copyMakeBorder(tile, 0, CAPTION, 0, 2, cv2.BORDER_CONSTANT)
    _write(tile, mistake.caption, TILE + 13)
    _write(tile, outcome.sample.name[-21:], TILE + 28)
    return tile


def mistake_sheet(outcomes: Sequence[Outcome], most: int = 32) -> Image:
    tiles = [_tile(mistake) for mistake in worst_mistakes(outcomes, most)]
    title = np.zeros((22, (TILE + 2) * COLUMNS, 3), np.uint8)
    _write(title, "green: labelled   red: false alarm   blue: hit" if tiles else "No mistakes", 15)
    tiles += [np.zeros((TILE + CAPTION, TILE + 2, 3), np.uint8)] * (-len(tiles) % COLUMNS)
    return np.vstack(
        [title, *(np.hstack(tiles[k : k + COLUMNS]) for k in range(0, len(tiles), COLUMNS))]
    )
