"""Labelled photos, read on demand."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ballvision.core.arrays import Image
from ballvision.core.detections import Detections


@dataclass(frozen=True, eq=False)
class Sample:
    name: str
    image: Callable[[], Image]
    truth: Detections  # a ball labelled by a point alone has a box of no size


Dataset = Sequence[Sample]
