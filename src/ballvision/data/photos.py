"""Photo files in and out, upright and in BGR."""

import math
import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
from PIL import ExifTags
from PIL.ImageFile import ImageFile

from ballvision.core.arrays import Image
from ballvision.core.detector import MAX_SIDE
from ballvision.core.errors import InputError, require_extra
from ballvision.core.files import replacing

MAX_PIXELS = 250_000_000
_BLOCK_BYTES = 2**22  # between blocks, the decoder waits for the GIL
HEIC_SUFFIXES = frozenset({".heic", ".heif"})
PHOTO_SUFFIXES = HEIC_SUFFIXES | frozenset(
    ".jpg .jpeg .jpe .jfif .png .webp .bmp .tif .tiff .gif .ppm .pgm .avif".split()
)
_HEIC_BRANDS = (b"ftyphei", b"ftyphev", b"ftypmif1", b"ftypmsf1")
# Pillow's exif_transpose also rewrites the metadata, and fails on any tag of an unusual type.
_TURNS = {
    2: "FLIP_LEFT_RIGHT",
    3: "ROTATE_180",
    4: "FLIP_TOP_BOTTOM",
    5: "TRANSPOSE",
    6: "ROTATE_270",
    7: "TRANSVERSE",
    8: "ROTATE_90",
}


def _allow_large_photos() -> None:
    """Pillow's own guard is process-wide and stops below a 200-megapixel phone's photos."""
    if PIL.Image.MAX_IMAGE_PIXELS is not None:
        PIL.Image.MAX_IMAGE_PIXELS = max(PIL.Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


@contextmanager
def _opened(path: Path) -> Iterator[ImageFile]:
    """The photo with only its header read. Whatever goes wrong inside names the file."""
    too_large = f"{path}: over the limit of {MAX_PIXELS // 10**6} megapixels or {MAX_SIDE} a side"
    _allow_large_photos()
    try:
        with path.open("rb") as file:
            start = file.read(12)
            if not start:
                raise InputError(f"{path}: the file is empty")
            if start[4:].startswith(_HEIC_BRANDS) or path.suffix.lower() in HEIC_SUFFIXES:
                require_extra("data", f"{path}: reading HEIC", "pillow_heif")
                from pillow_heif import register_heif_opener

                register_heif_opener()
            with PIL.Image.open(file) as photo:
                if photo.width * photo.height > MAX_PIXELS or max(photo.size) > MAX_SIDE:
                    raise InputError(f"{too_large} ({photo.width}x{photo.height})")
                yield photo
    except InputError:
        raise
    except PIL.Image.DecompressionBombError:
        raise InputError(too_large) from None
    except PIL.UnidentifiedImageError:
        raise InputError(
            f"{path}: not a photo: expected JPEG, PNG, WebP, TIFF, BMP or HEIC"
        ) from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or f"the photo is damaged or truncated ({error})"
        raise InputError(f"{path}: {cause}") from None


def _orientation(photo: PIL.Image.Image) -> int:
    if photo.format == "TIFF":  # Pillow turns these itself
        return 1
    try:
        value = photo.getexif().get(ExifTags.Base.Orientation)
    except (SyntaxError, struct.error):  # damaged metadata leaves the pixels sound
        return 1
    return int(value) if value and value in _TURNS else 1


def _upright_size(photo: PIL.Image.Image) -> tuple[int, int]:
    return (photo.height, photo.width) if _orientation(photo) >= 5 else photo.size


def photo_size(path: Path) -> tuple[int, int]:
    """Upright width and height."""
    with _opened(path) as photo:
        return _upright_size(photo)


def read_reduced(
    path: Path, long_side: int, writable: bool = True
) -> tuple[Image, tuple[int, int]]:
    """The photo and its upright size. A JPEG is decoded smaller, but not below `long_side`.

    A writable array takes one more copy, whose page faults cost a third as much as decoding.
    """
    with _opened(path) as file:
        size = _upright_size(file)
        scale = min(1, long_side / max(size))
        file.draft(None, (math.ceil(file.width * scale), math.ceil(file.height * scale)))
        file.decodermaxblock = _BLOCK_BYTES
        file.load()
        photo: PIL.Image.Image = file
        if turn := _TURNS.get(_orientation(photo)):
            photo = photo.transpose(PIL.Image.Transpose[turn])
        if photo.mode == "F":
            raise InputError(f"{path}: floating-point pixels: expected 8 or 16 bits a channel")
        if photo.mode.startswith("I"):  # 16-bit grey, which Pillow's own conversion would clip
            return cv2.cvtColor((np.asarray(photo) >> 8).astype(np.uint8), cv2.COLOR_GRAY2BGR), size
        photo.info.pop("transparency", None)
        rgb = photo if photo.mode == "RGB" else photo.convert("RGB")
        image = np.frombuffer(rgb.tobytes("raw", "BGR"), np.uint8).reshape(rgb.height, -1, 3)
        return image.copy() if writable else image, size


def read_photo(path: str | os.PathLike[str]) -> Image:
    """An upright BGR uint8 array, whatever the file's rotation, depth or alpha."""
    return read_reduced(Path(path), MAX_SIDE)[0]


def read_raw(path: Path) -> tuple[Image, bool]:
    """A mask's stored values, in one channel or in RGB, and whether they index a palette."""
    with _opened(path) as mask:
        if mask.mode in ("L", "P") or mask.mode.startswith("I"):
            return np.asarray(mask), mask.mode == "P"
        pixels = np.asarray(mask.convert("RGBA"))
        colors, opaque = pixels[..., :3], pixels[..., 3:] > 127
        if not opaque.all() and not (colors * opaque).any():  # black paint on a clear sheet
            colors = np.full_like(colors, 255)
        return colors * opaque, False


def write_photo(path: Path, image: Image) -> None:
    _, encoded = cv2.imencode(path.suffix, image)
    with replacing(path) as scratch:
        scratch.write_bytes(encoded.tobytes())
