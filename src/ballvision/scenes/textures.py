"""Made-up pictures for floors, walls and backdrops, and crops of real photos used as such."""

import string
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from ballvision.core.arrays import Floats, Image
from ballvision.scenes.colors import any_color, grey, hsv, log_uniform, pick, to_stored

SIDE = 192


def noise(rng: Generator, columns: int, rows: int, side: int = SIDE) -> Floats:
    """Smooth noise of about unit spread, with that many bumps across and down."""
    grid = rng.standard_normal((rows, columns), np.float32)
    return cv2.resize(grid, (side, side), interpolation=cv2.INTER_CUBIC)


def fractal(rng: Generator, roughness: float, side: int = SIDE) -> Floats:
    weights = roughness ** np.arange(4, dtype=np.float32)
    weights /= np.linalg.norm(weights)
    bumps = (3, 8, 24, side // 2)
    return np.sum([w * noise(rng, n, n, side) for w, n in zip(weights, bumps, strict=True)], axis=0)


def _shaded(color: Floats, relief: Floats) -> Image:
    gain = np.exp(relief)
    return cv2.merge([cv2.convertScaleAbs(gain, alpha=value) for value in to_stored(color)])


def painted(rng: Generator, color: Floats, strength: float = 0.03) -> Image:
    return _shaded(color, fractal(rng, rng.uniform(0.4, 1.3)) * rng.uniform(0, strength))


def gritty(rng: Generator, color: Floats) -> Image:
    """Carpet, asphalt, turf or gravel."""
    return _shaded(color, fractal(rng, rng.uniform(1.0, 3.0)) * log_uniform(rng, 0.015, 0.35))


def wood(rng: Generator) -> Image:
    color = hsv(rng, (18, 42), (0.25, 0.75), (0.3, 0.9))
    planks = cv2.resize(noise(rng, 2, 8, 8), (SIDE, SIDE), interpolation=cv2.INTER_NEAREST)
    return _shaded(color, noise(rng, 5, 90) * rng.uniform(0.02, 0.12) + planks * 0.06)


def tiled(rng: Generator) -> Image:
    image = gritty(rng, any_color(rng)) if rng.random() < 0.5 else painted(rng, any_color(rng))
    across, down, joint = rng.integers(6, 64), rng.integers(6, 64), to_stored(any_color(rng))
    for offset in range(rng.integers(1, 4)):
        image[offset::down] = image[:, offset::across] = joint
    return image


def foliage(rng: Generator) -> Image:
    """Sunlit grass and leaves, whose specks are the colour of a tennis ball."""
    image = gritty(rng, hsv(rng, (55, 130), (0.4, 0.9), (0.12, 0.55)))
    length = log_uniform(rng, 1.5, 14)
    for _ in range(6):
        roots = rng.uniform(0, SIDE, (rng.integers(20, 160), 1, 2))
        blades = (roots + rng.normal(0, length / 2, (len(roots), 2, 2))).astype(np.int32)
        color = to_stored(hsv(rng, (45, 120), (0.2, 0.9), (0.05, 0.95)))
        cv2.polylines(image, list(blades), False, color, int(rng.integers(1, 3)))
    return image


def write(
    rng: Generator, image: Image, color: Sequence[float], origin: Floats, size: float
) -> None:
    text = "".join(
        pick(rng, string.ascii_letters + "00OOoo689@") for _ in range(rng.integers(1, 9))
    )
    weight = max(1, round(size * rng.uniform(1, 3.5)))
    cv2.putText(image, text, origin.astype(int).tolist(), int(rng.integers(5)), size, color, weight)


def room(rng: Generator) -> Image:
    """Overlapping furniture, shelves, cables, signs and lamps."""
    image = painted(rng, any_color(rng), 0.3)
    palette = [any_color(rng) for _ in range(rng.integers(3, 12))]
    sizes = sorted((log_uniform(rng, 2, 70) for _ in range(rng.integers(8, 70))), reverse=True)
    for size in sizes:
        color = to_stored(pick(rng, palette) * log_uniform(rng, 0.3, 1.4))
        middle, draw = rng.uniform(0, SIDE, 2), rng.random()
        if draw < 0.5:
            half = size * rng.uniform(0.15, 1, 2)
            low, high = (middle - half).astype(int).tolist(), (middle + half).astype(int).tolist()
            cv2.rectangle(image, low, high, color, pick(rng, (-1, -1, -1, 1)))
        elif draw < 0.88:
            points = (middle + rng.normal(0, size, (rng.integers(2, 6), 2))).astype(np.int32)
            if draw < 0.7:
                cv2.fillPoly(image, [points], color)
            else:
                cv2.polylines(image, [points], False, color, int(rng.integers(1, 4)))
        else:
            write(rng, image, color, middle, size / 40 + 0.25)
    relief = cv2.cvtColor(np.exp(fractal(rng, 0.7) * rng.uniform(0, 0.3)), cv2.COLOR_GRAY2BGR)
    return cv2.GaussianBlur(cv2.convertScaleAbs(image * relief), (3, 3), 0.6)


def dial(rng: Generator) -> Image:
    """The face of something round but flat: a wheel, a speaker, a sticker, a plate or a flower."""
    palette = [any_color(rng), any_color(rng), grey(rng, 0.05, 0.3), grey(rng, 0.5, 1)]
    image, middle = painted(rng, pick(rng, palette), 0.2), SIDE // 2
    for radius in sorted(rng.integers(14, 86, rng.integers(1, 5)).tolist(), reverse=True):
        color = to_stored(pick(rng, palette) * rng.uniform(0.4, 1.3))
        cv2.circle(image, (middle, middle), radius, color, pick(rng, (-1, -1, 4, 9)))
    if rng.random() < 0.6:
        angles = np.linspace(0, 2 * np.pi, rng.integers(4, 30), endpoint=False) + rng.random()
        spokes = np.column_stack([np.cos(angles), np.sin(angles)])[:, None]
        ends = (middle + spokes * rng.uniform((0, 65), (55, 95))[:, None]).astype(np.int32)
        cv2.polylines(
            image, list(ends), False, to_stored(pick(rng, palette)), int(rng.integers(3, 14))
        )
    if rng.random() < 0.3:
        write(rng, image, to_stored(pick(rng, palette)), np.array([30, 110]), rng.uniform(1, 2.5))
    return image


def photo_crop(rng: Generator, photo: Image, width: int = SIDE, height: int = SIDE) -> Image:
    """Part of a photo, sometimes with its channels swapped so that few photos give many colours."""
    scale = min(photo.shape[1] / width, photo.shape[0] / height) * log_uniform(rng, 0.25, 1)
    across, down = max(1, int(width * scale)), max(1, int(height * scale))
    left = rng.integers(photo.shape[1] - across + 1)
    top = rng.integers(photo.shape[0] - down + 1)
    part = photo[top : top + down, left : left + across]
    method = cv2.INTER_AREA if scale > 1.5 else cv2.INTER_LINEAR
    crop = cv2.resize(part, (width, height), interpolation=method)
    if rng.random() < 0.4:
        crop = crop[..., rng.permutation(3)]
    return np.ascontiguousarray(crop[:, :: pick(rng, (1, -1))])


def any_backdrop(rng: Generator, photos: Sequence[Image]) -> Image:
    if photos and rng.random() < 0.65:
        return photo_crop(rng, pick(rng, photos))
    return foliage(rng) if rng.random() < 0.15 else room(rng)


def any_surface(rng: Generator, photos: Sequence[Image]) -> Image:
    makers = (
        lambda: gritty(rng, any_color(rng)),
        lambda: gritty(rng, grey(rng, 0.15, 0.7)),
        lambda: painted(rng, any_color(rng), 0.1),
        lambda: wood(rng),
        lambda: wood(rng),
        lambda: tiled(rng),
        lambda: foliage(rng),
        lambda: any_backdrop(rng, photos),
    )
    return pick(rng, makers)()
