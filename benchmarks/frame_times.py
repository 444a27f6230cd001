"""Time from a 640x480 frame to its balls, for our presets and their peers in one run."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

import ballvision
from ballvision.core.arrays import Image
from ballvision.data.folders import open_dataset
from ballvision.detectors.ncnn_export import export_ncnn
from ballvision.scenes.sampling import random_rendering
from benchmarks.peers import Yolo

FRAMES, ROUNDS = 40, 3
CASES = {  # the rendered place, the real set and YOLO26n's input for each preset
    "rescue": ("rescue", "rescue-airborne", "320x256"),
    "tennis": ("court", "tennis-phone", "640x480"),
    "soccer": ("field", "soccer-msl", "640x480"),
    "all": ("clutter", "no-ball", "640x480"),
}


def rendered_frames(place: str, count: int = FRAMES) -> list[Image]:
    rng = np.random.default_rng(2027)
    return [random_rendering(rng, place).image for _ in range(count)]


def _real_frames(folder: Path) -> list[Image]:
    """The middle of test photos, cut to 4:3 so that balls stay round."""
    dataset, frames = open_dataset(folder, "test"), []
    for index in np.linspace(0, len(dataset) - 1, FRAMES).astype(int):
        photo = dataset[index].image()
        scale = max(640 / photo.shape[1], 480 / len(photo))
        photo = cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        top, left = (len(photo) - 480) // 2, (photo.shape[1] - 640) // 2
        frames.append(photo[top : top + 480, left : left + 640].copy())
    return frames


def _race(methods: dict[str, Callable[[Image], object]], frames: Sequence[Image]) -> dict[str, Any]:
    """The methods take turns, so that a busy moment on the machine slows them alike."""
    times = defaultdict(list)
    for turn in range(ROUNDS):
        for name, method in methods.items():
            if name == "hough" and turn:  # seconds a frame on some photos
                continue
            time.sleep(0.1)  # lets the last method's worker threads stop spinning
            for frame in frames[:5]:
                method(frame)
            for frame in frames:
                start = time.perf_counter()
                method(frame)
                times[name].append((time.perf_counter() - start) * 1000)
    return {
        name: {"median_ms": float(np.median(each)), "p95_ms": float(np.percentile(each, 95))}
        for name, each in times.items()
    }


def frame_times(yolo_folder: Path, datasets: Path, scratch: Path) -> list[dict[str, Any]]:
    results = []
    for preset, (place, real_set, size) in CASES.items():
        export_ncnn(ballvision.load(preset), ncnn := scratch / f"{preset}-ncnn")
        inputs = {f"rendered {place}": rendered_frames(place)}
        if (datasets / real_set).is_dir():
            inputs[real_set] = _real_frames(datasets / real_set)
        for threads in (1, 2):
            cv2.setNumThreads(threads)
            methods = {
                "ours": ballvision.load(preset, threads=threads),
                "ncnn": ballvision.load(ncnn, threads=threads),
                "yolo": Yolo(yolo_folder / f"{size}.onnx", threads),
                "yolo_int8": Yolo(yolo_folder / f"{size}-int8.onnx", threads),
            } | ({"hough": ballvision.load("hough-50-40-50")} if preset == "rescue" else {})
            for name, frames in inputs.items():
                case = {"preset": preset, "frames": name, "threads": threads, "yolo_input": size}
                results.append(case | _race(methods, frames))
    return results
