"""A notebook's tables, figures and findings, shown in it and kept as a Markdown page."""

import math
from collections.abc import Sequence
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import Image, Markdown, display

from ballvision.core.files import replacing
from ballvision.study.profiles import Profile
from ballvision.study.store import Record

_SMOKE = "**A smoke run:** a few dozen scenes and seconds of training. Its figures mean nothing."


class Page:
    def __init__(self, root: str | Path, profile: Profile, name: str, title: str) -> None:
        self._path = Path(root, "reports", profile.folder, f"{name}.md")
        self._parts = [f"# {title}", f"Written by `make reproduce PROFILE={profile.name}`."]
        if profile.name == "quick":
            self.say(_SMOKE)

    def _add(self, text: str) -> None:
        self._parts.append(text)
        with replacing(self._path) as scratch:
            scratch.write_text("\n\n".join(self._parts) + "\n", encoding="utf-8")

    def say(self, text: str) -> None:
        self._add(text)
        display(Markdown(text))

    def table(self, title: str, rows: pd.DataFrame) -> None:
        """Whole numbers stay whole, and a missing figure is blank."""

        def cell(value: object) -> str:
            if isinstance(value, float):
                return "" if pd.isna(value) else f"{value:.{3 if abs(value) < 10 else 0}f}"
            return "" if value is None else _plain(str(value))

        lines = [list(map(cell, rows.columns)), ["---"] * rows.shape[1]]
        lines += [list(map(cell, row)) for row in rows.itertuples(index=False)]
        self.say(f"## {_plain(title)}\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in lines))

    def figure(self, title: str, file: str) -> None:
        """The one just drawn, or else the stored one. Scenes are far smaller as .jpg."""
        path = self._path.with_name(file)
        if plt.get_fignums():
            with replacing(path) as scratch:
                plt.savefig(scratch, dpi=90)
            plt.close()
        self._add(f"## {title}\n\n![{title}]({file})")
        display(Markdown(f"## {title}"), Image(path))

    def claim(self, conclusion: str, holds: bool, evidence: str) -> None:
        """One of the paper's conclusions, against our result."""
        self.say(f"- The paper: {conclusion}. **We {'agree' if holds else 'differ'}:** {evidence}.")

    def target(
        self, what: str, figure: float, least: float = -math.inf, most: float = math.inf
    ) -> None:
        verdict = "met" if least <= figure <= most else "**missed**"
        bounds = " to ".join(f"{bound:g}" for bound in (least, most) if math.isfinite(bound))
        bounds = bounds if math.isfinite(least) else f"at most {bounds}"
        self.say(f"- {what}: {figure:.3f} against a target of {bounds}, {verdict}.")

    def training(self, results: Sequence[Record]) -> None:
        """What each method was given, and where it is not the paper's."""
        rows = pd.DataFrame(results)[["method", "training", "minutes", "confidence"]]
        self.table("Training data, budget and threshold", rows)
        for kind, heading in (("departures", "Departures"), ("assumed", "Assumed")):
            notes = dict.fromkeys(note for r in results for note in r["settings"]["recipe"][kind])
            self.say(
                f"{heading}: {'; '.join(notes)}. `ballvision methods --json` has them by method."
            )


def _plain(text: str) -> str:
    """Names in a user's timing file stay text."""
    return "".join(f"&#{ord(c)};" if c in "<>&|[]*`$\\\r\n" else c for c in text)
