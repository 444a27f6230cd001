"""ballvision demo"""

from pathlib import Path

import numpy as np

from ballvision.cli.console import counted, say
from ballvision.core.errors import InputError
from ballvision.core.overlay import draw
from ballvision.data.photos import write_photo
from ballvision.detectors.loading import load
from ballvision.scenes.render import Rendering
from ballvision.scenes.sampling import random_rendering

_ROWS = (
    (("rescue", "rescue"), ("rescue", "rescue"), ("rescue", "rescue")),
    (("court", "tennis"), ("field", "soccer"), ("clutter", "all")),
)


def _is_clear(shot: Rendering) -> bool:
    """Random scenes are made for training, and many have no ball that a person would notice."""
    radius = shot.truth.radius
    return len(radius) > 1 and bool(((radius > 7) & (radius < 80) & (shot.visible > 0.8)).all())


def run_demo(out: Path, seed: int) -> None:
    if out.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise InputError(f"{out}: expected a name that ends in .png or .jpg")
    rng = np.random.default_rng(seed)
    rows = []
    for shots in _ROWS:
        pictures = []
        for place, preset in shots:
            while not _is_clear(shot := random_rendering(rng, place, (480, 360))):
                pass
            balls = load(preset)(shot.image)
            say(f"{place} scene with {counted(len(shot.truth), 'ball')}: found {len(balls)}")
            pictures.append(draw(shot.image, balls))
        rows.append(np.hstack(pictures))
    write_photo(out, np.vstack(rows))
    say(f"The picture is in {out}")
