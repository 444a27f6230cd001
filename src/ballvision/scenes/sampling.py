"""Random shots: a place, a camera in it, and balls and look-alikes where the camera sees them."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from ballvision.core.arrays import Floats, Image
from ballvision.core.camera import Camera
from ballvision.core.errors import InputError
from ballvision.scenes import balls, lookalikes, places
from ballvision.scenes.colors import log_uniform, pick
from ballvision.scenes.hardships import Shot, hardened
from ballvision.scenes.patterns import unit
from ballvision.scenes.render import Rendering, render
from ballvision.scenes.scene import Ball, Scene
from ballvision.scenes.sensor import random_sensor
from ballvision.scenes.sunburn import in_harsh_sun

USUAL_LABELS = {
    "rescue": ("silver", "silver", "silver", "black", "black"),
    "court": ("tennis",),
    "field": ("soccer",),
    "clutter": balls.LABELS,
}


def random_rendering(
    rng: Generator,
    place: str = "rescue",
    size: tuple[int, int] = (640, 480),
    photos: Sequence[Image] = (),
    strays: float = 0.0,
    labels: tuple[str, ...] = (),
    hard: bool = False,
) -> Rendering:
    """One shot of a rescue zone, a court, a field or clutter, at `size` (width, height).

    `photos` with no ball in them serve as backdrops. `strays` is the chance that a ball is of any
    kind, not the place's own. `labels` names the kinds outright. `hard` adds what makes detectors
    fail.
    """
    if place not in USUAL_LABELS:
        raise InputError(f"unknown place {place!r}: expected one of {', '.join(USUAL_LABELS)}")
    if place == "rescue":
        radius = rng.uniform(*balls.VICTIM_RADIUS)
        scene = places.rescue_zone(rng, photos)
        spot = rng.uniform(-places.ZONE, places.ZONE) * 0.75
        camera = _camera(rng, size, spot, log_uniform(rng, 0.03, 0.24))
    else:
        build, radius = {
            "court": (places.court, balls.TENNIS_RADIUS),
            "field": (places.field, pick(rng, (balls.GOLF_RADIUS, balls.FOOTBALL_RADIUS))),
            "clutter": (places.clutter, balls.TENNIS_RADIUS),
        }[place]
        scene = build(rng, photos, radius)
        spot = rng.uniform(-15, 15, 2) * radius
        camera = _camera(rng, size, spot, radius * log_uniform(rng, 2, 18))
    if rng.random() < (0.4 if place == "rescue" else 0.1):
        scene = with_headlight(scene, camera, rng.uniform(0.15, 0.5), rng.uniform(0.05, 0.95))
    labels = labels or (USUAL_LABELS[place] if rng.random() > strays else balls.LABELS)
    bounds = (
        places.ZONE if place == "rescue" else np.full(2, scene.floor.reach if scene.floor else 0)
    )
    spots = [(spot, radius) for spot in _floor_spots(rng, camera, radius, bounds - radius)]
    scene, sensor = _furnish(rng, scene, camera, spots, labels), random_sensor(rng)
    if place == "court" and rng.random() < 0.35:
        scene, sensor = in_harsh_sun(rng, scene, camera, sensor)
    if hard:
        scene, camera, sensor = hardened(rng, Shot(scene, camera, sensor), place)
    return render(scene, camera, sensor, rng)


def rendering_over(rng: Generator, photo: Image) -> Rendering:
    """Balls and look-alikes drawn into a photo that has no ball of its own."""
    height, width = photo.shape[:2]
    camera = Camera(
        width, height, 0.8, (0, 0, 1), tilt=rng.uniform(0.5, 1.4), stretch=_stretch(rng)
    )
    spots = []
    for _ in range(8):
        ray = camera.rays(rng.uniform(0, width), rng.uniform(0, height))
        angle = log_uniform(rng, 4, pick(rng, (0.1, 0.16, 0.3)) * width) / float(camera.focal[0])
        depth = 1 / (angle - min(float(ray[2]), -0.05))
        spots.append((np.array(camera.position) + ray * depth, angle * depth))
    scene = Scene(photo, places.lighting(rng, 3, sunny=rng.random() < 0.2, even=True))
    exposure = float(np.clip((photo.mean() / 120) ** 0.8, 0.3, 1.2)) * log_uniform(rng, 0.55, 1.2)
    lights = [replace(light, color=light.color * exposure) for light in scene.lighting.lights]
    lighting = replace(scene.lighting, ambient=scene.lighting.ambient * exposure, lights=lights)
    scene = _furnish(rng, replace(scene, lighting=lighting), camera, spots, balls.LABELS)
    return render(scene, camera, random_sensor(rng, automatic=False), rng)


def with_headlight(scene: Scene, camera: Camera, rise: float, depth: float) -> Scene:
    """The main light comes from the robot's own lamp, or a flash, or a low sun behind it."""
    main, *others = scene.lighting.lights
    above = np.array([0, 0, rise], np.float32)
    lights = [replace(main, direction=unit(above - camera.axes[2])), *others]
    return replace(scene, lighting=replace(scene.lighting, lights=lights, shadow_depth=depth))


def _stretch(rng: Generator) -> float:
    return pick(rng, (1, 1, 1, 1, log_uniform(rng, 0.72, 1.35), rng.uniform(1.2, 1.65)))


def _camera(rng: Generator, size: tuple[int, int], spot: Floats, height: float) -> Camera:
    field_of_view = math.radians(rng.uniform(45, 100))
    return Camera(
        *size,
        field_of_view,
        (float(spot[0]), float(spot[1]), height),
        yaw=math.atan2(-spot[1], -spot[0]) + rng.normal(0, 0.9),
        tilt=rng.uniform(0, field_of_view / 2) if rng.random() < 0.82 else rng.uniform(0.6, 1.5),
        roll=rng.normal(0, pick(rng, (0.02, 0.02, 0.15))),
        stretch=_stretch(rng),
    )


def _in_view(camera: Camera, spot: Floats, radius: float) -> bool:
    view = camera.to_view(spot)
    half_frame = np.array([camera.width, camera.height]) / 2 / camera.focal * view[2]
    return bool((np.abs(view[:2]) < half_frame + 0.3 * radius).all())


def _floor_spots(rng: Generator, camera: Camera, radius: float, bounds: Floats) -> list[Floats]:
    """Centres of balls that rest in or just outside the view, some of them touching."""
    spots: list[Floats] = []
    eye = np.array(camera.position)
    for _ in range(60):
        draw = rng.random()
        x, y = rng.uniform(0, 1, 2) * (camera.width, camera.height)
        if spots and draw < 0.11:
            step = (
                unit(rng.normal(size=3) * (1, 1, 0)) * radius * pick(rng, (2.01, rng.uniform(2, 4)))
            )
            spot = pick(rng, spots) + step
        elif not spots and draw < 0.035:  # held right in front of the lens
            spot = eye + unit(camera.rays(x, y) + camera.axes[2] * 2) * radius * rng.uniform(1.5, 4)
            spot[2] = max(spot[2], radius)
            return [spot]
        elif not spots and draw < 0.16:  # about to be picked up
            spot = eye + unit(camera.rays(x, y) * (1, 1, 0)) * radius * rng.uniform(2.5, 7)
            spot[2] = radius
        elif draw < 0.3 and (hit := camera.floor_point(x, y, radius)) is not None:
            spot = hit
        else:  # by distance, as far balls take up few of the floor's pixels
            distance = radius * log_uniform(rng, 6, 0.45 * camera.width)
            spot = eye + unit(camera.rays(x, camera.height / 2) * (1, 1, 0)) * distance
            spot[2] = radius
            if np.abs(spot[:2] / bounds).max() > 1 and rng.random() < 0.4:
                spot[:2] = spot[:2].clip(-bounds, bounds)  # rolled against a wall
        apart = all(np.linalg.norm(spot - other) >= 2 * radius for other in [eye, *spots])
        if apart and (np.abs(spot[:2]) <= bounds).all() and _in_view(camera, spot, radius):
            spots.append(spot)
        if len(spots) == 8:
            break
    return spots


def _furnish(
    rng: Generator,
    scene: Scene,
    camera: Camera,
    spots: list[tuple[Floats, float]],
    labels: tuple[str, ...],
) -> Scene:
    """Put balls on the first spots, look-alikes on the next, and something before a few balls."""
    count = pick(rng, (0, 1, 2, 3, 4, 4, 5, 5))
    placed, props = [], list(scene.props)
    for spot, radius in spots[:count]:
        label = pick(rng, labels)
        placed.append(Ball(label, spot, radius, balls.ball_material(rng, label)))
        if rng.random() < (0.1 if scene.floor else 0.25):
            angle = rng.uniform(0, math.tau)
            aside = np.array([math.cos(angle), math.sin(angle), 0]) @ camera.axes
            nearer = unit(camera.position - spot) * 1.1
            size = rng.uniform(1.1, 2.2)
            where = spot + radius * (nearer + aside * size * rng.uniform(0.6, 1))
            props.append(lookalikes.occluder(rng, where, radius * size))
    for spot, radius in spots[count : count + rng.integers(4) + (scene.floor is None)]:
        size = log_uniform(rng, 0.6, pick(rng, (1.6, 1.6, 3.5)))
        if rng.random() < 0.06:
            props.append(
                lookalikes.lamp(rng, spot + np.array([0, 0, 4 * radius]), radius * size / 2)
            )
        else:
            props.append(
                lookalikes.lookalike(rng, spot * (1, 1, size * 0.8), radius * size, labels)
            )
    return replace(scene, balls=placed, props=props)
