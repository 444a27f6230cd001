"""What a fine-tuning batch is drawn from: a user's photos, and scenes rendered around them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from numpy.random import Generator

from ballvision.augmentation.paste import cutouts
from ballvision.scenes.colors import pick
from ballvision.training.augment import degraded, level_tile, scene_tile, shaken, vary
from ballvision.training.bank import rendered_examples
from ballvision.training.examples import IGNORED, Example
from ballvision.training.own_photos import OwnPhotos
from ballvision.training.pasting import Paster
from ballvision.training.pool import Pool
from ballvision.training.real_photos import without_balls

_PHOTO_BYTES, _SCENE_BYTES = 1_500_000_000, 500_000_000
_DECOY_SHARE = 0.3
_SAMPLED_PHOTOS = 300  # that balls and backdrops are cut from


@dataclass(frozen=True)
class _Recipe:
    photo_share: float  # of tiles; the rest are rendered
    paste_share: float  # of tiles
    most_pastes: int  # in one tile
    rolled_share: float = 0  # of pastes
    hidden_share: float = 0  # of pastes
    degrades: bool = False


# Rendered scenes show a familiar ball in every pose and light, and more pastes only add false
# alarms. A new ball is in none of them, so pastes have to supply that variety.
_FAMILIAR = _Recipe(photo_share=0.6, paste_share=0.3, most_pastes=1)
_NEW = _Recipe(0.4, 0.7, most_pastes=3, rolled_share=0.5, hidden_share=0.2, degrades=True)


def _photo_source(own: OwnPhotos, rng: Generator) -> Iterator[list[Example]]:
    """Each photo once if all fit in memory, and otherwise round and round."""
    photos, size = own.splits["train"], 0
    while size == 0 or size > _PHOTO_BYTES:
        for index in rng.permutation(len(photos)):
            levels = own.levels(photos[index])
            size += sum(level.image.nbytes for level in levels)
            yield levels


class OwnMixture:
    def __init__(
        self, own: OwnPhotos, rendered_classes: Sequence[int | None], rng: Generator, seconds: float
    ) -> None:
        """Takes about `seconds` to get ready, or less."""
        is_familiar = set(range(len(own.classes))) <= set(rendered_classes)
        self._recipe = recipe = _FAMILIAR if is_familiar else _NEW
        self._photos = Pool(_photo_source(own, rng), 0.15, _PHOTO_BYTES)
        self._photos.fill(seconds * 0.8)
        sampled = list(islice(self._photos.items, _SAMPLED_PHOTOS))
        balls = [
            ball for sharp, *_ in sampled for ball in cutouts(sharp.image, own.truth_in(sharp))
        ]
        self._paster = Paster(
            balls, own.classes, _DECOY_SHARE, recipe.rolled_share, recipe.hidden_share
        )
        backdrops = without_balls([levels[1] for levels in sampled])
        scenes = ([_recast(e, rendered_classes)] for e in rendered_examples(rng, backdrops))
        self._scenes = Pool(scenes, 0.08, _SCENE_BYTES)
        self._scenes.fill(seconds * 0.2)

    def __call__(self, rng: Generator) -> Example:
        if rng.random() < self._recipe.photo_share:
            sharpest, main, *coarse = self._photos.draw(rng)
            tile = level_tile(rng, pick(rng, (main, main, main, main, sharpest, *coarse)))
        else:
            tile = scene_tile(rng, self._scenes.draw(rng)[0])
        self._paster.add_decoy(rng, tile)
        if rng.random() < self._recipe.paste_share:
            for _ in range(rng.integers(self._recipe.most_pastes) + 1):
                tile = self._paster.with_ball(rng, tile)
        image = degraded(rng, tile.image) if self._recipe.degrades else tile.image
        return vary(rng, replace(tile, image=shaken(rng, image)))


def _recast(example: Example, classes: Sequence[int | None]) -> Example:
    kinds = [kind if kind == IGNORED else classes[kind] for kind in example.kinds.tolist()]
    kept = [row for row, kind in enumerate(kinds) if kind is not None]
    return Example(example.image, example.boxes[kept], np.array([kinds[r] for r in kept], int))
