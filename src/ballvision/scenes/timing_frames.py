"""The frames that every machine times its models on."""

from itertools import cycle, islice

import numpy as np

from ballvision.core.arrays import Image
from ballvision.scenes.sampling import USUAL_LABELS, random_rendering

FRAME_SIZE, FRAMES = (640, 480), 20


def timing_frames() -> list[Image]:
    rng, places = np.random.default_rng(0), islice(cycle(USUAL_LABELS), FRAMES)
    return [random_rendering(rng, place, FRAME_SIZE).image for place in places]
