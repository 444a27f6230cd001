"""From what a user typed to photos, videos and cameras, and to names for their annotated copies."""

import os
import re
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ballvision.core.errors import InputError
from ballvision.data.photos import PHOTO_SUFFIXES
from ballvision.data.video import VIDEO_SUFFIXES, camera_number
from ballvision.data.walk import files_under

_COPY = re.compile(r".*\.annotated(-\d+)?\.\w+", re.DOTALL)


@dataclass(frozen=True)
class Source:
    kind: Literal["photo", "video", "camera"]
    path: Path
    short: Path  # below the folder that was named, if one was


def _file(path: Path, short: Path) -> Source:
    return Source("video" if path.suffix.lower() in VIDEO_SUFFIXES else "photo", path, short)


def sources_in(name: str, save_folder: Path | None = None) -> list[Source]:
    """Annotated copies that an earlier run left in `save_folder` are not taken for input."""
    path = Path(name)
    if (number := camera_number(name)) is not None:
        return [
            Source(
                "camera", Path(str(number)), Path(time.strftime(f"camera{number}-%Y%m%d-%H%M%S"))
            )
        ]
    if path.is_file():
        return [_file(path, Path(path.name))]
    if not name or not path.is_dir():
        raise InputError(f"{name}: no such file or folder")

    def is_copy(file: Path) -> bool:
        if save_folder is None or not _COPY.fullmatch(file.name):
            return False
        return file.resolve().is_relative_to(save_folder.resolve())

    known = PHOTO_SUFFIXES | VIDEO_SUFFIXES
    files = [
        file for file in files_under(path) if file.suffix.lower() in known and not is_copy(file)
    ]
    if not files:
        raise InputError(f"{name}: no photos or videos in this folder")
    return [_file(file, file.relative_to(path)) for file in files]


class CopyNames:
    """Gives `x.jpg` the copy `x.annotated.jpg`, numbered if that is an input or is taken."""

    def __init__(self, folder: Path, sources: Iterable[Source]) -> None:
        self._folder = folder
        self._taken = {self._key(source.path) for source in sources}
        self._next: dict[str, int] = {}

    @staticmethod
    def _key(path: Path) -> str:
        return os.path.realpath(path).casefold()  # memory cards ignore case

    def claim(self, source: Source) -> Path:
        suffix = ".png" if source.short.suffix.lower() == ".png" else ".jpg"
        suffix = suffix if source.kind == "photo" else ".mp4"
        path = first = self._folder / source.short.with_suffix(f".annotated{suffix}")
        series = self._key(first)
        while self._key(path) in self._taken:
            self._next[series] = self._next.get(series, 1) + 1
            path = first.with_stem(f"{first.stem}-{self._next[series]}")
        self._taken.add(self._key(path))
        return path
