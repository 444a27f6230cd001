"""The three kinds of ball that the papers study, each with its photos and its staged trials."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

from numpy.random import Generator

from ballvision.scenes import trials
from ballvision.scenes.render import Rendering
from ballvision.scenes.sampling import random_rendering

DISTANCES = {f"{metres:g} m": metres for metres in (0.5, 1, 1.5, 2, 3, 4, 5, 6, 7, 8)}


@dataclass(frozen=True)
class Subject:
    name: str  # also that of our preset for it
    real_sets: tuple[str, ...]
    scene_size: tuple[int, int]
    least_size: int  # in pixels: a scene with a smaller ball is drawn again
    places: tuple[str, ...]  # in turn. With none, its scenes are staged in daylight
    label: str
    trials: Mapping[str, Callable[[Generator], Rendering]] = field(default_factory=dict)

    def scene(self, rng: Generator, number: int) -> Rendering:
        if not self.places:
            return trials.staged(rng, self.label)
        place = self.places[number % len(self.places)]
        return random_rendering(rng, place, self.scene_size, labels=(self.label,))


def _lights(sport: str) -> dict[str, Callable[[Generator], Rendering]]:
    return {light: partial(trials.staged, sport=sport, light=light) for light in trials.LIGHTS}


_FAR = {name: partial(trials.staged, sport="tennis", distance=m) for name, m in DISTANCES.items()}
_BESIDE = {
    kind: partial(trials.staged, sport="soccer", lookalikes=kind) for kind in trials.LOOKALIKES
}
RESCUE = Subject(
    "rescue", ("rescue-airborne", "rescue-chrome"), (600, 800), 24, ("rescue", "clutter"), "silver"
)
TENNIS = Subject(
    "tennis",
    ("tennis-phone",),
    trials.SIZE,
    16,
    ("court", "clutter"),
    "tennis",
    _lights("tennis") | _FAR,
)
SOCCER = Subject(
    "soccer", ("soccer-omni",), trials.SIZE, 16, (), "soccer", _lights("soccer") | _BESIDE
)
