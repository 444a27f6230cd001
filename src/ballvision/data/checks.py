"""Holding what label files claim against the photos, and against each other."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from ballvision.core.errors import InputError
from ballvision.data.labels import Claim, Shape, truth_of
from ballvision.data.photos import photo_size
from ballvision.data.survey import Survey

_WITH_POINTS = ("points", "labelme", "vgg")
_MOST_SHAPES = 2000  # two files' shapes for a photo are compared in pairs
_HAIR = 0.05  # of the photo's side: a box that passes the edge by less is clipped


def _fitted(claim: Claim, size: tuple[int, int], survey: Survey) -> list[Shape]:
    """The claim's shapes in the photo's pixels."""
    (width, height), shapes = size, []
    about = f"{claim.photo.name} is {width}x{height}"
    if claim.size and claim.size != size:
        raise ValueError(f"{about}, but is labelled as {claim.size[0]:g}x{claim.size[1]:g}")
    if len(claim.shapes) > _MOST_SHAPES:
        raise ValueError(f"over the limit of {_MOST_SHAPES:,} shapes for {claim.photo.name}")
    across, down = size if claim.relative else (1, 1)
    for shape in claim.shapes:
        left, right = shape.box[0] * across, shape.box[2] * across
        top, bottom = shape.box[1] * down, shape.box[3] * down
        box = (max(left, 0), max(top, 0), min(right, width), min(bottom, height))
        beyond = max(-left / width, -top / height, right / width - 1, bottom / height - 1)
        with survey.reading(claim.file):
            if box[2] < box[0] or box[3] < box[1] or (beyond > _HAIR and not shape.is_round):
                written = np.round([left, top, right, bottom], 1).tolist()
                raise ValueError(f"{about}, and the box {written} is reversed or outside it")
            is_speck = max(right - left, bottom - top) < 1
            if is_speck and not (shape.is_point and claim.format in _WITH_POINTS):
                raise ValueError(f"{about}, and its {shape.name} is smaller than a pixel")
            outline = None if shape.outline is None else shape.outline * (across, down)
            shapes.append(replace(shape, box=box, outline=outline))
    return shapes


def _agree(ours: list[Shape], theirs: list[Shape]) -> bool:
    """To within what formats round to, and in any order."""
    first, second = truth_of(ours), truth_of(theirs)
    apart = np.abs(first.xyxy[:, None] - second.xyxy).max(axis=-1)
    same = (apart <= 1.5) & (first.label[:, None] == second.label)
    return bool(same.any(axis=0).all() and same.any(axis=1).all())


def _described(shapes: list[Shape]) -> str:
    boxes = (f"'{shape.name}' at {[round(edge) for edge in shape.box]}" for shape in shapes[:4])
    return (" and ".join(boxes) or "nothing") + (" and more" if shapes[4:] else "")


def _unify_spellings(claims: list[Claim]) -> None:
    """Names that differ only in letter case become the commonest of them."""
    counts = Counter(shape.name for claim in claims for shape in claim.shapes)
    usual = {name.casefold(): name for name, _ in reversed(counts.most_common())}
    if len(usual) < len(counts):
        for claim in claims:
            claim.shapes[:] = [replace(s, name=usual[s.name.casefold()]) for s in claim.shapes]


def checked_claims(survey: Survey) -> dict[Path, Claim]:
    """One claim for each photo, in its pixels and with its true size."""
    _unify_spellings(survey.claims)
    checked: dict[Path, Claim] = {}
    while survey.claims:
        claim, size = survey.claims.pop(), None
        with survey.reading(claim.photo):
            size = photo_size(claim.photo)
        if size is None:
            continue
        with survey.reading(claim.file):
            claim = replace(claim, shapes=_fitted(claim, size, survey), size=size, relative=False)
            other = checked.setdefault(claim.photo, claim)
            if other is not claim and not _agree(claim.shapes, other.shapes):
                raise InputError(
                    f"{claim.file} and {other.file} disagree on {claim.photo.name}: "
                    f"{_described(claim.shapes)}, against {_described(other.shapes)}"
                )
            if any(shape.outline is not None for shape in claim.shapes):
                checked[claim.photo] = claim
    return checked
