"""Keeping neighbouring frames together when a split has to be made."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

BY_RECORDING, MOST_HELD = "by recording", 0.35
_BLOCKS, _VAL_SHARE, _VAL_RANGE = 10, 0.2, (0.1, MOST_HELD)
_ROBOFLOW_COPY = re.compile(r"(_(jpe?g|png))?\.rf\.\w+$", re.IGNORECASE)
_TIME_OF_DAY = re.compile(r"\d\d([-_:.])\d\d\1\d\d[-_.]$")


def original_name(photo: Path) -> str:
    """Roboflow gives each augmented copy the original's name and a hash."""
    return _ROBOFLOW_COPY.sub("", photo.stem)


def guess_recordings(root: Path, photos: Sequence[Path]) -> dict[Path, str]:
    """A folder is one recording, unless its names are a few stems with a frame number each."""
    stems = {photo: original_name(photo).rstrip("0123456789") for photo in photos}
    sizes = Counter(photo.parent for photo in photos)
    kinds = Counter(folder for folder, _ in {(photo.parent, stem) for photo, stem in stems.items()})
    recordings = {}
    for photo, stem in stems.items():
        is_series = sizes[photo.parent] >= 5 * kinds[photo.parent] and not _TIME_OF_DAY.search(stem)
        name = photo.parent.relative_to(root) / (stem.rstrip("-_. ") if is_series else "")
        recordings[photo] = name.as_posix()
    return recordings


def hold_out(photos: Sequence[Path], recordings: Mapping[Path, str]) -> tuple[set[Path], str]:
    """A fifth of the photos: whole recordings if their sizes allow, or else runs of neighbours."""
    rng, (least, most) = np.random.default_rng(0), np.multiply(_VAL_RANGE, len(photos))
    sizes, chosen, total = list(Counter(recordings[photo] for photo in photos).items()), set(), 0
    for index in rng.permutation(len(sizes)).tolist():
        recording, size = sizes[index]
        if total < _VAL_SHARE * len(photos) and total + size <= most:
            chosen.add(recording)
            total += size
    if total >= least:
        return {photo for photo in photos if recordings[photo] in chosen}, BY_RECORDING

    shots = {photo: (photo.parent, original_name(photo)) for photo in photos}
    places = {shot: place for place, shot in enumerate(dict.fromkeys(shots.values()))}
    count = min(_BLOCKS, len(places))
    blocks = rng.permutation(count)[: min(count - 1, max(1, round(count * _VAL_SHARE)))].tolist()
    return {p for p in photos if places[shots[p]] * count // len(places) in blocks}, "by blocks"
