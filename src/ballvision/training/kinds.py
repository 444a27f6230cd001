"""What the shipped net tells apart, and how each preset reads that."""

from collections.abc import Mapping
from dataclasses import dataclass

# Yellow footballs are a kind of their own, so that the tennis preset can accept them, and never
# lose a tennis ball to the resemblance, while it still rejects other footballs.
KINDS = ("silver", "black", "tennis", "yellow football", "other football")
FAMILY_OF_KIND = (0, 0, 1, 1, 1)  # the finder has one heat map for each family
FAMILIES = 2
LEAST_HEAT = 0.4  # cooler candidates cost time, and gain nothing on real train and val photos


@dataclass(frozen=True)
class Preset:
    kinds: Mapping[str, tuple[str, ...]]  # the kinds that count as each label
    families: tuple[int, ...]  # whose heat maps propose candidates
    input_sizes: tuple[int, ...]
    confidence: float


_VICTIMS = {"silver": ("silver",), "black": ("black",)}
_FOOTBALLS = ("yellow football", "other football")
PRESETS = {
    "rescue": Preset(_VICTIMS, (0,), (320, 80), 0.6),
    # To the finder, a tennis ball that the sun has burnt white can be a silver one.
    "tennis": Preset({"tennis": ("tennis", "yellow football")}, (0, 1), (640, 160), 0.65),
    "soccer": Preset({"soccer": (*_FOOTBALLS, "tennis")}, (1,), (640, 160), 0.7),
    "all": Preset(
        _VICTIMS | {"tennis": ("tennis",), "soccer": _FOOTBALLS}, (0, 1), (640, 160), 0.7
    ),
}
