"""What a training batch is drawn from."""

from dataclasses import dataclass, replace

from numpy.random import Generator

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
from ballvision.training.examples import Example
from ballvision.training.negatives import dyed, turned


@dataclass(frozen=True)
class Mixture:
    bank: Bank
    photos: list[Example]
    photo_share: float = 0.27

    def __call__(self, rng: Generator) -> Example:
        is_real = bool(self.photos) and rng.random() < self.photo_share
        tile = self._real_tile(rng) if is_real else scene_tile(rng, self.bank.draw(rng))
        image = oversharpened(rng, tile.image)
        # Blurring a speck would teach the net that every blur is a ball.
        if rng.random() < 0.6 and (box_area(tile.boxes) > 12**2).all():
            image = shaken(rng, degraded(rng, image))
        any_hue = is_real and not len(tile.boxes) and rng.random() < 0.25
        return vary(rng, replace(tile, image=image), any_hue)

    def _real_tile(self, rng: Generator) -> Example:
        tile = photo_tile(rng, pick(rng, self.photos))
        if len(tile.boxes):
            return tile
        image = turned(rng, tile.image) if rng.random() < 0.6 else tile.image
        return replace(tile, image=dyed(rng, image) if rng.random() < 0.5 else image)
