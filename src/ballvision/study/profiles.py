"""How much of the study to run."""

from collections.abc import Mapping
from dataclasses import dataclass

from ballvision.core.errors import InputError
from ballvision.core.recipes import Recipe
from ballvision.detectors.hough import NAMED_HOUGHS
from ballvision.papers import keca
from ballvision.papers.catalog import RECIPES


@dataclass(frozen=True)
class Profile:
    name: str
    folder: str  # below reports/
    scenes: Mapping[str, int]  # rendered for each split
    real_sets: tuple[str, ...]
    recipes: tuple[Recipe, ...]  # those that get a size and a time
    epochs: Mapping[str, int]  # for those that are trained too
    minutes: float  # for our own detector
    swept_photos: int  # of val, rendered and real each
    variations: int = 6  # of the best U-Net, the first being the control
    variation_epochs: int = keca.EPOCHS
    variation_tile: int = keca.PHOTO_SIDE
    houghs: tuple[str, ...] = tuple(NAMED_HOUGHS)


_SCENES, _REAL_SETS = {"train": 840, "val": 180, "test": 180}, ("rescue-airborne", "rescue-chrome")
_QUICK = {"unet-mobilenet_v2": 3, "faster-rcnn-mobilenet_v3_320": 3}
# No net gets more than about 40 minutes of one core, so the heavier ones get fewer epochs.
_CPU = {
    "unet-mobilenet_v2": 8,
    "unet-efficientnet-b0": 6,
    "unet-resnet18": 5,
    "unet-resnet50": 3,
    "faster-rcnn-resnet50": 2,
    "faster-rcnn-mobilenet_v3_large": 4,
    "faster-rcnn-mobilenet_v3_320": 4,
}

PROFILES = {
    "quick": Profile(
        "quick",
        "quick",
        {"train": 32, "val": 6, "test": 8},
        real_sets=(),
        recipes=tuple(RECIPES[name] for name in _QUICK),
        epochs=_QUICK,
        minutes=0.3,
        swept_photos=3,
        variations=2,
        variation_epochs=1,
        variation_tile=128,
        houghs=("hough-40-90-50",),  # a looser one takes minutes on a few textured scenes
    ),
    "cpu": Profile(
        "cpu",
        "study",
        _SCENES,
        _REAL_SETS,
        tuple(RECIPES.values()),
        epochs=_CPU,
        minutes=10,
        swept_photos=60,
        variation_epochs=2,
        variation_tile=128,
    ),
    "paper": Profile(
        "paper",
        "paper",
        _SCENES,
        _REAL_SETS,
        keca.PUBLISHED,
        epochs={recipe.name: keca.EPOCHS for recipe in keca.PUBLISHED},
        minutes=10,
        swept_photos=180,
    ),
}


def profile_named(name: str) -> Profile:
    if name.lower() not in PROFILES:
        raise InputError(f"{name}: no such profile: expected {', '.join(PROFILES)}")
    return PROFILES[name.lower()]
