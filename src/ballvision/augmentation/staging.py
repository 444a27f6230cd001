"""The user's own balls in rendered places: on the floor, at the size that perspective gives."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.random import Generator

from ballvision.augmentation.paste import SMALLEST_PX, Cutout, paste
from ballvision.augmentation.picture import Picture
from ballvision.core.arrays import Floats
from ballvision.core.camera import Camera
from ballvision.core.detections import Detections
from ballvision.core.errors import InputError
from ballvision.core.geometry import box_intersection, boxes_around
from ballvision.scenes import places
from ballvision.scenes.balls import VICTIM_RADIUS
from ballvision.scenes.canvas import NEAR, Canvas
from ballvision.scenes.colors import pick
from ballvision.scenes.render import render
from ballvision.scenes.scene import Scene
from ballvision.scenes.sensor import Sensor
from ballvision.scenes.stage import Stage

# A rescue zone has a fixed size. The other places are built to their ball's, so one radius serves.
RADIUS = VICTIM_RADIUS[1]
_PITCHES = {"court": places.court, "field": places.field, "clutter": places.clutter}
# The balls have been through a camera already, and would stand out against a second one's flaws.
_SENSOR = Sensor(automatic=0.7, blur=0.6, noise=1.5)


def pasted_scene(
    rng: Generator,
    balls: Sequence[Cutout],
    place: str = "rescue",
    size: tuple[int, int] = (640, 480),
    count: int = 3,
) -> Picture:
    """An empty place with `count` of the balls in full view, or fewer if it has no room."""
    if not balls:
        raise InputError("there is no ball to paste: it takes a label on a ball in full view")
    if place != "rescue" and place not in _PITCHES:
        raise InputError(f"unknown place {place!r}: expected one of rescue, {', '.join(_PITCHES)}")
    scene = places.rescue_zone(rng) if place == "rescue" else _PITCHES[place](rng, (), RADIUS)
    camera = _robot_camera(rng, size)
    image = render(scene, camera, _SENSOR, rng).image
    boxes, labels = [], []
    # From the top down, so that no ball's shadow falls on a nearer ball.
    for box in sorted(islice(free_spots(rng, scene, camera), count), key=lambda box: box[1]):
        ball, side = pick(rng, balls), box[2] - box[0]
        # A stretched ball is less tall than its spot, and must still reach the floor.
        height = side * len(ball.patch) / max(ball.alpha.shape)
        boxes.append(paste(rng, image, ball, (box[0] + side / 2, box[3] - height / 2), side))
        labels.append(ball.label)
    return Picture.from_boxes(image, Detections.certain(boxes, labels))


def free_spots(rng: Generator, scene: Scene, camera: Camera) -> Iterator[Floats]:
    """Square boxes of balls that would rest on the floor, in full view and apart."""
    canvas = Canvas(camera)
    stage = Stage(scene, canvas)
    stage.draw()
    frame = np.array([camera.width, camera.height])
    taken = np.zeros((0, 4))
    for pixel in rng.random((200, 2)) * frame:
        spot = camera.floor_point(pixel[0], pixel[1], RADIUS)
        if spot is None or (depth := camera.to_view(spot)[2]) < RADIUS + NEAR:
            continue
        side = 2 * RADIUS * camera.focal[0] / depth
        box = boxes_around(pixel, side)
        if side < SMALLEST_PX or (box[:2] < 1).any() or (box[2:] > frame - 1).any():
            continue
        left, top, right, bottom = box.astype(int).tolist()
        grounded = stage.on_floor[bottom, int(pixel[0])]
        clear = canvas.depth[top:bottom, left:right].min() > depth + RADIUS
        if grounded and clear and not box_intersection(box[None], taken).any():
            taken = np.vstack([taken, box])
            yield box


def _robot_camera(rng: Generator, size: tuple[int, int]) -> Camera:
    """Low, and looking across the middle of the place."""
    x, y = (rng.uniform(-0.7, 0.7, 2) * places.ZONE).tolist()
    return Camera(
        *size,
        field_of_view=math.radians(rng.uniform(55, 80)),
        position=(x, y, RADIUS * rng.uniform(3, 8)),
        yaw=math.atan2(-y, -x) + rng.normal(0, 0.4),
        tilt=rng.uniform(0.15, 0.5),
    )
