"""ballvision data"""

import json
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ballvision.cli.console import counted, progress, say
from ballvision.core.errors import InputError
from ballvision.data.capture import capture
from ballvision.data.classes import choose_classes
from ballvision.data.convert import convert
from ballvision.data.download import PUBLIC_SETS, fetch, listed_files
from ballvision.data.folders import Collection, read_collection
from ballvision.data.summary import summarize
from ballvision.data.video import Video, camera_number

_SHOWN_PAIRS = 10


def _chosen(source: Path, picks: Sequence[str], renames: Sequence[str]) -> Collection:
    collection = read_collection(source)
    if not collection.photos:
        return collection
    return replace(collection, photos=choose_classes(collection.photos, picks, renames))


def _lines(found: dict[str, Any]) -> list[str]:
    def listed(counts: dict[str, int]) -> str:
        return ", ".join(f"{name} {count}" for name, count in counts.items()) or "none"

    sizes, pairs, absent = found["ball_sizes"], found["near_duplicates"], found["absent"]
    lines = [
        f"{found['source']}: {', '.join(found['formats']) or 'no label files'}",
        f"  photos: {found['photos']} labelled ({found['without_balls']} as having no ball), "
        f"{found['unlabelled']} not labelled yet",
        f"  recordings: {found['recordings']}",
        f"  split ({found['split_origin']}): {listed(found['splits'])}",
        f"  labels: {listed(found['labels'])}",
    ]
    if sizes:
        lines.append("  ball sizes: {min:.0f} to {max:.0f} px, median {median:.0f}".format(**sizes))
    if absent:
        lines.append(f"  labels for {counted(len(absent), 'absent photo')}, such as {absent[0]}")
    more = f" (the first {_SHOWN_PAIRS}; --json has all)" if len(pairs) > _SHOWN_PAIRS else ""
    lines.append(f"  near-duplicates across the split: {len(pairs)}{more}")
    for pair in pairs[:_SHOWN_PAIRS]:
        lines.append("    " + " and ".join(f"{name} ({split})" for split, name in pair.items()))
    lines.append(f"  problems: {len(found['problems'])}")
    return lines + [f"    {problem['message']}" for problem in found["problems"]]


def run_info(source: Path, picks: Sequence[str], renames: Sequence[str], as_json: bool) -> bool:
    """Returns whether the set is free of problems."""
    collection = _chosen(source, picks, renames)
    found = summarize(collection, partial(progress, total=len(collection.photos), unit="photo"))
    say(*([json.dumps(found)] if as_json else _lines(found)))
    return not found["problems"]


def run_convert(
    source: Path, out: Path, format: str, picks: Sequence[str], renames: Sequence[str]
) -> None:
    collection = _chosen(source, picks, renames)
    convert(collection, out, format)
    say(f"Wrote {counted(len(collection.photos), 'photo')} with {format} labels to {out}")
    if collection.unlabelled:
        say(f"Left out {counted(len(collection.unlabelled), 'photo')} not labelled yet")


def run_fetch(names: Sequence[str], out: Path, mirror: str | None) -> None:
    if unknown := [name for name in names if name not in PUBLIC_SETS]:
        raise InputError(f"{unknown[0]}: no such set: expected {', '.join(PUBLIC_SETS)}")
    if mirror and "://" not in mirror and not Path(mirror).is_dir():
        raise InputError(f"{mirror}: no such folder")
    for name in names or PUBLIC_SETS:
        say(f"{name}, by {PUBLIC_SETS[name].credit}", f"  licence: {PUBLIC_SETS[name].licence}")
        total = len(listed_files(name))
        fetched = sum(progress(fetch(name, out, mirror), total, "file"))
        say(f"  {out / name}: {fetched} fetched, {total - fetched} already there")


def run_capture(out: Path, camera: str, most: int | None, every: float) -> None:
    number = camera_number(camera)
    video = Video(Path(camera) if number is None else number)
    if number is not None:
        say("Move the robot and the balls about. Ctrl-C stops.", stream=sys.stderr)
    saved = skipped = 0
    try:
        for path in capture(video, out, every):
            saved, skipped = saved + bool(path), skipped + (not path)
            if path:
                say(str(path))
            if saved == most:
                break
    except KeyboardInterrupt:
        pass
    say(f"Saved {counted(saved, 'photo')} and skipped {counted(skipped, 'near-duplicate')}.")
