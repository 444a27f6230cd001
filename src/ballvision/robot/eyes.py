"""A live camera and a detector, each on a thread of its own, so that the loop waits for neither."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from typing import Self

import numpy as np

from ballvision.core.arrays import Image
from ballvision.core.detections import Detections
from ballvision.core.errors import BallvisionError, DeviceError
from ballvision.robot.interfaces import Look

Finder = Callable[[Image], Detections]
_WAKING_S, _LOST_S = 10.0, 2.0


class LiveEyes:
    """It reads every frame and keeps the newest, so that none waits in a driver's queue."""

    def __init__(self, frames: Iterator[Image], detector: Finder, lag: float = 0) -> None:
        self.frame_at, self._due = -math.inf, time.monotonic() + _WAKING_S
        self._frames, self._detector, self._lag = frames, detector, lag
        self._newest: deque[tuple[float, Image]] = deque(maxlen=1)
        self._results: deque[Look] = deque(maxlen=1)
        self._has_frame, self._is_open = threading.Event(), True
        self._failure: Exception | None = None
        self._threads = [
            threading.Thread(target=self._guarded, args=(job,), daemon=True)
            for job in (self._grab, self._detect)
        ]

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._is_open = False
        self._has_frame.set()
        for thread in self._threads:
            thread.join(1)

    def _guarded(self, job: Callable[[], None]) -> None:
        try:
            job()
        except BallvisionError as error:
            self._failure = error
        except Exception as error:
            self._failure = DeviceError(f"vision failed: {type(error).__name__}: {error}")

    def _grab(self) -> None:
        last = np.empty(0)
        for frame in self._frames:
            if not self._is_open:
                return
            # A live sensor has noise. A frozen driver repeats its last frame exactly.
            if not np.array_equal(sample := frame[::5, ::5], last):
                last, self.frame_at = sample, time.monotonic()
                self._due = self.frame_at + _LOST_S
                self._newest.append((self.frame_at - self._lag, frame))
                self._has_frame.set()
        raise DeviceError("the camera stopped")

    def _detect(self) -> None:
        while self._has_frame.wait() and self._is_open:
            self._has_frame.clear()
            if self._newest:
                taken_at, frame = self._newest.pop()
                self._results.append(Look(taken_at, frame, self._detector(frame)))

    def look(self) -> Look | None:
        if self._failure:
            raise self._failure
        if time.monotonic() > self._due:
            raise DeviceError("the camera gives no new frames: it is lost, frozen or covered")
        return self._results.pop() if self._results else None

    def next_look(self) -> Look:
        """This one waits."""
        while not (look := self.look()):
            time.sleep(0.002)
        return look
