"""Writing a labelled set to a new folder, in another format."""

import csv
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ballvision.core.errors import InputError
from ballvision.core.files import blaming
from ballvision.data.folders import Collection
from ballvision.data.formats import coco, labelme, yolo
from ballvision.data.labels import LabelledPhoto
from ballvision.data.splits import MANIFEST

WRITERS = {"labelme": labelme.write, "coco": coco.write, "yolo": yolo.write}


def _placed(photos: Sequence[LabelledPhoto]) -> Iterator[LabelledPhoto]:
    """Each under `images/<split>/`, with a stem of its own, as label files go by the stem."""
    taken: set[str] = set()
    for photo in photos:
        stem = photo.path.stem
        if stem.casefold() in taken:
            stem = Path(photo.name).with_suffix("").as_posix().replace("/", "_")
        while stem.casefold() in taken:
            stem += "_"
        taken.add(stem.casefold())
        yield replace(photo, name=f"images/{photo.split}/{stem}{photo.path.suffix}")


def _write_manifest(path: Path, photos: Sequence[LabelledPhoto]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(["file", "split", "recording"])
        for photo in photos:
            quote = "'" if photo.recording[:1] in "=+-@" else ""  # or a spreadsheet would run it
            writer.writerow([photo.name, photo.split, quote + photo.recording])


def convert(collection: Collection, out: Path, format: str) -> None:
    """`out` appears whole or not at all, with copies of the labelled photos."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out}: already holds files. Name a new folder")
    if out.resolve().is_relative_to(collection.root.resolve()):
        raise InputError(
            f"{out}: lies inside {collection.source}, whose photos would then be doubled"
        )
    shapes = [shape for photo in collection.checked().photos for shape in photo.shapes]
    if format != "labelme" and any(shape.is_point for shape in shapes):
        raise InputError(
            f"{collection.source}: has balls marked by a point, which only labelme holds"
        )
    photos = list(_placed(collection.photos))
    out = out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    with blaming(out), tempfile.TemporaryDirectory(prefix=".partial-", dir=out.parent) as scratch:
        folder = Path(scratch, "set")
        for photo in photos:
            (folder / photo.name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(photo.path, folder / photo.name)
        WRITERS[format](folder, photos, sorted({shape.name for shape in shapes}))
        _write_manifest(folder / MANIFEST, photos)
        if out.exists():
            out.rmdir()
        folder.rename(out)
