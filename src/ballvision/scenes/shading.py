"""The light that leaves a ball or a prop."""

import math

import cv2
import numpy as np

from ballvision.core.arrays import Floats
from ballvision.scenes.colors import any_color, log_uniform, pick, to_linear
from ballvision.scenes.patterns import surface
from ballvision.scenes.scene import Material, Scene

_ROWS, _COLUMNS = 48, 96
_HEIGHTS = np.linspace(1, -1, _ROWS, dtype=np.float32)[:, None, None]


def _surroundings(scene: Scene, material: Material, ground: Floats, view: Floats) -> Floats:
    """What a mirror ball sees, by bearing and height: room, walls, the robot, floor, own shadow."""
    rng = np.random.default_rng(material.seed)
    world = to_linear(cv2.resize(scene.backdrop, (_COLUMNS, _ROWS)))
    # A room seen in a ball is mostly duller than the pictures that stand in for it.
    world += (world.mean(axis=2, keepdims=True) - world) * rng.uniform(0.3, 1)
    world *= log_uniform(rng, 0.05, 1.4) / (world.mean() + 0.03)
    horizon = _ROWS // 2
    if scene.panels:
        wall = scene.panels[0].color * rng.uniform(0.4, 1.2)
        world[horizon - int(log_uniform(rng, 2, 16)) : horizon] = wall
        for panel in scene.panels[4::5]:
            start = rng.integers(_COLUMNS)
            world[horizon - rng.integers(1, 5) : horizon, start : start + 9] = panel.color
    below = _HEIGHTS[horizon:]
    contact = ((below + 1) / rng.uniform(0.1, 0.55)).clip(rng.uniform(0.1, 0.5), 1)
    world[horizon:] = ground * contact * (1 + (below * 2 + 1).clip(0) * rng.uniform(-0.6, 0.3))
    behind = int((math.atan2(-view[1], -view[0]) / math.tau + 0.5) * _COLUMNS)
    robot = np.arange(-rng.integers(1, 9), rng.integers(1, 9)) + behind
    world[horizon - rng.integers(2, 16) : horizon + 2, robot % _COLUMNS] *= rng.uniform(0.03, 0.7)
    for row, column in rng.integers((horizon - 3, _COLUMNS), size=(pick(rng, (2, 5, 14)), 2)):
        world[row : row + rng.integers(1, 4), column : column + rng.integers(2, 9)] += (
            4 * rng.random()
        )
    if rng.random() < 0.3:  # a window, or the person who holds the camera
        top, left = rng.integers(horizon // 2), rng.integers(_COLUMNS)
        part = np.arange(left, left + rng.integers(8, 30)) % _COLUMNS
        world[top : horizon - rng.integers(6), part] = any_color(rng) * log_uniform(rng, 0.7, 4)
    return cv2.GaussianBlur(world, (0, 0), 0.4 + material.roughness * 14)


def shade(
    scene: Scene, material: Material, normals: Floats, view: Floats, ground: Floats, pixel: float
) -> Floats:
    """Linear light for unit `normals` seen along `view`, above a floor that shines `ground`."""
    albedo, normals = surface(material, normals, pixel)
    up = normals[..., 2:]
    scattered = scene.lighting.ambient * (0.55 + 0.45 * up)
    scattered += ground * (0.45 * (1 - up) * ((up + 1.15) * 1.5).clip(0, 1))
    wrap = 0.25 if material.pattern == "felt" else 0.05
    for light in scene.lighting.lights:
        scattered += (normals @ light.direction + wrap).clip(0)[..., None] * (
            light.color / (1 + wrap)
        )
    facing = np.abs(normals @ view)[..., None]
    color = albedo * (scattered * (1 - material.metal) + material.glow)
    if material.pattern == "felt":  # fibres catch the light at the rim
        return color * (1 + 0.35 * (1 - facing) ** 2)
    if not (material.metal or material.gloss):
        return color

    mirrored = view + 2 * facing * normals
    columns = (np.arctan2(mirrored[..., 1], mirrored[..., 0]) / math.tau + 0.5) * (_COLUMNS - 1)
    rows = (1 - mirrored[..., 2].clip(-1, 1)) * ((_ROWS - 1) / 2)
    seen = cv2.remap(_surroundings(scene, material, ground, view), columns, rows, cv2.INTER_LINEAR)
    for light in scene.lighting.lights:
        spread = material.roughness**2 + light.softness**2 / 4 + pixel**2
        glint = np.exp(((mirrored @ light.direction - 1) / spread).clip(-30, 0))
        seen += glint[..., None] * (light.color * (0.35 / spread))
    coat = material.gloss * (0.04 + 0.5 * (1 - facing) ** 4)
    return color + seen * (albedo * material.metal + coat)
