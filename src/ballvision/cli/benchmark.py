"""ballvision benchmark"""

import json
from collections.abc import Sequence
from pathlib import Path

from ballvision.cli.console import counted, say
from ballvision.core.errors import InputError
from ballvision.core.files import require_new, write_json
from ballvision.detectors.loading import PRESET_NAMES, load
from ballvision.evaluation.latency import Timing, time_model
from ballvision.evaluation.machine import board
from ballvision.evaluation.timing_file import timing_record
from ballvision.scenes.timing_frames import FRAME_SIZE, timing_frames

MAX_SECONDS = 3600


def _lines(timing: Timing) -> list[str]:
    memory = "" if timing.peak_mb is None else f", peak memory {timing.peak_mb:.0f} MB"
    lines = [
        f"{timing.model}: median {timing.median_ms:.2f} ms, 95th percentile {timing.p95_ms:.2f} "
        f"ms, start-up {timing.start_up_s:.2f} s{memory}"
    ]
    for when, causes in (timing.throttling or {}).items():
        if causes:
            lines.append(f"  slowed {when.replace('_', ' ')}: {', '.join(causes)}")
    return lines


def run_benchmark(
    models: Sequence[str], threads: int, seconds: float, out: Path | None, as_json: bool
) -> None:
    if not 0 <= seconds <= MAX_SECONDS:
        raise InputError(f"--seconds: expected 0 to {MAX_SECONDS}, got {seconds}")
    if out:
        require_new(out, ".json")
    for model in (models := models or PRESET_NAMES):
        load(model, threads=threads)  # a wrong name shows before any timing is lost
    if out:
        out.parent.mkdir(parents=True, exist_ok=True)
    if not as_json:
        say(f"{board()}; {counted(threads, 'thread')}; frames of {FRAME_SIZE[0]}x{FRAME_SIZE[1]}")
    frames, timings = timing_frames(), []
    for model in models:
        timings.append(time_model(model, frames, threads, seconds))
        if not as_json:
            say(*_lines(timings[-1]))

    result = timing_record(timings, threads, FRAME_SIZE)
    if as_json:
        say(json.dumps(result))
    if out:
        write_json(out, result)
