"""Writing a report as Markdown for people and JSON for programs."""

import hashlib
import json
import platform
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ballvision.detectors.loading import WEIGHTS
from ballvision.evaluation.machine import board


def provenance() -> dict[str, Any]:
    return {
        "machine": board(),
        "versions": {"python": platform.python_version()}
        | {name: version(name) for name in ("onnxruntime", "opencv-python-headless", "numpy")},
        "weights": {
            p.name: hashlib.sha256(p.read_bytes()).hexdigest()
            for p in sorted(WEIGHTS.glob("*.onnx"))
        },
    }


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def write_report(path: Path, sections: Sequence[str], figures: dict[str, Any]) -> None:
    about = provenance()
    versions = ", ".join(f"{name} {number}" for name, number in about["versions"].items())
    text = "\n\n".join([*sections, f"Machine: {about['machine']}. Versions: {versions}.\n"])
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_suffix(".md").write_text(text, encoding="utf-8")
    path.with_suffix(".json").write_text(
        json.dumps(about | figures, indent=1) + "\n", encoding="utf-8"
    )
    print(text)
