"""Commands and their options. Each imports its work when it runs, so that --help is instant."""

import os
import signal
import sys
import warnings
from pathlib import Path
from typing import Any

import click

from ballvision.cli.console import complain
from ballvision.core.errors import BallvisionError

_FOLDER = click.Path(file_okay=False, path_type=Path)
_model = click.option(
    "--model",
    "-m",
    default="all",
    help="rescue, tennis, soccer, all, an .onnx file, an NCNN folder or a Hough name.",
)
_confidence = click.option(
    "--confidence", type=float, help="Least confidence, 0 to 1.  [default: the model's own]"
)
_threads = click.option("--threads", default=1, help="Cores that the net may use for one frame.")


_pick = click.option("--pick", multiple=True, metavar="CLASS", help="Keep only these classes.")
_rename = click.option("--rename", multiple=True, metavar="OLD=NEW", help="Rename a class.")


@click.group(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="ballvision")
def app() -> None:
    """Ball vision for small robots."""


@app.command()
@click.argument("paths", nargs=-1, required=True)
@_model
@click.option("--json", is_flag=True, help="Print one JSON line for each photo or frame.")
@click.option("--save", type=_FOLDER, help="Write annotated copies to this folder.")
@_confidence
@_threads
@click.option("--frames", type=click.IntRange(1), help="Stop each video or camera after so many.")
@click.option("--camera-file", type=Path, help="From `calibrate`: adds range and bearing.")
@click.option("--diameter", type=click.FloatRange(0.01, 2), help="Your ball's, in metres.")
def detect(
    paths: tuple[str, ...],
    model: str,
    json: bool,
    save: Path | None,
    confidence: float | None,
    threads: int,
    frames: int | None,
    camera_file: Path | None,
    diameter: float | None,
) -> None:
    """Find the balls in photos, videos or a camera's view.

    PATHS are photos, folders, videos, or a camera's number such as 0.
    """
    import cv2

    from ballvision.cli.detect import DetectRun
    from ballvision.detectors.loading import load

    detector = load(model, threads=threads, confidence=confidence)
    cv2.setNumThreads(threads)
    if diameter and not camera_file:
        raise click.UsageError("--diameter needs --camera-file")
    if not DetectRun(detector, json, save, frames, camera_file, diameter).over(paths):
        sys.exit(1)


@app.command()
@click.argument("folder", type=Path)
@_model
@click.option("--split", default="test", help="train, val, test or all.")
@click.option("--json", is_flag=True, help="Print one JSON line for each set.")
@click.option("--save", type=_FOLDER, default="mistakes", help="For sheets of the worst mistakes.")
@click.option(
    "--rename", multiple=True, metavar="CLASS=LABEL", help="Score a class as a model's label."
)
@_confidence
@_threads
def evaluate(
    folder: Path,
    model: str,
    split: str,
    json: bool,
    save: Path,
    rename: tuple[str, ...],
    confidence: float | None,
    threads: int,
) -> None:
    """Score a model on labelled photos.

    FOLDER is a labelled set, or holds several that each have a files.tsv.
    """
    from ballvision.cli.evaluate import EvaluateRun
    from ballvision.detectors.loading import load

    detector = load(model, threads=threads, confidence=confidence)
    if not EvaluateRun(detector, split, rename, json, save).over(folder):
        sys.exit(1)


@app.command()
@click.argument("folder", type=Path)
@click.option("--out", type=Path, default="mine.onnx", help="The model. A report goes beside it.")
@click.option("--minutes", default=5.0, help="For the whole command.")
@click.option("--method", help="A paper's net from `ballvision methods`, in place of our own.")
@_pick
@_rename
@click.option("--resume", is_flag=True, help="Go on from where the same command was stopped.")
@click.option("--json", is_flag=True, help="Print the result as one JSON object.")
def train(
    folder: Path,
    out: Path,
    minutes: float,
    method: str | None,
    pick: tuple[str, ...],
    rename: tuple[str, ...],
    resume: bool,
    json: bool,
) -> None:
    """Teach the detector your own balls, from a labelled folder or zip file."""
    from ballvision.cli.train import run_train

    run_train(folder, out, minutes, method, pick, rename, resume, json)


@app.command()
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    default="ballvision-demo.png",
    help="The picture to write.",
)
@click.option("--seed", type=click.IntRange(0), default=0, help="Another gives other scenes.")
def demo(out: Path, seed: int) -> None:
    """Render some scenes and draw the balls found in them."""
    from ballvision.cli.demo import run_demo

    run_demo(out, seed)


@app.command()
@click.argument("models", nargs=-1)
@_threads
@click.option("--seconds", default=3.0, help="Least time for each model.")
@click.option("--out", type=Path, help="Also write the result to this new .json file.")
@click.option("--json", is_flag=True, help="Print the result as one JSON object.")
def benchmark(
    models: tuple[str, ...], threads: int, seconds: float, out: Path | None, json: bool
) -> None:
    """Time MODELS on this machine, or else the presets."""
    from ballvision.cli.benchmark import run_benchmark

    run_benchmark(models, threads, seconds, out, json)


@app.command()
@click.argument("model")
@click.argument("out", type=Path)
def export(model: str, out: Path) -> None:
    """Write MODEL for NCNN into the new folder OUT, which then serves as a model."""
    from ballvision.cli.export import run_export

    run_export(model, out)


@app.command()
@click.option("--json", is_flag=True, help="Print one JSON array.")
def methods(json: bool) -> None:
    """List the papers' methods."""
    from ballvision.cli.methods import run_methods

    run_methods(json)


@app.command()
@click.argument("out", type=Path)
@click.option("--camera", help="A camera's number, or picamera2.")
@click.option("--size", default="640x480", help="The frame, in pixels.")
@click.option("--robot", type=Path, help="Use the camera and size of this robot.toml instead.")
def snap(out: Path, camera: str | None, size: str, robot: Path | None) -> None:
    """Take one photo for `calibrate`, with the camera set up as `drive` will set it."""
    from ballvision.cli.calibrate import run_snap

    run_snap(out, camera, size, robot)


@app.command()
@click.argument("source", type=Path, required=False)
@click.option("--out", type=Path, default="camera.json", help="The new camera file.")
@click.option(
    "--lens", type=click.Choice(["pinhole", "fisheye", "mirror"], False), default="pinhole"
)
@_model
@click.option("--chessboard", metavar="9x6", help="The board's inner corners.")
@click.option("--square", type=click.FloatRange(0.002, 0.5), help="Its squares' side, in metres.")
@click.option("--floor", type=Path, help="The photo in which it lies on the floor.")
@click.option("--size", metavar="640x480", help="The frame, in pixels.")
@click.option("--fov", type=click.FloatRange(10, 250), help="The view across it, in degrees.")
@click.option("--height", type=click.FloatRange(0.005, 3), help="Of the lens, in metres.")
@click.option("--tilt", type=click.FloatRange(-45, 90), help="Degrees that it looks down.")
@click.option("--ahead", type=click.FloatRange(-1, 1), help="Metres from the axle to the lens.")
def calibrate(**options: Any) -> None:
    """Write the camera file that turns pixels into metres, in one of three ways.

    \b
    A ball at known places: SOURCE is a CSV of file,x,y, in metres ahead and to the left.
    A chessboard: SOURCE is a folder of photos. Give --chessboard, --square and --floor.
    A quick start: no SOURCE. Give --size, --fov, --height and --tilt.
    """
    from ballvision.cli.calibrate import CalibrateRun

    CalibrateRun(**options).run()


@app.command()
@click.argument("file", type=Path)
@click.option("--json", is_flag=True, help="Print one JSON object.")
def plan(file: Path, json: bool) -> None:
    """Find the shortest route from (0, 0) through the balls in a CSV of x,y in metres."""
    from ballvision.cli.plan import run_plan

    run_plan(file, json)


@app.command()
@click.option("--trials", type=click.IntRange(1, 100_000), default=200)
@click.option("--seed", type=click.IntRange(0), default=0, help="Another gives other zones.")
@click.option("--model", "-m", default="rescue", help="A preset, an .onnx file or a Hough name.")
@click.option("--delay", default=0.15, help="Seconds from a frame to its balls.")
@click.option("--video", type=Path, help="Film the first ten trials into this new .mp4 file.")
@click.option("--json", is_flag=True, help="Print one JSON object.")
def simulate(
    trials: int, seed: int, model: str, delay: float, video: Path | None, json: bool
) -> None:
    """Drive a simulated robot to a victim, in random rescue zones."""
    from ballvision.cli.simulate import run_simulate
    from ballvision.sim.rescue import Simulation

    run_simulate(Simulation(model, seed, delay), trials, video, json)


@app.command()
@click.argument("file", type=Path, default="robot.toml")
@click.option("--preview", is_flag=True, help="Serve a live page of what it sees.")
@click.option("--host", default="127.0.0.1", help="For the page. 0.0.0.0 shows it to the network.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="For the page.")
def drive(file: Path, preview: bool, host: str, port: int) -> None:
    """Drive the robot that FILE describes to a ball."""
    from ballvision.cli.drive import run_drive

    sys.exit(run_drive(file, (host, port) if preview else None))


@app.command()
@click.argument("file", type=Path, required=False)
@click.option("--model", "-m", default="rescue", help="Without FILE: the model to time.")
@click.option("--camera", help="Without FILE: a camera's number, or picamera2.")
@click.option("--json", is_flag=True, help="Print one JSON array.")
def doctor(file: Path | None, model: str, camera: str | None, json: bool) -> None:
    """Check the install, the camera, the model's speed, and a robot.toml if FILE is one."""
    from ballvision.cli.doctor import run_doctor

    if not run_doctor(file, model, camera, json):
        sys.exit(1)


@app.group()
def data() -> None:
    """Check, convert, download and collect photos."""


@data.command()
@click.argument("folder", type=Path)
@click.option("--json", is_flag=True, help="Print one JSON object.")
@_pick
@_rename
def info(folder: Path, json: bool, pick: tuple[str, ...], rename: tuple[str, ...]) -> None:
    """Describe a labelled folder or zip file, and list its problems."""
    from ballvision.cli.data import run_info

    if not run_info(folder, pick, rename, json):
        sys.exit(1)


@data.command()
@click.argument("folder", type=Path)
@click.argument("out", type=Path)
@click.option("--to", type=click.Choice(["labelme", "coco", "yolo"], False), default="labelme")
@_pick
@_rename
def convert(
    folder: Path, out: Path, to: str, pick: tuple[str, ...], rename: tuple[str, ...]
) -> None:
    """Copy a labelled set to the new folder OUT, in another format."""
    from ballvision.cli.data import run_convert

    run_convert(folder, out, to, pick, rename)


@data.command()
@click.argument("sets", nargs=-1)
@click.option("--out", type=_FOLDER, default="data/raw", help="Each set gets a folder in this one.")
@click.option("--mirror", help="A folder or address to take the files from.")
def fetch(sets: tuple[str, ...], out: Path, mirror: str | None) -> None:
    """Download the public photo sets, or only the named SETS."""
    from ballvision.cli.data import run_fetch

    run_fetch(sets, out, mirror)


@data.command()
@click.argument("out", type=_FOLDER)
@click.option("--camera", default="0", help="A camera's number, or a video file.")
@click.option("--count", type=click.IntRange(1), help="Stop after so many photos.")
@click.option("--every", type=click.FloatRange(0), default=0.5, help="Seconds between photos.")
def capture(out: Path, camera: str, count: int | None, every: float) -> None:
    """Save a camera's frames under OUT, without near-duplicates."""
    from ballvision.cli.data import run_capture

    run_capture(out, camera, count, every)


def main() -> None:
    # Failures are reported by name; the libraries' own logs would only repeat them.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    warnings.filterwarnings("ignore", module="PIL")
    for each in signal.Signals:  # unwinding lets a recording be closed and kept
        if each.name in ("SIGTERM", "SIGHUP") and signal.getsignal(each) == signal.SIG_DFL:
            signal.signal(each, lambda number, _: sys.exit(128 + number))
    try:
        app(prog_name="ballvision")
    except (BallvisionError, OSError) as error:
        complain(error)
        sys.exit(1)
