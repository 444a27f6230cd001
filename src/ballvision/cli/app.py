"""Commands and their options. Each imports its work when it runs, so that --help is instant."""

import os
import signal
import sys
import warnings
from pathlib import Path
from typing import Annotated

import typer

from ballvision.cli.console import complain
from ballvision.core.errors import BallvisionError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Model = Annotated[
    str, typer.Option("--model", "-m", help="rescue, tennis, soccer, all, or an .onnx file.")
]
Confidence = Annotated[
    float | None,
    typer.Option(help="Least confidence to report, 0 to 1.  [default: the model's own]"),
]
Threads = Annotated[int, typer.Option(help="Cores that the net may use for one frame.")]


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"ballvision {version('ballvision')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Ball vision for small robots."""


@app.command()
def detect(
    paths: Annotated[
        list[str], typer.Argument(help="Photos, folders, videos, or a camera's number such as 0.")
    ],
    model: Model = "all",
    json: Annotated[
        bool, typer.Option("--json", help="Print one JSON line for each photo or frame.")
    ] = False,
    save: Annotated[
        Path | None, typer.Option(help="Write annotated copies to this folder.")
    ] = None,
    confidence: Confidence = None,
    threads: Threads = 1,
    frames: Annotated[
        int | None, typer.Option(min=1, help="Stop each video or camera after this many frames.")
    ] = None,
) -> None:
    """Find the balls in photos, videos or a camera's view."""
    from ballvision.cli.detect import DetectRun
    from ballvision.detectors.loading import load

    detector = load(model, threads=threads, confidence=confidence)
    if not DetectRun(detector, json, save, frames).over(paths):
        raise typer.Exit(1)


@app.command()
def evaluate(
    folder: Annotated[
        Path, typer.Argument(help="A labelled set, or a folder of sets with a files.tsv each.")
    ],
    model: Model = "all",
    split: Annotated[str, typer.Option(help="train, val, test or all.")] = "test",
    json: Annotated[bool, typer.Option("--json", help="Print one JSON line for each set.")] = False,
    save: Annotated[Path, typer.Option(help="The folder for sheets of the worst mistakes.")] = Path(
        "mistakes"
    ),
    rename: Annotated[
        list[str] | None,
        typer.Option(metavar="CLASS=LABEL", help="Score a class as one of the model's labels."),
    ] = None,
    confidence: Confidence = None,
    threads: Threads = 1,
) -> None:
    """Score a model on labelled photos."""
    from ballvision.cli.evaluate import EvaluateRun
    from ballvision.detectors.loading import load

    detector = load(model, threads=threads, confidence=confidence)
    if not EvaluateRun(detector, split, rename or [], json, save).over(folder):
        raise typer.Exit(1)


@app.command()
def demo(
    out: Annotated[Path, typer.Option(help="The picture to write.")] = Path("ballvision-demo.png"),
    seed: Annotated[int, typer.Option(min=0, help="Another seed gives other scenes.")] = 0,
) -> None:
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
