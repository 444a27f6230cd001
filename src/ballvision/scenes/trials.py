"""Staged shots, in which one thing changes: the distance, the light or the ball's neighbours."""

import math
from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from ballvision.core.arrays import Image, Mask
from ballvision.core.camera import Camera
from ballvision.scenes import balls, places
from ballvision.scenes.colors import hsv, new_seed
from ballvision.scenes.render import Rendering, render
from ballvision.scenes.scene import Ball, Material, Prop
from ballvision.scenes.sensor import Sensor

SIZE, FIELD_OF_VIEW = (640, 480), math.radians(62)  # a Raspberry Pi Camera Module 2's
_PLAIN = Sensor(automatic=0.7, blur=0.5, noise=2, shoulder=0.5, jpeg_quality=85)
LIGHTS = {
    "daylight": _PLAIN,
    "dim": replace(_PLAIN, exposure=0.15, balance=(1.15, 1, 0.9), blur=0.9, noise=6),
    "artificial": replace(_PLAIN, exposure=0.8, balance=(0.6, 0.95, 1.25), noise=3.5),
}
LOOKALIKES = {"cones": (0.08, 0.62), "cylinders": (0.45, 0.45)}  # half widths at top and foot


def _orange(rng: Generator) -> Material:
    color = hsv(rng, (12, 28), (0.85, 1), (0.85, 1))
    return Material(color, gloss=0.4, roughness=0.2, seed=new_seed(rng))


def _lookalike(rng: Generator, kind: str, x: float, y: float) -> Prop:
    """A road cone has the ball's colour. A paper cylinder has a team's: cyan or magenta."""
    (top, foot), silhouette = LOOKALIKES[kind], np.zeros((96, 96), np.uint8)
    corners = np.array([[-top, -0.95], [top, -0.95], [foot, 0.95], [-foot, 0.95]])
    cv2.fillPoly(silhouette, [(48 * (corners + 1)).astype(np.int32)], (255,))
    paper = Material(hsv(rng, ((175, 200), (300, 330))[rng.integers(2)], (0.6, 0.9), (0.7, 1)))
    material = _orange(rng) if kind == "cones" else paper
    return Prop(np.array([x, y, 0.19]), 0.2, material, silhouette, 0.8)


def staged(
    rng: Generator,
    sport: str,
    distance: float | None = None,
    light: str = "daylight",
    lookalikes: str | None = None,
) -> Rendering:
    """One "tennis" or "soccer" ball in full view, `distance` metres from a robot."""
    if sport == "tennis":
        radius, height, material = balls.TENNIS_RADIUS, 0.2, balls.ball_material(rng, sport)
        scene = places.court(rng, (), radius)
    else:
        radius, height, material = balls.FOOTBALL_RADIUS, 0.6, _orange(rng)
        scene = places.field(rng, (), radius)
    assert scene.floor
    distance, bearing = distance or radius * rng.uniform(14, 35), rng.uniform(-0.15, 0.15)
    spot = np.array([distance * math.cos(bearing), distance * math.sin(bearing), radius])
    props = [
        _lookalike(rng, lookalikes, spot[0], spot[1] + side * rng.uniform(0.35, 0.55))
        for side in (-1, 1)
        if lookalikes
    ]
    scene = replace(
        scene,
        floor=replace(scene.floor, reach=12),
        lighting=places.lighting(rng, 10, sunny=light == "daylight", even=True),
        panels=[],
        props=props,
        balls=[Ball(sport, spot, radius, material)],
    )
    camera = Camera(*SIZE, FIELD_OF_VIEW, (0, 0, height), tilt=0.25)
    return render(scene, camera, LIGHTS[light], rng)


def empty_pitch(rng: Generator, side: int) -> tuple[Image, Mask]:
    """A square shot with no ball, and where its grass is."""
    scene = places.field(rng, (), balls.FOOTBALL_RADIUS)
    assert scene.floor
    camera = Camera(side, side, 1, (0, 0, 0.8), rng.uniform(0, math.tau), rng.uniform(0.1, 0.6))
    # The grass is what changes when the floor is painted over.
    black, white = (
        render(replace(scene, floor=replace(scene.floor, texture=paint)), camera, Sensor(), rng)
        for paint in (np.full((2, 2, 3), level, np.uint8) for level in (0, 255))
    )
    grass = cv2.absdiff(black.image, white.image).max(axis=2) > 30
    return render(scene, camera, _PLAIN, rng).image, grass
