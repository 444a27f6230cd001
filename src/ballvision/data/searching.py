"""A detector on photo files and videos, where decoding costs as much as detecting or more."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from ballvision.core.arrays import Image
from ballvision.core.detections import Detections
from ballvision.core.detector import MAX_SIDE, Detector
from ballvision.core.errors import InputError
from ballvision.core.parallel import WORKERS, ahead
from ballvision.data.photos import read_reduced

_HELD_BYTES = 4_000_000  # of frames decoded ahead. Larger frames would gain little for the memory


def search_photo(detector: Detector, path: Path) -> tuple[tuple[int, int], Detections]:
    """The photo's upright size, and its balls in those pixels, without masks."""
    image, size = read_reduced(path, getattr(detector, "useful_side", MAX_SIDE), writable=False)
    balls, scale = detector(image), [size[0] / image.shape[1], size[1] / len(image)] * 2
    return size, Detections(balls.xyxy * scale, balls.confidence, balls.label)


def detect_photos(
    detector: Detector, paths: Iterable[str | os.PathLike[str]]
) -> Iterator[tuple[Path, Detections]]:
    """Each photo and its balls, in order. It uses every core, and decodes a large JPEG smaller."""
    if isinstance(paths, str | os.PathLike):
        raise InputError(f"{paths}: expected a list of photos, such as Path(folder).glob('*.jpg')")
    jobs = ahead(lambda path: (path, search_photo(detector, path)[1]), map(Path, paths))
    return (job.result() for job in jobs)


def search_frames(
    detector: Detector, frames: Iterable[Image], is_live: bool
) -> Iterator[tuple[Image, Detections]]:
    """`frames` may share one buffer. A live one is answered before the next is taken."""
    rest = iter(frames)
    for first in rest:
        if not is_live and (lead := min(2 * WORKERS, _HELD_BYTES // first.nbytes)):
            copies = (frame.copy() for frame in chain([first], rest))
            yield from (job.result() for job in ahead(lambda f: (f, detector(f)), copies, lead))
        else:
            yield from ((frame, detector(frame)) for frame in chain([first], rest))
