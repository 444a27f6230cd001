"""Our scores in the shape of the paper's tables, with its figures beside them."""

from collections.abc import Iterable, Mapping

import pandas as pd

from ballvision.papers.keca_reported import TABLE_7, Overlaps

_SPLITS = {"test": "TEST", "test aug": "TEST AUG"}


def on(scores: pd.DataFrame, photos: str, split: str = "test") -> pd.DataFrame:
    """One row for each method."""
    return scores[(scores.photos == photos) & (scores.split == split)].set_index("method")


def beside_paper(
    scores: pd.DataFrame, photos: str, shape: str, reported: Mapping[str, Overlaps]
) -> pd.DataFrame:
    """Tables 3 to 6. `shape` is "mask" or "box"."""
    columns = {}
    for split, heading in _SPLITS.items():
        for measure, shown in (("dice", "Dice"), ("iou", "IoU")):
            field = f"{split.replace(' ', '_')}_{measure}"
            columns[f"{shown}, {heading}"] = on(scores, photos, split)[f"{shape}_{measure}"]
            papers = {name: getattr(row, field) for name, row in reported.items()}
            columns[f"paper's {shown}, {heading}"] = pd.Series(papers, dtype=float)
    return pd.DataFrame(columns).rename_axis("method").reset_index()


def _with_interval(rows: pd.DataFrame, name: str) -> pd.Series:
    def shown(row: pd.Series) -> str:
        low, high = row.get(f"{name}_low"), row.get(f"{name}_high")
        return f"{row[name]:.3f}" + ("" if pd.isna(low) else f" ({low:.2f} to {high:.2f})")

    return rows.apply(shown, axis=1)


def comparison(
    scores: pd.DataFrame, times: pd.DataFrame, sizes: Mapping[str, int], photos: str
) -> pd.DataFrame:
    """Table 7, widened. A net that was not trained has a size and a time, and no score."""
    rows, costs = on(scores, photos), times.set_index("method")
    others = set(scores.method) - set(rows.index)  # tuned for the other kind of photo
    order = [*rows.box_dice.sort_values(ascending=False).index]
    order += [name for name in costs.index if name not in rows.index and name not in others]
    columns = {
        "box Dice": _with_interval(rows, "box_dice"),
        "paper's box Dice": pd.Series({name: row.dice for name, row in TABLE_7.items()}),
        "box IoU": rows.box_iou,
        "mask Dice": rows.mask_dice,
        "mask IoU": rows.mask_iou,
        "F1": _with_interval(rows, "f1"),
        "mAP": rows["map"],
        "mAP50": rows.map50,
        "false alarms a photo": rows.false_alarms_per_photo,
        "box Dice, TEST AUG": on(scores, photos, "test aug").box_dice,
        "million parameters": pd.Series(sizes) / 1e6,
        "ms": costs.median_ms,
        "peak MB": costs.peak_mb,
    }
    return pd.DataFrame(columns).reindex(order).rename_axis("method").reset_index()


def with_rates(rows: pd.DataFrame) -> pd.DataFrame:
    """Adds precision and recall. A method that found nothing has no precision."""
    precision = rows.hits / (rows.hits + rows.false_alarms)
    return rows.assign(precision=precision, recall=rows.hits / (rows.hits + rows.misses))


def by_trial(scores: pd.DataFrame, trials: Iterable[str], figure: str) -> pd.DataFrame:
    """A row for each method, and a column for each trial."""
    return pd.DataFrame({name: with_rates(on(scores, "rendered", name))[figure] for name in trials})


def greatest_distance(recall: pd.DataFrame, metres: Mapping[str, float]) -> pd.Series:
    """Up to which half of the balls are found, counted from the first distance where they are."""
    is_found = recall >= 0.5
    is_lost = (is_found.cummax(axis=1) & ~is_found).cummax(axis=1)
    return ((is_found & ~is_lost) * pd.Series(metres)).max(axis=1)
