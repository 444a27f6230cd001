"""Random rescue zones, with victims, fakes and a place for the robot to start."""

import math
from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from ballvision.core.arrays import Floats, Image
from ballvision.core.camera import Camera
from ballvision.robot.kinematics import Pose
from ballvision.scenes import places
from ballvision.scenes.balls import VICTIM_RADIUS, ball_material
from ballvision.scenes.colors import pick
from ballvision.scenes.render import render
from ballvision.scenes.scene import Ball, Floor, Panel, Scene
from ballvision.scenes.sensor import Sensor, random_sensor
from ballvision.sim.solids import Solids
from ballvision.sim.world import BODY, Setup

VICTIMS = ("silver", "silver", "black")
_WRONG_RADII = ((0.010, 0.016), (0.030, 0.045))
_CLEAR_START, _LANE_MARGIN, _STANDING_ROOM = 0.22, 0.02, 0.14
_PAPER = 1.5  # a print's half side, in radii of its ball


def _spot(rng: Generator) -> complex:
    return complex(*rng.uniform(-places.ZONE, places.ZONE))


def _is_free(solids: Solids, start: complex, spot: complex, radius: float) -> bool:
    """The robot knows only balls, so nothing else may stand in the straight lane to one."""
    way = abs(spot - start)
    if way < _CLEAR_START + radius or solids.room(spot) < radius:
        return False
    shares = np.linspace(0, 1, 40) * (1 - _STANDING_ROOM / way)
    lane = (solids.room(start + (spot - start) * share, with_balls=False) for share in shares)
    return all(room > BODY.front + _LANE_MARGIN for room in lane)


def _with_ball(rng: Generator, scene: Scene, start: complex, label: str, radius: float) -> Scene:
    """Unchanged if it finds no room."""
    solids = Solids(scene)
    for spot in (_spot(rng) for _ in range(100)):
        if _is_free(solids, start, spot, radius):
            center = np.array([spot.real, spot.imag, radius])
            ball = Ball(label, center, radius, ball_material(rng, label))
            return replace(scene, balls=[*scene.balls, ball])
    return scene


def _photo_of_victim(rng: Generator) -> Image:
    label, white = pick(rng, VICTIMS), np.full((2, 2, 3), 235, np.uint8)
    ball = Ball(label, np.array([0, 0, 0.02]), 0.02, ball_material(rng, label))
    scene = Scene(white // 2, places.lighting(rng, 2, even=True), Floor(white, 1, 3), balls=[ball])
    camera = Camera(96, 96, _PAPER * 0.04 / 0.3, (-0.26, 0, 0.17), tilt=math.atan2(0.15, 0.26))
    return cv2.flip(render(scene, camera, Sensor(), rng).image, 1)


def _print(rng: Generator, scene: Scene) -> Panel:
    """Of a victim at its true size: flat on the floor, or on a wall and clear of the floor."""
    half, up = _PAPER * rng.uniform(*VICTIM_RADIUS), np.array([0, 0, 1.0])
    center: Floats
    if rng.random() < 0.5:
        center = np.array([*rng.uniform(-places.ZONE, places.ZONE) * 0.7, 1e-4])
        across = places.skyward(rng.uniform(0, math.tau), 0)
        up = np.cross(up, across)
    else:
        left, right = pick(rng, scene.panels[:6]).corners[2:]
        center = (left + right) / 2 * 0.995 + up * rng.uniform(0.05, 0.065)
        across = (right - left) / np.linalg.norm(right - left)
    corners = center + half * np.array([[-1, 1], [1, 1], [1, -1], [-1, -1]]) @ [across, up]
    return Panel(corners, np.ones(3, np.float32), _photo_of_victim(rng), casts_shadow=False)


def random_zone(rng: Generator) -> Setup:
    """Two silver victims and a black one, a ball of a wrong size, and a print."""
    while True:
        scene, start = places.rescue_zone(rng), _spot(rng) * 0.7
        if Solids(scene).room(start) < BODY.front + 2 * _LANE_MARGIN:
            continue
        radius = rng.uniform(*VICTIM_RADIUS)
        for label in VICTIMS:
            scene = _with_ball(rng, scene, start, label, radius)
        scene = _with_ball(
            rng, scene, start, pick(rng, VICTIMS), rng.uniform(*pick(rng, _WRONG_RADII))
        )
        if len(scene.balls) > len(VICTIMS):
            scene = replace(scene, panels=[*scene.panels, _print(rng, scene)])
            pose = Pose(start, rng.uniform(0, math.tau))
            return Setup(scene, pose, random_sensor(rng), (scene.balls[-1],))
