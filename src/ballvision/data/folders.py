"""A folder of photos and labels, read and checked."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ballvision.core.dataset import Sample
from ballvision.core.errors import InputError
from ballvision.data.archives import unpacked
from ballvision.data.checks import checked_claims
from ballvision.data.formats.recognize import FORMAT_NAMES, read_labels
from ballvision.data.labels import Claim, LabelledPhoto
from ballvision.data.lookup import split_named
from ballvision.data.photos import read_photo
from ballvision.data.splits import MANIFEST, SPLITS, Assignment
from ballvision.data.survey import Problem, Survey
from ballvision.data.text import NOTES
from ballvision.data.walk import files_under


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
    read_labels(survey)
    assignment = Assignment(survey)
    formats = sorted({claim.format for claim in survey.claims})
    texts = survey.with_suffix(".json", ".csv", ".txt", ".xml", ".labels", ".zip")
    if not formats and assignment.origin == MANIFEST and all(NOTES.match(t.name) for t in texts):
        survey.claims += (Claim(photo, root / MANIFEST, "") for photo in assignment.stated)
    if not (survey.claims or survey.problems):
        cause = "found no labels for its photos" if survey.photos else "found no photos"
        example = min(survey.absent, default="")
        hint = f"; labels name absent photos such as {example:.200}" if example else ""
        advice = f"Expected one folder that holds both, with labels as {FORMAT_NAMES}"
        survey.problems.append(Problem(root, f"{root}: {cause}{hint}. {advice}"))
    if (
        formats == ["coco"]
        and assignment.origin != MANIFEST
        and not survey.problems
        and not any(c.shapes for c in survey.claims)
    ):
        file = survey.claims[0].file
        survey.problems.append(Problem(file, f"{file}: it lists photos, but labels nothing"))

    claimed = {claim.photo for claim in survey.claims}
    claims = checked_claims(survey)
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
