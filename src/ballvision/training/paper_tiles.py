"""What a paper's net trains on: a user's photos under Keča's augmentation, cut into squares."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np
from numpy.random import Generator

from ballvision.augmentation.keca import TRAINING
from ballvision.augmentation.mosaic import mosaic
from ballvision.augmentation.picture import Picture
from ballvision.core.recipes import PixelNetwork, Recipe, SsdLite, YoloV5
from ballvision.data.labels import LabelledPhoto
from ballvision.data.photos import read_reduced
from ballvision.detectors.grid import fit_within
from ballvision.nets.pixel import FIELD
from ballvision.scenes.colors import pick
from ballvision.scenes.trials import empty_pitch

_HELD_BYTES = 1_500_000_000
_BALL_SHARE = 0.7  # of tiles, that are placed over a ball
_PITCH_SHARE, _PITCHES = 0.12, 100
_MOSAIC_ZOOM = (0.6, 1.4)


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


@cache
def _pitch(number: int, side: int) -> Picture:
    """Real photos have no labelled field."""
    image, field = empty_pitch(np.random.default_rng(number), side)
    return Picture.from_masks(image, field[None], [FIELD])


class PaperTiles:
    def __init__(self, photos: Sequence[LabelledPhoto], recipe: Recipe, input_size: int) -> None:
        self._photos, self._net = photos, recipe.net
        self._tile = recipe.tile_size if recipe.tile_size < recipe.input_size else input_size
        self._size = input_size
        planes = 3 + np.mean([len(photo.shapes) for photo in photos])
        held = lru_cache(int(_HELD_BYTES / (planes * input_size**2)))
        self._picture = held(lambda index: picture_at(photos[index], input_size))

    def _whole(self, rng: Generator) -> Picture:
        def any_picture() -> Picture:
            return self._picture(int(rng.integers(len(self._photos))))

        if isinstance(self._net, PixelNetwork) and rng.random() < _PITCH_SHARE:
            return _pitch(int(rng.integers(_PITCHES)), self._tile)
        if isinstance(self._net, YoloV5 | SsdLite):
            four = [any_picture() for _ in range(4)]
            return TRAINING(rng, mosaic(rng, four, (self._size, self._size), _MOSAIC_ZOOM))
        return TRAINING(rng, any_picture())

    def __call__(self, rng: Generator) -> Picture:
        picture = self._whole(rng)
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
