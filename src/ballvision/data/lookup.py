"""Finding the photo that a label file means, though its path may be another computer's."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from ballvision.core.errors import InputError
from ballvision.data.photos import PHOTO_SUFFIXES


def _parts(path: object) -> tuple[str, ...]:
    """Systems differ in separators, in letter case and in how they store an accent."""
    return PureWindowsPath(unicodedata.normalize("NFC", str(path)).lower()).parts


class Folder:
    """A data set's files."""

    def __init__(self, root: Path, files: Sequence[Path]) -> None:
        self.root, self.files = root, files
        self.photos = self.with_suffix(*PHOTO_SUFFIXES)
        self._by_ending: dict[tuple[str, ...], list[Path]] = defaultdict(list)
        self._namesakes: dict[tuple[str, ...], dict[Path, list[Path]]] = {}
        for photo in self.photos:
            parts = _parts(photo.relative_to(root))
            for start in range(len(parts)):
                self._by_ending[parts[start:]].append(photo)

    def with_suffix(self, *suffixes: str) -> list[Path]:
        return [file for file in self.files if file.suffix.lower() in suffixes]

    def find(self, written: str, label_file: Path) -> Path | None:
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
            raise InputError(f"{label_file}: {written!r} could be {matches[0]} or {matches[1]}")
        return matches[0]

    def _by_ancestor(self, ending: tuple[str, ...]) -> dict[Path, list[Path]]:
        if ending not in self._namesakes:
            under = self._namesakes[ending] = defaultdict(list)
            for photo in self._by_ending[ending]:
                for parent in photo.parents:
                    under[parent].append(photo)
        return self._namesakes[ending]
