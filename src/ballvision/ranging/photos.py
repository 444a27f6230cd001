"""A calibration from a user's photos, checked against those photos."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ballvision.core.arrays import Floats
from ballvision.core.detections import Detections
from ballvision.core.detector import Detector
from ballvision.core.errors import InputError
from ballvision.data.photos import photo_size, read_photo
from ballvision.data.places import read_places
from ballvision.ranging import fitting
from ballvision.ranging.calibration import HIGHEST, Calibration, Lens
from ballvision.ranging.locate import locate

MOST_PHOTOS, LEAST_BOARDS = 200, 3
_WORST_SHARE, _WORST_PIXELS = 0.1, 2.0


def _shared_size(photos: Sequence[Path], source: object) -> tuple[int, int]:
    if not 0 < len(photos) <= MOST_PHOTOS:
        raise InputError(f"{source}: expected 1 to {MOST_PHOTOS} photos, got {len(photos)}")
    size = photo_size(photos[0])
    if odd := next((photo for photo in photos if photo_size(photo) != size), None):
        raise InputError(f"{odd}: not {size[0]}x{size[1]} pixels, as {photos[0].name} is")
    return size


def _only_ball(photo: Path, detector: Detector) -> Floats:
    balls = detector(image := read_photo(photo))
    if not len(balls):
        raise InputError(f"{photo}: no ball is found. Take it again, or pick another --model")
    box = balls.xyxy[0]
    if min(*box[:2], *(image.shape[1::-1] - box[2:])) < 1:
        raise InputError(f"{photo}: the frame's edge cuts the ball. Take it again")
    return box


def from_ball_photos(table: Path, detector: Detector, lens: Lens) -> tuple[Calibration, Floats]:
    """`table` has file, x and y. Also gives each place's error, as a share of its range."""
    places, rows = read_places(table, "file")
    photos = [table.parent / row["file"].replace("\\", "/") for row in rows]
    size = _shared_size(photos, table)
    boxes = np.array([_only_ball(photo, detector) for photo in photos])
    try:
        calibration = fitting.fit_to_ball(size, boxes, places, lens)
    except InputError as error:
        raise InputError(f"{table}: {error}") from None
    if calibration.position[2] > HIGHEST:
        raise InputError(
            f"{table}: the camera would be over {HIGHEST} m high. Give x and y in metres"
        )
    seen = locate(Detections.certain(boxes, [""] * len(boxes)), calibration)
    wanted = places @ (1, 1j)
    errors = np.abs([each.place for each in seen] - wanted) / np.maximum(np.abs(wanted), 0.1)
    if errors.max() > _WORST_SHARE:
        raise InputError(
            f"{table}: no {lens} camera fits: {photos[errors.argmax()].name} is the worst, off by "
            f"{errors.max():.0%}. Check that x is metres ahead and y metres to the left, and that "
            "each photo shows one ball"
        )
    return calibration, errors


def from_chessboard_photos(
    photos: Sequence[Path],
    on_floor: Path,
    pattern: tuple[int, int],
    square: float,
    lens: Lens,
    ahead: float,
) -> tuple[Calibration, float]:
    """Also gives the corners' error in pixels."""
    if lens == "mirror":
        raise InputError("a mirror camera is calibrated with a ball at known places")
    photos = list({photo.resolve(): photo for photo in (on_floor, *photos)}.values())
    size, board = _shared_size(photos, on_floor.parent), fitting.chessboard(pattern, square)
    found = [fitting.find_corners(read_photo(photo), pattern) for photo in photos]
    views = [corners for corners in found if corners is not None]
    if found[0] is None or len(views) < LEAST_BOARDS:
        where = (
            on_floor if found[0] is None else f"{on_floor.parent}: in all but {len(views)} photos"
        )
        raise InputError(
            f"{where}: no chessboard of {pattern[0]}x{pattern[1]} inner corners is found. "
            f"Expected it whole, on the floor and in {LEAST_BOARDS - 1} more photos"
        )
    calibration, error = fitting.fit_to_chessboard(size, views, board, lens)
    if error > _WORST_PIXELS * max(1, size[0] / 640):
        raise InputError(
            f"{on_floor.parent}: no {lens} lens fits: the corners are off by {error:.1f} pixels. "
            "Keep the board flat and still, or try another --lens"
        )
    calibration = fitting.mounted_over(calibration, views[0], board)
    return replace(calibration, position=(ahead, 0, calibration.position[2])), error
