"""Range and bearing for each box, and whether a real ball could look like that."""

import cmath
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ballvision.core.arrays import Floats
from ballvision.core.detections import Detections
from ballvision.core.errors import InputError
from ballvision.ranging.calibration import ROCKING, Calibration, Vector, dot

# Least and greatest, in metres, by the rules. `soccer` may be a golf ball or a football.
DIAMETERS = {"silver": (0.04, 0.05), "black": (0.04, 0.05), "tennis": (0.0654, 0.0686)}
Diameters = Mapping[str, tuple[float, float]]

_PIXEL_ERROR, _BOX_ERROR = 0.5, 0.02  # of a box's side: in pixels, plus a share of it
_DEPTH_ERROR = 0.01  # as a share
_TOLERANCE = 2.5  # standard deviations
_LEAST_ROUNDNESS = 0.88
_LEAST_FALL = 0.005  # nearer the horizon than this, the floor tells no range
_EDGE = 1.0


class Sighting(NamedTuple):
    label: str
    place: complex  # x + iy of its centre: metres ahead of the robot, and to its left
    error: float  # the range's standard deviation
    radius: float
    fake: str | None  # why it cannot be a real ball
    is_whole: bool  # or the frame's edge cuts it, and it cannot be judged

    @property
    def range(self) -> float:
        return abs(self.place)

    @property
    def bearing(self) -> float:
        """Radians, to the left."""
        return cmath.phase(self.place)

    def record(self) -> dict[str, float]:
        return {
            "range_m": round(self.range, 4),
            "bearing_deg": round(math.degrees(self.bearing), 2),
        }


def cone(box: Sequence[float], calibration: Calibration) -> tuple[Vector, float, float]:
    """The view's ray to a sphere's centre, and the sines of its radius, across and down."""
    x0, y0, x1, y1 = box
    x, y, ray = (x0 + x1) / 2, (y0 + y1) / 2, calibration.view_ray
    sides = list(zip(ray(x0, y), ray(x1, y), ray(x, y0), ray(x, y1), strict=True))
    middle = [sum(each) for each in sides]
    across, down = [e[1] - e[0] for e in sides], [e[3] - e[2] for e in sides]
    wide, high, length = math.hypot(*across) + 1e-9, math.hypot(*down) + 1e-9, math.hypot(*middle)
    # Towards the corners a ball is a slanted ellipse, which does not touch its box mid-side.
    shrink = math.sqrt(abs(1 - (dot(across, down) / wide / high) ** 2)) / 2
    center = middle[0] / length, middle[1] / length, middle[2] / length
    return center, wide * shrink, high * shrink


def _surface_depth(depth: Floats, box: Floats) -> float | None:
    """The median over the box's middle fifth. A depth camera writes 0 where it sees nothing."""
    middle, reach = (box[:2] + box[2:]) / 2, (box[2:] - box[:2]) / 10
    (left, top), (right, bottom) = (middle - reach).astype(int), (middle + reach).astype(int) + 1
    patch = depth[top:bottom, left:right]
    valid = patch[(patch > 0) & np.isfinite(patch)]
    return float(np.median(valid)) if len(valid) else None


def _fault(
    radius: float, doubt: float, roundness: float, sizes: tuple[float, float] | None
) -> str | None:
    """`radius` is what the floor or the depth makes it, and `doubt` its relative error."""
    if sizes and 2 * radius < sizes[0] * math.exp(-_TOLERANCE * doubt):
        return "too small"
    if sizes and 2 * radius > sizes[1] * math.exp(_TOLERANCE * doubt):
        return "too large"
    return "flat" if roundness < _LEAST_ROUNDNESS else None


def locate(
    balls: Detections,
    calibration: Calibration,
    diameters: Diameters = DIAMETERS,
    depth: Floats | None = None,
) -> list[Sighting]:
    """One for each ball, in order.

    `depth` is a depth camera's image in metres, aligned with the frame. Where it has a reading,
    that takes the floor's place.
    """
    if depth is not None and (depth.shape[::-1] != calibration.size or depth.dtype.kind != "f"):
        raise InputError(
            f"expected a depth image of floats in metres, of shape {calibration.size[::-1]}, "
            f"got {depth.dtype} of shape {depth.shape}"
        )
    if not len(balls):
        return []
    (width, height), (ahead, left, above) = calibration.size, calibration.position
    sightings = []
    for row, (label, box) in enumerate(zip(balls.label.tolist(), balls.xyxy.tolist(), strict=True)):
        center, across, down = cone(box, calibration)
        (x0, y0, x1, y1), (x, y, z) = box, calibration.to_robot(center)
        is_whole = min(x0, y0, width - x1, height - y1) >= _EDGE
        box_error = _PIXEL_ERROR / max(x1 - x0, y1 - y0, 1) + _BOX_ERROR
        roundness = down / across * (1 + _TOLERANCE * box_error)
        is_round = is_whole and abs(math.log(down / across)) < 2 * box_error
        sine = (across + down) / 2 if is_round else max(across, down)  # a hidden part is no guide

        # A ball that rests on the floor has its centre one radius above it, whatever its size.
        fall = max(sine - z, _LEAST_FALL)
        distance, doubt = above / fall, (ROCKING + sine * box_error) / fall
        leeway = (calibration.tilt_error + sine * box_error) / fall
        if depth is not None and (surface := _surface_depth(depth, balls.xyxy[row])):
            distance, fall = surface / center[2] / (1 - min(sine, 0.9)), 1
            doubt = leeway = _DEPTH_ERROR
        sizes, fake = diameters.get(label), None
        if fall <= _LEAST_FALL:
            fake = "above the floor"
        elif is_whole:
            fake = _fault(distance * sine, math.hypot(leeway, box_error), roundness, sizes)

        if sizes and fake in (None, "above the floor"):
            # Its size gives a span of ranges. Outside that, the two meet by their certainty.
            by_size = min(max(distance, sizes[0] / 2 / sine), sizes[1] / 2 / sine)
            distance *= (by_size / distance) ** (doubt**2 / (doubt**2 + box_error**2))
            doubt = min(doubt, box_error + math.log(sizes[1] / sizes[0]) / 2)
        place = complex(ahead + x * distance, left + y * distance)
        error = distance * min(doubt, 0.5) + (0 if is_whole else distance * sine)
        sightings.append(Sighting(label, place, error, distance * sine, fake, is_whole))
    return sightings


def diameters_of(labels: tuple[str, ...], diameter: float | None) -> Diameters:
    """The rules' sizes, or else this one for every label."""
    if diameter is None:
        return DIAMETERS
    return dict.fromkeys(labels, (0.97 * diameter, 1.03 * diameter))
