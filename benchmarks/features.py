"""Each feature on an input and on ten times as much, from Python and from the command line."""

import tempfile
import time
from collections.abc import Callable
from functools import cache
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import ballvision
from ballvision.augmentation.picture import Picture
from ballvision.data.capture import capture
from ballvision.data.convert import convert
from ballvision.data.download import fetch
from ballvision.data.folders import open_dataset, read_collection
from ballvision.data.photos import write_photo
from ballvision.data.places import read_places
from ballvision.data.summary import summarize
from ballvision.data.video import Video, recording
from ballvision.detectors.hough import NAMED_HOUGHS
from ballvision.detectors.ncnn_export import export_ncnn
from ballvision.evaluation.scores import run, score
from ballvision.labelling.session import Session
from ballvision.planning.route import shortest_route
from ballvision.ranging.photos import from_ball_photos
from ballvision.scenes.sampling import random_rendering
from ballvision.sim.range_trials import calibration_photos
from ballvision.sim.rescue import Simulation
from ballvision.study.sweep import sweep
from benchmarks.frame_times import rendered_frames
from benchmarks.processes import cost


class Inputs(NamedTuple):
    """Of one size. Each file is written when it is first asked for."""

    scratch: Path
    count: int

    @property
    def out(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))


@cache
def _photos(inputs: Inputs, labelled: bool = True) -> Path:
    """A YOLO folder of different 320x240 photos, a fifth of them in val."""
    frames, folder = rendered_frames("rescue", 20), inputs.out
    for number in range(inputs.count):
        split = folder / ("valid" if number // 20 % 5 == 0 else "train")
        left, top = number // 20 % 40 * 8, number // 800 * 8
        photo = frames[number % 20][top : top + 240, left : left + 320]
        write_photo(split / "images" / f"{number}.jpg", photo)
        if labelled:
            (split / "labels").mkdir(exist_ok=True)
            (split / "labels" / f"{number}.txt").write_text("0 .5 .5 .1 .1\n0 .2 .7 .1 .1\n")
    return folder


def _bare_photos(inputs: Inputs) -> Path:
    return _photos(inputs, False)


def _places(inputs: Inputs) -> Path:
    places, path = np.random.default_rng(7).uniform(0, 20, (inputs.count, 2)), inputs.out / "a.csv"
    np.savetxt(path, places, "%.3f", ",", header="x,y", comments="")
    return path


def _pictures(inputs: Inputs) -> list[Picture]:
    """The same few over again, as Hough's time depends on the picture."""
    shots = (random_rendering(np.random.default_rng(seed)) for seed in range(5))
    few = [Picture(shot.image, shot.truth, shot.masks) for shot in shots]
    return few * (inputs.count // len(few))


def _video(inputs: Inputs) -> Path:
    frames = rendered_frames("rescue", 20)
    with recording(path := inputs.out / "a.mp4", 30) as add:
        for number in range(inputs.count):
            add(np.roll(frames[number // 15 % 20], 8 * number // 5, axis=1))
    return path


def _ball_photos(inputs: Inputs) -> Path:
    """A calibration table, which names the same few places over again."""
    photos, folder, rows = calibration_photos(np.random.default_rng(7)), inputs.out, ["file,x,y"]
    for number, (place, photo) in enumerate(islice(cycle(photos.items()), inputs.count)):
        write_photo(folder / f"{number}.jpg", photo)
        rows.append(f"{number}.jpg,{place.real},{place.imag}")
    (table := folder / "places.csv").write_text("\n".join(rows))
    return table


class Feature(NamedTuple):
    name: str
    count: int
    unit: str
    prepare: Callable[[Inputs], Any]
    python: Callable[[Any, Path], object]  # from what was prepared, and an empty folder
    command: str = ""


FEATURES = (
    Feature(
        "Check labels",
        1000,
        "photos",
        _photos,
        lambda folder, _: summarize(read_collection(folder)),
        "data info {source}",
    ),
    Feature(
        "Convert to COCO",
        1000,
        "photos",
        _photos,
        lambda folder, out: convert(read_collection(folder), out, "coco"),
        "data convert {source} {out} --to coco",
    ),
    Feature(
        "Evaluate (in Python, on one core)",
        200,
        "photos",
        _photos,
        lambda folder, _: score(run(ballvision.load("rescue"), open_dataset(folder))),
        "evaluate {source} -m rescue --split all --save {out}",
    ),
    Feature(
        "Plan a route",
        20,
        "balls",
        _places,
        lambda file, _: shortest_route(read_places(file)[0]),
        "plan {source}",
    ),
    Feature(
        "Capture from a video",
        300,
        "frames",
        _video,
        lambda file, out: list(capture(Video(file), out, 0.5)),
        "data capture {out} --camera {source}",
    ),
    Feature(
        "Calibrate",
        6,
        "photos",
        _ball_photos,
        lambda table, _: from_ball_photos(table, ballvision.load("rescue"), "pinhole"),
        "calibrate {source} -m rescue --out {out}/camera.json",
    ),
    Feature(
        "Simulate",
        2,
        "trials",
        lambda inputs: inputs.count,
        lambda count, _: list(Simulation(seed=9).trials(range(count))),
        "simulate --seed 9 --trials {source}",
    ),
    Feature(
        "Open for labelling",
        100,
        "photos",
        _bare_photos,
        lambda folder, _: Session(folder, "rescue"),
    ),
    Feature(
        "Sweep four Hough settings",
        10,
        "photos",
        _pictures,
        lambda pictures, _: sweep(list(NAMED_HOUGHS.values()), pictures),
    ),
    Feature(
        "Render",
        10,
        "scenes",
        lambda inputs: inputs.count,
        lambda count, _: rendered_frames("clutter", count),
    ),
)


def _timed(feature: Feature, inputs: Inputs) -> dict[str, Any]:
    source, started = feature.prepare(inputs), time.perf_counter()
    feature.python(source, inputs.out)
    figures: dict[str, Any] = {"count": inputs.count, "python_s": time.perf_counter() - started}
    if words := [word.format(source=source, out=inputs.out) for word in feature.command.split()]:
        figures["command"] = cost(["-m", "ballvision", *words])
    return figures


def feature_times(scratch: Path) -> list[dict[str, Any]]:
    return [
        {"feature": each.name, "unit": each.unit}
        | {"small": _timed(each, Inputs(scratch, each.count))}
        | {"large": _timed(each, Inputs(scratch, 10 * each.count))}
        for each in FEATURES
    ]


def fixed_size_times(scratch: Path, datasets: Path) -> list[dict[str, Any]]:
    """Of features whose input comes in one size. `datasets` is the mirror to fetch from."""
    exporting = Feature(
        "Export `rescue` to NCNN",
        1,
        "model",
        lambda _: "rescue",
        lambda name, out: export_ncnn(ballvision.load(name), out / "ncnn"),
        "export {source} {out}/ncnn",
    )
    fetching = Feature(
        "Fetch `soccer-msl` from a local mirror",
        1,
        "set",
        lambda _: str(datasets),
        lambda mirror, out: list(fetch("soccer-msl", out, mirror)),
        "data fetch soccer-msl --mirror {source} --out {out}",
    )
    features = [exporting, fetching] if (datasets / "soccer-msl").is_dir() else [exporting]
    return [{"feature": each.name} | _timed(each, Inputs(scratch, 1)) for each in features]
