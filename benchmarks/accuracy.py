"""make accuracy: writes reports/accuracy.md and accuracy.json."""

import tempfile
from collections import Counter
from itertools import chain
from pathlib import Path

import click

import ballvision
from ballvision.data.classes import class_names, match_classes, relabel
from ballvision.data.folders import open_dataset, read_collection
from ballvision.detectors.loading import PRESET_NAMES, WEIGHTS
from ballvision.evaluation.matching import Outcome
from ballvision.evaluation.scores import SIZE_BANDS, Counts, Scores, run, score
from ballvision.training.shipped import export_presets, load_net
from benchmarks.causes import CAUSES, causes
from benchmarks.report import table, verdict, write_report
from benchmarks.variations import LEAST_SIZE, varied_counts

SETS = {  # preset, whether training saw the camera, and the F1 target
    "rescue-chrome": ("rescue", False, 0.93),
    "tennis-phone": ("tennis", False, 0.95),
    "tennis-court": ("tennis", False, 0.90),
    "rescue-airborne": ("rescue", True, 0.97),
    "soccer-msl": ("soccer", True, 0.85),
    "soccer-omni": ("soccer", True, 0.90),
}
MOST_FALSE_ALARMS, PLAIN_F1, INT8_GAP, VARIED_GAP = 1, 0.98, 0.01, 0.03


def _outcomes(model: Path, folder: Path, split: str = "test") -> list[Outcome]:
    detector, dataset = ballvision.load(model), open_dataset(folder, split)
    return run(detector, relabel(dataset, match_classes(class_names(dataset), detector.labels)))


def _all_outcomes(models: Path, datasets: Path) -> dict[str, list[Outcome]]:
    jobs = {name: (preset, name) for name, (preset, *_) in SETS.items()}
    jobs |= {
        f"no-ball, {preset}": (preset, "no-ball") for preset in PRESET_NAMES if preset != "all"
    }
    return {
        job: _outcomes(models / f"{preset}.onnx", datasets / name)
        for job, (preset, name) in jobs.items()
    }


def _counts(counts: Counts) -> str:
    return f"{counts.hits} / {counts.misses} / {counts.false_alarms}"


def _target_table(scores: dict[str, Scores], every_kind: dict[str, Scores]) -> str:
    header = [
        "Set",
        "Preset",
        "Camera seen in training",
        "Hits / misses / false alarms",
        "Precision",
        "Recall",
    ]
    rows = []
    for name, (preset, seen, target) in SETS.items():
        counts, dice = scores[name].counts, scores[name].box_dice
        rows.append(
            [
                *(f"`{name}`", f"`{preset}`", "yes" if seen else "no", _counts(counts)),
                *(f"{value or 0:.3f}" for value in (counts.precision, counts.recall, counts.f1)),
                f"{target:.2f}, {verdict(counts.f1 >= target)}",
                f"{dice:.3f}" if dice else "points only",
                f"{every_kind[name].counts.f1:.3f}",
            ]
        )
    return table([*header, "F1", "F1 target", "Box Dice", "F1 of `all`"], rows)


def _alarm_row(preset: str, scores: Scores) -> list[object]:
    count = scores.counts.false_alarms
    return [f"`{preset}`", count, scores.photos, verdict(count <= MOST_FALSE_ALARMS)]


def _variation_row(name: str, before: Counts, after: Counts) -> list[str]:
    f1s = [f"{counts.f1:.3f}" for counts in (before, after)]
    return [name, _counts(after), *f1s, verdict(abs(after.f1 - before.f1) <= VARIED_GAP)]


def _unlearnt_causes(datasets: Path) -> dict[str, Counter[str]]:
    """On the photos outside test that the shipped net did not learn from."""
    found = {}
    for name, (preset, seen, _) in SETS.items():
        splits = {photo.split for photo in read_collection(datasets / name).photos}
        splits -= {"test", "train"} if seen else {"test"}
        outcomes = (_outcomes(WEIGHTS / f"{preset}.onnx", datasets / name, s) for s in splits)
        found[name] = causes(chain(*outcomes), ballvision.load(preset, confidence=0))
    return found


@click.command()
@click.argument("datasets", type=Path)
@click.argument("reports", type=Path)
def main(datasets: Path, reports: Path) -> None:
    shipped = _all_outcomes(WEIGHTS, datasets)
    with tempfile.TemporaryDirectory() as folder:
        export_presets(load_net(), Path(folder))
        floats = _all_outcomes(Path(folder), datasets)
    scores = {job: score(outcomes) for job, outcomes in shipped.items()}
    every_kind = {
        name: score(_outcomes(WEIGHTS / "all.onnx", datasets / name)) for name in (*SETS, "no-ball")
    }
    scores["no-ball, all"] = every_kind["no-ball"]
    int8, exact = (score(list(chain(*each.values()))) for each in (shipped, floats))
    gap = abs(int8.counts.f1 - exact.counts.f1)
    runs = [(ballvision.load(preset), shipped[name]) for name, (preset, *_) in SETS.items()]
    varied, mistakes = list(varied_counts(runs)), _unlearnt_causes(datasets)
    sections = [
        "# Accuracy",
        "Written by `make accuracy`: the shipped files at their default settings, on the test "
        "splits. [The scoring rules](../docs/evaluating.md) define each figure. The two rescue "
        "sets are model-labelled, and no person has checked those labels. The sets are small: "
        "one ball can move an F1 by 0.01 or more.",
        _target_table(scores, every_kind),
        "## False alarms on `no-ball`",
        table(
            ["Preset", "False alarms", "Photos", f"At most {MOST_FALSE_ALARMS}"],
            (_alarm_row(preset, scores[f"no-ball, {preset}"]) for preset in PRESET_NAMES),
        ),
        "## All sets pooled",
        "Each set with its preset, and `no-ball` once with each of the three.",
        table(
            ["What", "Hits / misses / false alarms", "F1", "Target"],
            [
                ["float", _counts(exact.counts), f"{exact.counts.f1:.3f}", ""],
                [
                    "int8, as shipped",
                    _counts(int8.counts),
                    f"{int8.counts.f1:.3f}",
                    f"within {INT8_GAP} of float, {verdict(gap <= INT8_GAP)}",
                ],
                [
                    "Plain cases: over 20 px, in full view",
                    _counts(int8.plain),
                    f"{int8.plain.f1:.3f}",
                    f"{PLAIN_F1}, {verdict(int8.plain.f1 >= PLAIN_F1)}",
                ],
            ],
        ),
        "## The same photos, varied",
        f"The six sets pooled, over the balls that stay above {LEAST_SIZE} px or are labelled by a "
        "point. Every false alarm counts.",
        table(
            [
                "Variation",
                "Hits / misses / false alarms",
                "F1 before",
                "F1",
                f"Within {VARIED_GAP}",
            ],
            (_variation_row(*each) for each in varied),
        ),
        "## Mistakes by cause",
        "Not on test, but on the train and val photos that the shipped net did not learn from.",
        table(
            ["Set", *CAUSES],
            ([f"`{name}`", *(each[cause] for cause in CAUSES)] for name, each in mistakes.items()),
        ),
        "## Balls found, by size in pixels",
        table(
            ["Set", *SIZE_BANDS, "Plain cases: hits / misses / false alarms"],
            (
                [
                    f"`{name}`",
                    *(
                        f"{hits} of {balls}" if balls else ""
                        for hits, balls in each.found_by_size.values()
                    ),
                    _counts(each.plain),
                ]
                for name, each in scores.items()
                if each.box_dice is not None
            ),
        ),
    ]
    figures = {
        "sets": {job: each.to_dict() for job, each in scores.items()},
        "pooled": {"int8": int8.to_dict(), "float": exact.to_dict()},
        "varied": {name: {"before": a.to_dict(), "after": b.to_dict()} for name, a, b in varied},
        "causes": mistakes,
    }
    write_report(reports / "accuracy", sections, figures)


if __name__ == "__main__":
    main()
