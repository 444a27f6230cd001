"""Which photos are for training, for tuning and for testing."""

import filecmp
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ballvision.data.lookup import split_named, split_of, split_within
from ballvision.data.photos import PHOTO_SUFFIXES
from ballvision.data.recordings import guess_recordings, hold_out, original_name
from ballvision.data.survey import Survey
from ballvision.data.text import read_table, read_text

MANIFEST = "files.tsv"
SPLITS = ("train", "val", "test")
Stated = Iterable[tuple[Path, str | None]]


def _from_lists(survey: Survey) -> Stated:
    """Darknet's and VOC's `train.txt` and its like."""
    for path in survey.with_suffix(".txt"):
        with survey.reading(path):
            if (split := split_within(path.stem)) and not survey.photo_beside(path):
                for line in filter(None, map(str.strip, read_text(path).splitlines())):
                    if photo := survey.by_name.find(line, path) or survey.by_stem.find(line, path):
                        yield photo, split


def _from_longer_names(named: Iterable[tuple[Path, Iterable[str]]]) -> Stated:
    """`test_images` is a split only beside a `train_images`. Alone, it is just a name."""
    found = [(photo, split_within(name)) for photo, names in named for name in names]
    splits = {split for _, split in found}
    return found if "train" in splits and splits & {"val", "test"} else []


class Assignment:
    """The splits and recordings that a set's own files state."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self.origin = ""
        self.recordings: dict[Path, str] = {}
        self.stated: dict[Path, set[str]] = {}
        folders = [(photo, photo.relative_to(survey.root).parts[:-1]) for photo in survey.photos]
        files = ((c.photo, [c.file.stem]) for c in survey.claims if c.file.stem != c.photo.stem)
        sources: list[tuple[str, Stated]] = [
            (MANIFEST, self._from_manifests()),
            ("folders", ((photo, split_of(parts)) for photo, parts in folders)),
            ("lists", _from_lists(survey)),
            ("label files", survey.splits.items()),
            ("folders", _from_longer_names(folders)),
            ("label files", _from_longer_names(files)),
        ]
        for origin, source in sources:
            found = defaultdict(set)
            for photo, split in source:
                if split and photo not in self.stated:
                    found[photo].add(split)
                    self.origin = self.origin or origin
            self.stated |= found

    def _from_manifests(self) -> Stated:
        for path in self._survey.with_suffix(".tsv"):
            if path.name == MANIFEST:
                with self._survey.reading(path):
                    yield from self._from_manifest(path)

    def _from_manifest(self, path: Path) -> Iterator[tuple[Path, str]]:
        if (rows := read_table(path, "file", "split")) is None:
            raise ValueError("expected a header with the columns 'file' and 'split'")
        for line, row in rows:
            with self._survey.reading(path, f"line {line}"):
                if Path(row["file"]).suffix.lower() not in PHOTO_SUFFIXES:
                    if row.get("url") and not (path.parent / row["file"]).exists():
                        raise ValueError(f"{row['file']} is missing. Fetch the set again")
                    continue
                if (photo := self._survey.by_name.find(row["file"], path)) is None:
                    raise ValueError(f"the photo {row['file']} is missing")
                if (split := split_named(row["split"])) is None:
                    raise ValueError(f"expected train, val or test, got {row['split']!r}")
                if row.get("recording"):
                    self.recordings[photo] = row["recording"]
                yield photo, split

    def settle(self, photos: Sequence[Path]) -> dict[Path, str]:
        """A split for each photo, but for copies that would carry one into a second split."""
        self.recordings = guess_recordings(self._survey.root, photos) | self.recordings
        # Stated twice, a photo goes to the split further from training.
        splits = {p: max(self.stated.get(p, ["train"]), key=SPLITS.index) for p in photos}
        placed = [photo for photo in photos if photo in self.stated]
        for stray in _copies([photo for photo in photos if photo not in self.stated], placed):
            del splits[stray]

        train, val = ([p for p in splits if splits[p] == split] for split in ("train", "val"))
        copies = _copies(val, train)
        shared = copies | {photo for photo in val if "train" in self.stated[photo]}
        if 2 * len(shared) < len(val) or (self.origin == MANIFEST and not val):
            return splits
        kept = {photo: split for photo, split in splits.items() if photo not in copies}
        pool = [photo for photo, split in kept.items() if split != "test"]
        held_out, method = hold_out(pool, self.recordings)
        self.origin = f"made {method}"
        return kept | {photo: "val" if photo in held_out else "train" for photo in pool}


def _copies(photos: Sequence[Path], others: Sequence[Path]) -> set[Path]:
    """Those with the name and the bytes of one of the others."""

    def key(photo: Path) -> tuple[str, int]:
        return original_name(photo), photo.stat().st_size

    known = {key(other): other for other in others} if photos else {}
    twins = ((photo, known.get(key(photo))) for photo in photos)
    return {photo for photo, twin in twins if twin and filecmp.cmp(photo, twin, shallow=False)}
