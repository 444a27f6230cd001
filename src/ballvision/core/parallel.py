"""Work on every core, with results in order and only a few of them in memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
WORKERS = min(16, os.cpu_count() or 1)  # each may hold a decoded photo


def ahead(
    work: Callable[[Item], Result], items: Iterable[Item], lead: int = 2 * WORKERS
) -> Iterator[Future[Result]]:
    """Starts `work` on up to `lead` items beyond the one whose future is given.

    If `items` fails, the futures of those before come first.
    """
    waiting: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(WORKERS) as pool:
        try:
            for item in items:
                waiting.append(pool.submit(work, item))
                if len(waiting) > lead:
                    yield waiting.popleft()
            while waiting:
                yield waiting.popleft()
        except Exception:
            while waiting:
                yield waiting.popleft()
            raise
        finally:
            for unwanted in waiting:  # or Ctrl-C would wait for them all
                unwanted.cancel()
