"""A folder while its label files are read: its files, what they claim, and what is wrong."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import cv2

from ballvision.core.errors import InputError
from ballvision.data.labels import Claim
from ballvision.data.lookup import LABEL_FOLDERS, PhotoIndex
from ballvision.data.photos import PHOTO_SUFFIXES

# What other tools and our own draw and predict: they repeat the photos' names, and are no labels.
_OUTPUT = re.compile(r"(^|/)runs/(detect|segment|train)/|visuali[sz]ation/|\.annotated[.-]", re.I)
_MOST_PROBLEMS = 1000  # for each file


@dataclass(frozen=True)
class Problem:
    file: Path
    message: str  # names the file too


def _is_mask(relative: Path) -> bool:
    in_mask_folder = any(part.lower() in LABEL_FOLDERS for part in relative.parts[:-1])
    return in_mask_folder or relative.stem.lower().endswith("_mask")


class Survey:
    def __init__(self, root: Path, files: Sequence[Path]) -> None:
        self.root = root
        self.claims: list[Claim] = []
        self.problems: list[Problem] = []
        self._problem_counts: Counter[Path] = Counter()
        self.absent: set[str] = set()  # photos that have labels, but are not here
        self.splits: dict[Path, str] = {}  # where a label file states one
        self._by_suffix = defaultdict(list)
        for file in files:
            if not _OUTPUT.search(file.relative_to(root).as_posix()):
                suffix = file.suffix.lower()
                self._by_suffix["photo" if suffix in PHOTO_SUFFIXES else suffix].append(file)

        pictures = self.with_suffix("photo")
        suspects = [picture for picture in pictures if _is_mask(picture.relative_to(root))]
        self.masks: dict[Path, Path] = {}  # each with its photo
        self._index(pictures, set(suspects))
        for mask in suspects:
            with self.reading(mask):
                stem = str(mask.relative_to(root).with_suffix("")).lower().removesuffix("_mask")
                if photo := self.by_stem.find(stem, mask):
                    self.masks[mask] = photo
        if len(self.masks) < len(suspects):  # with no photo to belong to, a picture is one itself
            self._index(pictures, set(self.masks))

    def _index(self, pictures: list[Path], masks: set[Path]) -> None:
        self.photos = [picture for picture in pictures if picture not in masks]
        self.by_name = PhotoIndex(self.root, self.photos)
        self.by_stem = PhotoIndex(self.root, self.photos, by_stem=True)

    def with_suffix(self, *suffixes: str) -> list[Path]:
        return [file for suffix in suffixes for file in self._by_suffix[suffix]]

    def photo_named(self, written: str, label_file: Path) -> Path | None:
        photo = self.by_name.find(written, label_file)
        if photo is None:
            self.absent.add(str(written))
        return photo

    def photo_beside(self, label_file: Path) -> Path | None:
        """The photo that has the label file's own name."""
        return self.by_stem.find(label_file.relative_to(self.root).with_suffix(""), label_file)

    @contextmanager
    def reading(self, file: Path, place: str = "") -> Iterator[None]:
        """Note a missing field or a wrong value in the block as a problem, and go on.

        A block for a `place` lies within one for its file, which it ends if that is hopeless.
        """
        if place and self._problem_counts[file] >= _MOST_PROBLEMS:
            raise ValueError(f"after {_MOST_PROBLEMS:,} problems, the rest of it is not read")
        where = f"{file}, {place:.200}" if place else str(file)
        try:
            yield
        except InputError as error:
            message = str(error)
        except KeyError as error:
            message = f"{where}: {error} is missing"
        except OSError as error:
            message = f"{where}: {error.strerror}"
        except (MemoryError, cv2.error):  # OpenCV reports a failed allocation as its own error
            message = f"{where}: too large to read in this machine's memory"
        except (ValueError, TypeError, IndexError, AttributeError, RecursionError) as error:
            message = f"{where}: {' '.join(str(error)[:500].split())}"
        else:
            return
        self._problem_counts[file] += 1
        self.problems.append(Problem(file, message))
