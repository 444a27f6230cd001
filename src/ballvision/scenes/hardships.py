"""What makes a detector miss real balls, staged far more often than chance would stage it."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ballvision.core.arrays import Floats
from ballvision.core.camera import Camera
from ballvision.scenes import textures
from ballvision.scenes.balls import ball_material
from ballvision.scenes.colors import any_color, grey, hsv, log_uniform, pick, tint
from ballvision.scenes.lookalikes import lookalike, wall
from ballvision.scenes.scene import Ball, Panel, Scene
from ballvision.scenes.sensor import Sensor
from ballvision.scenes.sunburn import in_harsh_sun


class Shot(NamedTuple):
    scene: Scene
    camera: Camera
    sensor: Sensor


def _away(rng: Generator, camera: Camera, ball: Ball, spread: float) -> Floats:
    """A level unit vector, about `spread` radians off the line of sight to the ball."""
    x, y, _ = ball.position - camera.position
    bearing = math.atan2(y, x) + rng.normal(0, spread)
    return np.array([math.cos(bearing), math.sin(bearing), 0])


def _board(middle: Floats, facing: Floats, ends: Floats, height: float) -> Floats:
    along = np.array([-facing[1], facing[0]])
    return wall(middle[:2] + along * ends[0], middle[:2] + along * ends[1], height)


def _before_dark_wall(rng: Generator, shot: Shot) -> Shot:
    panels = list(shot.scene.panels)
    hues = pick(rng, ((110, 165), (-25, 8)))
    color = pick(rng, (hsv(rng, hues, (0.4, 1), (0.12, 0.4)), grey(rng, 0.08, 0.3)))
    for ball in shot.scene.balls[:2]:
        away, radius = _away(rng, shot.camera, ball, 0.5), ball.radius
        behind = ball.position + away * radius * rng.uniform(1.05, 2.5)
        ends = rng.uniform(0.5, 9, 2) * (-radius, radius)
        panels.append(Panel(_board(behind, away, ends, radius * rng.uniform(1.8, 3.5)), color))
    return shot._replace(scene=replace(shot.scene, panels=panels))


def _behind_an_edge(rng: Generator, shot: Shot) -> Shot:
    """In a box or an evacuation point, or round a corner."""
    ball = pick(rng, shot.scene.balls)
    away, radius = _away(rng, shot.camera, ball, 0.35), ball.radius
    front = ball.position - away * radius * 1.1
    x, y, z = shot.camera.position - ball.position
    sight_line = radius * (1 + 1.1 * z / math.hypot(x, y))  # its height at the board
    if rng.random() < 0.55:
        ends, height = (
            rng.uniform(1.5, 6, 2) * (-1, 1),
            sight_line + radius * rng.uniform(-0.7, 0.3),
        )
    else:
        ends = np.array([rng.uniform(-0.2, 0.7), rng.uniform(1.5, 5)]) * pick(rng, (-1, 1))
        height = sight_line + radius * rng.uniform(1.2, 4)
    corners = _board(front, away, ends * radius, max(height, radius / 3))
    plain = Panel(corners, any_color(rng))
    covered = Panel(corners, np.ones(3, np.float32), textures.any_surface(rng, ()))
    panels = [*shot.scene.panels, pick(rng, (plain, covered))]
    return shot._replace(scene=replace(shot.scene, panels=panels))


def _huddled(rng: Generator, shot: Shot) -> Shot:
    """The last balls move to touch the first, mostly behind it."""
    first, *others = shot.scene.balls
    balls = [first, *others[:-2]]
    for ball in others[-2:]:
        step = _away(rng, shot.camera, first, 0.9) * first.radius * rng.uniform(2, 3)
        spot = pick(rng, (first, balls[-1])).position + step
        if all(np.linalg.norm(spot - other.position) >= 2 * ball.radius for other in balls):
            balls.append(replace(ball, position=spot))
    return shot._replace(scene=replace(shot.scene, balls=balls))


def _in_the_gripper(rng: Generator, shot: Shot) -> Shot:
    """The camera is so near that the ball is soft, and the frame often cuts it."""
    camera, ball = shot.camera, shot.scene.balls[0]
    away = _away(rng, camera, ball, 0.2)
    reach, height = ball.radius * rng.uniform((1.7, 0.8), (4.5, 3.2))
    x, y, _ = (ball.position - away * reach).tolist()
    aim = rng.normal((0, -0.12), 0.27) * camera.field_of_view
    camera = replace(
        camera,
        position=(x, y, float(height)),
        yaw=math.atan2(away[1], away[0]) + aim[0],
        tilt=math.atan2(height - ball.radius, reach) + aim[1] * 0.75,
    )
    scene = replace(shot.scene, balls=[ball], props=[])
    if rng.random() < 0.2:  # or else anything that large would be a ball
        prop = lookalike(rng, ball.position, ball.radius, (ball.label,))
        scene = replace(scene, balls=[], props=[prop])
    return Shot(scene, camera, replace(shot.sensor, blur=log_uniform(rng, 0.3, 2.2)))


def _murky(rng: Generator, shot: Shot) -> Shot:
    """A tiny, hazy sensor behind a wide lens, which squeezes balls towards the frame's sides."""
    sensor = replace(
        shot.sensor,
        haze=rng.uniform(0.15, 0.6),
        balance=tuple(tint(rng, 0.2)),
        blur=rng.uniform(0.3, 0.9),
        resolution=pick(rng, (0.5, 1)),
        noise=log_uniform(rng, 0.4, 2.5),
        sharpening=0,
    )
    return Shot(shot.scene, replace(shot.camera, stretch=rng.uniform(1.1, 1.9)), sensor)


def _glaring(rng: Generator, shot: Shot) -> Shot:
    """Sun from any side on new felt, through a webcam that draws dark rims round bright things."""
    balls = [
        replace(ball, material=ball_material(rng, ball.label)) for ball in shot.scene.balls
    ]  # fresh, in case they are burnt already
    sunward = replace(shot.camera, yaw=shot.camera.yaw + rng.normal(0, 0.6))
    scene, sensor = in_harsh_sun(rng, replace(shot.scene, balls=balls), sunward, shot.sensor)
    balls = [
        replace(ball, material=replace(ball.material, glow=log_uniform(rng, 0.05, 1.5)))
        if ball.label == "tennis"
        else ball
        for ball in scene.balls
    ]
    sensor = replace(sensor, exposure=log_uniform(rng, 0.8, 2.2), sharpening=rng.uniform(0.3, 2))
    return Shot(replace(scene, balls=balls), shot.camera, sensor)


_Hardship = Callable[[Generator, Shot], Shot]
_CHANCES: dict[_Hardship, dict[str, float]] = {  # in the order of staging
    _in_the_gripper: {"rescue": 0.14, "court": 0.06, "field": 0.06, "clutter": 0.1},
    _huddled: {"rescue": 0.25, "court": 0.15, "clutter": 0.1},
    _before_dark_wall: {"rescue": 0.3},
    _behind_an_edge: {"rescue": 0.12, "court": 0.1, "field": 0.3, "clutter": 0.5},
    _murky: {"rescue": 0.3},
    _glaring: {"court": 0.35},
}
# Empty scenes get these too, or else murk and glare would themselves tell of a ball.
_NEED_NO_BALL = (_murky, _glaring)


def hardened(rng: Generator, shot: Shot, place: str) -> Shot:
    for hardship, chances in _CHANCES.items():
        can_be_staged = shot.scene.balls or hardship in _NEED_NO_BALL
        if can_be_staged and rng.random() < chances.get(place, 0):
            shot = hardship(rng, shot)
    return shot
