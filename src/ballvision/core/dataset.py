"""Labelled photos, read on demand."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ballvision.core.arrays import Image
from ballvision.core.detections import Detections

ANY_BALL = "any ball"  # the label of a ball whose kind is not stated


@dataclass(frozen=True, eq=False)
class Sample:
    name: str
    image: Callable[[], Image]
    truth: Detections  # a ball labelled by a point alone has a box of no size


Dataset = Sequence[Sample]
Item = TypeVar("Item")


def evenly_spaced(items: Sequence[Item], most: int) -> list[Item]:
    count = min(most, len(items))
    return [items[place * len(items) // count] for place in range(count)]
