"""A low sun behind a cheap camera, which burns a tennis ball to a white disc with a shadow."""

import math
from dataclasses import replace

from numpy.random import Generator

from ballvision.core.camera import Camera
from ballvision.scenes.colors import log_uniform, tint
from ballvision.scenes.places import skyward
from ballvision.scenes.scene import Light, Material, Scene
from ballvision.scenes.sensor import Sensor


def _burnt(rng: Generator, material: Material) -> Material:
    color = material.color / material.color.max()
    return replace(material, color=(color + rng.uniform(0.03, 0.3)) * log_uniform(rng, 0.9, 4))


def in_harsh_sun(
    rng: Generator, scene: Scene, camera: Camera, sensor: Sensor
) -> tuple[Scene, Sensor]:
    """Look-alikes burn too, so that not every white blob is a ball."""
    bearing, up = camera.yaw + math.pi + rng.normal(0, 0.8), rng.uniform(0.3, 0.8)
    direction, ambient = skyward(bearing, up), rng.uniform(0.06, 0.25)
    lighting = replace(
        scene.lighting,
        ambient=tint(rng, 0.07) * ambient,
        lights=[Light(direction, tint(rng, 0.04) * ((1 - ambient) / up), 0.02)],
        shadow_depth=1,
    )
    balls = [
        replace(ball, material=_burnt(rng, ball.material)) if ball.label == "tennis" else ball
        for ball in scene.balls
    ]
    props = [
        replace(prop, material=_burnt(rng, prop.material)) if rng.random() < 0.5 else prop
        for prop in scene.props
    ]
    sensor = replace(
        sensor,
        exposure=log_uniform(rng, 0.8, 1.8),
        automatic=1,
        bloom=sensor.bloom / 4,
        haze=sensor.haze / 4,
        saturation=rng.uniform(0.5, 1),
        shoulder=0,
    )
    return replace(scene, lighting=lighting, balls=balls, props=props), sensor
