"""Random places, still without their balls."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from ballvision.core.arrays import Floats, Image
from ballvision.scenes import lookalikes, textures
from ballvision.scenes.colors import any_color, grey, hsv, log_uniform, pick, tint
from ballvision.scenes.lookalikes import ring, stripe, wall
from ballvision.scenes.scene import Floor, Light, Lighting, Marking, Panel, Scene

# RoboCupJunior Rescue Line, 2026: the zone's half sides, and the evacuation triangles.
ZONE = np.array([0.6, 0.45])
TRIANGLE_SIDE, TRIANGLE_RIM = 0.3, 0.06
_CORNERS = ZONE * np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]])


def skyward(bearing: float, up: float) -> Floats:
    """The unit vector on this bearing whose height is `up`."""
    level = math.sqrt(1 - up * up)
    return np.array([level * math.cos(bearing), level * math.sin(bearing), up], np.float32)


def lighting(rng: Generator, span: float, sunny: bool = False, even: bool = False) -> Lighting:
    """Light that gives a level white floor a brightness of about one."""
    ambient = rng.uniform(0.08, 0.35) if sunny else rng.uniform(0.2, 0.8)
    shares = rng.dirichlet(np.ones(1 if sunny else rng.integers(1, 4))) * (1 - ambient)
    lights = []
    for share in sorted(shares.tolist(), reverse=True):
        bearing, up = rng.uniform(0, math.tau), rng.uniform(0.4, 1)
        direction = skyward(bearing, up)
        softness = 0.02 if sunny else log_uniform(rng, 0.04, 0.45)
        lights.append(Light(direction, tint(rng, 0.07) * (share / max(up, 0.55)), softness))
    dapple = np.exp(textures.noise(rng, 5, 5, 96) * rng.uniform(0.02, 0.3))
    if not even and rng.random() < (0.6 if sunny else 0.3):
        edge = textures.fractal(rng, rng.uniform(0.2, 0.6), 96) - rng.uniform(0.2, 1.2)
        dapple *= 1 - (edge * log_uniform(rng, 2, 30)).clip(0, 1) * (1 - ambient) * rng.uniform(
            0.5, 1
        )
    if not even and rng.random() < 0.25:  # lamps glaring off the floor
        spots = (rng.random((96, 96)) < 0.002).astype(np.float32)
        width = rng.uniform(0.6, 2.5)
        dapple += cv2.GaussianBlur(spots, (0, 0), width) * (width**2 * rng.uniform(4, 20))
    return Lighting(tint(rng, 0.07) * ambient, lights, dapple.astype(np.float32), span)


def _rescue_walls(rng: Generator) -> tuple[list[Panel], list[Marking]]:
    """Four walls, two of them with a door and its strip of silver or black tape."""
    color = grey(rng, 0.7, 0.97)
    if rng.random() < 0.4:  # any colour but red, green and black
        color = hsv(rng, pick(rng, ((20, 65), (185, 320))), (0.15, 0.9), (0.45, 0.95))
    texture = textures.painted(rng, np.ones(3) * 0.85, 0.08)
    if rng.random() < 0.12:
        color, texture = np.ones(3, np.float32), textures.wood(rng)
    height, panels, tapes = rng.uniform(0.1, 0.25), [], []
    strips = [(grey(rng, 0.55, 1), 0.7), (grey(rng, 0.05, 0.2), 0.0)]
    doors = dict(zip(rng.permutation(4).tolist(), strips, strict=False))
    for number, (start, end) in enumerate(
        zip(_CORNERS, np.roll(_CORNERS, -1, axis=0), strict=True)
    ):
        pieces = [(start, end)]
        if number in doors:
            length = float(np.linalg.norm(end - start))
            along, offset = (end - start) / length, rng.uniform(0.31, length - 0.56)
            left, right = start + along * offset, start + along * (offset + 0.25)
            pieces = [(start, left), (right, end)]
            tapes.append(Marking(stripe(left, right, 0.025), *doors[number]))
        panels += [Panel(wall(a, b, height), color, texture) for a, b in pieces]
    return panels, tapes


def _triangles(rng: Generator) -> list[Panel]:
    colors = [hsv(rng, (110, 165), (0.6, 1), (0.25, 0.7)), hsv(rng, (-18, 8), (0.7, 1), (0.4, 0.9))]
    if rng.random() < 0.3:  # practice fields built to older rules
        colors[0] = grey(rng, 0.06, 0.22)
    shade = rng.uniform(0.3, 1)  # their sides face away from the ceiling's lights
    panels = []
    for corner, color in zip(rng.permutation(_CORNERS), colors, strict=False):
        tip = corner - np.sign(corner) * 0.003
        points = np.array([tip, *(tip - np.diag(np.sign(corner)) * TRIANGLE_SIDE)])
        sides = (wall(points[k], points[k - 1], TRIANGLE_RIM) for k in range(3))
        panels += [Panel(corners, color * shade) for corners in sides]
    return panels


def rescue_zone(rng: Generator, photos: Sequence[Image] = ()) -> Scene:
    panels, markings = _rescue_walls(rng)
    panels += _triangles(rng)
    for _ in range(pick(rng, (0, 0, 1, 2))):
        size, height = rng.uniform(0.02, 0.07), pick(rng, (0.01, 0.04, 0.15, 0.2))
        panels += lookalikes.block(
            rng, rng.uniform(-ZONE, ZONE) * 0.8, size, height, any_color(rng)
        )
    for _ in range(rng.integers(4)):  # tile joints and black lines
        width, color = pick(rng, ((0.0015, grey(rng, 0.3, 0.7)), (0.017, grey(rng, 0.05, 0.2))))
        ends = rng.uniform(-ZONE, ZONE, (2, 2)) * 1.5
        markings.append(Marking(stripe(ends[0], ends[1], width), color))
    shared_color = any_color(rng) if rng.random() < 0.5 else None
    for _ in range(pick(rng, (0, 0, 3, 10, 25))):
        size = rng.uniform(0.008, 0.028)
        markings.append(lookalikes.litter(rng, rng.uniform(-ZONE, ZONE), size, shared_color))
    leds = []
    for _ in range(pick(rng, (0, 0, 2, 6))):
        left, right = pick(rng, panels[:6]).corners[:2]
        spot = (left + (right - left) * rng.uniform(0.3, 0.7)) * (0.97, 0.97, 0.85)
        leds.append(lookalikes.lamp(rng, spot, rng.uniform(0.003, 0.008)))
    ground = textures.painted(rng, grey(rng, 0.78, 0.97))
    if rng.random() < 0.12:
        ground = textures.any_surface(rng, ())
    gloss = pick(rng, (0, rng.uniform(0.03, 0.28)))
    floor = Floor(ground, 0.7, rng.uniform(0.62, 1.2), gloss, markings)
    return Scene(textures.any_backdrop(rng, photos), lighting(rng, 1.3), floor, panels, leds)


def _pitch(
    rng: Generator, photos: Sequence[Image], ground: Image, unit: float, sunny: bool
) -> Scene:
    """A marked playing surface with boards and players, sized in ball radii of `unit`."""
    reach, paint = unit * rng.uniform(45, 160), grey(rng, 0.75, 1)

    def spot() -> Floats:
        return rng.uniform(-reach, reach, 2) * 0.7

    width = unit * rng.uniform(0.6, 1.8)
    markings = [
        Marking(stripe(spot() * 2, spot() * 2, width), paint) for _ in range(rng.integers(7))
    ]
    markings += [Marking(ring(spot() / 2, unit * 22, width), paint) for _ in range(rng.integers(3))]
    markings += [
        lookalikes.litter(rng, spot() / 2, unit * rng.uniform(0.3, 1.2), pick(rng, (paint, None)))
        for _ in range(pick(rng, (0, 5, 20)))
    ]
    panels = []
    for _ in range(rng.integers(4)):
        color = pick(rng, (grey(rng, 0.03, 0.2), any_color(rng)))
        panels += lookalikes.block(rng, spot(), unit * 2.3, unit * rng.uniform(2, 9), color)
    for corner in _CORNERS[: rng.integers(5)]:
        start = np.sign(corner) * reach
        board = wall(start, start[::-1] * (-1, 1), unit * rng.uniform(2, 12))
        panels.append(
            Panel(board, np.ones(3, np.float32), textures.any_surface(rng, photos), False)
        )
    floor = Floor(ground, unit * log_uniform(rng, 7, 50), reach, 0, markings)
    light = lighting(rng, unit * 110, sunny)
    return Scene(textures.any_backdrop(rng, photos), light, floor, panels)


def court(rng: Generator, photos: Sequence[Image], unit: float) -> Scene:
    hues = pick(rng, ((200, 260), (200, 260), (90, 170), (5, 25), (0, 360)))
    color = hsv(rng, hues, (0.05, 0.7), (0.25, 0.65))
    ground = textures.foliage(rng) if rng.random() < 0.15 else textures.gritty(rng, color)
    return _pitch(rng, photos, ground, unit, sunny=rng.random() < 0.65)


def field(rng: Generator, photos: Sequence[Image], unit: float) -> Scene:
    color = hsv(rng, (85, 170), (0.4, 0.95), (0.25, 0.7))
    ground = textures.gritty(rng, color) if rng.random() < 0.5 else textures.painted(rng, color)
    return _pitch(rng, photos, ground, unit, sunny=rng.random() < 0.15)


def clutter(rng: Generator, photos: Sequence[Image], unit: float) -> Scene:
    """Any floor, with boxes and odds and ends on it."""
    reach, panels = unit * rng.uniform(25, 80), []
    for center in rng.uniform(-reach, reach, (rng.integers(5), 2)) * 0.6:
        size, height = unit * log_uniform(rng, 1, 8), unit * log_uniform(rng, 0.5, 12)
        texture = textures.any_surface(rng, photos)
        *sides, lid = lookalikes.block(rng, center, size, height, any_color(rng))
        if len(sides) == 4:
            sides = [Panel(side.corners, np.ones(3, np.float32), texture) for side in sides]
        panels += [*sides, lid]
    centers = rng.uniform(-reach, reach, (rng.integers(14), 2)) * 0.4
    markings = [lookalikes.litter(rng, center, unit * rng.uniform(0.4, 2)) for center in centers]
    gloss = pick(rng, (0, 0, rng.uniform(0.03, 0.25)))
    ground = textures.any_surface(rng, photos)
    floor = Floor(ground, unit * log_uniform(rng, 6, 40), reach, gloss, markings)
    light = lighting(rng, unit * 70, sunny=rng.random() < 0.25)
    return Scene(textures.any_backdrop(rng, photos), light, floor, panels)
