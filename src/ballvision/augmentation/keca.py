"""The augmentation of Keča et al., "Ball Detection Using Deep Learning Implemented on an
Educational Robot Based on Raspberry Pi", Sensors 23(8) 4071, 2023.

The paper names its transforms and its library, albumentations 0.4.3, but gives no value. So every
value here is assumed, and is that version's default unless a comment says otherwise.
"""

import os
import random
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from ballvision.augmentation.picture import Picture
from ballvision.core.errors import require_extra
from ballvision.scenes.colors import new_seed

require_extra("train", "Keča's augmentation", "albumentations")
os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"  # or importing it asks PyPI for a newer version

import albumentations as A  # noqa: E402

# 0.4.3 mirrored the picture into the empty corners, which puts a second ball in one ball's mask.
_BLACK_CORNERS = {"border_mode": cv2.BORDER_CONSTANT, "fill": 0, "fill_mask": 0}


@dataclass(frozen=True)
class Augmentation:
    """A pipeline's settings. With the defaults it changes nothing."""

    mirror: bool = False
    rotation_deg: float = 0  # either way
    distortion: float = 0  # the lens's radial coefficient, either way
    luminance: float = 0  # brightness and contrast, either way, as a share of full scale
    chance: float = 0.5  # of each of the four above
    blur_px: tuple[int, int] | None = None  # least and greatest side of a box filter
    noise: tuple[float, float] | None = None  # least and greatest deviation, in grey levels

    def transforms(self) -> list[A.BasicTransform]:
        """In the order that they run. Blur and noise, where set, change every picture."""
        steps, p = [], self.chance
        if self.luminance:  # first, so that empty corners stay black
            steps.append(A.RandomBrightnessContrast(self.luminance, self.luminance, p=p))
        if self.mirror:
            steps.append(A.HorizontalFlip(p=p))
        if self.rotation_deg:
            steps.append(A.Rotate(self.rotation_deg, p=p, **_BLACK_CORNERS))
        if self.distortion:
            steps.append(A.OpticalDistortion(self.distortion, p=p, **_BLACK_CORNERS))
        if self.blur_px:
            steps.append(A.Blur(self.blur_px, p=1))
        if self.noise:  # last, or the blur would smooth it away
            steps.append(A.GaussNoise(tuple(level / 255 for level in self.noise), p=1))
        return steps

    def __call__(self, rng: Generator, picture: Picture) -> Picture:
        """A new picture. Its boxes come from its masks, as a rotated box is too large."""
        pipeline = A.Compose(self.transforms())
        # Compose(seed=...) would seed every step alike, so that all of them run or none does.
        pipeline.set_random_state(rng, random.Random(new_seed(rng)))
        count = len(picture.truth)
        planes = picture.masks if count else picture.foreground[None]  # it refuses an empty stack
        result = pipeline(image=picture.image.copy(), masks=planes.astype(np.uint8))
        return Picture.from_masks(result["image"], result["masks"][:count] > 0, picture.truth.label)


TRAINING = Augmentation(mirror=True, rotation_deg=90, distortion=0.05, luminance=0.2)
# 0.4.3 took the noise as a variance, 10 to 50. The default of 2.0.8 is 16 times as strong.
TEST_AUG = replace(TRAINING, blur_px=(3, 7), noise=(10**0.5, 50**0.5))
