"""Which method suits which ball and how much time, from the study's results."""

from pathlib import Path

import pandas as pd

from ballvision.papers import gu, tennis, zhao
from ballvision.study import lineup
from ballvision.study.runner import Study
from ballvision.study.tables import on

BY_CASE = Path(__file__).with_name("advice.md")


def standings(study: Study) -> pd.DataFrame:
    """Of the tennis or soccer methods, with the times that their own notebooks took."""
    if study.profile.subject.name == "tennis":
        runs = {
            "tennis-methods": lineup.of_paper(study, tennis.PAPER) + study.ours(),
            "yolos": lineup.of_paper(study, gu.PAPER) + lineup.of_paper(study, zhao.PAPER),
        }
    else:
        runs = {"pixel-network": lineup.pixel_networks(study) + study.ours()}
    times = pd.concat(study.times(methods, name) for name, methods in runs.items())
    scores = study.scores([each for methods in runs.values() for each in methods])
    return ranked(scores, times, study.kinds[-1])


def ranked(scores: pd.DataFrame, times: pd.DataFrame, photos: str) -> pd.DataFrame:
    """By F1 on those photos, and among equals by time."""
    counts = dict.fromkeys(("hits", "misses", "false_alarms"), int)
    rows = on(scores, photos)[["f1", *counts, "map50", "box_dice", "training"]].astype(counts)
    rows = rows.assign(
        rendered_f1=on(scores, "rendered").f1, ms=times.set_index("method").median_ms
    )
    return rows.sort_values(["f1", "ms"], ascending=[False, True])


def choices(rows: pd.DataFrame) -> dict[str, str]:
    """The first of the ranked rows that each kind of team can use."""
    usable = {
        "no labels": rows.training.isin(["as shipped", "none"]),
        "labels, and 5 ms": rows.ms <= 5,
        "labels, and 50 ms": rows.ms <= 50,
        "labels, and any time": rows.ms > 0,
    }
    return {
        need: next((f"{r.Index}: {r.f1:.2f}, {r.ms:.1f} ms" for r in rows[fits].itertuples()), "")
        for need, fits in usable.items()
    }
