"""What a training batch is drawn from."""

from dataclasses import dataclass, replace

import cv2
from numpy.random import Generator

from ballvision.scenes.colors import pick
from ballvision.training.augment import photo_tile, scene_tile, vary
from ballvision.training.bank import Bank
from ballvision.training.examples import Example


@dataclass(frozen=True)
class Mixture:
    bank: Bank
    photos: list[Example]
    photo_share: float = 0.24

    def __call__(self, rng: Generator) -> Example:
        if not self.photos or rng.random() > self.photo_share:
            return vary(rng, scene_tile(rng, self.bank.draw(rng)))
        photo = pick(rng, self.photos)
        if not len(photo.boxes) and rng.random() < 0.3:
            photo = replace(photo, image=cv2.transpose(photo.image))
        tile = photo_tile(rng, photo)
        return vary(rng, tile, any_hue=not len(tile.boxes) and rng.random() < 0.5)
