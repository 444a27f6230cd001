"""How much of each subject's study to run."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ballvision.core.errors import InputError
from ballvision.core.recipes import Recipe
from ballvision.detectors.hough import NAMED_HOUGHS
from ballvision.papers import gu, keca, ribeiro, tennis, zhao
from ballvision.papers.catalog import RECIPES
from ballvision.papers.laptop import for_a_laptop
from ballvision.study.subjects import RESCUE, SOCCER, TENNIS, Subject


@dataclass(frozen=True)
class Profile:
    name: str
    folder: str  # below reports/
    subject: Subject
    scenes: Mapping[str, int]  # rendered for each split
    recipes: tuple[Recipe, ...]  # those that get a size and a time
    epochs: Mapping[str, int]  # for those that are trained too
    minutes: float = 5  # for our own detector
    is_real: bool = True  # or it uses rendered scenes alone
    trial_shots: int = 30  # for each staged trial
    swept_photos: int = 180  # of val, rendered and real each
    varied: str = "unet-efficientnet-b1"  # the paper's best U-Net, or the nearest that is trained
    variations: int = 6  # of a net, the first being the control
    variation_epochs: int = keca.EPOCHS
    variation_tile: int = keca.PHOTO_SIDE
    houghs: tuple[str, ...] = tuple(NAMED_HOUGHS)
    pointer_steps: int = 2000
    drives: int = 18  # of Keča's
    driven: int = 5  # of its methods
    ranged_balls: int = 200

    @property
    def real_sets(self) -> tuple[str, ...]:
        return self.subject.real_sets if self.is_real else ()


def _each(recipes: tuple[Recipe, ...], epochs: int) -> dict[str, int]:
    return {recipe.name: epochs for recipe in recipes}


def _quick(subject: Subject, epochs: Mapping[str, int]) -> Profile:
    return Profile(
        "quick",
        "quick",
        subject,
        {"train": 32, "val": 6, "test": 8}
        if subject is RESCUE
        else {"train": 16, "val": 3, "test": 3},
        recipes=tuple(RECIPES[name] for name in epochs),
        epochs=epochs,
        minutes=0.3,
        is_real=False,
        trial_shots=1,
        swept_photos=3,
        varied="unet-mobilenet_v2",
        variations=2,
        variation_epochs=1,
        variation_tile=128,
        houghs=("hough-40-90-50",),  # a looser one takes minutes on a few textured scenes
        pointer_steps=100,
        drives=1,
        driven=1,
        ranged_balls=4,
    )


def _cpu(whole: Profile, epochs: Mapping[str, int], **sizes: float) -> Profile:
    return replace(
        whole,
        name="cpu",
        folder="study",
        recipes=tuple(for_a_laptop(recipe, **sizes) for recipe in whole.recipes),
        epochs=epochs,
        swept_photos=60,
        varied="unet-efficientnet-b0",
        variation_epochs=2,
        variation_tile=128,
    )


_RESCUE = Profile(
    "paper",
    "paper",
    RESCUE,
    {"train": 840, "val": 180, "test": 180},
    keca.PUBLISHED,
    _each(keca.PUBLISHED, keca.EPOCHS),
)
_TENNIS = replace(
    _RESCUE,
    subject=TENNIS,
    scenes={"train": 240, "val": 40, "test": 100},
    recipes=(*tennis.PUBLISHED, *gu.PUBLISHED, *zhao.PUBLISHED),
    epochs=_each(tennis.PUBLISHED, 35) | _each((*gu.PUBLISHED, *zhao.PUBLISHED), zhao.EPOCHS),
)
_SOCCER = replace(
    _RESCUE,
    subject=SOCCER,
    scenes={"train": 40, "val": 10, "test": 30},
    recipes=ribeiro.PUBLISHED,
    epochs=_each(ribeiro.PUBLISHED, 200),
)
# The nets of a family get roughly equal time, so the heavier ones get fewer epochs.
_RESCUE_ON_A_CPU = {
    "unet-mobilenet_v2": 8,
    "unet-efficientnet-b0": 6,
    "unet-resnet18": 5,
    "unet-resnet50": 3,
    "faster-rcnn-resnet50": 1,
    "faster-rcnn-mobilenet_v3_large": 4,
    "faster-rcnn-mobilenet_v3_320": 4,
}
_TENNIS_ON_A_CPU = _each(tennis.PUBLISHED, 4) | _each(gu.PUBLISHED, 12) | _each(zhao.PUBLISHED, 24)
_TENNIS_SMOKE = "color-contour cascade mask-rcnn yolov3-mobilenet-shortcuts yolov5s yolov5s-z"

PROFILES = {
    "quick": (
        _quick(RESCUE, {"unet-mobilenet_v2": 3, "faster-rcnn-mobilenet_v3_320": 3}),
        _quick(TENNIS, dict.fromkeys(_TENNIS_SMOKE.split(), 1)),
        _quick(SOCCER, _each(ribeiro.PUBLISHED, 5)),
    ),
    "cpu": (
        _cpu(_RESCUE, _RESCUE_ON_A_CPU),
        _cpu(_TENNIS, _TENNIS_ON_A_CPU, tile_share=0.4),
        replace(_cpu(_SOCCER, _each(ribeiro.PUBLISHED, 100)), minutes=2),
    ),
    "paper": (_RESCUE, _TENNIS, _SOCCER),
}


def profiles_named(name: str) -> dict[str, Profile]:
    """By subject."""
    if name.lower() not in PROFILES:
        raise InputError(f"{name}: no such profile: expected {', '.join(PROFILES)}")
    return {profile.subject.name: profile for profile in PROFILES[name.lower()]}
