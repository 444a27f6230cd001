"""Writing a report as Markdown for people and JSON for programs."""

import hashlib
import json
import os
import platform
import re
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ballvision.detectors.loading import WEIGHTS


def provenance() -> dict[str, Any]:
    cpu_info = Path("/proc/cpuinfo")
    described = cpu_info.read_text() if cpu_info.exists() else ""
    model = re.search(r"(?:model name|Model)\s*: (.*)", described)
    processor = model[1] if model else platform.processor()
    return {
        "machine": f"{processor}, {platform.machine()}, {os.cpu_count()} cores",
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
