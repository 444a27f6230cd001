"""Output for people: results, errors and a progress bar that stays out of their way."""

import os
import sys
from collections.abc import Iterable, Iterator
from typing import TextIO, TypeVar

from ballvision.core.files import blaming

Item = TypeVar("Item")


def say(*lines: str, stream: TextIO | None = None) -> None:
    """Control characters in a file's name are shown, not obeyed by the terminal."""
    if not (stream := stream or sys.stdout):  # closed, so nobody wants it
        return
    shown = ("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line) for line in lines)
    text = "\n".join(shown).encode(stream.encoding, "backslashreplace").decode(stream.encoding)
    if stream.isatty():
        from tqdm import tqdm

        tqdm.write(text, stream)
        return
    try:
        with blaming("standard output"):
            print(text, file=stream, flush=True)
    except OSError:
        # What is left in the buffer would fail again with every line, and at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise


def complain(error: Exception) -> None:
    named = isinstance(error, OSError) and error.filename
    message = (
        f"{error.filename}: {error.strerror}"
        if isinstance(error, OSError) and named
        else str(error)
    )
    if sys.stderr:
        say(f"error: {' '.join(message.splitlines())}", stream=sys.stderr)


def progress(items: Iterable[Item], total: int, unit: str) -> Iterator[Item]:
    if not (sys.stderr and sys.stderr.isatty()) or total == 1:
        return iter(items)
    from tqdm import tqdm

    return iter(tqdm(items, total=total or None, unit=unit, leave=False))


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
