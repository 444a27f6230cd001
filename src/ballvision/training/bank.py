"""Rendered scenes on disk. Rendering one costs ten times as much as training on it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.random import Generator

from ballvision.core.arrays import Image
from ballvision.core.files import replacing
from ballvision.scenes.colors import pick
from ballvision.scenes.render import Rendering
from ballvision.scenes.sampling import random_rendering, rendering_over
from ballvision.scenes.textures import any_backdrop, photo_crop
from ballvision.training.examples import (
    IGNORED,
    Example,
    example_of,
    least_contrast_in_clutter,
    rim_contrast,
)

WIDTH, HEIGHT = 256, 192
MAX_BALLS = 6
_RECORD = np.dtype(
    [
        ("image", np.uint8, (HEIGHT, WIDTH, 3)),
        ("boxes", np.float32, (MAX_BALLS, 4)),
        ("kinds", np.int8, MAX_BALLS),
        ("count", np.int8),
    ]
)
_PLACE_SHARES = {"rescue": 0.37, "court": 0.22, "field": 0.06, "clutter": 0.16, "photo": 0.19}


def _rendering(rng: Generator, place: str, photos: Sequence[Image]) -> Rendering:
    if place != "photo":
        return random_rendering(rng, place, (WIDTH, HEIGHT), photos, strays=0.15, hard=True)
    picture = pick(rng, photos) if photos and rng.random() < 0.8 else any_backdrop(rng, ())
    return rendering_over(rng, photo_crop(rng, picture, WIDTH, HEIGHT))


def _fair_example(rendering: Rendering, place: str) -> Example:
    """Asking for balls that nobody could see would teach the net to guess."""
    example = example_of(rendering.image, rendering.truth)
    for row, (box, visible) in enumerate(zip(example.boxes, rendering.visible, strict=True)):
        # Before a dark wall, a black ball shows only the part of its rim that is on the floor.
        contrast = rim_contrast(example.image, box, 0.7 if place == "rescue" else 0.5)
        size = (box[2:] - box[:2]).max()
        # On a clean floor a faint speck is a ball. Amid clutter, and without colour, it is not.
        victim = rendering.truth.label[row] in ("silver", "black")
        least_size, least_contrast = 4.5, 5 + 50 / size
        if place in ("photo", "clutter") or (victim and place != "rescue"):
            least_size, least_contrast = 12 if victim else 7, least_contrast_in_clutter(size)
        faint = size < HEIGHT / 2 and contrast < least_contrast
        if faint or size < least_size or visible < (0.24 if size < HEIGHT * 0.6 else 0.1):
            example.kinds[row] = IGNORED
    return example


def rendered_examples(rng: Generator, photos: Sequence[Image]) -> Iterator[Example]:
    while True:
        place = str(rng.choice(list(_PLACE_SHARES), p=list(_PLACE_SHARES.values())))
        yield _fair_example(_rendering(rng, place, photos), place)


def render_shard(path: Path, seed: int, count: int, photos: Sequence[Image]) -> None:
    examples = rendered_examples(np.random.default_rng(seed), photos)
    records = np.zeros(count, _RECORD)
    for record, example in zip(records, examples, strict=False):
        record["count"] = balls = len(example.kinds)
        record["image"] = example.image
        record["boxes"][:balls], record["kinds"][:balls] = example.boxes, example.kinds
    with replacing(path) as scratch:
        np.save(scratch, records)


class Bank:
    def __init__(self, shards: Sequence[Path]) -> None:
        self._shards = [np.asarray(np.load(path, mmap_mode="r")) for path in shards]

    def draw(self, rng: Generator) -> Example:
        shard = pick(rng, self._shards)
        record = shard[rng.integers(len(shard))]
        balls = record["count"]
        return Example(record["image"], record["boxes"][:balls], record["kinds"][:balls])
