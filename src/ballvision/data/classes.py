"""Picking and renaming the classes in people's labels, and matching them to a model's."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from ballvision.core.dataset import ANY_BALL, Dataset, Sample
from ballvision.core.detections import Detections
from ballvision.core.errors import InputError
from ballvision.data.labels import LabelledPhoto

_PLAIN_BALL = ("", "bola", "sports")  # "ball", the same in Indonesian, and COCO's "sports ball"


def _key(name: str) -> str:
    return re.sub(r"[\W_]|balls?$", "", name.lower().replace("football", "soccer").strip())


def class_names(dataset: Dataset) -> list[str]:
    return sorted({name for sample in dataset for name in sample.truth.label.tolist()})


def match_classes(names: Sequence[str], labels: Sequence[str]) -> dict[str, str]:
    """The label that each class name stands for, where there is one.

    Case, punctuation and a final "ball" do not count. A plain "ball" is any of them, and so is a
    set's only class if it has no name.
    """
    plain = list(names) if len(names) == 1 and names[0].isdigit() else _PLAIN_BALL
    by_key = dict.fromkeys(plain, ANY_BALL) | {_key(label): label for label in labels}
    matched = {name: by_key[_key(name)] for name in names if _key(name) in by_key}
    return matched | {name: name for name in names if name in labels}


def parse_renames(renames: Sequence[str]) -> dict[str, str]:
    """From OLD=NEW, with OLD in lower case."""
    pairs = [[part.strip() for part in rename.rpartition("=")[::2]] for rename in renames]
    for rename, pair in zip(renames, pairs, strict=True):
        if not all(pair):
            raise InputError(f"--rename {rename}: expected OLD=NEW")
    return {old.lower(): new for old, new in pairs}


def require_classes(wanted: Iterable[str], names: Sequence[str]) -> None:
    if unknown := {name.lower() for name in wanted} - {name.lower() for name in names}:
        raise InputError(f"there is no class {min(unknown)}: the labels are {', '.join(names)}")


def choose_classes(
    photos: Sequence[LabelledPhoto], picks: Sequence[str], renames: Sequence[str]
) -> list[LabelledPhoto]:
    """Keep the picked classes, by their old or new names, or all if none is picked."""
    names = sorted({shape.name for photo in photos for shape in photo.shapes})
    new_names, picked = parse_renames(renames), {pick.lower() for pick in picks}
    require_classes(new_names, names)
    require_classes(picked, [*names, *new_names.values()])
    mapping = {name: new_names.get(name.lower(), name) for name in names}
    if picked:
        mapping = {old: new for old, new in mapping.items() if {old.lower(), new.lower()} & picked}
    return [
        replace(
            photo,
            shapes=[replace(s, name=mapping[s.name]) for s in photo.shapes if s.name in mapping],
        )
        for photo in photos
    ]


def relabel(dataset: Dataset, mapping: Mapping[str, str]) -> list[Sample]:
    """Rename the classes in `mapping` and drop the others."""
    renamed = []
    for sample in dataset:
        kept = sample.truth[[row for row, name in enumerate(sample.truth.label) if name in mapping]]
        truth = Detections.certain(kept.xyxy, [mapping[name] for name in kept.label])
        renamed.append(replace(sample, truth=truth))
    return renamed
