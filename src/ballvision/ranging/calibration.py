"""Where a camera sits on its robot and how its lens bends light, and the file that says so.

The robot's origin is on the floor, midway between its wheels: x is ahead, y left and z up.
"""

import json
import math
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal

import cv2
import numpy as np

from ballvision.core.arrays import Floats
from ballvision.core.camera import view_axes
from ballvision.core.detector import MAX_SIDE
from ballvision.core.errors import InputError
from ballvision.core.files import write_json
from ballvision.core.settings import Within, filled
from ballvision.data.text import MAX_SETTINGS_BYTES, read_text

FORMAT, FORMAT_KEY = 1, "ballvision_camera"
HIGHEST = 3  # metres: a fit beyond it was given centimetres
Lens = Literal["pinhole", "fisheye", "mirror"]
Side = Annotated[int, Within(16, MAX_SIDE, "pixels")]
Height = Annotated[float, Within(0.005, HIGHEST, "metres")]
_Pixels = Annotated[float, Within(-1e6, 1e6, "pixels")]
_Focal = Annotated[float, Within(1, 1e6, "pixels")]
_Offset = Annotated[float, Within(-20, 20, "metres")]
_Angle = Annotated[float, Within(-math.tau, math.tau, "radians")]
_Bend = Annotated[float, Within(-10, 10)]
ROCKING, _PROTRACTOR = 0.007, 0.015  # radians of tilt: as a robot moves, and as people measure
_VIEW_MARGIN, _VIEW_REACH = 0.06, 25  # a share of the frame, and camera heights

Vector = tuple[float, float, float]


def dot(first: Sequence[float], second: Sequence[float]) -> float:
    return first[0] * second[0] + first[1] * second[1] + first[2] * second[2]


@dataclass(frozen=True)
class Calibration:
    size: tuple[Side, Side]
    focal: tuple[_Focal, _Focal]
    center: tuple[_Pixels, _Pixels]
    position: tuple[_Offset, _Offset, Height]
    tilt: _Angle  # positive looks down
    yaw: _Angle = 0.0
    roll: _Angle = 0.0
    lens: Lens = "pinhole"
    distortion: tuple[_Bend, _Bend] = (0.0, 0.0)
    flipped: bool = False  # left for right, as by a mirror
    tilt_error: Annotated[float, Within(0, 0.5, "radians")] = ROCKING  # a standard deviation

    @classmethod
    def from_view(
        cls,
        size: tuple[int, int],
        field_of_view: float,
        height: float,
        tilt: float,
        lens: Lens = "pinhole",
        ahead: float = 0.0,
    ) -> "Calibration":
        """`field_of_view` is across the frame. Angles are radians."""
        half = field_of_view / 2
        focal = size[0] / 2 / (math.tan(half) if lens == "pinhole" else half)
        center = (size[0] / 2, size[1] / 2)
        position = (ahead, 0, height)
        return cls(size, (focal, focal), center, position, tilt, lens=lens, tilt_error=_PROTRACTOR)

    @cached_property
    def _axes(self) -> list[list[float]]:
        return view_axes(self.yaw, self.tilt, self.roll).T.tolist()

    def view_ray(self, x: float, y: float) -> Vector:
        """The unit vector through a pixel, as right, down and depth.

        For a frame's few balls, plain floats are quicker than NumPy.
        """
        right = (x - self.center[0]) / self.focal[0] * (-1 if self.flipped else 1)
        down = (y - self.center[1]) / self.focal[1]
        radius, (k1, k2) = math.hypot(right, down) or 1e-9, self.distortion
        bent = radius * (1 + radius**2 * (k1 + k2 * radius**2))
        angle = math.atan(bent) if self.lens == "pinhole" else bent
        scale = math.sin(angle) / radius
        return right * scale, down * scale, math.cos(angle)

    def to_robot(self, view: Vector) -> Vector:
        """A direction as the robot's x, y and z."""
        x, y, z = (dot(view, axis) for axis in self._axes)
        return x, y, z

    def floor_points(self, pixels: Floats, reach: float = 1e4) -> Floats:
        """The x and y under each pixel. Those past `reach` camera heights are drawn in to it."""
        rays = np.array([self.to_robot(self.view_ray(*pixel)) for pixel in pixels.tolist()])
        fall = np.maximum(-rays[..., 2:], 1 / reach)
        return self.position[:2] + rays[..., :2] * (self.position[2] / fall)

    @cached_property
    def _view(self) -> Floats:
        steps = np.linspace(_VIEW_MARGIN, 1 - _VIEW_MARGIN, 9)
        pixels = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2) * self.size
        return cv2.convexHull(self.floor_points(pixels, _VIEW_REACH).astype(np.float32))

    def sees(self, place: complex) -> bool:
        """Whether the floor at x + iy lies well inside the frame."""
        place /= max(1, abs(place) / (_VIEW_REACH / 2 * self.position[2]))  # the hull has an end
        return cv2.pointPolygonTest(self._view, (place.real, place.imag), False) > 0

    def check_size(self, size: tuple[int, int], source: object) -> None:
        """Another resolution may be another crop of the sensor, so nothing is scaled."""
        if size != self.size:
            raise InputError(
                f"{source}: {size[0]}x{size[1]} pixels, but the camera file is for "
                f"{self.size[0]}x{self.size[1]}. Calibrate again at this size"
            )

    def save(self, path: str | os.PathLike[str]) -> None:
        filled(Calibration, asdict(self), str(path))  # what is written can be read
        write_json(Path(path), {FORMAT_KEY: FORMAT} | asdict(self))


def read_calibration(path: str | os.PathLike[str]) -> Calibration:
    text = read_text(Path(path), MAX_SETTINGS_BYTES)
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not a camera file, which is JSON: {error}") from None
    if not isinstance(content, dict) or FORMAT_KEY not in content:
        raise InputError(f"{path}: not a camera file. `ballvision calibrate` writes one")
    if (version := content.pop(FORMAT_KEY)) != FORMAT:
        raise InputError(f"{path}: camera format {version!r:.20} needs a newer ballvision")
    return filled(Calibration, content, f"{path}:")
