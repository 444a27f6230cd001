"""How well range comes out of rendered photos, through a calibration from six others."""

import cmath
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np
from numpy.random import Generator

from ballvision.core.arrays import Image
from ballvision.core.detector import Detector
from ballvision.core.geometry import box_iou
from ballvision.ranging.calibration import Calibration
from ballvision.ranging.fitting import fit_to_ball
from ballvision.ranging.locate import DIAMETERS, diameters_of, locate
from ballvision.robot.kinematics import Pose
from ballvision.scenes import places
from ballvision.scenes.balls import VICTIM_RADIUS, ball_material
from ballvision.scenes.colors import pick
from ballvision.scenes.render import Rendering, render
from ballvision.scenes.scene import Ball
from ballvision.scenes.sensor import Sensor, random_sensor
from ballvision.sim.world import camera_at
from ballvision.sim.zones import VICTIMS

SIZE, NEAREST, FURTHEST = (640, 480), 0.15, 1.0


def _shot(rng: Generator, label: str, place: complex, radius: float, sensor: Sensor) -> Rendering:
    """A zone's floor and light, without the walls that a ball a metre away would be behind."""
    scene = places.rescue_zone(rng)
    assert scene.floor
    ball = Ball(
        label, np.array([place.real, place.imag, radius]), radius, ball_material(rng, label)
    )
    floor = replace(scene.floor, reach=1.3, markings=[])
    scene = replace(scene, floor=floor, panels=[], props=[], balls=[ball])
    return render(scene, camera_at(Pose(), SIZE), sensor, rng)


def calibration_photos(rng: Generator) -> dict[complex, Image]:
    """Of a black ball, by its place."""
    spots = [complex(x, side * x / 4) for x, side in product((0.2, 0.4, 0.8), (-1, 1))]
    return {spot: _shot(rng, "black", spot, 0.0225, Sensor(noise=2)).image for spot in spots}


def calibrated(rng: Generator, detector: Detector) -> Calibration:
    photos = calibration_photos(rng)
    boxes = np.array([detector(image).xyxy[0] for image in photos.values()])
    return fit_to_ball(SIZE, boxes, np.array([[p.real, p.imag] for p in photos]), "pinhole")


def range_errors(
    rng: Generator, detector: Detector, calibration: Calibration, count: int
) -> Iterator[dict[str, object]]:
    """For each of `count` victims that is found, a row for each kind of knowledge of its size."""
    for _ in range(count):
        distance, radius = rng.uniform(NEAREST, FURTHEST), rng.uniform(*VICTIM_RADIUS)
        place = cmath.rect(distance, rng.uniform(-0.3, 0.3))
        shot = _shot(rng, pick(rng, VICTIMS), place, radius, random_sensor(rng))
        balls = detector(shot.image)
        balls = balls[box_iou(balls.xyxy, shot.truth.xyxy).any(axis=1)][:1]
        known = {
            "40 to 50 mm, the default": DIAMETERS,
            "unknown: the floor alone": {},
            "known": diameters_of(detector.labels, 2 * radius),
        }
        for name, diameters in known.items():
            for seen in locate(balls, calibration, diameters):
                error = abs(seen.range / distance - 1)
                yield {
                    "size": name,
                    "metres": distance,
                    "error": error,
                    "rejected": bool(seen.fake),
                }
