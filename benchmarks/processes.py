"""Whole processes: their time and memory, and cold starts."""

import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from ballvision.data.photos import write_photo
from benchmarks.frame_times import rendered_frames

DETECT = ["-m", "ballvision", "detect", "--json"]
# A child's peak memory starts at its parent's, so a small Python stands between us and it.
_PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=-3); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def _seconds(arguments: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def cost(arguments: list[Any]) -> dict[str, float]:
    start = time.perf_counter()
    peak = int(subprocess.check_output([sys.executable, "-c", _PEAK, sys.executable, *arguments]))
    unit = 1 if sys.platform == "darwin" else 1024
    return {"seconds": time.perf_counter() - start, "peak_mb": peak * unit / 1e6}


def cold_starts(scratch: Path) -> dict[str, float]:
    photo = scratch / "frame.jpg"
    write_photo(photo, rendered_frames("rescue", 1)[0])
    first_result = "import sys, ballvision as b; b.load()(b.read_photo(sys.argv[1]))"
    commands = {
        "bare import": ["-c", "import numpy, cv2, onnxruntime"],
        "Python, first result": ["-c", first_result, str(photo)],
        "command line, first result": [*DETECT, str(photo)],
        "--help": ["-m", "ballvision", "--help"],
    }
    rounds = [{name: _seconds(command) for name, command in commands.items()} for _ in range(21)]
    return {name: statistics.median(each[name] for each in rounds) for name in commands}
