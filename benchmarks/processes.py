"""Whole processes: cold start, memory over a video, and folders of photos."""

import statistics
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import cv2

from ballvision.data.photos import write_photo
from ballvision.data.video import recording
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


def _cost(arguments: list[str]) -> dict[str, float]:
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


def large_inputs(scratch: Path) -> list[dict[str, Any]]:
    """`detect` on each kind of input, and on ten times as much of it."""
    frames, results = rendered_frames("rescue", 20), []
    for kind, size, count in (
        ("video", (640, 480), 1000),
        ("video", (1920, 1080), 100),
        ("video", (3840, 2160), 20),
        ("photos", (640, 480), 200),
        ("photos", (4000, 3000), 10),
    ):
        pictures = [cv2.resize(frame, size) for frame in frames]
        for length in (count, 10 * count):
            path = scratch / f"{size[0]}-{length}{'.mp4' if kind == 'video' else ''}"
            if kind == "video":
                with recording(path, 30) as add:
                    for number in range(length):
                        add(pictures[number // 30 % len(pictures)])
            else:
                for number, picture in enumerate(islice(cycle(pictures), length)):
                    write_photo(path / f"{number}.jpg", picture)
            case = {"kind": kind, "size": f"{size[0]}x{size[1]}", "count": length}
            results.append(case | _cost([*DETECT, str(path)]))
    return results


def data_info(scratch: Path) -> list[dict[str, Any]]:
    """`data info` on YOLO folders of 320x240 photos, a fifth of them in val."""
    frames, results = rendered_frames("rescue", 20), []
    for count in (2_000, 20_000):
        for number in range(count):
            split = scratch / f"labelled-{count}" / ("valid" if number % 5 == 0 else "train")
            left, top = number // 20 % 40 * 8, number // 800 * 8
            photo = frames[number // 5 % 20][top : top + 240, left : left + 320]
            write_photo(split / "images" / f"{number}.jpg", photo)
            (split / "labels").mkdir(exist_ok=True)
            (split / "labels" / f"{number}.txt").write_text("0 .5 .5 .1 .1\n1 .2 .7 .1 .1\n")
        results.append(
            {"count": count} | _cost(["-m", "ballvision", "data", "info", str(split.parent)])
        )
    return results
