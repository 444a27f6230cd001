"""What fine-tuning achieved, in figures and in words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ballvision.evaluation.matching import Outcome
from ballvision.evaluation.scores import Scores, score

MOST_INT8_COST = 0.01


@dataclass(frozen=True)
class Choice:
    """What was decided about the exported file."""

    confidence: float
    float_f1: float | None = None  # both None where int8 was not tried
    int8_f1: float | None = None
    shipped_share: float = field(default=0, kw_only=True)  # of the weights

    @property
    def precision(self) -> str:
        if self.float_f1 is None or self.int8_f1 is None:
            return "float"
        return "float" if self.float_f1 - self.int8_f1 > MOST_INT8_COST else "int8"


@dataclass(frozen=True, eq=False)
class TrainingResult:
    model: Path
    report: Path
    data: Mapping[str, object]
    settings: Mapping[str, object]
    choice: Choice
    history: Sequence[Mapping[str, float]] = field(repr=False)
    preset: str  # the shipped one that it is compared with
    before: Mapping[str, Sequence[Outcome]] = field(repr=False)  # that preset's, for each split
    after: Mapping[str, Sequence[Outcome]] = field(repr=False)
    backbone: str | None = None  # timm's weights, if it did not start from the shipped net

    @property
    def split(self) -> str:
        """The one that judges the result: test, if it has any ball."""
        has_balls = any(len(outcome.sample.truth) for outcome in self.after.get("test", ()))
        return "test" if has_balls else "val"

    def scores(self, split: str) -> tuple[Scores, Scores]:
        """Before and after."""
        return score(self.before[split]), score(self.after[split])

    @property
    def is_better(self) -> bool:
        before, after = (each.counts.f1 or 0 for each in self.scores(self.split))
        return after > before

    def verdict(self) -> list[str]:
        (before, after), choice = self.scores(self.split), self.choice
        counts = after.counts
        lines = [
            f"F1 on {after.photos} {self.split} photos: {counts.f1:.3f} (hits {counts.hits}, "
            f"misses {counts.misses}, false alarms {counts.false_alarms}). "
            f"The shipped '{self.preset}' preset scores {before.counts.f1:.3f}."
        ]
        if not self.is_better:
            lines.append(
                "Your model is no better than the shipped one on these photos. "
                "Use the preset, or label more of the photos that it gets wrong."
            )
        if self.split == "val":
            lines.append(
                "Val also chose the checkpoint and threshold, so new photos may score less."
            )
        if choice.precision == "float" and choice.int8_f1 is not None:
            lines.append(
                f"Exported in float, which is slower: int8 lowered F1 on train and val photos "
                f"from {choice.float_f1:.3f} to {choice.int8_f1:.3f}."
            )
        return lines

    def to_dict(self) -> dict[str, Any]:
        scores = {
            split: dict(
                zip(("shipped", "tuned"), map(Scores.to_dict, self.scores(split)), strict=True)
            )
            for split in self.after
        }
        return {
            "model": str(self.model),
            "report": str(self.report),
            "precision": self.choice.precision,
            "confidence": self.choice.confidence,
            "settings": dict(self.settings),
            "preset": self.preset,
            "better_than_shipped": self.is_better,
            "scores": scores,
        }
