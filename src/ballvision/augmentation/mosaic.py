"""Four pictures in one, as in Zhao et al., "Lightweight Tennis Ball Detection Algorithm Based on
Robomaster EP", Applied Sciences 13(6) 3461, 2023. The paper gives no value, so ours are assumed.
"""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from ballvision.augmentation.picture import Picture, resized
from ballvision.core.errors import InputError

GAP_GREY = 114


def mosaic(
    rng: Generator,
    pictures: Sequence[Picture],
    size: tuple[int, int] = (640, 480),
    zoom: tuple[float, float] = (0.5, 1.0),
) -> Picture:
    """Top left, top right, bottom left and bottom right meet at a random point near the middle.

    Each is scaled to a random `zoom` of what just fits `size` (width, height). The frame cuts off
    what sticks out.
    """
    if len(pictures) != 4:
        raise InputError(f"a mosaic takes 4 pictures, got {len(pictures)}")
    image = np.full((*size[::-1], 3), GAP_GREY, np.uint8)
    masks = np.zeros((sum(len(each.truth) for each in pictures), *size[::-1]), bool)
    free_masks = iter(masks)
    meeting = (rng.uniform(0.3, 0.7, 2) * size).astype(int)
    for picture, before in zip(pictures, [(1, 1), (0, 1), (1, 0), (0, 0)], strict=True):
        own = np.array(picture.image.shape[1::-1])
        scaled = (own * (size / own).min() * rng.uniform(*zoom)).round().clip(1).astype(int)
        corner = meeting - scaled * before
        low, high = corner.clip(0), np.minimum(corner + scaled, size)
        target = tuple(map(slice, low[::-1], high[::-1]))
        source = tuple(map(slice, (low - corner)[::-1], (high - corner)[::-1]))
        width, height = scaled.tolist()
        image[target] = resized(picture.image, (width, height))[source]
        for mask in picture.masks:
            next(free_masks)[target] = resized(mask * np.uint8(255), (width, height))[source] > 127
    return Picture.from_masks(image, masks, np.concatenate([each.truth.label for each in pictures]))
