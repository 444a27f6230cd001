"""What a training batch is drawn from."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from ballvision.augmentation.paste import Cutout, cutouts
from ballvision.core.detections import Detections
from ballvision.core.geometry import box_area
from ballvision.scenes.colors import pick
from ballvision.training.augment import (
    degraded,
    oversharpened,
    photo_tile,
    scene_tile,
    shaken,
    vary,
)
from ballvision.training.bank import Bank
from ballvision.training.examples import IGNORED, Example, least_contrast_in_clutter, rim_contrast
from ballvision.training.kinds import KINDS
from ballvision.training.negatives import dyed, turned
from ballvision.training.pasting import Paster

_PHOTO_SHARE = 0.29
_PASTE_INTO_PHOTOS, _PASTE_INTO_SCENES, _DECOY_SHARE = 0.45, 0.12, 0.12  # of tiles
_SAMPLED_SCENES, _BALLS_OF_A_KIND = 4000, 300
_LEAST_CUTOUT, _LEAST_PASTE = 24, 12  # pixels


def _balls_in(examples: Iterable[Example], rng: Generator) -> Iterator[Cutout]:
    """Equally many of each kind that the examples show."""
    by_label: dict[str, list[Cutout]] = {}
    for each in examples:
        labels = ["" if kind == IGNORED else KINDS[kind] for kind in each.kinds]
        for ball in cutouts(each.image, Detections.certain(each.boxes, labels)):
            if ball.label and len(ball.patch) >= _LEAST_CUTOUT:
                by_label.setdefault(ball.label, []).append(ball)
    return (pick(rng, balls) for balls in by_label.values() for _ in range(_BALLS_OF_A_KIND))


class Mixture:
    """Pasting puts real balls in rendered places, and shows real clutter with a ball too."""

    def __init__(self, bank: Bank, photos: list[Example]) -> None:
        self._bank, self._photos, rng = bank, photos, np.random.default_rng(0)
        scenes = (bank.draw(rng) for _ in range(_SAMPLED_SCENES))
        balls = [*_balls_in(scenes, rng), *_balls_in(photos, rng)]
        self._paster = Paster(balls, KINDS, _DECOY_SHARE, rolled_share=0.3, hidden_share=0.1)

    def __call__(self, rng: Generator) -> Example:
        is_real = bool(self._photos) and rng.random() < _PHOTO_SHARE
        tile = self._real_tile(rng) if is_real else scene_tile(rng, self._bank.draw(rng))
        tile = self._pasted(rng, tile, _PASTE_INTO_PHOTOS if is_real else _PASTE_INTO_SCENES)
        image = oversharpened(rng, tile.image)
        # Blurring a speck would teach the net that every blur is a ball.
        if rng.random() < 0.6 and (box_area(tile.boxes) > 12**2).all():
            image = shaken(rng, degraded(rng, image))
        any_hue = is_real and not len(tile.boxes) and rng.random() < 0.25
        return vary(rng, replace(tile, image=image), any_hue)

    def _real_tile(self, rng: Generator) -> Example:
        tile = photo_tile(rng, pick(rng, self._photos))
        if len(tile.boxes):
            return tile
        image = turned(rng, tile.image) if rng.random() < 0.6 else tile.image
        return replace(tile, image=dyed(rng, image) if rng.random() < 0.5 else image)

    def _pasted(self, rng: Generator, tile: Example, share: float) -> Example:
        self._paster.add_decoy(rng, tile)
        if rng.random() > share or (pasted := self._paster.with_ball(rng, tile)) is tile:
            return tile
        box = pasted.boxes[-1]
        size = (box[2:] - box[:2]).max()
        if size < _LEAST_PASTE or rim_contrast(pasted.image, box) < least_contrast_in_clutter(size):
            pasted.kinds[-1] = IGNORED
        return pasted
