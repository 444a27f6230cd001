"""Finding the photo that a label file means, though its path may be another computer's."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

Parts = tuple[str, ...]
_SPLIT_NAME = re.compile(r"(train|val|test)(ing|id|idation|\d{4})?", re.IGNORECASE)


def split_named(name: str) -> str | None:
    """train, val or test, from names such as `Training`, `valid` and `test2017`."""
    found = _SPLIT_NAME.fullmatch(name)
    return found[1].lower() if found else None


def split_of(parts: Parts) -> str | None:
    return next(filter(None, map(split_named, reversed(parts))), None)


def _parts(path: object) -> Parts:
    """Systems differ in separators, in letter case and in how they store an accent."""
    return PureWindowsPath(unicodedata.normalize("NFC", str(path)).lower()).parts


class PhotoIndex:
    """Photos by their paths' endings, with or without the suffix."""

    def __init__(self, root: Path, photos: Sequence[Path], by_stem: bool = False) -> None:
        self._root = root
        self._by_ending: dict[Parts, list[Path]] = defaultdict(list)
        self._namesakes: dict[Parts, dict[Path, list[Path]]] = {}
        for photo in photos:
            parts = _parts((photo.with_suffix("") if by_stem else photo).relative_to(root))
            for start in range(len(parts)):
                self._by_ending[parts[start:]].append(photo)

    def find(self, written: object, label_file: Path) -> Path | None:
        """The photo whose path ends most like the written one, and then the nearest to the file."""
        parts = _parts(written)
        endings = (parts[start:] for start in range(len(parts)))
        ending = next((each for each in endings if each in self._by_ending), None)
        if ending is None:
            return None
        matches = self._by_ending[ending]
        if len(matches) > 1:
            under = self._by_ancestor(ending)
            matches = next(under[parent] for parent in label_file.parents if parent in under)
        if len(matches) > 1:
            raise ValueError(f"'{written}' could be {matches[0]} or {matches[1]}")
        # Where a train photo is missing, its labels must not land on a namesake in test.
        ours, theirs = (
            split_of(path.relative_to(self._root).parts[:-1]) for path in (label_file, matches[0])
        )
        return None if ours and theirs and ours != theirs else matches[0]

    def _by_ancestor(self, ending: Parts) -> dict[Path, list[Path]]:
        if ending not in self._namesakes:
            under = self._namesakes[ending] = defaultdict(list)
            for photo in self._by_ending[ending]:
                for parent in photo.parents:
                    under[parent].append(photo)
        return self._namesakes[ending]
