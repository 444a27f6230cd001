"""Random values and colours, and conversion between stored pixels and linear light."""

import colorsys
import math
from collections.abc import Sequence
from typing import TypeVar

import cv2
import numpy as np
from numpy.random import Generator

from ballvision.core.arrays import Floats, Image

GAMMA = 2.2
Range = tuple[float, float]
Option = TypeVar("Option")
_LINEAR = (np.arange(256, dtype=np.float32) / 255) ** GAMMA


def to_linear(image: Image) -> Floats:
    return cv2.LUT(image, _LINEAR)


def to_stored(color: Floats) -> list[float]:
    return [255 * min(value, 1.0) ** (1 / GAMMA) for value in color.tolist()]


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def pick(rng: Generator, options: Sequence[Option]) -> Option:
    return options[int(rng.integers(len(options)))]


def new_seed(rng: Generator) -> int:
    return int(rng.integers(2**31))


def hsv(rng: Generator, degrees: Range, saturation: Range, value: Range) -> Floats:
    """A linear colour whose stored form has hue, saturation and value in these ranges."""
    hue = rng.uniform(*degrees) / 360 % 1
    rgb = colorsys.hsv_to_rgb(hue, rng.uniform(*saturation), rng.uniform(*value))
    return np.array(rgb[::-1], np.float32) ** GAMMA


def grey(rng: Generator, low: float, high: float) -> Floats:
    return hsv(rng, (0, 360), (0, 0.07), (low, high))


def any_color(rng: Generator) -> Floats:
    """Colours about as often as rooms hold them: mostly greys and browns."""
    draw = rng.random()
    if draw < 0.4:
        return grey(rng, 0.05, 1.0)
    if draw < 0.6:
        return hsv(rng, (15, 50), (0.15, 0.75), (0.2, 0.9))
    return hsv(rng, (0, 360), (0.15, 1.0), (0.15, 1.0))


def tint(rng: Generator, spread: float) -> Floats:
    """Channel gains, mostly along the axis from warm to cold light."""
    warmth, green = rng.normal(0, spread), rng.normal(0, spread / 2)
    return np.exp(np.array([-warmth, green, warmth], np.float32))
