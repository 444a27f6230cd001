"""ballvision export"""

import shlex
from pathlib import Path

from ballvision.cli.console import say
from ballvision.core.errors import require_extra
from ballvision.detectors.loading import load


def run_export(model: str, out: Path) -> None:
    require_extra("ncnn", "exporting", "ncnn", "onnx")
    from ballvision.detectors.ncnn_export import export_ncnn

    export_ncnn(load(model), out)
    say(f"Wrote {out}. To compare the two: ballvision benchmark {shlex.join([model, str(out)])}")
