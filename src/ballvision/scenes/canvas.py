"""A frame being drawn: linear light, depth, and which ball owns each pixel."""

from dataclasses import dataclass

import cv2
import numpy as np

from ballvision.core.arrays import Floats
from ballvision.core.camera import Camera

Window = tuple[slice, slice]
NEAR = 0.004  # metres; nothing nearer is drawn
FAR = 1e4


@dataclass(frozen=True)
class Patch:
    window: Window
    coverage: Floats


class Canvas:
    def __init__(self, camera: Camera) -> None:
        self.camera = camera
        shape = (camera.height, camera.width)
        self.rays = camera.rays(np.arange(shape[1]) + 0.5, np.arange(shape[0])[:, None] + 0.5)
        self.light: Floats = np.zeros((*shape, 3), np.float32)
        self.depth = np.full(shape, FAR, np.float32)
        self.owner = np.full(shape, -1, np.int16)

    def window(self, pixels: Floats, margin: float = 1) -> Window | None:
        """The part of the frame around these points, if any."""
        size = (self.camera.width, self.camera.height)
        left, top = np.clip(pixels.min(axis=0) - margin, 0, size).astype(int).tolist()
        right, bottom = np.clip(pixels.max(axis=0) + margin + 1, 0, size).astype(int).tolist()
        return (slice(top, bottom), slice(left, right)) if right > left and bottom > top else None

    def polygon(self, corners: Floats) -> Patch | None:
        """The pixels that a flat polygon in the world covers."""
        view = _in_front(self.camera.to_view(corners))
        if len(view) < 3:
            return None
        pixels = self.camera.view_to_pixels(view)
        if (window := self.window(pixels)) is None:
            return None
        rows, columns = window
        fine = np.zeros(
            (2 * (rows.stop - rows.start), 2 * (columns.stop - columns.start)), np.uint8
        )
        local = (pixels - (columns.start, rows.start)) * 2 - 0.5
        cv2.fillPoly(fine, [(local.clip(-3e5, 3e5) * 16).astype(np.int32)], (255,), shift=4)
        return Patch(window, cv2.resize(fine, None, fx=0.5, fy=0.5) * np.float32(1 / 255))

    def blend(self, patch: Patch, light: Floats) -> None:
        behind = self.light[patch.window]
        front = np.empty_like(behind)
        if light.ndim == 1:
            cv2.rectangle(front, (0, 0), front.shape[1::-1], light.tolist(), -1)
        else:
            front[:] = light
        behind[:] = cv2.blendLinear(front, behind, patch.coverage, 1 - patch.coverage)

    def draw(self, patch: Patch, light: Floats, depth: Floats | float, owner: int = -1) -> None:
        """Blend a solid thing wherever it is nearer than what is there."""
        coverage = patch.coverage * (depth < self.depth[patch.window])
        self.blend(Patch(patch.window, coverage), light)
        solid = coverage >= 0.5
        np.copyto(self.depth[patch.window], depth, where=solid)
        self.owner[patch.window][solid] = owner

    def multiply(self, gain: Floats, window: Window = (slice(None), slice(None))) -> None:
        self.light[window] *= cv2.cvtColor(gain, cv2.COLOR_GRAY2BGR)


def _in_front(view: Floats) -> Floats:
    """Cut off the part of a polygon that lies behind the camera."""
    ahead = view[:, 2] > NEAR
    if ahead.all() or not ahead.any():
        return view[ahead]
    kept = []
    for start, end in zip(view, np.roll(view, -1, axis=0), strict=True):
        if start[2] > NEAR:
            kept.append(start)
        if (start[2] > NEAR) != (end[2] > NEAR):
            kept.append(start + (end - start) * (NEAR - start[2]) / (end[2] - start[2]))
    return np.array(kept)
