"""The public photo sets, fetched by manifest."""

import hashlib
import http.client
import urllib.request
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from ballvision.core.errors import InputError
from ballvision.core.files import replacing
from ballvision.data.splits import MANIFEST
from ballvision.data.text import Row, read_table

MANIFESTS = Path(__file__).with_name("manifests")
_MOST_BYTES, _TIMEOUT, _WORKERS = 100_000_000, 30, 8


class PublicSet(NamedTuple):
    credit: str
    licence: str


_UNLICENSED = "none stated, so use it only for scoring and for your own experiments"
PUBLIC_SETS = {
    "rescue-airborne": PublicSet("Team Airborne; outlines model-labelled", "MIT"),
    "rescue-chrome": PublicSet("Spadeyache; outlines model-labelled", _UNLICENSED),
    "tennis-phone": PublicSet("Husky Robotics", _UNLICENSED),
    "tennis-court": PublicSet("kayfooi", _UNLICENSED),
    "soccer-msl": PublicSet("Andre Pool", "Apache-2.0"),
    "soccer-omni": PublicSet("krsbipolmanws, Roboflow Universe", "CC BY 4.0"),
    "no-ball": PublicSet(
        "the Flickr authors in its credits.tsv", "CC BY 2.0 (train), CC BY-SA 2.0 (test)"
    ),
}

SETS_IN_SHIPPED_WEIGHTS = ("rescue-airborne", "soccer-msl", "soccer-omni", "no-ball")


def listed_files(name: str) -> list[Row]:
    return [row for _, row in read_table(MANIFESTS / name / MANIFEST, "file", "url") or []]


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _store(path: Path, content: bytes) -> None:
    """A different file in that place may be someone's work, so it is kept under another name."""
    if (present := path.read_bytes() if path.exists() else None) == content:
        return
    with replacing(path) as scratch:
        scratch.write_bytes(content)
        if present is not None:
            path.replace(path.with_name(f"{path.name}.{_digest(present)[:8]}.bak"))


def _address(name: str, row: Row, mirror: str | None) -> str:
    if mirror is None:
        return row["url"]
    if mirror.startswith(("http://", "https://")):
        return f"{mirror.rstrip('/')}/{name}/{quote(row['file'])}"
    return Path(mirror, name, row["file"]).absolute().as_uri()


def _fetch_file(path: Path, address: str, sha256: str) -> bool:
    if path.is_file() and _digest(path.read_bytes()) == sha256:
        return False
    try:
        with urllib.request.urlopen(address, timeout=_TIMEOUT) as response:
            content = response.read(_MOST_BYTES)
    except (OSError, http.client.HTTPException) as error:
        cause = getattr(error, "reason", error)
        raise InputError(f"{address}: {cause}. Run it again to resume") from None
    if _digest(content) != sha256:
        raise InputError(f"{address}: its checksum is not the manifest's, so it was not kept")
    _store(path, content)
    return True


def fetch(name: str, folder: Path, mirror: str | None = None) -> Iterator[bool]:
    """Fill `folder/name`, yielding for each file whether it had to be fetched.

    `mirror` is a folder or an address that holds `<set>/<file>`.
    """
    # These come first: with its manifest in place, a half-fetched set is refused, not scored.
    for ours in (MANIFESTS / name).iterdir():
        _store(folder / name / ours.name, ours.read_bytes())
    with ThreadPoolExecutor(_WORKERS) as pool:
        yield from pool.map(
            lambda row: _fetch_file(
                folder / name / row["file"], _address(name, row, mirror), row["sha256"]
            ),
            listed_files(name),
        )
