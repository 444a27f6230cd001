import struct
import sys
import zlib

import cv2
import numpy as np
import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ballvision import BallvisionError, read_photo
from ballvision.data.photos import photo_size, read_reduced

PIXELS = np.random.default_rng(0).integers(256, size=(24, 40, 3), dtype=np.uint8)
TURNS = PIL.Image.Transpose
STORED_AS = {
    2: TURNS.FLIP_LEFT_RIGHT,
    3: TURNS.ROTATE_180,
    4: TURNS.FLIP_TOP_BOTTOM,
    5: TURNS.TRANSPOSE,
    6: TURNS.ROTATE_90,
    7: TURNS.TRANSVERSE,
    8: TURNS.ROTATE_270,
}


def save_turned(path, pixels, orientation):
    exif = PIL.Image.Exif()
    exif[0x0112] = orientation
    stored = PIL.Image.fromarray(pixels[..., ::-1]).transpose(STORED_AS[orientation])
    stored.save(path, exif=exif, lossless=True)


@pytest.mark.parametrize("orientation", STORED_AS)
@pytest.mark.parametrize("suffix", [".png", ".webp", ".tiff"])
def test_exif_rotation_is_undone(tmp_path, orientation, suffix):
    save_turned(path := tmp_path / f"turned{suffix}", PIXELS, orientation)
    assert np.array_equal(read_photo(path), PIXELS)
    assert photo_size(path) == (40, 24)


def test_odd_metadata_does_not_stop_a_sound_photo(tmp_path):
    tags = struct.pack("<HHII", 0x112, 3, 1, 6) + struct.pack("<HHI4s", 0x11A, 2, 3, b"72")
    text_resolution = b"Exif\0\0II*\0\x08\0\0\0\x02\0" + tags + bytes(4)
    PIL.Image.fromarray(PIXELS).save(tmp_path / "a.jpg", exif=text_resolution)
    assert read_photo(tmp_path / "a.jpg").shape == (40, 24, 3)
    PIL.Image.fromarray(PIXELS).save(tmp_path / "a.png", exif=b"junk and more junk")
    assert np.array_equal(read_photo(tmp_path / "a.png"), PIXELS[..., ::-1])


def test_a_large_jpeg_is_decoded_smaller_and_upright(tmp_path):
    save_turned(tmp_path / "big.jpg", cv2.resize(PIXELS, (1600, 960)), 6)
    image, size = read_reduced(tmp_path / "big.jpg", 300)
    assert (image.shape, size) == ((240, 400, 3), (1600, 960))
    assert np.abs(image.astype(int) - cv2.resize(PIXELS, (400, 240))).mean() < 5


@pytest.mark.parametrize(
    ("name", "stored"),
    [
        ("alpha.png", np.dstack([PIXELS, PIXELS[..., 0]])),
        ("deep.png", PIXELS.astype(np.uint16) * 257),
        ("deep.tif", PIXELS.astype(np.uint16) * 257),
        ("lopta č 球.PNG", PIXELS),
        ("plain.bmp", PIXELS),
    ],
)
def test_other_forms_give_the_same_pixels(tmp_path, name, stored):
    (tmp_path / name).write_bytes(cv2.imencode(name[-4:], stored)[1])
    assert np.array_equal(read_photo(tmp_path / name), PIXELS)


@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(257)])
def test_grey_photos_of_both_depths(tmp_path, scale):
    cv2.imwrite(str(tmp_path / "grey.png"), PIXELS[..., 0].astype(scale.dtype) * scale)
    assert np.array_equal(read_photo(tmp_path / "grey.png"), PIXELS[..., [0, 0, 0]])


@pytest.mark.parametrize("side", [16_000, 30_000])
def test_a_huge_photo_is_refused_from_its_header(tmp_path, side):
    png = bytearray(cv2.imencode(".png", PIXELS)[1])
    png[16:24] = struct.pack(">II", side, side)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    (tmp_path / "huge.png").write_bytes(png)
    with pytest.raises(BallvisionError, match=r"huge\.png: over the limit of 250 megapixels"):
        read_photo(tmp_path / "huge.png")


@pytest.mark.filterwarnings("error")
def test_a_200_megapixel_phone_photo_is_within_the_limit(tmp_path):
    PIL.Image.new("1", (16_320, 12_240)).save(tmp_path / "phone.png")
    assert photo_size(tmp_path / "phone.png") == (16_320, 12_240)


@given(st.sampled_from([".jpg", ".png", ".webp", ".bmp"]), st.floats(0, 0.9))
def test_a_truncated_photo_is_named(tmp_path_factory, suffix, share):
    whole = cv2.imencode(suffix, PIXELS)[1].tobytes()
    path = tmp_path_factory.getbasetemp() / f"cut{suffix}"
    path.write_bytes(whole[: int(len(whole) * share)])
    with pytest.raises(BallvisionError, match=f"cut{suffix}"):
        read_photo(path)


def test_heic_without_the_extra_names_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    (tmp_path / "phone.HEIC").write_bytes(b"\0\0\0\x18ftypheic" + bytes(40))
    with pytest.raises(BallvisionError, match=r"phone\.HEIC.*ballvision\[data\]"):
        read_photo(tmp_path / "phone.HEIC")
