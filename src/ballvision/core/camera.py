"""A pinhole camera over a flat floor.

The world is in metres and radians: x and y lie on the floor, z points up, and yaw turns left from
the x axis. Pixel (0, 0) is the image's top left corner, and the optical axis meets its middle.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ballvision.core.arrays import Floats


def view_axes(yaw: float, tilt: float, roll: float) -> Floats:
    """Rows: the image's right, the image's down and the optical axis, as world directions."""
    right = np.array([math.sin(yaw), -math.cos(yaw), 0.0])
    ahead = np.array([-right[1] * math.cos(tilt), right[0] * math.cos(tilt), -math.sin(tilt)])
    down = np.cross(ahead, right)
    cos, sin = math.cos(roll), math.sin(roll)
    return np.array([cos * right + sin * down, cos * down - sin * right, ahead])


@dataclass(frozen=True)
class Camera:
    width: int
    height: int
    field_of_view: float  # horizontal
    position: tuple[float, float, float]
    yaw: float = 0.0
    tilt: float = 0.0  # positive looks down
    roll: float = 0.0
    stretch: float = 1.0  # a centred ball's height over its width

    @cached_property
    def focal(self) -> Floats:
        """Focal lengths in pixels, across and down."""
        across = self.width / 2 / math.tan(self.field_of_view / 2)
        return np.array([across, across * self.stretch], np.float32)

    @cached_property
    def axes(self) -> Floats:
        return view_axes(self.yaw, self.tilt, self.roll).astype(np.float32)

    def to_view(self, points: ArrayLike) -> Floats:
        """World points as right, down and depth from the camera."""
        return (np.asarray(points) - self.position) @ self.axes.T

    def view_to_pixels(self, view: Floats) -> Floats:
        return view[..., :2] / view[..., 2:] * self.focal + (self.width / 2, self.height / 2)

    def project(self, points: ArrayLike) -> Floats:
        """Pixels of world points in front of the camera."""
        return self.view_to_pixels(self.to_view(points))

    def rays(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """World directions through pixels, scaled to a depth of one. Components come first."""
        across = (np.asarray(x, np.float32) - self.width / 2) / self.focal[0]
        down = (np.asarray(y, np.float32) - self.height / 2) / self.focal[1]
        return np.stack([across * r + (down * d + a) for r, d, a in self.axes.T])

    def floor_point(self, x: float, y: float, elevation: float = 0.0) -> Floats | None:
        """Where a pixel's ray meets the plane at that height, or None above its horizon."""
        ray = self.rays(x, y)
        drop = elevation - self.position[2]
        if ray[2] * drop <= 0:
            return None
        return np.array(self.position) + ray * (drop / ray[2])
