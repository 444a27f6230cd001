"""Matching the class names in people's labels to the labels that a model gives."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ballvision.core.dataset import ANY_BALL, Dataset, Sample
from ballvision.core.detections import Detections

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
    plain = ["0"] if list(names) == ["0"] else _PLAIN_BALL
    by_key = dict.fromkeys(plain, ANY_BALL) | {_key(label): label for label in labels}
    return {name: by_key[_key(name)] for name in names if _key(name) in by_key}


def relabel(dataset: Dataset, mapping: Mapping[str, str]) -> list[Sample]:
    """Rename the classes in `mapping` and drop the others."""
    renamed = []
    for sample in dataset:
        kept = sample.truth[[row for row, name in enumerate(sample.truth.label) if name in mapping]]
        truth = Detections.certain(kept.xyxy, [mapping[name] for name in kept.label])
        renamed.append(replace(sample, truth=truth))
    return renamed
