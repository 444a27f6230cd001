"""Photos of a ball that the shipped net has never seen, to try training on."""

from pathlib import Path

import numpy as np

from ballvision.data.formats import labelme
from ballvision.data.labels import LabelledPhoto, Shape
from ballvision.data.photos import write_photo
from ballvision.scenes.balls import STRIPED
from ballvision.scenes.colors import pick
from ballvision.scenes.sampling import USUAL_LABELS, random_rendering

SIZE = (480, 360)
LEAST_SIZE, LEAST_VISIBLE = 12, 0.5


def write_striped_photos(folder: Path, count: int, seed: int) -> None:
    """With labelme labels. Each is in a new place, and shows no speck or sliver of a ball."""
    rng, photos = np.random.default_rng(seed), list[LabelledPhoto]()
    while len(photos) < count:
        shot = random_rendering(rng, pick(rng, list(USUAL_LABELS)), SIZE, labels=(STRIPED,))
        if (2 * shot.truth.radius < LEAST_SIZE).any() or (shot.visible < LEAST_VISIBLE).any():
            continue
        if len(shot.truth) or rng.random() < 0.2:
            name = f"{len(photos):04}.jpg"
            write_photo(folder / name, shot.image)
            shapes = [Shape(STRIPED, tuple(box)) for box in shot.truth.xyxy.tolist()]
            photos.append(LabelledPhoto(folder / name, name, SIZE, shapes, "train", ""))
    labelme.write(folder, photos, [STRIPED])
