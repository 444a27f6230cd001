"""A scene and a camera in; a picture and its exact labels out."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from ballvision.core.arrays import Floats, Image, Mask
from ballvision.core.camera import Camera
from ballvision.core.detections import Detections
from ballvision.scenes.canvas import NEAR, Canvas, Patch, Window
from ballvision.scenes.colors import to_linear
from ballvision.scenes.patterns import unit
from ballvision.scenes.scene import Ball, Prop, Scene
from ballvision.scenes.sensor import Sensor, develop
from ballvision.scenes.shading import shade
from ballvision.scenes.stage import Stage, dapple_at

_TURN = np.linspace(0, math.tau, 48, endpoint=False)[:, None]


@dataclass(frozen=True, eq=False)
class Rendering:
    image: Image
    truth: Detections  # the visible part of each ball that shows
    visible: Floats  # for each of them, the share that is in the frame and not hidden
    index: list[int]  # for each of them, its place in scene.balls
    owner: Floats  # for each pixel, the place in scene.balls of the ball that it shows, or -1

    @property
    def masks(self) -> Mask:
        """(n, height, width): the visible pixels of each ball in `truth`."""
        return self.owner == np.reshape(self.index, (-1, 1, 1))


def render(scene: Scene, camera: Camera, sensor: Sensor, rng: Generator) -> Rendering:
    """`rng` makes only the sensor's noise."""
    canvas = Canvas(camera)
    Stage(scene, canvas).draw()
    things: list[Ball | Prop] = [*scene.balls, *scene.props]
    depths = [float(camera.to_view(thing.position)[2]) for thing in things]
    for number in np.argsort(depths)[::-1].tolist():
        thing = things[number]
        if isinstance(thing, Ball):
            _draw_ball(scene, canvas, thing, number)
        elif depths[number] > NEAR:
            _draw_prop(scene, canvas, thing, depths[number])

    boxes, visible, index = [], [], []
    for number, ball in enumerate(scene.balls):
        mask = (canvas.owner == number).view(np.uint8)
        left, top, width, height = cv2.boundingRect(mask)
        if width and (rim := outline(camera, ball.position, ball.radius)) is not None:
            # The outline is exact to a fraction of a pixel wherever nothing cuts the ball.
            exact = np.concatenate([rim.min(axis=0), rim.max(axis=0)])
            seen = np.array([left, top, left + width, top + height])
            box = np.where(np.abs(exact - seen) < 1, exact, seen)
            boxes.append(box.clip(0, [camera.width, camera.height] * 2))
            visible.append(min(1.0, cv2.countNonZero(mask) / cv2.contourArea(rim)))
            index.append(number)
    truth = Detections.certain(boxes, [scene.balls[number].label for number in index])
    image = develop(canvas.light, sensor, rng)
    return Rendering(image, truth, np.array(visible), index, canvas.owner)


def outline(camera: Camera, position: Floats, radius: float) -> Floats | None:
    """A sphere's rim in pixels, or None if it is not in front of the camera."""
    view = camera.to_view(position)
    if view[2] < radius + NEAR:
        return None
    x, y, z = view
    cosine = 1 - radius**2 / (view @ view)
    across, down = unit(np.array([[z, 0, -x], [-x * y, x * x + z * z, -y * z]]))
    rim = view * cosine + radius * math.sqrt(cosine) * (
        np.cos(_TURN) * across + np.sin(_TURN) * down
    )
    return camera.view_to_pixels(rim).astype(np.float32)


def _lit(
    scene: Scene, canvas: Canvas, thing: Ball | Prop, window: Window, normals: Floats, pixel: float
) -> Floats:
    view = unit(thing.position - canvas.camera.position).astype(np.float32)
    rows, columns = window
    under = canvas.light[
        rows.stop - 1 : rows.stop + 12, max(0, columns.start - 9) : columns.stop + 9
    ]
    ground = np.array(cv2.mean(under)[:3], np.float32) * 1.15
    x, y = thing.position[:2].astype(np.float32).reshape(2, 1, 1)
    local = float(dapple_at(scene.lighting, x, y)[0, 0])
    return shade(scene, thing.material, normals, view, ground / local, pixel) * local


def _draw_ball(scene: Scene, canvas: Canvas, ball: Ball, number: int) -> None:
    camera = canvas.camera
    rim = outline(camera, ball.position, ball.radius)
    if rim is None or not (window := canvas.window(rim)):
        return
    pixel = 2 / float(np.ptp(rim, axis=0).mean())
    center = ((ball.position - camera.position) / ball.radius).astype(np.float32)
    rays = unit(np.moveaxis(canvas.rays[(slice(None), *window)], 0, -1))
    along = (rays @ center)[..., None]
    offset = rays * along - center
    miss = np.sqrt(np.einsum("...i,...i", offset, offset))
    normals = unit(offset - rays * np.sqrt((1 - miss * miss).clip(0))[..., None])
    if ball.material.crinkle:  # foil is pressed by hand, so its rim has dents
        waves = np.random.default_rng(ball.material.seed).normal(0, 5, (3, 4)).astype(np.float32)
        miss += np.sin(normals @ waves).mean(axis=-1).clip(0) * (0.2 * ball.material.crinkle)
    edge = max(pixel, 0.03 if ball.material.pattern == "felt" else 0)
    coverage = ((1 - miss) / edge + 0.5).clip(0, 1)
    light = _lit(scene, canvas, ball, window, normals, pixel)
    if scene.floor and scene.floor.gloss:
        _reflect(canvas, ball, rim, Patch(window, coverage * scene.floor.gloss), light)
    depth = float(camera.to_view(ball.position)[2]) - ball.radius / 2
    canvas.draw(Patch(window, coverage), light, depth, number)


def _reflect(canvas: Canvas, ball: Ball, rim: Floats, patch: Patch, light: Floats) -> None:
    """A glossy floor shows a faint, blurred ball upside down beneath the real one."""
    camera = canvas.camera
    mirror = outline(camera, ball.position * (1, 1, -1), ball.radius)
    if mirror is None or not (window := canvas.window(mirror, np.ptp(mirror[:, 0]) / 8)):
        return
    (rows, columns), (source_rows, source_columns) = window, patch.window
    scale = np.ptp(mirror, axis=0) / np.ptp(rim, axis=0) * (1, -1)
    middle = rim.mean(axis=0) - (source_columns.start, source_rows.start) - 0.5
    shift = mirror.mean(axis=0) - (columns.start, rows.start) - 0.5 - middle * scale
    flip = np.column_stack([np.diag(scale), shift])
    size = (columns.stop - columns.start, rows.stop - rows.start)
    blur = (1 + size[0] // 10, 1 + size[0] // 5)
    coverage = cv2.blur(cv2.warpAffine(patch.coverage, flip, size), blur)
    mirrored = cv2.blur(cv2.warpAffine(light, flip, size, borderMode=cv2.BORDER_REPLICATE), blur)
    canvas.blend(Patch(window, coverage * (canvas.depth[window] > 1e3)), mirrored)


def _draw_prop(scene: Scene, canvas: Canvas, prop: Prop, depth: float) -> None:
    camera = canvas.camera
    center, half = camera.project(prop.position), camera.focal * prop.radius / depth
    if half.min() < 1 or not (window := canvas.window(np.array([center - half, center + half]))):
        return
    side = int(np.clip(2 * half.max(), 8, len(prop.silhouette)))
    cover = cv2.resize(prop.silhouette, (side, side), interpolation=cv2.INTER_AREA)
    inside = cv2.distanceTransform((cover > 127).view(np.uint8), cv2.DIST_L2, 3)
    rise = (inside / max(float(inside.max()) * prop.roundness, 0.7)).clip(0, 1)
    smooth = cv2.GaussianBlur(inside, (0, 0), 0.5 + side / 40)
    inward = unit(
        np.dstack([cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1), smooth * 0 + 1])
    )
    lean = -inward[..., :2] * cv2.blur(1 - rise, (3, 3))[..., None]
    towards = -np.sqrt((1 - (lean**2).sum(axis=-1)).clip(0))
    normals = np.dstack([lean, towards]) @ camera.axes
    light = _lit(scene, canvas, prop, window, normals, 2 / side)
    if prop.texture is not None:
        light *= to_linear(cv2.resize(prop.texture, (side, side), interpolation=cv2.INTER_AREA))

    rows, columns = window
    scale = 2 * half / side
    corner = center - half - (columns.start, rows.start) + scale / 2 - 0.5
    place = np.column_stack([np.diag(scale), corner])
    size = (columns.stop - columns.start, rows.stop - rows.start)
    coverage = cv2.warpAffine(cover * np.float32(1 / 255), place, size)
    light = cv2.warpAffine(light, place, size, borderMode=cv2.BORDER_REPLICATE)
    canvas.draw(Patch(window, coverage), light, depth)
