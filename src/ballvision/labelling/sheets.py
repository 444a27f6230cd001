"""One photo's labels on disk.

A finished photo has a labelme file beside it. Until then, changes go to a draft in a hidden folder,
where neither our readers nor other tools take them for labels.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ballvision.core.errors import InputError
from ballvision.core.files import replacing
from ballvision.data.formats import labelme
from ballvision.data.text import check_size, read_text, stated_size
from ballvision.labelling.drawings import Drawing, Size

HIDDEN = ".labelling"
_OURS = "ballvision"  # the file's "saved_by"


class Snapshot(NamedTuple):
    """The bytes of both files, or None for one that does not exist."""

    labels: bytes | None
    draft: bytes | None


def _get(path: Path) -> bytes | None:
    if not path.exists():
        return None
    check_size(path)
    return path.read_bytes()


def _put(path: Path, content: bytes | None) -> None:
    if content is None:
        path.unlink(missing_ok=True)
        return
    with replacing(path, sync=True) as scratch:
        scratch.write_bytes(content)


def _is_free_for(path: Path, photo: Path) -> bool:
    """Whether the file is absent, or has become this photo's since the folder was read."""
    try:
        content = json.loads(read_text(path))
    except FileNotFoundError:
        return True
    except (OSError, ValueError, RecursionError):
        return False
    return labelme.recognizes(content) and content.get("imagePath") == photo.name


class Sheet:
    """`file` is the photo's labelme file, if it has one already."""

    def __init__(self, photo: Path, file: Path | None = None, shares_stem: bool = False) -> None:
        self.photo = photo
        names = [photo.with_suffix(".json"), photo.with_name(f"{photo.name}.json")][shares_stem:]
        self.file = file or next((name for name in names if _is_free_for(name, photo)), names[0])
        self.draft = photo.parent / HIDDEN / "drafts" / f"{photo.name}.json"
        self._original = self.file.parent / HIDDEN / "originals" / self.file.name

    def snapshot(self) -> Snapshot:
        return Snapshot(_get(self.file), _get(self.draft))

    def content(self, snapshot: Snapshot, size: Size) -> dict[str, Any] | None:
        """What is saved, if anything. Labels win over a draft that a crash left behind."""
        is_draft = snapshot.labels is None
        path, saved = (self.draft, snapshot.draft) if is_draft else (self.file, snapshot.labels)
        if saved is None:
            return None
        try:
            content: dict[str, Any] = json.loads(saved.decode("utf-8-sig"))
            for drawing in content["shapes"]:
                labelme.shape_of(drawing)
            stated = stated_size(content.get("imageWidth"), content.get("imageHeight"))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise InputError(f"{path}: not a sound labelme file ({error!s:.200})") from None
        if stated not in (None, size):
            raise InputError(f"{path}: made for a photo of another size than {self.photo.name}")
        return content

    def save(
        self, seen: Snapshot, drawings: Sequence[Drawing], size: Size, finished: bool
    ) -> Snapshot:
        content = self.content(seen, size) or labelme.document(self.photo.name, size, [])
        is_foreign = seen.labels is not None and content.get("saved_by") != _OURS
        if is_foreign and not self._original.exists():
            _put(self._original, seen.labels)
        content |= {"shapes": list(drawings), "saved_by": _OURS}
        # Backslashes stand in for what UTF-8 cannot hold, as in a file name from an old disk.
        saved = json.dumps(content, indent=2, ensure_ascii=False).encode(errors="backslashreplace")
        return self.replace(seen, Snapshot(saved, None) if finished else Snapshot(None, saved))

    def replace(self, seen: Snapshot, new: Snapshot) -> Snapshot:
        """Only if the files are still as `seen`, since labelme or another tab may be open too."""
        if self.snapshot() != seen:
            raise InputError(f"another program has changed the labels of {self.photo.name}")
        steps = zip((self.file, self.draft), seen, new, strict=True)
        # Write before removing, so that a crash between the two loses nothing.
        for path, before, after in sorted(steps, key=lambda step: step[2] is None):
            if after != before:
                _put(path, after)
        return new
