"""Finding a calibration from photos: of a ball at known places, or of a chessboard."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import cv2
import numpy as np

from ballvision.core.arrays import Floats, Image
from ballvision.core.errors import InputError
from ballvision.ranging.calibration import ROCKING, Calibration, Lens
from ballvision.ranging.locate import cone

_USUAL_VIEW = {"pinhole": 1.1, "fisheye": 2.8, "mirror": 2.8}
_MOST_FOCAL_DOUBT = 0.05
_LENS_TERMS = 6


def _least_squares(
    errors: Callable[[Floats], Floats], terms: Floats, steps: int = 60
) -> tuple[Floats, float, Floats]:
    """Levenberg-Marquardt, as a robot has no SciPy: the terms, their cost and the last slopes."""
    damping, now = 1e-2, errors(terms)
    for _ in range(steps):
        slopes = np.array([errors(terms + 1e-5 * e) - now for e in np.eye(len(terms))]) / 1e-5
        curvature = slopes @ slopes.T
        while damping < 1e8:
            brake = damping * np.diag(curvature.diagonal() + 1)
            trial = terms - np.linalg.solve(curvature + brake, slopes @ now).clip(-0.5, 0.5)
            if (then := errors(trial)) @ then < now @ now:
                break
            damping *= 5
        else:
            break
        gain = 1 - (then @ then) / (now @ now)
        terms, now, damping = trial, then, damping / 5
        if gain < 1e-6:
            break
    return terms, float(now @ now), slopes


def _with_lens(start: Calibration, terms: Floats) -> Calibration:
    zoom, stretch, across, down, k1, k2 = terms[:_LENS_TERMS].tolist()
    focal, (width, height) = start.focal[0] * math.exp(zoom), start.size
    return replace(
        start,
        focal=(focal, focal * math.exp(stretch)),
        center=(width * (0.5 + across), height * (0.5 + down)),
        distortion=(k1, k2),
        tilt_error=ROCKING,
    )


def _lens_priors(terms: Floats, lens: Lens) -> Floats:
    """What photos leave open stays as in a usual lens. Each counts as an error of one pixel."""
    off_center = 0.02 if lens == "pinhole" else 0.1
    return terms[:_LENS_TERMS] / (10, 0.03, off_center, off_center, 0.1, 0.02)


def fit_to_ball(size: tuple[int, int], boxes: Floats, places: Floats, lens: Lens) -> Calibration:
    """From one ball's box at each (x, y) in metres. The ball's own size need not be known."""
    least = 4 if lens == "pinhole" else 8
    if (count := len(np.unique(places, axis=0))) < least:
        raise InputError(f"expected the ball at {least} or more places, got {count}")
    reach = float(np.median(np.hypot(*places.T)))
    radii = (boxes[:, 2:] - boxes[:, :2]).mean(axis=1, keepdims=True) / 2
    usual = Calibration.from_view(size, _USUAL_VIEW[lens], reach / 3, 0, lens)

    def camera(start: Calibration, terms: Floats) -> Calibration:
        ahead, left, rise, tilt, yaw, roll, _ = terms[_LENS_TERMS:].tolist()
        return replace(
            _with_lens(start, terms),
            position=(ahead * reach, left * reach, start.position[2] * math.exp(rise)),
            tilt=math.remainder(start.tilt + tilt, math.tau),
            yaw=math.remainder(start.yaw + yaw, math.tau),
            roll=math.remainder(roll, math.tau),
        )

    def fit(start: Calibration) -> tuple[float, Calibration]:
        def errors(terms: Floats) -> Floats:
            trial, radius = camera(start, terms), reach / 20 * math.exp(terms[-1])
            cones = [cone(box, trial) for box in boxes.tolist()]
            rays = np.array([trial.to_robot(each[0]) for each in cones])
            sines = np.array([each[1:] for each in cones])
            offsets = np.column_stack([places, np.full(len(places), radius)]) - trial.position
            distances = np.linalg.norm(offsets, axis=1, keepdims=True)
            misses = np.hstack([rays - offsets / distances, sines - radius / distances])
            # In pixels, or a lens that shrinks every angle would fit best.
            pixels = misses * radii / sines.mean(axis=1, keepdims=True)
            return np.append(pixels, _lens_priors(terms, lens))

        terms, cost, _ = _least_squares(errors, np.zeros(_LENS_TERMS + 7))
        return cost, camera(start, terms)

    # A ball seen straight ahead does not tell left from right, so only a mirror may be flipped.
    tilts = (math.pi / 2,) if lens == "mirror" else (0.4, math.pi / 2)
    starts = [
        replace(usual, tilt=tilt, yaw=turn * math.pi / 2, flipped=flipped)
        for tilt in tilts
        for turn in range(4 if tilt > 1 else 1)
        for flipped in (False, True)[: 1 + (lens == "mirror")]
    ]
    return min(map(fit, starts), key=lambda result: result[0])[1]


def find_corners(image: Image, pattern: tuple[int, int]) -> Floats | None:
    """A chessboard's inner corners, with (0, 0) at the image's corner as for boxes."""
    is_found, corners = cv2.findChessboardCornersSB(image, pattern, flags=cv2.CALIB_CB_EXHAUSTIVE)
    return corners.reshape(-1, 2).astype(float) + 0.5 if is_found else None


def _board_pose(
    calibration: Calibration, corners: Floats, board: Floats
) -> tuple[Floats, Floats, Floats]:
    """The board's normal and first corner as the camera sees them, and the errors in pixels."""
    rays = np.array([calibration.view_ray(*corner) for corner in corners.tolist()])
    flat = rays[:, :2] / rays[:, 2:].clip(0.05)
    _, turn, shift = cv2.solvePnP(board, flat, np.eye(3), np.zeros(4), flags=cv2.SOLVEPNP_IPPE)
    turn, shift = cv2.solvePnPRefineVVS(board, flat, np.eye(3), np.zeros(4), turn, shift)
    rotation = cv2.Rodrigues(turn)[0]
    points = board @ rotation.T + shift.T
    misses = points / np.linalg.norm(points, axis=1, keepdims=True) - rays
    return (
        rotation[:, 2],
        shift.ravel(),
        misses * math.sqrt(corners.var(axis=0).sum() / rays.var(axis=0).sum()),
    )


def chessboard(pattern: tuple[int, int], square: float) -> Floats:
    """Its inner corners in metres, in the order that `find_corners` gives them."""
    rows, columns = np.divmod(np.arange(pattern[0] * pattern[1]), pattern[0])
    return np.column_stack([columns, rows, 0 * rows]) * square


def fit_to_chessboard(
    size: tuple[int, int], views: Sequence[Floats], board: Floats, lens: Lens
) -> tuple[Calibration, float]:
    """The lens alone, and the corners' root mean square error in pixels."""
    start = Calibration.from_view(size, _USUAL_VIEW[lens], 1, 0, lens)

    def errors(terms: Floats) -> Floats:
        misses = [_board_pose(_with_lens(start, terms), view, board)[2] for view in views]
        return np.append(misses, _lens_priors(terms, lens) / 4)  # corners are sharper than boxes

    terms, cost, slopes = _least_squares(errors, np.zeros(_LENS_TERMS))
    if math.sqrt(np.linalg.inv(slopes @ slopes.T)[0, 0]) / 4 > _MOST_FOCAL_DOUBT:
        raise InputError(
            "the photos leave the lens open: tilt the chessboard more, in several ways"
        )
    return _with_lens(start, terms), math.sqrt(cost / (len(views) * len(board)))


def mounted_over(lens: Calibration, corners: Floats, board: Floats) -> Calibration:
    """With the height, tilt and roll at which it sees a chessboard that lies on the floor."""
    normal, origin, _ = _board_pose(lens, corners, board)
    right, down, ahead = (normal * np.sign(normal @ origin)).tolist()  # towards the floor
    position = (0.0, 0.0, abs(float(normal @ origin)))
    return replace(lens, position=position, tilt=math.asin(ahead), roll=math.atan2(right, down))
