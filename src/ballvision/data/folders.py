"""A folder of photos and labels, read and checked."""

import os
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from ballvision.core.dataset import Sample
from ballvision.core.errors import InputError
from ballvision.data.archives import unpacked
from ballvision.data.formats.recognize import read_labels
from ballvision.data.labels import Claim, LabelledPhoto, Shape, truth_of
from ballvision.data.lookup import split_named
from ballvision.data.photos import photo_size, read_photo
from ballvision.data.splits import MANIFEST, SPLITS, Assignment
from ballvision.data.survey import Problem, Survey
from ballvision.data.text import NOTES
from ballvision.data.walk import files_under

_HAIR = 0.05  # of the photo's side: a box that passes the edge by less is clipped


class NoSuchSplitError(InputError):
    """The set is sound, but has no photo in the split."""


@dataclass(frozen=True)
class Collection:
    source: Path  # the folder or zip file
    root: Path  # where its files are
    photos: list[LabelledPhoto]
    unlabelled: list[Path]
    absent: list[str]  # photos that have labels, but are not here
    formats: list[str]
    split_origin: str
    problems: list[Problem]

    def shown(self, problem: Problem) -> Problem:
        """With a zip file's name in place of the scratch folder's."""
        message = problem.message
        if self.root != self.source:
            message = message.replace(str(self.root), str(self.source))
        return Problem(self.source / problem.file.relative_to(self.root), message)

    def checked(self) -> "Collection":
        if self.problems:
            more = len(self.problems) - 1
            rest = f" ({more} more: `ballvision data info` lists them)" if more else ""
            raise InputError(self.shown(self.problems[0]).message + rest)
        return self


def _fitted(claim: Claim, size: tuple[int, int], survey: Survey) -> list[Shape]:
    """The claim's shapes in the photo's pixels."""
    (width, height), shapes = size, []
    about = f"{claim.photo.name} is {width}x{height}"
    if claim.size and claim.size != size:
        raise ValueError(f"{about}, but is labelled as {claim.size[0]:g}x{claim.size[1]:g}")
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
            outline = None if shape.outline is None else shape.outline * (across, down)
            shapes.append(replace(shape, box=box, outline=outline))
    return shapes


def _agree(ours: list[Shape], theirs: list[Shape]) -> bool:
    """To within what formats round to, and in any order."""
    first, second = truth_of(ours), truth_of(theirs)
    apart = np.abs(first.xyxy[:, None] - second.xyxy).max(axis=-1)
    same = (apart <= 1.5) & (first.label[:, None] == second.label)
    return bool(same.any(axis=0).all() and same.any(axis=1).all())


def _unify_spellings(claims: list[Claim]) -> None:
    """Names that differ only in letter case become the commonest of them."""
    counts = Counter(shape.name for claim in claims for shape in claim.shapes)
    usual = {name.casefold(): name for name, _ in reversed(counts.most_common())}
    if len(usual) < len(counts):
        for claim in claims:
            claim.shapes[:] = [replace(s, name=usual[s.name.casefold()]) for s in claim.shapes]


def _checked_claims(survey: Survey) -> dict[Path, Claim]:
    """One claim for each photo, in its pixels and with its true size."""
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
                raise InputError(f"{claim.file} and {other.file} disagree on {claim.photo.name}")
            if any(shape.outline is not None for shape in claim.shapes):
                checked[claim.photo] = claim
    return checked


def read_collection(source: str | os.PathLike[str]) -> Collection:
    """Everything that a folder or zip file holds. Faults are listed, not raised.

    A photo that no label file mentions is never taken for "no ball". The exception is a folder
    that has a manifest and no label files, which is a set of photos without balls.
    """
    source = Path(source)
    if not source.exists():
        raise InputError(f"{source}: no such folder")
    root = source if source.is_dir() else unpacked(source)
    survey = Survey(root, list(files_under(root)))
    assignment = Assignment(survey)
    read_labels(survey)
    _unify_spellings(survey.claims)
    formats = sorted({claim.format for claim in survey.claims})
    texts = survey.with_suffix(".json", ".csv", ".txt", ".xml", ".labels")
    if not formats and assignment.origin == MANIFEST and all(NOTES.match(t.name) for t in texts):
        survey.claims += (Claim(photo, root / MANIFEST, "") for photo in assignment.splits)
    if not (survey.claims or survey.problems):
        cause = "found no labels for its photos" if survey.photos else "found no photos"
        hint = f"; labels name absent photos such as {min(survey.absent)}" if survey.absent else ""
        advice = "Name the folder that holds both the photos and their labels"
        survey.problems.append(Problem(root, f"{root}: {cause}{hint}. {advice}"))

    claimed = {claim.photo for claim in survey.claims}
    claims = _checked_claims(survey)
    photos = []
    for path, split in assignment.settle([p for p in survey.photos if p in claims]).items():
        width, height = map(int, claims[path].size or ())
        name, recording = path.relative_to(root).as_posix(), assignment.recordings[path]
        photos.append(
            LabelledPhoto(path, name, (width, height), claims[path].shapes, split, recording)
        )
    unlabelled = [photo for photo in survey.photos if photo not in claimed]
    absent = sorted(survey.absent)
    problems = sorted(dict.fromkeys(survey.problems), key=lambda problem: problem.file)
    return Collection(
        source, root, photos, unlabelled, absent, formats, assignment.origin, problems
    )


def open_dataset(source: str | os.PathLike[str], split: str = "all") -> list[Sample]:
    """The labelled photos of one split: train, val, test or all."""
    wanted = "all" if split.lower() == "all" else split_named(split)
    if wanted is None:
        raise InputError(f"unknown split {split!r}: expected train, val, test or all")
    photos = read_collection(source).checked().photos
    chosen = [photo for photo in photos if wanted in ("all", photo.split)]
    if not chosen:
        present = ", ".join([*(s for s in SPLITS if any(p.split == s for p in photos)), "all"])
        raise NoSuchSplitError(
            f"{source}: no labelled photo is in the split '{split}'. It has: {present}"
        )
    return [Sample(photo.name, partial(read_photo, photo.path), photo.truth) for photo in chosen]
