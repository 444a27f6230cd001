"""Collecting photos to label from a camera or a video."""

import time
from collections import deque
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import numpy as np

from ballvision.core.arrays import Image
from ballvision.data.duplicates import alike, thumbnail
from ballvision.data.photos import write_photo
from ballvision.data.video import Video

_REMEMBERED = 300


def _new_recording(folder: Path) -> Path:
    """Each run gets a folder of its own, which later keeps its frames in one split."""
    stamp = time.strftime("%Y%m%d-%H%M%S")
    paths = (folder / (f"{stamp}-{number}" if number > 1 else stamp) for number in count(1))
    return next(path for path in paths if not path.exists())


def capture(video: Video, folder: Path, every: float) -> Iterator[Path | None]:
    """Look at a frame every so many seconds. Yields where it went, or None for a near-duplicate."""
    recording, numbers, due = _new_recording(folder), count(1), 0.0
    saved: deque[Image] = deque(maxlen=_REMEMBERED)
    for frame in video:
        if video.seconds < due:
            continue
        due = video.seconds + every - 1e-6
        small = thumbnail(frame)
        if saved and alike(small, np.array(saved)).any():
            yield None
            continue
        saved.append(small)
        write_photo(path := recording / f"{recording.name}_{next(numbers):05}.jpg", frame)
        yield path
