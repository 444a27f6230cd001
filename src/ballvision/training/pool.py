"""Examples that are slow to make, kept in memory and renewed while training runs."""

import time
from collections import deque
from collections.abc import Iterator, Sequence

from numpy.random import Generator

from ballvision.training.examples import Example


def _bytes(item: Sequence[Example]) -> int:
    return sum(example.image.nbytes for example in item)


class Pool:
    """Spends at most `share` of the time on `source`, and drops the oldest beyond `most_bytes`.

    So training starts soon and stays within its memory, however many photos there are.
    """

    def __init__(self, source: Iterator[Sequence[Example]], share: float, most_bytes: int) -> None:
        self._source, self._share, self._free = source, share, most_bytes
        self._due = 0.0
        self.items: deque[Sequence[Example]] = deque()
        self._take()

    def _take(self) -> bool:
        started = time.monotonic()
        if (item := next(self._source, None)) is None:
            self._due = float("inf")
            return False
        self.items.append(item)
        self._free -= _bytes(item)
        while self._free < 0 and len(self.items) > 1:
            self._free += _bytes(self.items.popleft())
        self._due = started + (time.monotonic() - started) / self._share
        return True

    def fill(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while time.monotonic() < end and self._free > _bytes(self.items[-1]) and self._take():
            pass

    def draw(self, rng: Generator) -> Sequence[Example]:
        if time.monotonic() >= self._due:
            self._take()
        return self.items[int(rng.integers(len(self.items)))]
