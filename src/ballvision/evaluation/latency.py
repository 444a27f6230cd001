"""Timing a model in a process of its own, so that its start-up and memory are its alone."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import cycle
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ballvision.core.arrays import Image
from ballvision.core.errors import ModelError
from ballvision.core.files import blaming
from ballvision.detectors.hough import Hough
from ballvision.detectors.loading import load
from ballvision.evaluation.machine import peak_megabytes, throttling


@dataclass(frozen=True)
class Timing:
    model: str
    start_up_s: float  # from starting Python to the first frame's balls
    median_ms: float
    p95_ms: float
    frames: int
    peak_mb: float | None
    throttling: dict[str, list[str]] | None  # as the timing ended


def time_model(model: str | Hough, frames: Sequence[Image], threads: int, seconds: float) -> Timing:
    """Whole rounds of `frames`, until `seconds` have passed."""
    with tempfile.TemporaryDirectory() as folder:
        for number, frame in enumerate(frames):
            with blaming(folder):
                np.save(Path(folder, f"{number:04}.npy"), frame)
        named = asdict(model) if isinstance(model, Hough) else model
        job = json.dumps([named, folder, threads, seconds, time.time()])
        child = subprocess.run(
            [sys.executable, "-P", "-m", __name__, job], capture_output=True, text=True
        )
    if child.returncode:
        cause = child.stderr.strip().rpartition("\n")[2] or f"exit status {child.returncode}"
        raise ModelError(f"{model}: its process died while it was timed: {cause}")
    return Timing(**json.loads(child.stdout))


def _measure(
    model: str | dict[str, Any], folder: str, threads: int, seconds: float, launched: float
) -> Timing:
    cv2.setNumThreads(threads)
    detector = Hough(**model) if isinstance(model, dict) else load(model, threads=threads)
    paths = sorted(Path(folder).iterdir())
    detector(np.load(paths[0]))
    start_up, end, times = time.time() - launched, time.monotonic() + seconds, []
    for path in cycle(paths):
        frame = np.load(path)  # one at a time, as a camera gives them
        started = time.perf_counter()
        detector(frame)
        times.append(1000 * (time.perf_counter() - started))
        if path == paths[-1] and time.monotonic() >= end:
            break
    median, p95 = np.percentile(times, (50, 95)).tolist()
    return Timing(detector.name, start_up, median, p95, len(times), peak_megabytes(), throttling())


if __name__ == "__main__":
    print(json.dumps(asdict(_measure(*json.loads(sys.argv[1])))))
