"""The colour and the bumps of a material at each point of a round surface."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.random import Generator

from ballvision.core.arrays import Floats
from ballvision.scenes.colors import any_color, grey, hsv, log_uniform, pick
from ballvision.scenes.scene import Material
from ballvision.scenes.textures import fractal, write

_GOLDEN = (1 + 5**0.5) / 2


def unit(vectors: Floats) -> Floats:
    return vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors) + 1e-12)[..., None]


def _cyclic(*seeds: tuple[float, float, float]) -> Floats:
    signs = [(a, b, c) for a in (1, -1) for b in (1, -1) for c in (1, -1)]
    points = [np.roll(np.multiply(p, s), k) for p in seeds for s in signs for k in range(3)]
    return unit(np.unique(np.array(points, np.float32) + 0.0, axis=0))


# A classic football's 12 pentagons, then its 20 hexagons, which are a little larger.
_PANELS = np.vstack(
    [_cyclic((0, 1, _GOLDEN)) * 0.973, _cyclic((1, 1, 1), (0, _GOLDEN, 1 / _GOLDEN))]
)


@lru_cache(maxsize=32)
def _facets(variant: int) -> Floats:
    """Crumpled foil: a random tilt for each cell of a coarse and a fine Voronoi diagram."""
    rng = np.random.default_rng(variant)
    tilts = np.zeros((192, 192, 3), np.float32)
    for density, weight in ((0.006, rng.uniform(0.4, 0.9)), (0.06, rng.uniform(0.4, 0.9))):
        empty = (rng.random((192, 192)) > density).astype(np.uint8)
        _, cells = cv2.distanceTransformWithLabels(empty, cv2.DIST_L2, 3)
        cell_tilts = rng.laplace(0, 0.7 * weight, (int(cells.max()) + 1, 3)).astype(np.float32)
        tilts += cell_tilts[cells.astype(int)]
    return tilts


def _wrap(texture: Floats, points: Floats, zoom: float = 1.0) -> Floats:
    """Look up a square texture that is laid over each half of the sphere."""
    flat = points[..., :2] / (1 + np.abs(points[..., 2:]))
    where = ((flat * zoom + 1) * (len(texture) / 2)).astype(np.float32)
    return cv2.remap(
        texture, where[..., 0], where[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT
    )


def _paint(base: Floats, color: Floats, coverage: Floats) -> Floats:
    return base + (color - base) * coverage.clip(0, 1)[..., None]


def _print(rng: Generator, base: Floats, points: Floats, ink: Floats) -> Floats:
    logo = np.zeros((96, 96), np.uint8)
    size = rng.uniform(0.45, 1.15)
    for row in range(rng.integers(1, 3)):
        write(
            rng, logo[:, :76], (255,), np.array([rng.uniform(20, 32), 46 + row * 24 * size]), size
        )
    return _paint(base, ink, _wrap(logo, points) * (points[..., 2] > 0) / np.float32(270))


def _felt(rng: Generator, color: Floats, points: Floats, pixel: float) -> Floats:
    x, y, z = np.moveaxis(points, -1, 0)
    saddle = np.abs(x - rng.uniform(1.0, 1.7) * (y * y - z * z)) / np.sqrt(1 + 5 * (1 - x * x))
    seam = ((rng.uniform(0.02, 0.06) - saddle) / pixel + 0.5).clip(0, 1) * rng.uniform(0.2, 1)
    rubber = grey(rng, 0.7, 0.95) if rng.random() < 0.6 else color * rng.uniform(0.1, 0.6)
    fuzz = 1 + _wrap(fractal(rng, 1.2, 48), points)[..., None] * rng.uniform(0.01, 0.1)
    albedo = _paint(color * fuzz, rubber, seam)
    if rng.random() < 0.65:
        ink = (
            grey(rng, 0.05, 0.3)
            if rng.random() < 0.8
            else hsv(rng, (-10, 15), (0.7, 1), (0.4, 0.8))
        )
        albedo = _print(rng, albedo, points, ink)
    return albedo


def _football(rng: Generator, material: Material, points: Floats, pixel: float) -> Floats:
    closeness = points @ _PANELS.T
    second, first = np.moveaxis(np.partition(closeness, -2, axis=-1)[..., -2:], -1, 0)
    inset = (first - second) / 0.7
    albedo = (
        material.color
        * (1 - rng.uniform(0, 0.5) * (1 - inset / max(pixel, 0.03)).clip(0))[..., None]
    )
    accents = [grey(rng, 0.05, 0.25), any_color(rng), hsv(rng, (0, 360), (0.7, 1), (0.4, 0.9))]
    if material.pattern == "panels":
        pentagon = closeness[..., :12].max(axis=-1) >= first
        patch = pentagon * ((inset - rng.uniform(-0.02, 0.08)) / pixel + 0.5)
        if rng.random() < 0.25:
            patch = patch * (inset < 0.16)
        albedo = _paint(albedo, accents[0] if rng.random() < 0.6 else pick(rng, accents), patch)
    else:
        for _ in range(rng.integers(1, 4)):
            waves = rng.normal(0, rng.uniform(1.5, 3.5), (3, 4)).astype(np.float32)
            field = np.sin(points @ waves + rng.uniform(0, 6)).sum(axis=-1)
            band = rng.uniform(0.1, 0.45) - np.abs(field - rng.uniform(0, 1.8))
            albedo = _paint(albedo, pick(rng, accents), band / (4 * pixel) + 0.5)
    return _print(rng, albedo, points, accents[0]) if rng.random() < 0.4 else albedo


def surface(material: Material, normals: Floats, pixel: float) -> tuple[Floats, Floats]:
    """Albedo and bumped normals. `pixel` is one pixel's size in radii, for soft edges."""
    rng = np.random.default_rng(material.seed)
    rotation, _ = cv2.Rodrigues(rng.uniform(-3, 3, 3))
    points = normals @ rotation.astype(np.float32)
    if material.crinkle:
        tilts = _wrap(_facets(material.seed % 32), points, log_uniform(rng, 0.4, 1.8))
        # Facets far smaller than a pixel average out.
        normals = unit(normals + tilts * (material.crinkle / (1 + 2 * pixel)))
    albedo = material.color
    if material.pattern == "felt":
        albedo = _felt(rng, albedo, points, pixel)
    elif material.pattern in ("panels", "swirls"):
        albedo = _football(rng, material, points, pixel)
    elif material.pattern == "seam":
        line = (rng.uniform(0.01, 0.07) - np.abs(points[..., 0])) / pixel + 0.5
        albedo = _paint(albedo, grey(rng, 0.02, 0.45), line * rng.uniform(0.3, 1))
    elif material.pattern == "stripes":
        bands = np.sin(9 * np.arcsin(points[..., 0].clip(-1, 1)))
        albedo = _paint(albedo, grey(rng, 0.85, 0.95), (bands - 0.3) / (9 * pixel) + 0.5)
    elif material.pattern == "mottled":
        stains = _wrap(fractal(rng, 0.8, 48), points) * rng.uniform(0.1, 0.5)
        albedo = _paint(albedo, albedo * pick(rng, (0.4, 2.0)), stains)
    return albedo, normals
