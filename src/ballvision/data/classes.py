"""Matching the class names in people's labels to the labels that a model gives."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ballvision.core.dataset import Dataset, Sample
from ballvision.core.detections import Detections

_PLAIN_BALL = ("", "bola", "0")  # "ball", the same in Indonesian, and YOLO's first unnamed class


def _key(name: str) -> str:
    return re.sub(r"[\W_]|balls?$", "", name.lower().replace("football", "soccer").strip())


def class_names(dataset: Dataset) -> list[str]:
    return sorted({name for sample in dataset for name in sample.truth.label.tolist()})


def match_classes(names: Sequence[str], labels: Sequence[str]) -> dict[str, str]:
    """The label that each class name stands for, where there is one.

    Case, punctuation and a final "ball" do not count. A plain "ball" is a model's only label, or
    else its `soccer`.
    """
    by_key = {_key(label): label for label in labels}
    if plain := labels[0] if len(labels) == 1 else by_key.get("soccer"):
        by_key = dict.fromkeys(_PLAIN_BALL, plain) | by_key
    return {name: by_key[_key(name)] for name in names if _key(name) in by_key}


def relabel(dataset: Dataset, mapping: Mapping[str, str]) -> list[Sample]:
    """Rename the classes in `mapping` and drop the others."""
    renamed = []
    for sample in dataset:
        kept = sample.truth[[row for row, name in enumerate(sample.truth.label) if name in mapping]]
        truth = Detections.certain(kept.xyxy, [mapping[name] for name in kept.label])
        renamed.append(replace(sample, truth=truth))
    return renamed
