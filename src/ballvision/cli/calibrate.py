"""ballvision calibrate, and snap, which takes its photos."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ballvision.cli.console import say
from ballvision.core.errors import InputError
from ballvision.core.files import require_new
from ballvision.data.photos import PHOTO_SUFFIXES, write_photo
from ballvision.detectors.loading import load
from ballvision.ranging.calibration import Calibration, Lens
from ballvision.ranging.photos import from_ball_photos, from_chessboard_photos
from ballvision.robot.session import some_looks


def pair_of(text: str, option: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"\s*(\d{1,5})\s*[xX*,\u00d7]\s*(\d{1,5})\s*", text)):
        raise InputError(f"{option}: expected two whole numbers with an x between, got {text!r}")
    return int(found[1]), int(found[2])


def run_snap(out: Path, camera: str | None, size: str, robot: Path | None) -> None:
    require_new(out, ".png", ".jpg", ".jpeg")
    if bool(camera) == bool(robot):
        raise InputError("name the camera once: --camera 0, --camera picamera2 or --robot FILE")
    image = some_looks(robot, camera, pair_of(size, "--size"))[-1].image
    write_photo(out, image)
    say(f"Wrote {out}: {image.shape[1]}x{len(image)} pixels.")


@dataclass(frozen=True)
class CalibrateRun:
    source: Path | None
    out: Path
    lens: Lens
    model: str
    chessboard: str | None
    square: float | None
    floor: Path | None
    size: str | None
    fov: float | None
    height: float | None
    tilt: float | None
    ahead: float | None

    def run(self) -> None:
        require_new(self.out, ".json")
        if self.source and not self.source.exists():
            raise InputError(f"{self.source}: no such file or folder")
        if not self.source:
            calibration = self._from_view()
        elif self.source.is_dir():
            calibration = self._from_chessboard(self.source)
        else:
            self._given("A table of places")
            calibration, errors = from_ball_photos(self.source, load(self.model), self.lens)
            say(f"The places fit to {np.median(errors):.1%}, the worst to {errors.max():.1%}.")
        calibration.save(self.out)
        (width, height), above = calibration.size, calibration.position[2]
        say(
            f"Wrote {self.out}: a {self.lens} camera of {width}x{height} pixels, "
            f"{above:.3f} m high, looking {math.degrees(calibration.tilt):.1f} degrees down."
        )

    def _given(self, way: str, *needed: str) -> None:
        """An option of another way would be ignored in silence."""
        for name in ("chessboard", "square", "floor", "size", "fov", "height", "tilt"):
            if name in needed and getattr(self, name) is None:
                raise InputError(f"{way} needs --{name}. See ballvision calibrate --help")
            if name not in needed and getattr(self, name) is not None:
                raise InputError(f"{way} takes no --{name}")
        if self.ahead is not None and not needed:
            raise InputError(f"{way} takes no --ahead")

    def _from_view(self) -> Calibration:
        self._given("The quick start", "size", "fov", "height", "tilt")
        assert self.size is not None and self.fov and self.height and self.tilt is not None
        if self.lens != "fisheye" and (self.lens == "mirror" or self.fov > 150):
            raise InputError(
                "--fov: so wide a camera needs --lens fisheye, and a mirror needs photos"
            )
        size, angles = pair_of(self.size, "--size"), np.radians([self.fov, self.tilt]).tolist()
        return Calibration.from_view(
            size, angles[0], self.height, angles[1], self.lens, self.ahead or 0
        )

    def _from_chessboard(self, folder: Path) -> Calibration:
        self._given("A folder of chessboard photos", "chessboard", "square", "floor")
        assert self.chessboard is not None and self.square and self.floor
        if min(pattern := pair_of(self.chessboard, "--chessboard")) < 3 or max(pattern) > 50:
            raise InputError("--chessboard: expected 3 to 50 inner corners each way")
        photos = sorted(p for p in folder.glob("[!.]*") if p.suffix.lower() in PHOTO_SUFFIXES)
        floor = folder / self.floor if (folder / self.floor).exists() else self.floor
        calibration, error = from_chessboard_photos(
            photos, floor, pattern, self.square, self.lens, self.ahead or 0
        )
        say(f"The corners fit to {error:.2f} pixels.")
        return calibration
