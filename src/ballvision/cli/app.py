"""Commands and their options. Each imports its work when it runs, so that --help is instant."""

import os
import signal
import sys
import warnings
from pathlib import Path

import click

from ballvision.cli.console import complain
from ballvision.core.errors import BallvisionError

_FOLDER = click.Path(file_okay=False, path_type=Path)
_model = click.option(
    "--model",
    "-m",
    default="all",
    help="rescue, tennis, soccer, all, an .onnx file or a Hough name.",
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
def detect(
    paths: tuple[str, ...],
    model: str,
    json: bool,
    save: Path | None,
    confidence: float | None,
    threads: int,
    frames: int | None,
) -> None:
    """Find the balls in photos, videos or a camera's view.

    PATHS are photos, folders, videos, or a camera's number such as 0.
    """
    from ballvision.cli.detect import DetectRun
    from ballvision.detectors.loading import load

    detector = load(model, threads=threads, confidence=confidence)
    if not DetectRun(detector, json, save, frames).over(paths):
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
@click.option("--json", is_flag=True, help="Print one JSON array.")
def methods(json: bool) -> None:
    """List the papers' methods."""
    from ballvision.cli.methods import run_methods

    run_methods(json)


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
