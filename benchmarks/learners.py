"""One training run, of ballvision or of YOLO26n, on a few photos; scored on a test split."""

import json
import os
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import ballvision
from ballvision.data.convert import convert
from ballvision.data.folders import read_collection
from ballvision.data.labels import LabelledPhoto
from ballvision.detectors.two_stage import TwoStageDetector
from ballvision.evaluation.matching import match
from ballvision.evaluation.scores import Counts, run, score
from ballvision.training.contest import samples_of
from ballvision.training.own_photos import read_own_photos

YOLO_PYTHON = Path(".venv-yolo/bin/python")
YOLO_SETTINGS = {
    "YOLO_OFFLINE": "true",
    "YOLO_AUTOINSTALL": "false",
    # It trains faster when glibc does not hand every large tensor back to the system.
    "MALLOC_MMAP_THRESHOLD_": "1000000000",
    "MALLOC_TRIM_THRESHOLD_": "4000000000",
}


def write_subset(source: Path, count: int, out: Path) -> None:
    """A seeded choice of the train split, with no val. Smaller choices lie within larger ones."""
    collection = read_collection(source)
    photos = [p for p in collection.photos if p.split == "train"]
    chosen = sorted(np.random.default_rng(0).permutation(len(photos))[:count])
    convert(
        replace(collection, photos=[replace(photos[k], split="train") for k in chosen]),
        out,
        "labelme",
    )


def _times_as_long(tuned: TwoStageDetector, preset: str, photos: list[LabelledPhoto]) -> float:
    """Against the nearest preset at the same input size, taking turns on the same frames."""
    shipped = ballvision.load(preset)
    shipped.card = replace(shipped.card, input_sizes=tuned.card.input_sizes)
    seconds = np.zeros(2)
    for sample in samples_of(photos[:40]):
        image, times = sample.image(), np.zeros((15, 2))
        for repeat, turn in np.ndindex(times.shape):
            started = time.perf_counter()
            (tuned, shipped)[turn](image)
            times[repeat, turn] = time.perf_counter() - started
        seconds += np.median(times, axis=0)
    return float(seconds[0] / seconds[1])


def run_ballvision(folder: Path, test: list[LabelledPhoto], minutes: float) -> dict[str, Any]:
    model, started = folder.with_name("mine.onnx"), time.monotonic()
    command = ["-m", "ballvision", "train", folder, "--out", model, "--minutes", str(minutes)]
    told = json.loads(subprocess.check_output([sys.executable, *command, "--json"]))
    seconds, tuned = time.monotonic() - started, ballvision.load(model)
    return score(run(tuned, samples_of(test))).counts.to_dict() | {
        "seconds": seconds,
        "precision_of_export": told["precision"],
        "input_size": tuned.card.input_sizes[0],
        "settings": told["settings"],
        "preset": told["preset"],
        "times_shipped": _times_as_long(tuned, told["preset"], test),
    }


def run_yolo(
    folder: Path, test: list[LabelledPhoto], minutes: float, threads: int
) -> dict[str, Any]:
    """With our train and val split and our input size, and its best threshold on val."""
    own, work = read_own_photos(folder, (), ()), folder.parent
    val = own.splits["val"]
    photos = [
        replace(photo, split=split, shapes=[replace(s, outline=None) for s in photo.shapes])
        for split, chosen in own.splits.items()
        for photo in chosen
    ]
    convert(replace(own.collection, photos=photos), work / "yolo", "yolo")
    job = {
        "data": str(work / "yolo/data.yaml"),
        "size": own.input_sizes[0],
        "minutes": minutes,
        "threads": threads,
        "photos": [str(photo.path) for photo in val + test],
    }
    (work / "job.json").write_text(json.dumps(job))
    started = time.monotonic()
    subprocess.run(
        [YOLO_PYTHON, Path(__file__).with_name("train_yolo.py"), work / "job.json"],
        env=os.environ | YOLO_SETTINGS | {"OMP_NUM_THREADS": str(threads)},
        stdout=sys.stderr,
        check=True,
    )
    seconds, told = time.monotonic() - started, json.loads((work / "found.json").read_text())

    def counts(photos: list[LabelledPhoto], threshold: float) -> Counts:
        outcomes = []
        for photo, sample in zip(photos, samples_of(photos), strict=True):
            found = ballvision.Detections(*told["found"][str(photo.path)])
            outcomes.append(match(sample, photo.size, found[found.confidence >= threshold]))
        return score(outcomes).counts

    thresholds = np.geomspace(0.9, 0.001, 40).tolist()
    f1s = np.array([counts(val, each).f1 for each in thresholds])
    threshold = float(np.median(np.compress(f1s == f1s.max(), thresholds)))
    about = {"seconds": seconds, "epochs": told["epochs"], "ultralytics": told["version"]}
    about |= {"input_size": job["size"], "threads": threads}
    return counts(test, threshold).to_dict() | about
