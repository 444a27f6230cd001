"""The study's charts. Each draws a new current figure, of one kind of photo."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns

from ballvision.core.arrays import Floats
from ballvision.papers.keca_reported import TABLE_6, TABLE_7
from ballvision.study.store import Record
from ballvision.study.tables import on

_PAPERS = "The paper, on its own photos"


def _panels(count: int, height: float = 4, sharey: bool = True) -> Sequence[plt.Axes]:
    with sns.axes_style("whitegrid"):
        size = (max(8, 4.4 * count), height)
        _, axes = plt.subplots(
            1, count, figsize=size, layout="constrained", sharey=sharey, squeeze=False
        )
    return axes[0]


def _legend_aside(axes: plt.Axes) -> None:
    sns.move_legend(axes, "upper left", bbox_to_anchor=(1, 1), title=None, frameon=False)


def _named_points(
    axes: plt.Axes, rows: pd.DataFrame, x: str, y: str, hue: str, order: list[str], named: pd.Index
) -> None:
    sns.scatterplot(rows, x=x, y=y, hue=hue, hue_order=order, s=60, ax=axes)
    for name, row in rows.loc[named].iterrows():
        short = str(name).removeprefix("unet-").replace("faster-rcnn-", "r-cnn ")
        axes.annotate(short, (row[x], row[y]), (4, 4), textcoords="offset points", fontsize=7)
    axes.set(xscale="log")
    axes.tick_params(axis="x", which="minor", labelsize=6, labelrotation=90)
    axes.margins(x=0.15)


def learning_curves(results: Sequence[Record], losses: Sequence[str]) -> None:
    """Val holds both kinds of photo, so only the losses and no scores are drawn."""
    rows = pd.DataFrame(
        record
        | {"method": result["method"], "epoch": record["progress"] * result["settings"]["epochs"]}
        for result in results
        for record in result["history"]
    )
    panels = _panels(len(losses), 3.2, sharey=False)
    for axes, loss in zip(panels, losses, strict=True):
        legend = axes is panels[-1]
        sns.lineplot(rows, x="epoch", y=loss, hue="method", marker="o", legend=legend, ax=axes)
        axes.set(ylabel=f"{loss} loss", ylim=(0, None))
    _legend_aside(axes)


def dice_by_size(scores: pd.DataFrame, sizes: Mapping[str, int], photos: str) -> None:
    """Figure 6. The paper's text holds its scores for every encoder only as boxes on TEST."""
    papers = pd.DataFrame({"mask_dice": {n: TABLE_7[n].dice for n in sizes}})
    shown = {
        f"Ours, {photos} {s.upper()}: masks": on(scores, photos, s) for s in ("test", "test aug")
    }
    shown[f"{_PAPERS}: boxes"] = papers
    families = {
        name: name.removeprefix("unet-").partition("-")[0].rstrip("0123456789_v") for name in sizes
    }
    order = sorted(set(families.values()))
    for axes, (title, rows) in zip(_panels(3, 4.6), shown.items(), strict=True):
        rows = rows.assign(millions=pd.Series(sizes) / 1e6, encoder=pd.Series(families))
        _named_points(axes, rows, "millions", "mask_dice", "encoder", order, rows.index)
        axes.set(title=title, xlabel="million parameters", ylabel="Dice")
        if not title.startswith(_PAPERS):
            axes.legend().remove()


def hough_sweep(swept: pd.DataFrame, photos: str) -> None:
    """Figure 9. Each line takes the best of the settings that it does not name."""
    *ours, papers = _panels(3)
    for axes, (alt, rows) in zip(ours, swept.groupby("alt"), strict=True):
        rows = rows.assign(param2=rows.votes.map("{:g}".format))
        sns.lineplot(
            rows,
            x="min_distance",
            y="box_dice",
            hue="param2",
            estimator="max",
            errorbar=None,
            marker="o",
            ax=axes,
        )
        title = f"HOUGH_GRADIENT{'_ALT' * alt}, {photos} val"
        axes.set(title=title, xlabel="minDist", ylabel="Dice", ylim=(0, 1))
    names = [name.removeprefix("hough-") for name in TABLE_6]
    sns.barplot(x=names, y=[row.test_dice for row in TABLE_6.values()], color="grey", ax=papers)
    papers.set(title=_PAPERS, xlabel="param1-param2-minDist")


def accuracy_against_time(scores: pd.DataFrame, times: pd.DataFrame, photos: str) -> None:
    families = {"unet": "U-Net", "faster": "Faster R-CNN", "hough": "Hough"}
    order, (left, right) = [*families.values(), "ballvision"], _panels(2, 5.5)
    plt.gcf().set_figwidth(13)
    rows = on(scores, photos).assign(ms=times.set_index("method").median_ms)
    # More names than ours and each family's best would overlap.
    best = rows.groupby("family").box_dice.transform("max") == rows.box_dice
    named = rows.index[best | (rows.family == "ballvision")]
    _named_points(left, rows, "ms", "box_dice", "family", order, named)
    left.set(
        title=f"Ours, {photos} TEST",
        ylabel="box Dice",
        xlabel=f"ms a frame: {times.board[0]}, one thread",
    )
    papers = pd.DataFrame(TABLE_7.values(), list(TABLE_7))
    papers["family"] = [families[name.partition("-")[0]] for name in TABLE_7]
    sns.scatterplot(
        papers,
        x=papers.pi_s * 1000,
        y="dice",
        hue="family",
        hue_order=order,
        s=60,
        legend=False,
        ax=right,
    )
    right.set(title=_PAPERS, xscale="log", xlabel="ms a frame: its Raspberry Pi 400")


def times_by_machine(times: pd.DataFrame) -> None:
    """`times` has the columns method, machine and median_ms."""
    # Matplotlib would read a user's dollar signs as mathematics.
    rows = times.replace({r"\$": r"\\$"}, regex=True).sort_values("median_ms")
    (axes,) = _panels(1, 1.8 + 0.25 * rows.method.nunique() + 0.2 * rows.machine.nunique())
    sns.scatterplot(rows, x="median_ms", y="method", hue="machine", style="machine", s=70, ax=axes)
    axes.set(xscale="log", xlabel="ms a frame", ylabel="")
    sns.move_legend(axes, "lower center", bbox_to_anchor=(0.4, 1), title=None, frameon=False)


def lines(table: pd.DataFrame, x: str, y: str, most: float = 1) -> None:
    """A line for each row, over the columns."""
    (axes,) = _panels(1)
    sns.lineplot(table.T, markers=True, dashes=False, ax=axes)
    axes.set(xlabel=x, ylabel=y, ylim=(-0.03 * most, 1.03 * most))
    _legend_aside(axes)


def tradeoff(rows: pd.DataFrame, x: str, y: str, title: str) -> None:
    """A point for each row. Neighbours lie too close for names, so those go in the legend."""
    (axes,) = _panels(1, 5)
    sns.scatterplot(rows, x=x, y=y, hue=rows.index, style=rows.index, s=110, ax=axes)
    axes.set(title=title, xlim=(0, None))
    _legend_aside(axes)


def clique_times(rows: pd.DataFrame) -> None:
    for axes, y in zip(_panels(2, sharey=False), ("accuracy", "ms for 100 graphs"), strict=True):
        sns.lineplot(
            rows, x="vertices", y=y, hue="method", marker="o", legend=y != "accuracy", ax=axes
        )
    axes.set(yscale="log")
    plt.gcf().set_figwidth(11)
    _legend_aside(axes)


def group_of_balls(points: Floats, group: Sequence[int]) -> None:
    (axes,) = _panels(1)
    kinds = ["densest group" if k in group else "other balls" for k in range(len(points))]
    sns.scatterplot(x=points[:, 0], y=points[:, 1], hue=kinds, s=70, ax=axes)
    axes.set(aspect="equal", xlabel="metres", ylabel="metres")
    _legend_aside(axes)
