"""Finding the photo that a label file means, though its path may be another computer's."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

Parts = tuple[str, ...]
LABEL_FOLDERS = frozenset(
    "mask masks label labels annotations segmentationclass segmentationobject".split()
)
_DEEPEST = 100  # parts of a written path that count, as the search is quadratic in them
_SPLIT_NAME = re.compile(r"(train|val|test)(ing|id|idation|\d{4})?", re.IGNORECASE)


def split_named(name: str) -> str | None:
    """train, val or test, from names such as `Training`, `valid` and `test2017`."""
    found = _SPLIT_NAME.fullmatch(name)
    return found[1].lower() if found else None


def split_within(name: str) -> str | None:
    """From longer names, such as `instances_test`."""
    found = set(filter(None, map(split_named, re.split(r"[\W_]", name))))
    return found.pop() if len(found) == 1 else None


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
        self._folders: set[str] = set()
        for photo in photos:
            parts = _parts((photo.with_suffix("") if by_stem else photo).relative_to(root))
            self._folders.update(parts[:-1])
            for start in range(len(parts)):
                self._by_ending[parts[start:]].append(photo)

    def find(self, written: object, label_file: Path) -> Path | None:
        """The photo whose path ends most like the written one, and then the nearest to the file."""
        parts = _parts(written)[-_DEEPEST:]
        endings = (parts[start:] for start in range(len(parts)))
        ending = next((each for each in endings if each in self._by_ending), None)
        if ending is None:
            return None
        matches = self._by_ending[ending]
        if len(matches) > 1:
            under = self._by_ancestor(ending)
            matches = next(under[parent] for parent in label_file.parents if parent in under)
        if len(matches) > 1:
            matches = [each for each in matches if each.parent == label_file.parent] or matches
        file = label_file.relative_to(self._root)
        if len(matches) > 1 and (split := split_within(file.stem)):
            matches = [each for each in matches if split_of(each.parts[:-1]) == split] or matches
        if len(matches) > 1:
            raise ValueError(f"'{written}' could be {matches[0]} or {matches[1]}")
        photo = matches[0].relative_to(self._root)
        return None if self._is_namesake(parts, file, photo) else matches[0]

    def _is_namesake(self, written: Parts, label_file: Path, photo: Path) -> bool:
        """Whether the labels are of a photo that is missing from another folder or split."""
        if label_file.parent == photo.parent:
            return False
        ours, theirs = split_of(label_file.parts[:-1]), split_of(photo.parts[:-1])
        elsewhere = (set(written[-3:-1]) & self._folders) - LABEL_FOLDERS - set(_parts(photo))
        return bool(elsewhere or (ours and theirs and ours != theirs))

    def _by_ancestor(self, ending: Parts) -> dict[Path, list[Path]]:
        if ending not in self._namesakes:
            under = self._namesakes[ending] = defaultdict(list)
            for photo in self._by_ending[ending]:
                for parent in photo.parents:
                    under[parent].append(photo)
        return self._namesakes[ending]
