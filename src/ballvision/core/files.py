"""Writing files so that a crash never leaves half of one."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ballvision.core.errors import InputError


@contextmanager
def blaming(name: Path | str) -> Iterator[None]:
    """A failed write names no file, a scratch file or a copy's source. Make it name this one."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(name)) from None


@contextmanager
def replacing(path: Path, sync: bool = False) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which becomes `path` if the block succeeds.

    A power cut can leave a new name on an empty file, so it first waits for the disk if an earlier
    file is at stake. `sync` says that one is, under another name.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".partial-{os.getpid()}-{os.urandom(4).hex()}{path.suffix}")
    try:
        with blaming(path):
            yield scratch
            if sync or path.exists():
                with scratch.open("r+b") as file:
                    os.fsync(file.fileno())
            scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_json(path: Path, content: object) -> None:
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8")


def require_new(path: Path, *suffixes: str) -> None:
    """For a result that must replace nothing."""
    if path.suffix.lower() not in suffixes or path.exists():
        endings = " or ".join(suffixes)
        raise InputError(f"{path}: expected the name of a new file that ends in {endings}")
