"""The study's photos: rendered scenes and real sets in one folder, with the one class "ball"."""

import hashlib
import json
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from ballvision.augmentation.keca import TEST_AUG
from ballvision.augmentation.picture import Picture
from ballvision.augmentation.sets import PictureSet, open_pictures
from ballvision.core.detections import Detections
from ballvision.core.errors import InputError
from ballvision.data.convert import convert
from ballvision.data.folders import Collection, read_collection
from ballvision.data.formats.masks import shape_of_mask
from ballvision.data.labels import LabelledPhoto
from ballvision.data.photos import write_photo
from ballvision.data.splits import SPLITS
from ballvision.scenes.render import Rendering
from ballvision.study.profiles import Profile
from ballvision.study.subjects import Subject

BALL, RENDERED, REAL = "ball", "rendered", "real"
SEED = 2023
LEAST_VISIBLE = 0.3  # the papers' photos show whole balls, so a scene with a sliver is drawn again


def source_of(photo: LabelledPhoto) -> str:
    """`RENDERED`, or a real set's name."""
    return photo.recording.partition("/")[0]


def _scene(subject: Subject, split: str, number: int) -> Rendering:
    rng = np.random.default_rng([SEED, SPLITS.index(split), number])
    while True:
        shot = subject.scene(rng, number)
        is_clear = (2 * shot.truth.radius >= subject.least_size) & (shot.visible >= LEAST_VISIBLE)
        if len(shot.truth) and is_clear.all():
            return shot


def _rendered(profile: Profile, folder: Path) -> Iterator[LabelledPhoto]:
    for split, count in profile.scenes.items():
        for number in range(count):
            shot, name = (
                _scene(profile.subject, split, number),
                f"{RENDERED}-{split}-{number:03}.jpg",
            )
            write_photo(folder / name, shot.image)
            shapes = filter(None, (shape_of_mask(BALL, mask.view(np.uint8)) for mask in shot.masks))
            recording = f"{RENDERED}/{split}-{number}"
            yield LabelledPhoto(
                folder / name, name, profile.subject.scene_size, list(shapes), split, recording
            )


def _real(profile: Profile, datasets: Path) -> Iterator[LabelledPhoto]:
    for name in profile.real_sets:
        if not (datasets / name).is_dir():
            raise InputError(f"{datasets / name}: not there. Run: ballvision data fetch {name}")
        for photo in read_collection(datasets / name).checked().photos:
            shapes = [replace(shape, name=BALL) for shape in photo.shapes]
            yield replace(photo, shapes=shapes, recording=f"{name}/{photo.recording}")


class StudyPhotos:
    def __init__(self, profile: Profile, datasets: Path, cache: Path) -> None:
        self._profile, self._real = profile, list(_real(profile, datasets))
        # A scene's pixels may differ in their last bit between processors, and its count of balls
        # does not. It does change with the renderer.
        subject = profile.subject
        scenes = [len(_scene(subject, "test", number).truth) for number in range(8)]
        settings = [
            profile.scenes,
            subject.scene_size,
            SEED,
            subject.least_size,
            LEAST_VISIBLE,
            repr(TEST_AUG),
        ]
        if subject.trials:
            settings += [subject.name, list(subject.trials), profile.trial_shots]
        labels = [(p.name, p.split, p.truth.xyxy.round().tolist()) for p in self._real]
        digest = hashlib.sha256(json.dumps([settings, scenes, labels]).encode())
        self.fingerprint = digest.hexdigest()[:12]
        self._folder = cache / f"photos-{self.fingerprint}"

    @property
    def description(self) -> str:
        real = sum(photo.split == "train" for photo in self._real)
        return f"{self._profile.scenes['train']} rendered and {real} real photos"

    @property
    def folder(self) -> Path:
        """Written on first use."""
        if not self._folder.exists():
            with tempfile.TemporaryDirectory() as name:
                scratch = Path(name)
                photos = [*_rendered(self._profile, scratch), *self._real]
                convert(
                    Collection(scratch, scratch, photos, [], [], [], "", []),
                    self._folder,
                    "labelme",
                )
        return self._folder

    @cached_property
    def trials(self) -> dict[str, list[Picture]]:
        """Shot for shot, they have the same seeds, so that little but the named thing differs."""

        def picture(shot: Rendering) -> Picture:
            return Picture(
                shot.image,
                Detections.certain(shot.truth.xyxy, [BALL] * len(shot.truth)),
                shot.masks,
            )

        seeds = [[SEED, len(SPLITS), number] for number in range(self._profile.trial_shots)]
        return {
            name: [picture(stage(np.random.default_rng(seed))) for seed in seeds]
            for name, stage in self._profile.subject.trials.items()
        }

    def pictures(self, split: str) -> tuple[list[LabelledPhoto], PictureSet]:
        """`split` may also be "test aug"."""
        stored = split.removesuffix(" aug")
        photos = [photo for photo in read_collection(self.folder).photos if photo.split == stored]
        pictures = open_pictures(self.folder, stored)
        return photos, pictures if stored == split else pictures.augmented(TEST_AUG, SEED)
