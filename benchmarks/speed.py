"""make benchmark: writes reports/speed.md and speed.json."""

import json
import tempfile
from pathlib import Path
from typing import Any

import click

from benchmarks.features import feature_times, fixed_size_times
from benchmarks.footage import folders, videos
from benchmarks.frame_times import FRAMES, ROUNDS, frame_times
from benchmarks.processes import cold_starts
from benchmarks.report import table, verdict, write_report


def _against(case: dict[str, Any], peer: str, has_target: bool) -> str:
    if peer not in case:
        return ""
    ratio = case[peer]["median_ms"] / case["ours"]["median_ms"]
    return f"{case[peer]['median_ms']:.1f} ms, {ratio:.1f}x" + (
        f", {verdict(ratio >= 10)}" if has_target else ""
    )


def _frame_table(cases: list[dict[str, Any]], threads: int) -> str:
    return table(
        [
            "Preset",
            "Frames",
            "Ours",
            "Our 95th percentile",
            "Ours in NCNN",
            "YOLO input",
            "YOLO26n",
            "YOLO26n int8",
            "Hough",
        ],
        (
            [
                f"`{case['preset']}`",
                case["frames"],
                f"{case['ours']['median_ms']:.2f} ms",
                f"{case['ours']['p95_ms']:.2f} ms",
                f"{case['ncnn']['median_ms']:.2f} ms",
                case["yolo_input"],
                _against(case, "yolo", threads == 1),
                _against(case, "yolo_int8", False),
                _against(case, "hough", threads == 1),
            ]
            for case in cases
            if case["threads"] == threads
        ),
    )


def _start_table(starts: dict[str, float]) -> str:
    ratios = {name: seconds / starts["bare import"] for name, seconds in starts.items()}
    targets = {
        name: f"2x, {verdict(ratio <= 2)}" for name, ratio in ratios.items() if "result" in name
    } | {"--help": f"0.3 s, {verdict(starts['--help'] < 0.3)}"}
    return table(
        ["Process", "Seconds", "Against the bare import", "Target"],
        (
            [
                name,
                f"{starts[name]:.3f}",
                f"{ratio:.2f}x",
                targets.get(name, ""),
            ]
            for name, ratio in ratios.items()
        ),
    )


def _video_table(cases: list[dict[str, Any]]) -> str:
    def against(case: dict[str, Any], preset: str) -> str:
        seconds = case[preset]["seconds"]
        share = case["decoding"]["seconds"] / seconds
        return f"{case['count'] / seconds:.0f}, {share:.0%}, {verdict(share >= 0.8)}"

    rows = (
        [
            each["size"],
            each["count"],
            f"{each['count'] / each['decoding']['seconds']:.0f}",
            *(against(each, preset) for preset in ("rescue", "all")),
            f"{each['all']['peak_mb']:.0f} MB, {verdict(each['all']['peak_mb'] < 150)}",
        ]
        for each in cases
    )
    return table(["Video", "Frames", "Decoding alone", "`rescue`", "`all`", "Peak memory"], rows)


def _folder_table(cases: list[dict[str, Any]]) -> str:
    rows = []
    for each in cases:
        rates = {n: each["count"] / run["seconds"] for n, run in each["runs"].items()}
        peer = ""
        if "ultralytics" in rates:
            ratio = rates["command"] / rates["ultralytics"]
            peer = f"{rates['ultralytics']:.1f}: {ratio:.1f}x, {verdict(ratio >= 5)}"
        memory = f"{each['runs']['command']['peak_mb']:.0f} MB"
        ours = [f"{rates[name]:.0f}" for name in ("python", "command")]
        rows.append([f"{each['size']}, {each['mb']:.2f} MB", each["count"], *ours, peer, memory])
    return table(["JPEGs", "Photos", "Python", "Command", "Ultralytics", "Peak memory"], rows)


def _feature_table(cases: list[dict[str, Any]]) -> str:
    rows = []
    for each in cases:
        small, large = each["small"], each["large"]
        growth, commands = large["python_s"] / small["python_s"], ["", ""]
        if "command" in large:
            commands = [
                " and ".join(f"{run['command']['seconds']:.2f}" for run in (small, large)),
                f"{large['command']['peak_mb']:.0f} MB",
            ]
        rows.append(
            [
                each["feature"],
                f"{small['count']} and {large['count']} {each['unit']}",
                f"{small['python_s']:.2f} and {large['python_s']:.2f}",
                f"{growth:.1f}x",
                *commands,
            ]
        )
    return table(["Feature", "Inputs", "Python, s", "Growth", "Command, s", "Peak memory"], rows)


def _fixed_size_table(cases: list[dict[str, Any]]) -> str:
    rows = (
        [
            *(each["feature"], f"{each['python_s']:.2f}"),
            *(f"{each['command']['seconds']:.2f}", f"{each['command']['peak_mb']:.0f} MB"),
        ]
        for each in cases
    )
    return table(["Of fixed size", "Python, s", "Command, s", "Peak memory"], rows)


def _training_table(cases: list[dict[str, Any]]) -> str:
    rows = (
        [
            each["photos"],
            each["precision"],
            f"{each['step_ms']:.0f} ms",
            f"{each['net_share']:.0%}, {verdict(each['net_share'] >= 0.8)}",
        ]
        for each in cases
    )
    return table(["Photos", "Mixed precision", "A step", "The net's share"], rows)


@click.command()
@click.argument("yolo_folder", type=Path)
@click.argument("yolo_python", type=Path)
@click.argument("datasets", type=Path)
@click.argument("reports", type=Path)
def main(yolo_folder: Path, yolo_python: Path, datasets: Path, reports: Path) -> None:
    # At the top, torch would also be imported by each of the simulator's processes.
    from benchmarks.training_time import STEPS, training_shares

    ultralytics = json.loads((yolo_folder / "version.json").read_text())
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        starts, filmed = cold_starts(scratch), videos(scratch)
        photos, features = folders(scratch, yolo_python), feature_times(scratch)
        fixed_size, training = fixed_size_times(scratch, datasets), training_shares(scratch)
        cases = frame_times(yolo_folder, datasets, scratch)
    sections = [
        "# Speed",
        "Written by `make benchmark`, with the shipped files at their default settings, on the "
        "machine named at the end.",
        "## A 640x480 frame in, boxes out",
        f"Medians over {FRAMES} frames and {ROUNDS} rounds (Hough: one round), with the methods "
        "taking turns in one process and one ONNX Runtime. Resizing and decoding are included. "
        f"The target is 10x on one thread. YOLO26n is Ultralytics {ultralytics}'s default ONNX "
        "export with random weights, so it finds nothing and pays for no NMS; its int8 form is "
        "ONNX Runtime's static quantisation. Hough is OpenCV's, at Keča et al.'s setting "
        "50-40-50 after a median blur; its time depends on how many edges a frame has. Ours "
        "grows with the number of candidates, and in NCNN is float. Rows on real photos appear "
        "where `DATASETS` holds the set.",
        "### One thread",
        _frame_table(cases, 1),
        "### Two threads",
        _frame_table(cases, 2),
        "## Cold start",
        "Medians of 21 new processes each, with the files in the disk cache. The bare import is "
        "`import numpy, cv2, onnxruntime`.",
        _start_table(starts),
        "## Videos",
        "Frames a second of `ballvision detect --json`, on every core, on grainy rendered scenes "
        "that pan, stored as MPEG-4. Start-up is included on both sides. The targets are 80% of "
        "the speed of decoding alone on one core, and under 150 MB.",
        _video_table(filmed),
        "## Folders of photos",
        "Photos a second with `all`, through `detect_photos` and `ballvision detect --json`, "
        "start-up included. The target is 5x Ultralytics' `predict` with YOLO26n at its default "
        "640 px, on the same cores. Its start-up is left out.",
        _folder_table(photos),
        "## Other features",
        "One run of each, on an input and on ten times as much, so linear growth is 10x. Only the "
        "commands include start-up. Labelled sets are YOLO folders of 320x240 JPEGs. Notebooks "
        "call the same Python.",
        _feature_table(features),
        _fixed_size_table(fixed_size),
        "## Training",
        f"{STEPS} steps of `ballvision train` on a new, rendered ball. The net's time is that "
        "of a step on ready-made examples, less making its targets. The target is 80%.",
        _training_table(training),
    ]
    figures = {
        "ultralytics": ultralytics,
        "frames": cases,
        "cold_start_s": starts,
        "videos": filmed,
        "folders": photos,
        "features": features,
        "fixed_size": fixed_size,
        "training": training,
    }
    write_report(reports / "speed", sections, figures)


if __name__ == "__main__":
    main()
