"""One machine's timings as a file. See docs/timing.md."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ballvision.core.errors import InputError
from ballvision.data.text import MAX_SETTINGS_BYTES, number, read_text
from ballvision.evaluation.latency import Timing
from ballvision.evaluation.machine import board, versions

FORMAT_VERSION = 1


def timing_record(
    timings: Sequence[Timing], threads: int, frame_size: tuple[int, int]
) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "board": board(),
        "threads": threads,
        "frame_size": frame_size,
        "versions": versions(),
        "models": list(map(asdict, timings)),
    }


def read_timings(path: Path) -> list[dict[str, Any]]:
    """A row for each model, with the machine's facts in it."""
    text = read_text(path, MAX_SETTINGS_BYTES)
    try:
        record = json.loads(text)
        if (version := number(record["format_version"])) != FORMAT_VERSION:
            raise ValueError(f"its format is {version:g}. Upgrade ballvision")
        threads = int(number(record["threads"]))
        machine = {"file": path.stem, "board": str(record["board"]), "threads": threads}
        return [
            machine
            | {name: number(each[name]) for name in ("median_ms", "p95_ms", "start_up_s")}
            | {"method": str(each["model"]), "peak_mb": each["peak_mb"] and number(each["peak_mb"])}
            | {"throttled": bool((each["throttling"] or {}).get("now"))}
            for each in record["models"]
        ]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path}: expected a file from `ballvision benchmark`: {cause}") from None
