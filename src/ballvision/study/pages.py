"""A notebook's tables, figures and findings, shown in it and kept as a Markdown page."""

from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import Image, Markdown, display

from ballvision.core.files import replacing

_SMOKE = "**A smoke run:** a few dozen scenes and seconds of training. Its figures mean nothing."


class Page:
    def __init__(self, folder: Path, name: str, title: str, profile: str) -> None:
        self._path = folder / f"{name}.md"
        self._parts = [f"# {title}", f"Written by `make reproduce PROFILE={profile}`."]
        if profile == "quick":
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
        """The current one. Pictures of scenes are far smaller as .jpg than as .png."""
        with replacing(path := self._path.with_name(file)) as scratch:
            plt.savefig(scratch, dpi=90)
        plt.close()
        self._add(f"## {title}\n\n![{title}]({file})")
        display(Markdown(f"## {title}"), Image(path))

    def claim(self, conclusion: str, holds: bool, evidence: str) -> None:
        """One of the paper's conclusions, against our result."""
        self.say(f"- The paper: {conclusion}. **We {'agree' if holds else 'differ'}:** {evidence}.")

    def target(self, what: str, figure: float, least: float) -> None:
        verdict = "met" if figure >= least else "**missed**"
        self.say(f"- {what}: {figure:.3f} against a target of {least:g}, {verdict}.")


def _plain(text: str) -> str:
    """Names in a user's timing file stay text."""
    return "".join(f"&#{ord(c)};" if c in "<>&|[]*`$\\\r\n" else c for c in text)
