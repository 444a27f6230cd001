"""What a labelled set holds, and what is wrong with it."""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from ballvision.core.arrays import Image
from ballvision.core.errors import InputError
from ballvision.core.parallel import ahead
from ballvision.data.duplicates import THUMBNAIL, near_duplicates, thumbnail
from ballvision.data.folders import Collection
from ballvision.data.photos import read_reduced
from ballvision.data.splits import SPLITS
from ballvision.data.survey import Problem

_LEAD = 256  # thumbnails are small, so many may wait


def _thumbnail(path: Path) -> Image | Problem:
    try:
        return thumbnail(read_reduced(path, 4 * THUMBNAIL[0])[0])
    except InputError as error:
        return Problem(path, str(error))


def summarize(
    collection: Collection, watch: Callable[[Iterable[Any]], Iterable[Any]] = iter
) -> dict[str, Any]:
    """Plain values, ready for JSON. Every labelled photo is decoded, under `watch`."""
    photos, problems = collection.photos, list(collection.problems)
    small: dict[str, dict[str, Image]] = {split: {} for split in SPLITS}
    jobs = ahead(_thumbnail, [each.path for each in photos], _LEAD)
    for result, photo in zip(watch(job.result() for job in jobs), photos, strict=True):
        if isinstance(result, Problem):
            problems.append(result)
        else:
            small[photo.split][photo.name] = result
    pairs = []
    for early, late in combinations(SPLITS, 2):
        ours, theirs = list(small[late]), list(small[early])
        found = near_duplicates(list(small[late].values()), list(small[early].values()))
        pairs += [{early: theirs[other], late: ours[place]} for place, other in found]

    shapes = [shape for photo in photos for shape in photo.shapes]
    sizes = [max(s.box[2] - s.box[0], s.box[3] - s.box[1]) for s in shapes if not s.is_point]
    marks = {"min": 0, "p10": 10, "median": 50, "p90": 90, "max": 100} if sizes else {}
    return {
        "source": str(collection.source),
        "formats": collection.formats,
        "photos": len(photos),
        "without_balls": sum(not photo.shapes for photo in photos),
        "unlabelled": len(collection.unlabelled),
        "absent": collection.absent,
        "recordings": len({photo.recording for photo in photos}),
        "splits": {split: sum(photo.split == split for photo in photos) for split in SPLITS},
        "split_origin": collection.split_origin,
        "labels": dict(sorted(Counter(shape.name for shape in shapes).items())),
        "ball_sizes": {key: round(float(np.percentile(sizes, at)), 1) for key, at in marks.items()},
        "near_duplicates": pairs,
        "problems": [
            {"file": str(each.file), "message": each.message}
            for each in map(collection.shown, problems)
        ],
    }
