"""Writing a report as Markdown for people and JSON for programs."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ballvision.core.files import write_json
from ballvision.detectors.loading import WEIGHTS
from ballvision.evaluation.machine import board, versions


def provenance() -> dict[str, Any]:
    return {
        "machine": board(),
        "versions": versions(),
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
    listed = ", ".join(f"{name} {number}" for name, number in about["versions"].items())
    text = "\n\n".join([*sections, f"Machine: {about['machine']}. Versions: {listed}.\n"])
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_suffix(".md").write_text(text, encoding="utf-8")
    write_json(path.with_suffix(".json"), about | figures)
    print(text)
