"""The page that tells how a model was trained. It is one file, and runs no script."""

import base64
import io
from pathlib import Path

import cv2
import jinja2

from ballvision.core.files import replacing
from ballvision.data.download import PUBLIC_SETS, SETS_IN_SHIPPED_WEIGHTS
from ballvision.evaluation.mistakes import mistake_sheet, worst_mistakes
from ballvision.evaluation.training_result import TrainingResult
from ballvision.viz.charts import training_curves

_MARK = "ballvision training report"


def is_report(path: Path) -> bool:
    with path.open("rb") as file:
        return _MARK.encode() in file.read(300)


def write_report(result: TrainingResult) -> None:
    curves, outcomes = io.BytesIO(), result.after[result.split]
    training_curves(result.history).savefig(curves, format="png")
    sheet = cv2.imencode(".png", mistake_sheet(outcomes, 16))[1].tobytes()
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("ballvision.viz", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    page = pages.get_template("report.html").render(
        mark=_MARK,
        result=result,
        curves=base64.b64encode(curves.getvalue()).decode(),
        sheet=base64.b64encode(sheet).decode(),
        mistakes=worst_mistakes(outcomes, 16),
        sets={name: PUBLIC_SETS[name] for name in SETS_IN_SHIPPED_WEIGHTS},
    )
    with replacing(result.report) as scratch:
        scratch.write_text(page, encoding="utf-8", errors="replace")
