"""Folders to practise on, for a person who has no photos yet."""

import atexit
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ballvision.core.arrays import Image
from ballvision.core.detections import Detections
from ballvision.data.formats import labelme
from ballvision.data.labels import LabelledPhoto, Shape
from ballvision.data.photos import write_photo


def practice_folders(scenes: Sequence[tuple[Image, Detections]]) -> tuple[Path, Path]:
    """The scenes as photos without labels, and again with them. Both go when Python exits."""
    root = Path(tempfile.mkdtemp(prefix="ballvision-"))
    atexit.register(shutil.rmtree, root, ignore_errors=True)
    practice, answers = root / "practice", root / "answers"
    photos = []
    for index, (image, truth) in enumerate(scenes, 1):
        name, size = f"scene-{index}.jpg", (image.shape[1], image.shape[0])
        for folder in (practice, answers):
            write_photo(folder / name, image)
        shapes = [Shape(each["label"], tuple(each["xyxy"])) for each in truth.records()]
        photos.append(LabelledPhoto(answers / name, name, size, shapes, "train", "scenes"))
    labelme.write(answers, photos, ())
    return practice, answers
