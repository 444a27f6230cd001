"""make benchmark: writes reports/speed.md and speed.json."""

import json
import tempfile
from pathlib import Path
from typing import Any

import click

from benchmarks.frame_times import FRAMES, ROUNDS, frame_times
from benchmarks.processes import cold_starts, data_info, large_inputs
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
    return table(
        ["Process", "Seconds", "Against the bare import", "At most 2x"],
        (
            [
                name,
                f"{starts[name]:.3f}",
                f"{ratio:.2f}x",
                verdict(ratio <= 2) if "result" in name else "",
            ]
            for name, ratio in ratios.items()
        ),
    )


def _input_table(inputs: list[dict[str, Any]]) -> str:
    return table(
        ["Input", "Frames or photos", "Seconds", "Per second", "Peak memory", "Under 150 MB"],
        (
            [
                f"{each['size']} {each['kind']}",
                each["count"],
                f"{each['seconds']:.2f}",
                f"{each['count'] / each['seconds']:.0f}",
                f"{each['peak_mb']:.0f} MB",
                verdict(each["peak_mb"] < 150) if each["kind"] == "video" else "",
            ]
            for each in inputs
        ),
    )


def _info_table(runs: list[dict[str, Any]]) -> str:
    rows = []
    for each in runs:
        ratio, peak = each["seconds"] / runs[0]["seconds"], each["peak_mb"]
        cost = [f"{each['seconds']:.2f}", f"{ratio:.1f}x", f"{peak:.0f} MB"]
        rows.append(
            [each["count"], *cost, verdict(ratio <= 10 and peak < 300) if ratio > 1 else ""]
        )
    return table(["Photos", "Seconds", "Against the first", "Peak memory", "Target"], rows)


@click.command()
@click.argument("yolo_folder", type=Path)
@click.argument("datasets", type=Path)
@click.argument("reports", type=Path)
def main(yolo_folder: Path, datasets: Path, reports: Path) -> None:
    ultralytics = json.loads((yolo_folder / "version.json").read_text())
    with tempfile.TemporaryDirectory() as scratch:
        starts, inputs = cold_starts(Path(scratch)), large_inputs(Path(scratch))
        labelled = data_info(Path(scratch))
    cases = frame_times(yolo_folder, datasets)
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
        "grows with the number of candidates. Rows on real photos appear where `DATASETS` holds "
        "the set.",
        "### One thread",
        _frame_table(cases, 1),
        "### Two threads",
        _frame_table(cases, 2),
        "## Cold start",
        "Medians of 21 new processes each, with the files in the disk cache. The bare import is "
        "`import numpy, cv2, onnxruntime`.",
        _start_table(starts),
        "## Videos and folders",
        "`ballvision detect --json`, start-up included, on rendered scenes "
        "stored as MPEG-4 and JPEG.",
        _input_table(inputs),
        "## Checking a labelled set",
        "`ballvision data info`, start-up included, on YOLO folders of 320x240 JPEGs. The target "
        "is at most 10x the time for 10x the photos, in under 300 MB.",
        _info_table(labelled),
    ]
    figures = {
        "ultralytics": ultralytics,
        "frames": cases,
        "cold_start_s": starts,
        "inputs": inputs,
        "data_info": labelled,
    }
    write_report(reports / "speed", sections, figures)


if __name__ == "__main__":
    main()
