"""What a paper's net trains on: a user's photos under Keča's augmentation, cut into squares."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.random import Generator

from ballvision.augmentation.keca import TRAINING
from ballvision.augmentation.picture import Picture
from ballvision.data.labels import LabelledPhoto
from ballvision.data.photos import read_reduced
from ballvision.detectors.grid import fit_within
from ballvision.scenes.colors import pick

_HELD_BYTES = 1_500_000_000
_BALL_SHARE = 0.7  # of tiles, that are placed over a ball


def picture_at(photo: LabelledPhoto, side: int) -> Picture:
    image = fit_within(read_reduced(photo.path, side)[0], side)
    scale = np.divide(image.shape[1::-1], photo.size)
    shapes = [
        replace(
            shape,
            box=tuple(shape.box * np.tile(scale, 2)),
            outline=None if shape.outline is None else shape.outline * scale,
        )
        for shape in photo.shapes
    ]
    return Picture.from_shapes(image, shapes)


class PaperTiles:
    def __init__(self, photos: Sequence[LabelledPhoto], input_size: int, tile_size: int) -> None:
        self._photos, self._tile = photos, tile_size
        planes = 3 + np.mean([len(photo.shapes) for photo in photos])
        held = lru_cache(int(_HELD_BYTES / (planes * input_size**2)))
        self._picture = held(lambda index: picture_at(photos[index], input_size))

    def __call__(self, rng: Generator) -> Picture:
        picture = TRAINING(rng, self._picture(int(rng.integers(len(self._photos)))))
        room = np.maximum(np.subtract(picture.image.shape[1::-1], self._tile), 0)
        corner = rng.random(2) * room
        if len(picture.truth) and rng.random() < _BALL_SHARE:
            center = pick(rng, list(picture.truth.center))
            corner = (center - rng.uniform(0.1, 0.9, 2) * self._tile).clip(0, room)
        left, top = corner.round().astype(int).tolist()
        part = np.s_[top : top + self._tile, left : left + self._tile]
        image, masks = picture.image[part], picture.masks[:, *part]
        missing = [(0, self._tile - side) for side in image.shape[:2]]
        return Picture.from_masks(
            np.pad(image, [*missing, (0, 0)]),
            np.pad(masks, [(0, 0), *missing]),
            picture.truth.label,
        )
