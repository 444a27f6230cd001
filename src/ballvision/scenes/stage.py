"""Draws what balls stand on and among: backdrop, floor, shadows and panels."""

import cv2
import numpy as np

from ballvision.core.arrays import Floats
from ballvision.scenes.canvas import FAR, Canvas, Patch
from ballvision.scenes.colors import to_linear
from ballvision.scenes.patterns import unit
from ballvision.scenes.scene import Ball, Floor, Light, Lighting, Panel, Prop, Scene
from ballvision.scenes.textures import fractal


def _tile(texture: Floats, across: Floats, down: Floats, width: float) -> Floats:
    """Repeat a texture, mirrored at each join, so that one copy spans `width`."""
    scale = np.float32(texture.shape[1] / width)
    # OpenCV mirrors far coordinates one copy at a time, so fold them first.
    x, y = (
        np.abs(value - np.rint(value / (2 * side)) * (2 * side))
        for value, side in (
            (across * scale, texture.shape[1] - 1),
            (down * scale, len(texture) - 1),
        )
    )
    return cv2.remap(texture, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def dapple_at(lighting: Lighting, x: Floats, y: Floats) -> Floats:
    return _tile(lighting.dapple, x, y, lighting.dapple_width)


class Stage:
    def __init__(self, scene: Scene, canvas: Canvas) -> None:
        self.scene, self.canvas = scene, canvas
        x, y, height = canvas.camera.position
        self.distance = (height / np.maximum(-canvas.rays[2], 1e-3)).astype(np.float32)
        self.x = canvas.rays[0] * self.distance + np.float32(x)
        self.y = canvas.rays[1] * self.distance + np.float32(y)
        self.on_floor = (canvas.rays[2] < -1e-3).astype(np.float32)

    def draw(self) -> None:
        scene, canvas = self.scene, self.canvas
        if scene.floor is None:
            canvas.light = to_linear(cv2.resize(scene.backdrop, canvas.depth.shape[::-1]))
        else:
            self._draw_floor(scene.floor)
        lights = scene.lighting.lights
        strengths = [float(light.color.mean() * light.direction[2]) for light in lights]
        total = sum(strengths) + float(scene.lighting.ambient.mean())
        things: list[Ball | Prop] = [*scene.balls, *scene.props]
        for thing in things:
            self._shadow_under(thing, [strength / total for strength in strengths])
        if scene.panels:
            self._panel_shadows(lights[0], strengths[0] / total)
        for panel in scene.panels:
            self._draw_panel(panel)

    def _draw_floor(self, floor: Floor) -> None:
        canvas, lighting = self.canvas, self.scene.lighting
        canvas.light = to_linear(_tile(floor.texture, self.x, self.y, floor.texture_width))
        for marking in floor.markings:
            corners = np.column_stack([marking.corners, np.zeros(len(marking.corners))])
            if patch := canvas.polygon(corners):
                color = marking.color
                if marking.crinkle:
                    creases = fractal(np.random.default_rng(0), 1.2, 64) * marking.crinkle
                    where = self.x[patch.window], self.y[patch.window]
                    color = color * np.exp(_tile(creases, *where, 0.12))[..., None]
                canvas.blend(patch, color)
        canvas.multiply(dapple_at(lighting, self.x, self.y))
        self.on_floor *= np.maximum(np.abs(self.x), np.abs(self.y)) < floor.reach
        if window := canvas.window(_extent(self.on_floor == 0), 0):
            x, y, z = canvas.rays[(slice(None), *window)]
            sky = _tile(
                self.scene.backdrop, np.arctan2(y, x), z / np.hypot(x, y + 1e-6) - 0.7, np.pi / 3
            )
            canvas.blend(Patch(window, 1 - self.on_floor[window]), to_linear(sky))

    def _shadow_under(self, thing: Ball | Prop, shares: list[float]) -> None:
        camera = self.canvas.camera
        view = camera.to_view(thing.position)
        radius = thing.radius * (1 if isinstance(thing, Ball) else 0.55)
        if view[2] < radius or thing.position[2] > 3 * thing.radius:
            return
        reach = 4.5 * radius * float(camera.focal.max()) / view[2]
        if not (window := self.canvas.window(camera.view_to_pixels(view)[None], reach)):
            return
        x, y, z = (float(value) for value in thing.position)
        dx, dy, dz = (x - self.x[window]) / radius, (y - self.y[window]) / radius, z / radius
        squared = dx * dx + dy * dy + dz * dz
        hidden_sky = np.minimum(dz / (squared * np.sqrt(squared)), 1)
        lost = hidden_sky * (1 - sum(shares))
        for light, share in zip(self.scene.lighting.lights, shares, strict=True):
            lx, ly, lz = light.direction.tolist()
            along = np.maximum(dx * lx + dy * ly + dz * lz, 0.01)
            miss = np.sqrt(np.maximum(squared - along * along, 0))
            lost += share * ((1 - miss) / (2 * light.softness * along) + 0.5).clip(0, 1)
        lost *= (2 - (dx * dx + dy * dy) / 9).clip(0, 1)  # fade out before the window ends
        lost *= self.scene.lighting.shadow_depth
        self.canvas.multiply(1 - lost * self.on_floor[window], window)

    def _panel_shadows(self, light: Light, share: float) -> None:
        shadow = np.zeros_like(self.on_floor)
        for panel in self.scene.panels:
            cast = panel.corners - light.direction * (panel.corners[:, 2:] / light.direction[2])
            if panel.casts_shadow and (patch := self.canvas.polygon(cast)):
                shadow[patch.window] = np.maximum(shadow[patch.window], patch.coverage)
        blur = 1 + 2 * int(light.softness * self.canvas.camera.width / 12)
        self.canvas.multiply(1 - cv2.blur(shadow, (blur, blur)) * self.on_floor * (0.7 * share))

    def _draw_panel(self, panel: Panel) -> None:
        canvas, lighting = self.canvas, self.scene.lighting
        if not (patch := canvas.polygon(panel.corners)):
            return
        origin = panel.corners[0] - canvas.camera.position
        sides = panel.corners[[1, -1]] - panel.corners[0]
        normal = unit(np.cross(*sides))
        normal *= -np.sign(normal @ origin)
        rays = canvas.rays[(slice(None), *patch.window)]
        slope = np.minimum(np.tensordot(normal.astype(np.float32), rays, 1), -1e-6)
        depth = np.minimum(float(normal @ origin) / slope, FAR / 2)
        lit = lighting.ambient * 0.8 + 0.15
        for light in lighting.lights:
            lit = lit + light.color * max(0.0, float(normal @ light.direction)) * 0.7
        color: Floats = panel.color * lit
        if panel.texture is not None:
            across, down = (
                np.tensordot(axis.astype(np.float32), rays, 1) * depth - float(axis @ origin)
                for axis in sides / (sides**2).sum(axis=1, keepdims=True)
            )
            color = cv2.transform(to_linear(_tile(panel.texture, across, down, 1)), np.diag(color))
        canvas.draw(patch, color, depth)


def _extent(mask: Floats) -> Floats:
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    return np.array([[left, top], [left + width - 1, top + height - 1]])
