"""Every method by name."""

from dataclasses import dataclass

from ballvision.detectors.hough import NAMED_HOUGHS


@dataclass(frozen=True)
class Method:
    name: str
    paper: str
    summary: str
    assumed: tuple[str, ...]  # our choices, where the paper is silent


METHODS = tuple(
    Method(
        name,
        "keca",
        f"Hough circles of radius {hough.min_radius:g} to {hough.max_radius:g} px in 800",
        assumed=("a 5x5 median blur",),
    )
    for name, hough in NAMED_HOUGHS.items()
)
