"""What a scene holds, with no camera in it. Lengths are metres; colours are linear BGR, 0 to 1."""

from dataclasses import dataclass, field
from typing import Literal

from ballvision.core.arrays import Floats, Image

Pattern = Literal["plain", "felt", "panels", "swirls", "seam", "mottled", "stripes"]


@dataclass(frozen=True, eq=False)
class Material:
    color: Floats
    pattern: Pattern = "plain"
    metal: float = 0.0  # the share of light that is mirrored, not scattered
    gloss: float = 0.0  # strength of a clear coat's highlights
    roughness: float = 0.1  # blur of what is mirrored, in radians
    crinkle: float = 0.0  # tilt of foil's facets
    glow: float = 0.0
    seed: int = 0  # fixes the pattern's details


@dataclass(frozen=True, eq=False)
class Ball:
    label: str
    position: Floats  # of its centre
    radius: float
    material: Material


@dataclass(frozen=True, eq=False)
class Prop:
    """Anything that is no ball: a silhouette that faces the camera, inflated for its shading."""

    position: Floats
    radius: float  # half the side of the square that the silhouette fills
    material: Material
    silhouette: Image  # uint8 coverage
    roundness: float  # 0 is flat, 1 is fully rounded
    texture: Image | None = None  # multiplies the material's colour


@dataclass(frozen=True, eq=False)
class Panel:
    """A flat, convex polygon. A textured one is a rectangle."""

    corners: Floats  # (n, 3)
    color: Floats
    texture: Image | None = None
    casts_shadow: bool = True


@dataclass(frozen=True, eq=False)
class Marking:
    """Paint, tape or a print: a polygon on the floor."""

    corners: Floats  # (n, 2)
    color: Floats
    crinkle: float = 0.0


@dataclass(frozen=True, eq=False)
class Floor:
    texture: Image
    texture_width: float
    reach: float  # it ends this far from the origin along each axis
    gloss: float = 0.0
    markings: list[Marking] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Light:
    direction: Floats  # unit vector towards the light
    color: Floats
    softness: float  # angular radius


@dataclass(frozen=True, eq=False)
class Lighting:
    ambient: Floats
    lights: list[Light]
    dapple: Floats  # shade and pools of light that things out of view lay on the floor
    dapple_width: float
    shadow_depth: float = 0.95  # a lamp beside the lens fills in the shadows that it sees


@dataclass(frozen=True, eq=False)
class Scene:
    backdrop: Image  # all around, infinitely far. Without a floor it fills the frame as it is
    lighting: Lighting
    floor: Floor | None = None
    panels: list[Panel] = field(default_factory=list)
    props: list[Prop] = field(default_factory=list)
    balls: list[Ball] = field(default_factory=list)
