"""Adding cut-out balls, and decoys made of them, to a tile whose pixels may be changed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ballvision.augmentation.paste import Cutout, decoy, partly_hidden, paste, rolled
from ballvision.core.arrays import Floats
from ballvision.core.geometry import box_area, box_intersection, boxes_around
from ballvision.scenes.colors import log_uniform, pick
from ballvision.training.examples import Example

_TOUCHING_SHARE = 0.5  # of the balls pasted into a tile that already has one
_LARGEST_PASTE = 300  # pixels: more than a tile, as a ball in the gripper overfills the frame


def _hidden_areas(tile: Example, center: Floats, size: float) -> Floats:
    """Of each of the tile's balls, by a paste there."""
    return box_intersection(boxes_around(center[None], np.full((1, 2), size)), tile.boxes)


@dataclass(frozen=True)
class Paster:
    balls: Sequence[Cutout]
    kinds: Sequence[str]  # the balls' labels, in the net's order
    decoy_share: float  # of tiles
    rolled_share: float  # of pasted balls
    hidden_share: float

    def _placement(self, rng: Generator, tile: Example) -> tuple[Cutout, float, Floats]:
        ball = pick(rng, self.balls)
        size = log_uniform(rng, 9, min(_LARGEST_PASTE, 2.5 * max(ball.patch.shape)))
        return ball, size, rng.uniform(0.05, 0.95, 2) * tile.image.shape[1::-1]

    def add_decoy(self, rng: Generator, tile: Example) -> None:
        if not self.balls or rng.random() >= self.decoy_share:
            return
        ball, size, center = self._placement(rng, tile)
        if not _hidden_areas(tile, center, size).any():
            paste(rng, tile.image, decoy(rng, ball), center, size)

    def with_ball(self, rng: Generator, tile: Example) -> Example:
        """The new ball comes last. There is none if it would hide another."""
        if not self.balls:
            return tile
        ball, size, center = self._placement(rng, tile)
        if rng.random() < self.rolled_share:  # mostly a little: light comes from above
            ball = rolled(ball, rng.uniform(-180, 180) if rng.random() < 0.4 else rng.normal(0, 20))
        if size > 14 and rng.random() < self.hidden_share:
            ball = partly_hidden(rng, ball)
        if len(tile.boxes) and rng.random() < _TOUCHING_SHARE:
            # Balls that touch are rare in photos, and a net that saw few gives them one box.
            other, angle = rng.choice(tile.boxes), rng.uniform(-0.3, np.pi + 0.3)
            size = min(size * 3, max(9, (other[2:] - other[:2]).max() * rng.uniform(0.9, 1.3)))
            reach = size * rng.uniform(0.5, 1) * np.array([np.cos(angle), np.sin(angle)])
            center = ((other[:2] + other[2:]) / 2 + reach).clip(0, tile.image.shape[1::-1])
        most_hidden = 0.6 * np.minimum(box_area(tile.boxes), size**2)
        if (_hidden_areas(tile, center, size) > most_hidden).any():
            return tile
        box = paste(rng, tile.image, ball, center, size)
        kinds = np.array([*tile.kinds.tolist(), self.kinds.index(ball.label)])
        return Example(tile.image, np.vstack([tile.boxes, np.float32(box)]), kinds)
