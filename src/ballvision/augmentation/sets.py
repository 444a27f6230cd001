"""Data sets that have masks: labelled folders, rendered scenes and seeded variations of them."""

import os
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import overload

import numpy as np
from numpy.random import Generator

from ballvision.augmentation.picture import Picture
from ballvision.core.arrays import Image
from ballvision.core.dataset import Sample
from ballvision.data.folders import open_dataset, read_collection
from ballvision.data.labels import LabelledPhoto
from ballvision.data.photos import read_photo
from ballvision.scenes.sampling import random_rendering

Loader = Callable[[], Picture]
Transform = Callable[[Generator, Picture], Picture]


class PictureSet(Sequence[Sample]):
    """A `Dataset` whose `picture(index)` has the masks too. Pictures are made on demand."""

    def __init__(self, named_loaders: Iterable[tuple[str, Loader]]) -> None:
        self._entries = list(named_loaders)
        self._latest: tuple[Loader, Image] | None = None

    def __len__(self) -> int:
        return len(self._entries)

    @overload
    def __getitem__(self, index: int) -> Sample: ...
    @overload
    def __getitem__(self, index: slice) -> "PictureSet": ...
    def __getitem__(self, index: int | slice) -> "Sample | PictureSet":
        if isinstance(index, slice):
            return PictureSet(self._entries[index])
        name, load = self._entries[index]
        picture = load()
        self._latest = load, picture.image
        return Sample(name, partial(self._image, load), picture.truth)

    def _image(self, load: Loader) -> Image:
        """Scoring holds on to every sample, so only the latest one's image stays in memory."""
        latest = self._latest
        return latest[1].copy() if latest and latest[0] is load else load().image

    def picture(self, index: int) -> Picture:
        return self._entries[index][1]()

    def augmented(self, transform: Transform, seed: int) -> "PictureSet":
        """One fixed variation of each picture, which depends only on the seed and its name."""
        return PictureSet(
            (name, partial(_varied, load, transform, (seed, zlib.crc32(os.fsencode(name)))))
            for name, load in self._entries
        )


def open_pictures(
    source: str | os.PathLike[str], split: str = "all", classes: Mapping[str, str] | None = None
) -> PictureSet:
    """One split of a labelled folder. `classes` renames the classes in it and drops the others."""
    names = {sample.name for sample in open_dataset(source, split)}
    photos = (photo for photo in read_collection(source).photos if photo.name in names)
    return PictureSet((photo.name, partial(_read, photo, classes)) for photo in photos)


def rendered_pictures(
    rng: Generator, count: int, place: str = "rescue", size: tuple[int, int] = (640, 480)
) -> PictureSet:
    """Random scenes, which are rendered now and kept in memory."""
    shots = (random_rendering(rng, place, size) for _ in range(count))
    pictures = (Picture(shot.image, shot.truth, shot.masks) for shot in shots)
    return PictureSet((f"{place}-{n}", partial(deepcopy, each)) for n, each in enumerate(pictures))


def _read(photo: LabelledPhoto, classes: Mapping[str, str] | None) -> Picture:
    shapes = photo.shapes
    if classes is not None:
        shapes = [replace(each, name=classes[each.name]) for each in shapes if each.name in classes]
    return Picture.from_shapes(read_photo(photo.path), shapes)


def _varied(load: Loader, transform: Transform, seed: tuple[int, int]) -> Picture:
    return transform(np.random.default_rng(seed), load())
