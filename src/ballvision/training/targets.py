"""What the finder and the judge should answer."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ballvision.core.arrays import Floats, Image
from ballvision.core.geometry import box_iou, boxes_around, clip_boxes
from ballvision.detectors.crops import Window, cut_crops
from ballvision.detectors.grid import STRIDE, USUAL_SIZE, peaks
from ballvision.training.examples import IGNORED, Example

NO_BALL = 0  # the judge's first class; kind k is class k + 1


@dataclass(frozen=True)
class FinderTargets:
    heat: Floats  # (batch, families, rows, columns)
    heat_weight: Floats  # (batch, 1, rows, columns)
    terms: Floats  # (batch, 4, rows, columns)
    term_weight: Floats  # the same


@dataclass(frozen=True)
class JudgeTargets:
    crops: Image
    classes: Floats
    terms: Floats


def finder_targets(
    examples: Sequence[Example], family_of_kind: Sequence[int], rows: int, columns: int
) -> FinderTargets:
    """A Gaussian on each ball's centre, weighted so that large and small balls count alike."""
    families = max(family_of_kind) + 1
    heat, terms, term_weight, nearest = (
        np.zeros((len(examples), depth, rows, columns), np.float32) for depth in (families, 4, 4, 1)
    )
    heat_weight = np.ones_like(nearest)
    xs, ys = np.arange(columns, dtype=np.float32) + 0.5, np.arange(rows, dtype=np.float32) + 0.5
    for number, example in enumerate(examples):
        for box, kind in zip(
            (example.boxes / STRIDE).tolist(), example.kinds.tolist(), strict=True
        ):
            left, top, right, bottom = box
            near = np.s_[
                max(0, int(top - 1)) : int(bottom + 2), max(0, int(left - 1)) : int(right + 2)
            ]
            width, height = max(right - left, 0.1), max(bottom - top, 0.1)
            dx, dy = (left + right) / 2 - xs[near[1]], (top + bottom) / 2 - ys[near[0], None]
            bump = np.exp(-0.5 * ((dx / (0.3 + width / 9)) ** 2 + (dy / (0.3 + height / 9)) ** 2))
            bump /= bump.max()
            own = bump > np.maximum(nearest[number, 0][near], 0.03)
            nearest[number, 0][near][own] = bump[own]
            if kind == IGNORED:
                heat_weight[number, 0][near][own] = term_weight[number][:, *near][:, own] = 0
                continue
            plane = heat[number, family_of_kind[kind]][near]
            np.maximum(plane, bump, out=plane)
            mass = float(bump.sum())
            heat_weight[number, 0][near][own] = (1 + bump * (3 / mass**0.5 - 1))[own]
            sizes = np.log(np.array([width, height]) * STRIDE / USUAL_SIZE)
            reach = 1 / max(width, height, 1)  # a shift matters in proportion to the ball
            for term, (value, scale) in enumerate(
                zip((dx, dy, *sizes), (reach, reach, 0.5, 0.5), strict=True)
            ):
                np.copyto(terms[number, term][near], value, where=own)
                np.copyto(term_weight[number, term][near], bump * (scale / mass), where=own)
    return FinderTargets(heat, heat_weight, terms, term_weight)


def _jittered(rng: Generator, boxes: Floats) -> Floats:
    sizes = boxes[:, 2:] - boxes[:, :2]
    spread = rng.uniform(0.03, 0.16, (len(boxes), 1))
    centers = boxes[:, :2] + sizes * (0.5 + rng.normal(0, spread, sizes.shape))
    return boxes_around(centers, sizes * np.exp(rng.normal(0, spread * 1.6)))


def judge_targets(
    rng: Generator, examples: Sequence[Example], grids: Floats, count: int
) -> JudgeTargets:
    """`count` crops: every ball once, and then the finder's most confident mistakes.

    `grids` is the finder's present output for these examples, so the judge always learns from the
    mistakes that it will have to catch.
    """
    found = []
    for example, grid in zip(examples, grids, strict=True):
        height, width = example.image.shape[:2]
        heats, proposed = zip(*peaks(grid, 0, 10), strict=True)
        truth = np.vstack([example.boxes, np.zeros(4)])  # the empty box stands for "no ball"
        boxes = clip_boxes(np.vstack([proposed, _jittered(rng, example.boxes)]), width, height)
        overlap, taken = box_iou(boxes, truth), set()
        matches, best = overlap.argmax(axis=1).tolist(), overlap.max(axis=1).tolist()
        for row in rng.permutation(len(boxes)).tolist():
            match, window = matches[row], Window.around(boxes[row].tolist())
            if best[row] < 0.2 and row < len(heats):
                found.append(
                    (heats[row] * rng.lognormal(0, 0.5), example, window, NO_BALL, [0.0] * 4)
                )
            elif best[row] > 0.3 and example.kinds[match] != IGNORED and match not in taken:
                taken.add(match)
                terms = window.encode(truth[match].tolist())
                found.append((np.inf, example, window, example.kinds[match] + 1, terms))
    found.sort(key=lambda candidate: -candidate[0])
    # One fixed count lets the CPU's convolution kernels be planned once.
    _, sources, windows, classes, box_terms = zip(
        *(found[k % len(found)] for k in range(count)), strict=True
    )
    crops = [
        cut_crops([each.image], [window]) for each, window in zip(sources, windows, strict=True)
    ]
    return JudgeTargets(np.concatenate(crops), np.array(classes), np.array(box_terms, np.float32))
