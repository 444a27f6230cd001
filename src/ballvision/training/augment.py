"""Cheap variations, made afresh each time an example is used."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from ballvision.core.arrays import Floats, Image
from ballvision.core.geometry import box_area, clip_boxes
from ballvision.detectors.grid import finder_input
from ballvision.scenes.colors import log_uniform, pick, tint
from ballvision.training.examples import IGNORED, Example, ellipse_in

TILE_WIDTH, TILE_HEIGHT = 224, 160
_TILE = np.array([TILE_WIDTH, TILE_HEIGHT])
_CORNERS = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)
_LEVELS = np.linspace(0, 1, 256, dtype=np.float32)[:, None, None]


def _tile_size(rng: Generator) -> Floats:
    """Some tiles fall short, and so get the black padding that a robot's frames get."""
    return _TILE - rng.integers(1, 30, 2) * (rng.random(2) < (0.1, 0.25))


def _tile(example: Example, corner: Floats, span: Floats, size: Floats) -> Example:
    """The part of the picture that starts at `corner`, resized to `size`."""
    left, top = corner.astype(int).tolist()
    part = example.image[top : top + round(span[1]), left : left + round(span[0])]
    scale = size / part.shape[1::-1]
    whole = ((example.boxes - (left, top, left, top)) * np.tile(scale, 2)).astype(np.float32)
    boxes, kinds = clip_boxes(whole, *size), example.kinds.copy()
    areas = box_area(boxes)
    for row in np.flatnonzero((areas > 0) & (areas < box_area(whole))):
        area, inside = cv2.intersectConvexConvex(
            ellipse_in(whole[row]), _CORNERS * size.astype(np.float32)
        )
        if area > 1:
            boxes[row] = np.concatenate([inside.min(axis=(0, 1)), inside.max(axis=(0, 1))])
        if area < 0.28 * np.minimum(box_area(whole[row]), _TILE.prod()):
            kinds[row] = IGNORED
    kinds[(boxes[:, 2:] - boxes[:, :2]).max(axis=1) < 4.5] = IGNORED
    return Example(cv2.resize(part, size.tolist()), boxes[areas > 0], kinds[areas > 0])


def scene_tile(rng: Generator, example: Example) -> Example:
    size, tile = np.array(example.image.shape[1::-1]), _tile_size(rng)
    # Half are not resampled, and so stay as sharp as a shrunken photo is.
    zoom = 1 if rng.random() < 0.5 else log_uniform(rng, 0.75, 1.2) * rng.uniform(0.93, 1.07, 2)
    span = np.minimum(tile * zoom, size)
    return _tile(example, rng.random(2) * (size - span + 0.99), span, tile)


def _corner(rng: Generator, example: Example, span: Floats, ball_share: float) -> Floats:
    room = np.array(example.image.shape[1::-1]) - span
    corner = rng.random(2) * room
    if len(example.boxes) and rng.random() < ball_share:
        box = example.boxes[rng.integers(len(example.boxes))]
        corner = ((box[:2] + box[2:]) / 2 - rng.random(2) * span).clip(0, room)
    return corner


def photo_tile(rng: Generator, example: Example) -> Example:
    """A tile of any zoom, usually with one of the photo's balls in it."""
    size, tile = np.array(example.image.shape[1::-1]), _tile_size(rng)
    zoom = log_uniform(rng, 0.45, min(2.6, (size / _TILE).min())) * rng.uniform(0.87, 1.15, 2)
    span = np.minimum(tile * zoom, size)
    return _tile(example, _corner(rng, example, span, 0.85), span, tile)


def level_tile(rng: Generator, example: Example) -> Example:
    """A tile near the picture's own scale. It falls short where the picture does."""
    zoom = log_uniform(rng, 0.65, 1.5) * rng.uniform(0.85, 1.18, 2)
    span = np.minimum(_TILE * zoom, example.image.shape[1::-1])
    size = np.ceil(span / zoom).astype(int).clip(max=_TILE)
    return _tile(example, _corner(rng, example, span, 0.7), span, size)


def shaken(rng: Generator, image: Image) -> Image:
    """Now and then, the blur of a moving robot."""
    return (
        cv2.blur(image, (rng.integers(1, 4, 2) * 2 - 1).tolist()) if rng.random() < 0.15 else image
    )


def degraded(rng: Generator, image: Image) -> Image:
    """Now and then, a poor camera's soft focus, or its weak colours and wrong contrast."""
    if rng.random() < 0.25:
        size = image.shape[1::-1]
        small = np.ceil(np.multiply(size, rng.uniform(0.3, 0.6))).astype(int).tolist()
        image = cv2.resize(cv2.resize(image, small), size)
    if rng.random() < 0.3:
        gain = log_uniform(rng, 0.4, 2)
        offset = np.full(3, (1 - gain) * image.mean() * rng.random())
        mix = _saturation_matrix(rng.uniform(0.25, 1)) * gain
        image = cv2.transform(image, np.column_stack([mix, offset]))
    return image


def oversharpened(rng: Generator, image: Image) -> Image:
    """Now and then, a webcam's dark rims around bright things."""
    if rng.random() > 0.15:
        return image
    strength, side = rng.uniform(0.4, 1.5), pick(rng, (3, 5, 7))
    return cv2.addWeighted(image, 1 + strength, cv2.blur(image, (side, side)), -strength, 0)


def _saturation_matrix(saturation: float) -> Floats:
    return np.eye(3) * saturation + (1 - saturation) / 3


def _noisy(rng: Generator, image: Image) -> Image:
    """A dim room's noise, of up to 20 grey levels."""
    noise = np.frombuffer(rng.bytes(image.size), np.uint8).reshape(image.shape)
    strength = log_uniform(rng, 0.04, 0.27)
    return cv2.addWeighted(image, 1, noise, strength, -127.5 * strength)


def finder_batch(tiles: Sequence[Example]) -> Image:
    frames = np.zeros((len(tiles), TILE_HEIGHT, TILE_WIDTH, 3), np.uint8)
    for frame, tile in zip(frames, tiles, strict=True):
        frame[: len(tile.image), : tile.image.shape[1]] = tile.image
    return np.stack([finder_input(frame) for frame in frames])


def _recolored(rng: Generator, image: Image, any_hue: bool) -> Image:
    mix = _saturation_matrix(0 if rng.random() < 0.015 else log_uniform(rng, 0.7, 1.3))
    image = cv2.transform(image, rng.permutation(mix) if any_hue else mix)
    haze = pick(rng, (0, 0, rng.uniform(-0.08, 0.2)))
    gain = log_uniform(rng, *((0.7, 1.25) if rng.random() < 0.8 else (0.35, 1.7)))
    curve = _LEVELS ** log_uniform(rng, 0.75, 1.45) * tint(rng, 0.035) * gain
    return cv2.LUT(image, ((curve * (1 - haze) + haze).clip(0, 1) * 255).astype(np.uint8))


def vary(rng: Generator, tile: Example, any_hue: bool = False) -> Example:
    """Recolour, add noise and mirror. `any_hue` swaps channels, for a tile with no ball."""
    image, boxes = _recolored(rng, tile.image, any_hue), tile.boxes.copy()
    if rng.random() < 0.1:
        image = _noisy(rng, image)
    for axis, chance in ((0, 0.5), (1, 0.06)):  # some cameras are mounted upside down
        if rng.random() < chance:
            image = cv2.flip(image, 1 - axis)
            boxes[:, [axis, axis + 2]] = image.shape[1 - axis] - boxes[:, [axis + 2, axis]]
    return Example(image, boxes, tile.kinds)
