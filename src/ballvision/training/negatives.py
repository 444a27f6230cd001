"""Many things that are no balls, from few photos."""

import cv2
import numpy as np
from numpy.random import Generator

from ballvision.core.arrays import Image
from ballvision.scenes.colors import hsv, pick, to_stored

_BALL_HUES = ((55, 85), (55, 85), (40, 60), (8, 32))  # tennis twice, yellow, orange


def turned(rng: Generator, image: Image) -> Image:
    height, width = image.shape[:2]
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(0, 360), 1)
    return cv2.warpAffine(image, turn, (width, height), borderMode=cv2.BORDER_REFLECT)


def dyed(rng: Generator, image: Image) -> Image:
    """Whatever resembles a random pixel takes a ball's colour, and keeps its shape and shading."""
    pixels = image.astype(np.float32)
    chosen = pixels[tuple(rng.integers(image.shape[:2]))]
    distance = cv2.transform(np.abs(pixels - chosen), np.ones((1, 3)))
    share = (2 - distance / rng.uniform(30, 110)).clip(0, 1)
    shading = (cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY) + 20) / (chosen.mean() + 20)
    dye = to_stored(hsv(rng, pick(rng, _BALL_HUES), (0.4, 1), (0.75, 1)))
    painted = cv2.merge([cv2.convertScaleAbs(shading, alpha=value) for value in dye])
    return cv2.blendLinear(painted, image, share, 1 - share)
