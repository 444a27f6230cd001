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
    "--model", "-m", default="all", help="rescue, tennis, soccer, all, or an .onnx file."
)
_confidence = click.option(
    "--confidence", type=float, help="Least confidence, 0 to 1.  [default: the model's own]"
)
_threads = click.option("--threads", default=1, help="Cores that the net may use for one frame.")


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
@click.argument("folder", type=_FOLDER)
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
