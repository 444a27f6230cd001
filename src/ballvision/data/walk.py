"""Finding files under a folder."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path


def _natural(name: str) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name.lower())]


def _raise(error: OSError) -> None:
    raise error


def files_under(folder: Path, skip: Callable[[Path], bool] = lambda _: False) -> Iterator[Path]:
    """Every file, with 2.jpg before 10.jpg. Hidden ones and macOS's zip leftovers are left out."""
    seen = set()
    for root, folders, files in os.walk(folder, onerror=_raise, followlinks=True):
        if (real := os.path.realpath(root)) in seen:
            folders.clear()
            continue
        seen.add(real)
        wanted = (name for name in folders if name[0] != "." and name != "__MACOSX")
        folders[:] = sorted((name for name in wanted if not skip(Path(root, name))), key=_natural)
        yield from (Path(root, name) for name in sorted(files, key=_natural) if name[0] != ".")
