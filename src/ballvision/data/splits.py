"""Which photos are for training, for tuning and for testing."""

import filecmp
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from ballvision.data.lookup import split_named, split_of
from ballvision.data.photos import PHOTO_SUFFIXES
from ballvision.data.survey import Survey
from ballvision.data.text import read_table, read_text

MANIFEST = "files.tsv"
SPLITS = ("train", "val", "test")
_BLOCKS, _VAL_SHARE, _VAL_RANGE = 10, 0.2, (0.1, 0.35)
_ROBOFLOW_COPY = re.compile(r"(_(jpe?g|png))?\.rf\.\w+$", re.IGNORECASE)
_TIME_OF_DAY = re.compile(r"\d\d([-_:.])\d\d\1\d\d[-_.]$")


class Assignment:
    """The splits and recordings that a set's own files state."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self.splits: dict[Path, str] = {}
        self.recordings: dict[Path, str] = {}
        self._in_both: set[Path] = set()  # train and val
        manifest = survey.root / MANIFEST
        self.origin = MANIFEST if manifest.exists() else "folders"
        if manifest.exists():
            with survey.reading(manifest):
                self._read_manifest(manifest)
            return
        for photo in survey.photos:
            if split := split_of(photo.relative_to(survey.root).parts[:-1]):
                self.splits[photo] = split
        if not self.splits:
            self.origin = "lists"
            self._read_lists()

    def _put(self, photo: Path, split: str) -> None:
        earlier = self.splits.setdefault(photo, split)
        if {earlier, split} == {"train", "val"}:
            self._in_both.add(photo)
            self.splits[photo] = "val"
        elif earlier != split:
            raise ValueError(f"{photo.name} is in both {earlier} and {split}")

    def _read_manifest(self, manifest: Path) -> None:
        rows = read_table(manifest, "file", "split")
        if rows is None:
            raise ValueError("expected a header with the columns 'file' and 'split'")
        for line, row in rows:
            if Path(row["file"]).suffix.lower() not in PHOTO_SUFFIXES:
                if row.get("url") and not (manifest.parent / row["file"]).exists():
                    raise ValueError(
                        f"{row['file']} is missing. Finish with `ballvision data fetch`"
                    )
                continue
            with self._survey.reading(manifest, f"line {line}"):
                if (photo := self._survey.by_name.find(row["file"], manifest)) is None:
                    raise ValueError(f"the photo {row['file']} is missing")
                if (split := split_named(row["split"])) is None:
                    raise ValueError(f"expected train, val or test, got {row['split']!r}")
                self._put(photo, split)
                if row.get("recording"):
                    self.recordings[photo] = row["recording"]

    def _read_lists(self) -> None:
        """Darknet's and VOC's `train.txt` and its like."""
        survey = self._survey
        for path in survey.with_suffix(".txt"):
            with survey.reading(path):
                if (split := split_named(path.stem)) and not survey.photo_beside(path):
                    for line in filter(None, map(str.strip, read_text(path).splitlines())):
                        photo = survey.by_name.find(line, path) or survey.by_stem.find(line, path)
                        if photo:
                            self._put(photo, split)

    def settle(self, photos: Sequence[Path]) -> dict[Path, str]:
        """A split for each photo. Val copies of train photos drop out if val has to be remade."""
        root = self._survey.root
        self.recordings = guess_recordings(root, photos) | self.recordings
        splits = {photo: self.splits.get(photo, "train") for photo in photos}
        val = [photo for photo in photos if splits[photo] == "val"]
        train = {photo.name: photo for photo in photos if splits[photo] == "train"}
        copies = {
            p for p in val if p.name in train and filecmp.cmp(p, train[p.name], shallow=False)
        }
        is_sound = 2 * len(copies | self._in_both) < len(val)
        if is_sound or (self.origin == MANIFEST and not val):
            return splits
        kept = {photo: split for photo, split in splits.items() if photo not in copies}
        pool = [photo for photo, split in kept.items() if split != "test"]
        held_out, method = hold_out(pool, self.recordings)
        self.origin = f"made {method}"
        return kept | {photo: "val" if photo in held_out else "train" for photo in pool}


def _original(photo: Path) -> str:
    """Roboflow gives each augmented copy the original's name and a hash."""
    return _ROBOFLOW_COPY.sub("", photo.stem)


def guess_recordings(root: Path, photos: Sequence[Path]) -> dict[Path, str]:
    """A folder is one recording, unless its names are a few stems with a frame number each."""
    stems = {photo: _original(photo).rstrip("0123456789") for photo in photos}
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
        return {photo for photo in photos if recordings[photo] in chosen}, "by recording"

    shots = {photo: (photo.parent, _original(photo)) for photo in photos}
    places = {shot: place for place, shot in enumerate(dict.fromkeys(shots.values()))}
    count = min(_BLOCKS, len(places))
    blocks = rng.permutation(count)[: min(count - 1, max(1, round(count * _VAL_SHARE)))].tolist()
    return {p for p in photos if places[shots[p]] * count // len(places) in blocks}, "by blocks"
