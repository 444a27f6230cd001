"""ballvision evaluate"""

import json
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ballvision.cli.console import complain, counted, progress, say
from ballvision.core.dataset import ANY_BALL
from ballvision.core.errors import BallvisionError, InputError
from ballvision.core.parallel import ahead
from ballvision.data.classes import (
    class_names,
    match_classes,
    parse_renames,
    relabel,
    require_classes,
)
from ballvision.data.folders import NoSuchSplitError, open_dataset
from ballvision.data.photos import write_photo
from ballvision.data.splits import MANIFEST
from ballvision.detectors.hough import Hough
from ballvision.detectors.loading import Loaded
from ballvision.evaluation.mistakes import mistake_sheet
from ballvision.evaluation.scores import Scores, outcome_of, score
from ballvision.scenes.balls import LABELS


class _OtherBallsError(InputError):
    """The set labels only things that the model does not find."""


def _shown(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.3f}"


def _lines(scores: Scores) -> list[str]:
    counts = scores.counts
    by_size = [
        f"{band} px: {hits}/{balls}"
        for band, (hits, balls) in scores.found_by_size.items()
        if balls
    ]
    return [
        f"  precision {_shown(counts.precision)}  recall {_shown(counts.recall)}  "
        f"F1 {_shown(counts.f1)}  box Dice {_shown(scores.box_dice)}",
        f"  hits {counts.hits}  misses {counts.misses}  false alarms {counts.false_alarms} "
        f"({scores.false_alarms_per_photo:.3f} per photo)",
        f"  recall by ball size: {', '.join(by_size) or 'n/a'}",
    ]


class EvaluateRun:
    def __init__(
        self, detector: Loaded, split: str, renames: Sequence[str], as_json: bool, save: Path
    ) -> None:
        self._detector, self._split = detector, split.lower()
        self._as_json, self._save = as_json, save
        self._renames = parse_renames(renames)
        for label in self._renames.values():
            if label not in detector.labels:
                raise InputError(f"--rename: expected {', '.join(detector.labels)}, got {label}")

    def over(self, folder: Path) -> bool:
        """Score one set, or each set in a folder of them. Returns whether all could be read."""
        sets = sorted(manifest.parent for manifest in folder.glob(f"*/{MANIFEST}"))
        if not sets or (folder / MANIFEST).exists():
            self._score(folder, alone=True)
            return True
        scored = failed = 0
        for each in sets:
            try:
                self._score(each, alone=False)
                scored += 1
            except (_OtherBallsError, NoSuchSplitError) as error:
                say(f"skipped {error}", stream=sys.stderr)
            except (BallvisionError, OSError) as error:
                complain(error)
                failed += 1
        if not scored:
            raise InputError(f"{folder}: none of its sets was scored")
        return not failed

    def _mapping(self, folder: Path, names: list[str], alone: bool) -> dict[str, str]:
        labels = self._detector.labels
        mapping = match_classes(names, labels)
        if isinstance(self._detector, Hough):  # it takes every kind of ball, and tells none apart
            mapping = dict.fromkeys(match_classes(names, LABELS), ANY_BALL)
        elif not alone and "soccer" not in labels:  # among sets of many kinds, "ball" is a football
            mapping = {name: label for name, label in mapping.items() if label != ANY_BALL}
        mapping |= {
            name: self._renames[name.lower()] for name in names if name.lower() in self._renames
        }
        if alone:
            require_classes(self._renames, names)
        if names and not mapping:
            raise _OtherBallsError(
                f"{folder}: it labels {', '.join(names)}, but the model finds {', '.join(labels)}. "
                "Choose another --model, or match them with --rename CLASS=LABEL"
            )
        return mapping

    def _score(self, folder: Path, alone: bool) -> None:
        dataset = open_dataset(folder, self._split)
        names = class_names(dataset)
        mapping = self._mapping(folder, names, alone)
        jobs = ahead(partial(outcome_of, self._detector), relabel(dataset, mapping))
        outcomes = [job.result() for job in progress(jobs, len(dataset), "photo")]
        scores, model = score(outcomes), self._detector.name
        sheet = self._save / f"{folder.resolve().name}-{self._split}-{model}.mistakes.png"
        write_photo(sheet, mistake_sheet(outcomes))
        if self._as_json:
            about = {
                "dataset": str(folder),
                "split": self._split,
                "model": model,
                "classes": mapping,
            }
            say(json.dumps(about | scores.to_dict() | {"mistakes": str(sheet)}))
            return
        classes = [
            f"{name} as {mapping[name]}" if name in mapping else f"{name} left out"
            for name in names
        ]
        say(
            f"{folder}, {self._split} split, {counted(scores.photos, 'photo')}, model {model}",
            *_lines(scores),
            f"  classes: {', '.join(classes) or 'none, so every detection is a false alarm'}",
            f"  worst mistakes: {sheet}",
        )
