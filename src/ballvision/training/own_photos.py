"""A user's labelled photos, checked and arranged for training."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ballvision.core.detections import Detections
from ballvision.core.errors import InputError
from ballvision.data.classes import choose_classes
from ballvision.data.folders import Collection, read_collection
from ballvision.data.labels import LabelledPhoto
from ballvision.data.photos import read_reduced
from ballvision.data.recordings import BY_RECORDING, MOST_HELD, hold_out
from ballvision.data.splits import SPLITS
from ballvision.detectors.grid import fit_within
from ballvision.training.examples import Example

MAX_CLASSES = 100
_SIZES = (320, 480, 640, 960, 1280)
_SMALLEST_BALL = 8  # pixels at the finder's input, for nineteen balls in twenty


def input_sizes_for(photos: Sequence[LabelledPhoto]) -> tuple[int, ...]:
    """The least size that shows the small balls, and a coarse pass for near ones."""
    shares = np.concatenate([2 * photo.truth.radius / max(photo.size) for photo in photos])
    longest = max(max(photo.size) for photo in photos)
    needed = min(_SMALLEST_BALL / float(np.percentile(shares, 5)), longest)
    size = next((size for size in _SIZES if size >= needed), _SIZES[-1])
    return size, size // 4


@dataclass(frozen=True)
class OwnPhotos:
    collection: Collection
    splits: dict[str, list[LabelledPhoto]]
    split_origin: str
    classes: tuple[str, ...]
    input_sizes: tuple[int, ...]

    def levels(self, photo: LabelledPhoto) -> list[Example]:
        """The photo as the judge sees it, and then as each pass of the finder does."""
        sharpest = min(max(photo.size), 2 * self.input_sizes[0])
        image, truth = read_reduced(photo.path, sharpest)[0], photo.truth
        kinds, levels = np.array([self.classes.index(name) for name in truth.label], int), []
        for size in (sharpest, *self.input_sizes):
            image = fit_within(image, size)
            scale = np.tile(np.divide(image.shape[1::-1], photo.size, dtype=np.float32), 2)
            levels.append(Example(image, truth.xyxy * scale, kinds))
        return levels

    def truth_in(self, example: Example) -> Detections:
        return Detections.certain(example.boxes, [self.classes[kind] for kind in example.kinds])

    def facts(self) -> dict[str, str]:
        """For people to read."""
        photos = [photo for split in self.splits.values() for photo in split]
        balls = Counter(shape.name for photo in photos for shape in photo.shapes)
        sizes = np.concatenate([2 * photo.truth.radius for photo in photos])
        counts = ", ".join(f"{len(chosen)} {split}" for split, chosen in self.splits.items())
        return {
            "Folder": self.collection.source.resolve().name,
            "Label format": ", ".join(self.collection.formats),
            "Photos": f"{counts} (split: {self.split_origin})",
            "Not labelled yet, so left out": str(len(self.collection.unlabelled)),
            "Balls": ", ".join(f"{name} {balls[name]}" for name in self.classes),
            "Ball sizes": f"{min(sizes):.0f} to {max(sizes):.0f} px, median {np.median(sizes):.0f}",
        }

    def fingerprint(self) -> str:
        """Changes with any photo's name, split or labels."""
        facts = [
            (split, photo.name, photo.size, photo.truth.label.tolist(), photo.truth.xyxy.tolist())
            for split, photos in self.splits.items()
            for photo in photos
        ]
        return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:12]


def _names(photos: Sequence[LabelledPhoto]) -> set[str]:
    return {shape.name for photo in photos for shape in photo.shapes}


def _split_anew(
    photos: Sequence[LabelledPhoto], empties_apart: bool = False
) -> tuple[set[Path], str]:
    """Photos with balls are held out first, so that both sides get some."""
    recordings = {photo.path: photo.recording for photo in photos}
    with_balls = [photo.path for photo in photos if photo.shapes]
    empty = [photo.path for photo in photos if not photo.shapes]
    held, method = hold_out(with_balls, recordings)
    if method == BY_RECORDING and not empties_apart:
        # Its empty photos go too. Left in train, they would teach that the place has no ball.
        chosen, filled = ({recordings[path] for path in each} for each in (held, with_balls))
        whole = {path for path in recordings if recordings[path] in chosen}
        if len(whole) <= MOST_HELD * len(photos):
            held, empty = whole, [path for path in empty if recordings[path] not in filled]
        else:
            held, method = hold_out(with_balls, recordings := dict.fromkeys(recordings, ""))
    if empty:
        held |= hold_out(empty, recordings)[0]
    return held, f"made {method}"


def read_own_photos(
    source: Path, picks: Sequence[str], renames: Sequence[str], empties_apart: bool = False
) -> OwnPhotos:
    """`empties_apart` gives the split that a checkpoint of version 0.1.0 may have been made on."""
    collection = read_collection(source).checked()
    photos = choose_classes(collection.photos, picks, renames)
    for photo in photos:
        if any(shape.is_point for shape in photo.shapes):
            raise InputError(
                f"{source / photo.name}: a ball is marked by a point alone. "
                "Training needs its size: a box, circle or outline"
            )
    splits = {split: [photo for photo in photos if photo.split == split] for split in SPLITS}
    usable, origin = splits["train"] + splits["val"], collection.split_origin
    if not (_names(splits["train"]) and _names(splits["val"])) and _names(usable):
        held, origin = _split_anew(usable, empties_apart)
        splits["train"] = [photo for photo in usable if photo.path not in held]
        splits["val"] = [photo for photo in usable if photo.path in held]
    if not (_names(splits["train"]) and _names(splits["val"])):
        count = sum(bool(photo.shapes) for photo in usable)
        raise InputError(
            f"{source}: training needs at least two different photos with a labelled ball, "
            f"outside the test split. It has {count}"
        )
    if unseen := _names(photos) - _names(splits["train"]):
        photo = next(photo for photo in photos if min(unseen) in _names([photo]))
        raise InputError(
            f"{source / photo.name}: the class {min(unseen)} is in no training photo. Label more "
            "of it, join it to another with --rename, or leave it out with --pick"
        )
    classes = tuple(sorted(_names(photos)))
    if len(classes) > MAX_CLASSES:
        raise InputError(f"{source}: has {len(classes)} classes, over the limit of {MAX_CLASSES}")
    return OwnPhotos(collection, splits, origin, classes, input_sizes_for(usable))
