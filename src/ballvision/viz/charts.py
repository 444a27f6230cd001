"""Charts, as figures that a notebook shows and a report embeds."""

from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure

_LOSSES = {
    "heat": "finding balls",
    "box": "placing boxes",
    "verdict": "judging candidates",
    "refit": "tightening boxes",
}


def training_curves(history: Sequence[Mapping[str, float]]) -> Figure:
    figure = Figure(figsize=(9, 3.2), layout="constrained")
    losses, scores = figure.subplots(1, 2)
    for name in [n for n in history[-1] if not n.startswith(("step", "progress", "val_", "merit"))]:
        meaning = _LOSSES.get(name, name)
        known = [record for record in history if name in record]
        losses.plot([r["step"] for r in known], [r[name] for r in known], ".-", label=meaning)
    losses.set(title="Training losses", xlabel="step", ylim=(0, None))
    losses.legend(frameon=False, fontsize="small")
    scores.plot([r["step"] for r in history], [r["val_f1"] for r in history], ".-")
    scores.set(title="Val F1", xlabel="step", ylim=(None, 1.005))
    return figure
