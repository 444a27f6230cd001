"""Things that are no balls, often made of what balls are made of, so that only shape tells."""

import math
from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from ballvision.core.arrays import Floats, Image
from ballvision.scenes.balls import LABELS, ball_material
from ballvision.scenes.colors import any_color, grey, hsv, log_uniform, new_seed, pick, tint
from ballvision.scenes.scene import Marking, Material, Panel, Prop
from ballvision.scenes.textures import dial, room, write

_SIDE = 96
_TURN = np.linspace(0, math.tau, 40, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])


def _turned(points: Floats, angle: float) -> Floats:
    return points @ np.array(
        [[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]]
    )


def _filled(*shapes: Floats) -> Image:
    """Shapes in the square from -1 to 1."""
    image = np.zeros((_SIDE, _SIDE), np.uint8)
    for shape in shapes:
        cv2.fillPoly(image, [((shape * 0.94 + 1) * _SIDE / 2).astype(np.int32)], (255,))
    return image


def _blob(rng: Generator) -> Floats:
    lobes = sum(rng.uniform(0.1, 0.3) * np.sin(k * _TURN + rng.uniform(0, 7)) for k in (2, 3, 5))
    points = _CIRCLE * (1 + np.asarray(lobes))[:, None]
    return points / np.abs(points).max()


def _rod(rng: Generator, thickness: float) -> Floats:
    ends = _CIRCLE * thickness + np.sign(_CIRCLE[:, :1]) * (1 - thickness, 0)
    return _turned(ends, rng.uniform(0, math.pi))


def silhouette(rng: Generator) -> tuple[Image, float]:
    """An outline that no ball has, and how rounded its inside is."""
    roundness, shape = rng.uniform(0.2, 1), rng.integers(11)
    if shape == 0:
        return _filled(_blob(rng)), roundness
    if shape in (1, 9):
        return _filled(_rod(rng, rng.uniform(0.08, 0.5))), roundness
    if shape == 2:  # a can, a cup or a cone
        top, foot = pick(rng, ((0.05, 0.65), (0.5, 0.5), (0.7, 0.5), (0.3, 0.3), (0.8, 0.8)))
        lid = _CIRCLE * (1, rng.uniform(0.05, 0.3))
        body = np.array([[-top, -0.75], [top, -0.75], [foot, 0.75], [-foot, 0.75]])
        return _filled(body, lid * top - (0, 0.75), lid * foot + (0, 0.75)), roundness
    if shape == 10:  # a key, a cap or a cushion: round at the corners only
        squarish = np.sign(_CIRCLE) * np.abs(_CIRCLE) ** rng.uniform(0.15, 0.45)
        return _filled(_turned(squarish * rng.uniform(0.45, 0.75, 2), rng.uniform(0, 7))), roundness
    if shape == 3:  # a block or a scrap
        corners = _CIRCLE[:: pick(rng, (10, 10, 14))] * rng.uniform(0.5, 1, 2)
        return _filled(_turned(corners, rng.uniform(0, 7))), roundness * 0.5
    if shape == 4:  # a wheel, a roll of tape or a rubber band
        rim = _turned(_CIRCLE * (1, rng.uniform(0.5, 1)), rng.uniform(0, 7))
        return _filled(rim) - _filled(rim * rng.uniform(0.45, 0.9)), roundness
    if shape == 5:  # a bottle, a spoon or a lamp on its stem
        neck = np.array([[-1, -1], [1, -1], [1, 0], [-1, 0]]) * (rng.uniform(0.2, 0.35), 1)
        body = _CIRCLE * (rng.uniform(0.35, 0.5), 0.75) + (0, 0.25)
        angle = pick(rng, (0, rng.uniform(0, 7)))
        return _filled(_turned(neck, angle), _turned(body, angle)), roundness
    if shape == 6:
        image = _filled()
        write(rng, image, (255,), np.array([4, 70]), rng.uniform(1.2, 3))
        return image, 0.0
    if shape == 7:  # a leaf, a lid or a computer mouse
        return _filled(_turned(_CIRCLE * (1, rng.uniform(0.25, 0.5)), rng.uniform(0, 7))), roundness
    return _filled(*(_rod(rng, rng.uniform(0.1, 0.25)) for _ in range(rng.integers(2, 5)))), 1.0


def _plastic(rng: Generator, color: Floats) -> Material:
    gloss, roughness = rng.uniform(0, 1), rng.uniform(0.05, 0.4)
    return Material(color, "mottled", gloss=gloss, roughness=roughness, seed=new_seed(rng))


def lookalike(rng: Generator, position: Floats, radius: float, labels: tuple[str, ...]) -> Prop:
    draw = rng.random()
    if draw > 0.84:
        disc = _filled(_turned(_CIRCLE * (1, rng.uniform(0.7, 1)), rng.uniform(0, 7)))
        white = _plastic(rng, np.ones(3, np.float32))
        if draw > 0.89:
            return Prop(position, radius, white, disc, rng.uniform(0, 0.15), dial(rng))
        return Prop(position, radius, white, *silhouette(rng), room(rng))
    if draw > 0.8:  # crumpled paper
        paper = Material(grey(rng, 0.6, 1), crinkle=rng.uniform(0.4, 1), seed=new_seed(rng))
        return Prop(
            position, radius, paper, _filled(_CIRCLE[::3] * rng.uniform(0.5, 1, (14, 1))), 0.7
        )
    if draw < 0.6:
        material = ball_material(rng, pick(rng, labels if draw < 0.45 else LABELS))
        if material.pattern in ("felt", "panels", "swirls") and rng.random() < 0.7:
            material = replace(material, pattern="plain")
    else:
        material = _plastic(rng, any_color(rng))
    return Prop(position, radius, material, *silhouette(rng))


def occluder(rng: Generator, position: Floats, radius: float) -> Prop:
    """Fingers, a cable, a gripper's jaw or the edge of something."""
    if rng.random() < 0.35:
        finger = _rod(rng, 0.14) * 0.8
        across = _turned(finger[0] - finger[20], math.pi / 2) * 0.15
        hand = _filled(*(finger + across * k for k in range(-1, rng.integers(0, 3))))
        skin = hsv(rng, (8, 28), (0.25, 0.55), (0.4, 0.95))
        return Prop(position, radius, Material(skin), hand, 1.0)
    block = _turned(_CIRCLE[::10], math.pi / 4 + rng.normal(0, 0.4))
    shape = block if rng.random() < 0.6 else _rod(rng, rng.uniform(0.04, 0.25))
    return Prop(position, radius, _plastic(rng, any_color(rng)), _filled(shape), 0.15)


def lamp(rng: Generator, position: Floats, radius: float) -> Prop:
    material = Material(tint(rng, 0.12), glow=log_uniform(rng, 3, 40))
    return Prop(position, radius, material, _filled(_CIRCLE), 0.0)


def stripe(start: Floats, end: Floats, width: float) -> Floats:
    """The corners of a band on the floor."""
    side = _turned(end - start, math.pi / 2) * (width / 2 / np.linalg.norm(end - start))
    return np.array([start - side, end - side, end + side, start + side])


def ring(center: Floats, radius: float, width: float) -> Floats:
    loop = np.vstack([_CIRCLE, _CIRCLE[:1]])
    return center + np.vstack([loop * radius, loop[::-1] * (radius - width)])


def litter(rng: Generator, center: Floats, size: float, color: Floats | None = None) -> Marking:
    """A flat disc, ring, stain or stick on the floor."""
    shapes = (
        lambda: center + _CIRCLE * size,
        lambda: ring(center, size * 1.3, size * rng.uniform(0.08, 0.3)),
        lambda: center + _blob(rng) * size * log_uniform(rng, 0.2, 1.5),
        lambda: center + _rod(rng, rng.uniform(0.02, 0.15)) * size * 3,
    )
    if color is None:
        color = pick(rng, (any_color(rng), any_color(rng), grey(rng, 0.05, 0.2)))
    return Marking(pick(rng, shapes)(), color, pick(rng, (0, 0, 0.6)))


def wall(start: Floats, end: Floats, height: float) -> Floats:
    """The corners of an upright rectangle."""
    return np.array([[*start, height], [*end, height], [*end, 0], [*start, 0]])


def block(rng: Generator, center: Floats, size: float, height: float, color: Floats) -> list[Panel]:
    """An upright box or post."""
    base = _turned(
        _CIRCLE[:: pick(rng, (10, 10, 5))] * (size, size * rng.uniform(0.5, 1)), rng.uniform(0, 7)
    )
    base += center
    sides = zip(base, np.roll(base, -1, axis=0), strict=True)
    lid = np.column_stack([base, np.full(len(base), height)])
    return [Panel(corners, color) for corners in (*(wall(a, b, height) for a, b in sides), lid)]
