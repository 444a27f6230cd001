"""A folder of photos and labels as a Dataset."""

import os
import re
from functools import partial
from pathlib import Path

import numpy as np

from ballvision.core.dataset import Sample
from ballvision.core.detections import Detections
from ballvision.core.errors import InputError
from ballvision.core.geometry import clip_boxes
from ballvision.data.formats import READERS, PhotoLabels
from ballvision.data.lookup import Folder
from ballvision.data.photos import PHOTO_SUFFIXES, photo_size, read_photo
from ballvision.data.text import read_table
from ballvision.data.walk import files_under

MANIFEST = "files.tsv"
SPLITS = {"train": "train", "val": "val", "valid": "val", "validation": "val", "test": "test"}
_NOTES = re.compile("readme|licen[cs]e|credits", re.IGNORECASE)


class NoSuchSplitError(InputError):
    """The set is sound, but has no photo in the split."""


def _listed_splits(folder: Folder, manifest: Path) -> dict[Path, str]:
    rows = read_table(manifest, "file", "split")
    if rows is None:
        raise InputError(f"{manifest}: expected a header with the columns 'file' and 'split'")
    splits: dict[Path, str] = {}
    for line, row in rows:
        if Path(row["file"]).suffix.lower() in PHOTO_SUFFIXES:
            where, split = f"{manifest}, line {line}", SPLITS.get(row["split"].lower())
            if split is None:
                raise InputError(f"{where}: expected train, val or test, got {row['split']!r}")
            if (photo := folder.find(row["file"], manifest)) is None:
                raise InputError(f"{where}: the photo {row['file']} is missing")
            if splits.setdefault(photo, split) != split:
                raise InputError(f"{where}: {row['file']} is in both {splits[photo]} and {split}")
    return splits


def _folder_splits(folder: Folder) -> dict[Path, str]:
    return {
        photo: SPLITS[part.lower()]
        for photo in folder.photos
        for part in photo.relative_to(folder.root).parts[:-1]
        if part.lower() in SPLITS
    }


def _truth(labels: PhotoLabels) -> Detections:
    width, height = photo_size(labels.photo)
    about = f"{labels.source}: {labels.photo.name} is {width}x{height}"
    if labels.size and labels.size != (width, height):
        raise InputError(f"{about}, but is labelled as {labels.size[0]:g}x{labels.size[1]:g}")
    boxes = np.reshape(labels.boxes, (-1, 4)) * ([width, height] * 2 if labels.relative else 1)
    for box in boxes:
        if (box[2:] < np.maximum(box[:2], 0)).any() or (box[:2] > (width, height)).any():
            raise InputError(
                f"{about}, and the box {box.round(1).tolist()} is reversed or outside it"
            )
    return Detections.certain(clip_boxes(boxes, width, height), labels.names)


def _agree(first: Detections, second: Detections) -> bool:
    """To within the pixel that formats round to, and in any order."""
    apart = np.abs(first.xyxy[:, None] - second.xyxy).max(axis=-1)
    same = (apart <= 1) & (first.label[:, None] == second.label)
    return bool(same.any(axis=0).all() and same.any(axis=1).all())


def open_dataset(root: str | os.PathLike[str], split: str = "all") -> list[Sample]:
    """The labelled photos of one split: train, val, test or all.

    A photo that no label file mentions is left out, never taken for "no ball". The exception is a
    folder that has a manifest and no label files, which is a set of photos without balls.
    """
    root, wanted = Path(root), (SPLITS | {"all": "all"}).get(split.lower())
    if wanted is None:
        raise InputError(f"unknown split {split!r}: expected train, val, test or all")
    if not root.is_dir():
        raise InputError(f"{root}: no such folder")
    folder = Folder(root, list(files_under(root)))
    manifest = root / MANIFEST
    splits = _listed_splits(folder, manifest) if manifest.exists() else _folder_splits(folder)

    labelled: dict[Path, PhotoLabels] = {}
    for labels in (labels for reader in READERS for labels in reader(folder)):
        earlier = labelled.setdefault(labels.photo, labels)
        if earlier is not labels and not _agree(_truth(earlier), _truth(labels)):
            raise InputError(
                f"{earlier.source} and {labels.source} disagree on {labels.photo.name}"
            )
    texts = folder.with_suffix(".json", ".csv", ".txt", ".xml")
    if not labelled and manifest.exists() and all(_NOTES.match(text.name) for text in texts):
        labelled = {photo: PhotoLabels(photo, str(manifest)) for photo in splits}
    if not labelled:
        raise InputError(
            f"{root}: found no labels for its photos: expected COCO, YOLO or a box CSV"
        )

    chosen = [p for p in folder.photos if p in labelled and wanted in ("all", splits.get(p))]
    if not chosen:
        present = ", ".join([*sorted({splits[p] for p in labelled if p in splits}), "all"])
        raise NoSuchSplitError(
            f"{root}: no labelled photo is in the split '{split}'. It has: {present}"
        )
    return [
        Sample(
            photo.relative_to(root).as_posix(), partial(read_photo, photo), _truth(labelled[photo])
        )
        for photo in chosen
    ]
