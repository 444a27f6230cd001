"""How close the proposals come to labels that exist already."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ballvision.core.arrays import Floats
from ballvision.core.errors import InputError
from ballvision.core.geometry import box_iou, clip_boxes
from ballvision.data.folders import read_collection
from ballvision.data.labels import LabelledPhoto, truth_of
from ballvision.data.lookup import split_named
from ballvision.labelling.proposals import Model, Picture, Proposer

SAME_BALL, GOOD_ENOUGH = 0.5, 0.75  # IoU of the boxes


@dataclass(frozen=True)
class Review:
    """What a person would have had to do to one photo's proposals."""

    doubt: float
    before: list[float]  # for each ball that was found, the IoU of the detector's box
    after: list[float]  # and that of the fitted outline's box
    corrected: int  # found, but too loose or in the wrong class
    added: int
    deleted: int

    @property
    def changes(self) -> int:
        return self.corrected + self.added + self.deleted


def _review(proposer: Proposer, photo: LabelledPhoto, wanted: set[str]) -> Review:
    picture = Picture.read(photo.path)
    truth = truth_of([shape for shape in photo.shapes if shape.name.casefold() in wanted])
    guesses = proposer.guesses(picture)
    proposals = proposer.proposals(picture, guesses)
    free: Floats = np.ones(len(truth))
    before, after, corrected = [], [], 0
    for proposal in proposals:
        boxes = clip_boxes(np.array([proposal.detected, proposal.fitted]), *picture.size)
        detected, fitted = box_iou(boxes, truth.xyxy) * free
        if detected.max(initial=0) >= SAME_BALL:
            free[row := detected.argmax()] = 0
            before.append(float(detected[row]))
            after.append(float(fitted[row]))
            is_misnamed = proposal.name.casefold() != truth.label[row].casefold()
            corrected += is_misnamed or after[-1] < GOOD_ENOUGH
    added, deleted = len(truth) - len(after), len(proposals) - len(after)
    return Review(proposer.doubt(guesses), before, after, corrected, added, deleted)


def review(
    source: str | os.PathLike[str],
    model: Model = "all",
    classes: Sequence[str] | None = None,
    split: str = "all",
) -> list[Review]:
    """One for each labelled photo, least certain first. Only `classes` count, if given."""
    photos = [
        photo
        for photo in read_collection(source).checked().photos
        if (split == "all" or photo.split == split_named(split))
        and not any(shape.is_point for shape in photo.shapes)
    ]
    if not photos:
        raise InputError(f"{source}: no photo in the split '{split}' has boxes or outlines")
    names = sorted({shape.name for photo in photos for shape in photo.shapes})
    classes = [classes] if isinstance(classes, str) else classes
    proposer = Proposer(model, classes or names)
    wanted = {name.casefold() for name in proposer.classes}
    reviews = [_review(proposer, photo, wanted) for photo in photos]
    return sorted(reviews, key=lambda each: -each.doubt)


def summary(reviews: Sequence[Review]) -> str:
    before, after = (
        np.concatenate(ious) for ious in zip(*((r.before, r.after) for r in reviews), strict=True)
    )
    changes = np.array([(each.corrected, each.added, each.deleted) for each in reviews])
    corrected, added, deleted = map(int, changes.sum(axis=0))
    balls, touched = len(after) + added, sum(each.changes > 0 for each in reviews)
    lines = [f"{len(reviews)} photos, {balls} balls, {len(after)} of them proposed"]
    if len(after):
        lines.append(
            f"Mean IoU: {before.mean():.3f} before the circle fit, {after.mean():.3f} after"
        )
    lines += [
        f"To do: correct {corrected}, add {added}, delete {deleted}",
        f"Balls that need a correction or a click: {(corrected + added) / max(balls, 1):.0%}",
        f"Photos that need any change: {touched / len(reviews):.0%}",
    ]
    return "\n".join(lines)
