"""Near-duplicates: pictures in which nothing has moved."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from ballvision.core.arrays import Image, Mask

THUMBNAIL = (32, 24)
_MOST_CHANGE = 10  # levels in any cell; sensor noise averages to less, a moved ball to more
_NEIGHBOURS = 4
_KD_TREES = {"algorithm": 1, "trees": 2}


def thumbnail(image: Image) -> Image:
    """In colour, as an orange ball can be as bright as its green field."""
    return cv2.resize(image, THUMBNAIL, interpolation=cv2.INTER_AREA)


def alike(one: Image, others: Image) -> Mask:
    """Which thumbnails match this one, but for a slight change of brightness."""
    change = others.astype(np.int16) - one
    change = change - np.median(change, axis=(1, 2), keepdims=True).clip(
        -_MOST_CHANGE, _MOST_CHANGE
    )
    return np.asarray(np.abs(change).max(axis=(1, 2, 3)) <= _MOST_CHANGE)


def _coarse(thumbnails: Sequence[Image]) -> Image:
    cells = np.array(
        [cv2.resize(each, (6, 4), interpolation=cv2.INTER_AREA) for each in thumbnails]
    )
    cells = cells.reshape(len(cells), -1).astype(np.float32)
    return cells - cells.mean(axis=1, keepdims=True)


def near_duplicates(ours: Sequence[Image], theirs: Sequence[Image]) -> Iterator[tuple[int, int]]:
    """For each of our thumbnails that has a match among theirs, the places of both.

    A search tree proposes a few neighbours, so the time does not grow with the number of pairs.
    """
    if not (ours and theirs):
        return
    cv2.setRNGSeed(0)
    matcher = cv2.FlannBasedMatcher(dict(_KD_TREES), {"checks": 64})
    for place, nearest in enumerate(
        matcher.knnMatch(_coarse(ours), _coarse(theirs), min(_NEIGHBOURS, len(theirs)))
    ):
        rows = [each.trainIdx for each in nearest]
        if (same := alike(ours[place], np.array([theirs[row] for row in rows]))).any():
            yield place, rows[same.argmax()]
