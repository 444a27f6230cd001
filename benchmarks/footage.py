"""Videos against decoding alone, and folders of photos against Ultralytics."""

import json
import subprocess
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ballvision.core.arrays import Image
from ballvision.data.photos import write_photo
from ballvision.data.video import recording
from benchmarks.frame_times import rendered_frames
from benchmarks.processes import DETECT, cost

_VIDEOS = {(640, 480): 200, (1920, 1080): 60, (3840, 2160): 15}
_FOLDERS = {(640, 480): 100, (4000, 3000): 10}
_DECODE = (
    "import cv2, sys; cv2.setNumThreads(1); "
    "video = cv2.VideoCapture(sys.argv[1], cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1]); "
    "frame = video.read()[1]\nwhile video.read(frame)[0]: pass"
)
_PYTHON = (
    "import ballvision as b, pathlib, sys; "
    "list(b.detect_photos(b.load(), pathlib.Path(sys.argv[1]).iterdir()))"
)


def _grainy(size: tuple[int, int], count: int) -> list[Image]:
    """An enlarged scene alone would be far quicker to decode than a camera's picture."""
    rng, half = np.random.default_rng(0), (size[1] // 2, size[0] // 2, 3)
    grain = cv2.resize(rng.integers(0, 20, half, np.uint8), size)
    return [cv2.add(cv2.resize(frame, size), grain) for frame in rendered_frames("rescue", count)]


def videos(scratch: Path) -> list[dict[str, Any]]:
    """Each pans across a scene for a second, and cuts to the next."""
    results = []
    for size, count in _VIDEOS.items():
        scenes = _grainy(size, 5)
        for length in (count, 10 * count):
            with recording(path := scratch / f"{size[0]}-{length}.mp4", 30) as add:
                for number in range(length):
                    add(np.roll(scenes[number // 30 % len(scenes)], 3 * number, axis=1))
            runs = {name: cost([*DETECT, "-m", name, path]) for name in ("rescue", "all")}
            runs["decoding"] = cost(["-c", _DECODE, path])
            results.append({"size": f"{size[0]}x{size[1]}", "count": length} | runs)
    return results


def folders(scratch: Path, yolo_python: Path) -> list[dict[str, Any]]:
    results, peer = [], [yolo_python, Path(__file__).with_name("predict_yolo.py")]
    for size, count in _FOLDERS.items():
        photos = _grainy(size, 10)
        for length in (count, 10 * count):
            folder = scratch / f"{size[0]}-{length}"
            for number, photo in enumerate(islice(cycle(photos), length)):
                write_photo(folder / f"{number}.jpg", photo)
            runs = {"command": cost([*DETECT, folder]), "python": cost(["-c", _PYTHON, folder])}
            if length <= 100:
                told = subprocess.check_output([*peer, folder])
                runs["ultralytics"] = json.loads(told.splitlines()[-1])
            megabytes = sum(path.stat().st_size for path in folder.iterdir()) / length / 1e6
            results.append(
                {"size": f"{size[0]}x{size[1]}", "count": length, "mb": megabytes, "runs": runs}
            )
    return results
