"""From what a user typed to photos, videos and cameras, and to names for their annotated copies."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Literal

from ballvision.core.errors import InputError
from ballvision.data.photos import PHOTO_SUFFIXES
from ballvision.data.video import VIDEO_SUFFIXES, camera_number
from ballvision.data.walk import files_under, reraise

_COPY = re.compile(r".*\.annotated(-\d+)?\.\w+", re.DOTALL)


@dataclass(frozen=True)
class Source:
    kind: Literal["photo", "video", "camera"]
    path: Path
    short: Path  # below the folder that was named, if one was


def _file(path: Path, short: Path) -> Source:
    return Source("video" if path.suffix.lower() in VIDEO_SUFFIXES else "photo", path, short)


def sources_in(name: str, on_error: Callable[[OSError], None] = reraise) -> list[Source]:
    """A folder's annotated copies are taken for input only if it holds nothing else."""
    path = Path(name)
    if (number := camera_number(name)) is not None:
        short = time.strftime(f"camera{number}-%Y%m%d-%H%M%S")
        return [Source("camera", Path(str(number)), Path(short))]
    if path.is_file():
        return [_file(path, Path(path.name))]
    if not name or not path.is_dir():
        raise InputError(f"{name}: no such file or folder")
    known = PHOTO_SUFFIXES | VIDEO_SUFFIXES
    files = [file for file in files_under(path, on_error) if file.suffix.lower() in known]
    files = [file for file in files if not _COPY.fullmatch(file.name)] or files
    if not files:
        raise InputError(f"{name}: no photos or videos in this folder")
    return [_file(file, file.relative_to(path)) for file in files]


class CopyNames:
    """Gives `x.jpg` the copy `x.annotated.jpg`, numbered if that is taken."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(1))

    def claim(self, source: Source) -> Path:
        suffix = ".png" if source.short.suffix.lower() == ".png" else ".jpg"
        suffix = suffix if source.kind == "photo" else ".mp4"
        first = self._folder / source.short.with_suffix(f".annotated{suffix}")
        numbers = self._numbers[str(first).casefold()]  # memory cards ignore case
        paths = (first.with_stem(f"{first.stem}-{n}") if n > 1 else first for n in numbers)
        return next(path for path in paths if not os.path.lexists(path))
