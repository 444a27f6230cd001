"""Finding files under a folder."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

_SYSTEM_FOLDERS = ("__MACOSX", "lost+found", "System Volume Information", "$RECYCLE.BIN")


def _natural(name: str) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name.lower())]


def reraise(error: OSError) -> None:
    raise error


def files_under(folder: Path, on_error: Callable[[OSError], None] = reraise) -> Iterator[Path]:
    """Every file, with 2.jpg before 10.jpg. Hidden ones and the system's own are left out."""
    seen = set()
    for root, folders, files in os.walk(folder, onerror=on_error, followlinks=True):
        if (real := os.path.realpath(root)) in seen:
            folders.clear()
            continue
        seen.add(real)
        wanted = (name for name in folders if name[0] != "." and name not in _SYSTEM_FOLDERS)
        folders[:] = sorted(wanted, key=_natural)
        paths = (Path(root, name) for name in sorted(files, key=_natural) if name[0] != ".")
        yield from (path for path in paths if not path.is_fifo())
