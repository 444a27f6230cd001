"""Checks of the install, the camera and the model. Each library is first tried in a child process,
as a wrong build can kill the one that imports it.
"""

import os
import platform
import signal
import statistics
import subprocess
import sys
from collections.abc import Iterator
from importlib.metadata import distributions
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import Literal, NamedTuple

from ballvision.core.errors import BallvisionError
from ballvision.robot import traps

_MODEL_FILE, _SYSTEM_PACKAGES = (
    Path("/proc/device-tree/model"),
    Path("/usr/lib/python3/dist-packages"),
)
_IMPORT_S, _SLOWEST_MS, _LEAST_RATE = 120, 150, 8


class Finding(NamedTuple):
    verdict: Literal["ok", "warning", "problem"]
    subject: str
    detail: str
    fix: str = ""


def _tried(module: str, known: traps.Traps, is_needed: bool = True) -> Finding:
    code = f"import {module}; print(getattr({module}, '__version__', 'imports'))"
    try:
        child = subprocess.run(
            [sys.executable, "-P", "-c", code], capture_output=True, text=True, timeout=_IMPORT_S
        )
    except subprocess.TimeoutExpired:
        return Finding("problem", module, "its import hangs", traps.fix_for(known, ""))
    if not child.returncode:
        return Finding("ok", module, child.stdout.strip().rpartition("\n")[2])
    error = child.stderr.strip().rpartition("\n")[2]
    if child.returncode < 0:
        error = signal.strsignal(-child.returncode) or error
    return Finding(
        "problem" if is_needed else "warning", module, error, traps.fix_for(known, error)
    )


def check_install() -> Iterator[Finding]:
    board = _MODEL_FILE.read_text().strip("\0") if _MODEL_FILE.exists() else platform.machine()
    system = f"{board}, Python {platform.python_version()}"
    if sys.maxsize < 2**32:
        yield Finding(
            "problem", "system", f"{system}, 32-bit", "Install the 64-bit Raspberry Pi OS"
        )
    else:
        yield Finding("ok", "system", system)
    yield _tried("onnxruntime", traps.ONNXRUNTIME)
    yield _tried("cv2", traps.OPENCV)
    names = {each.name.lower().replace("_", "-") for each in distributions() if each.name}
    if (
        len(wheels := sorted(n for n in names if n.startswith(("opencv-python", "opencv-contrib"))))
        > 1
    ):
        fix = "They overwrite each other. Uninstall all, then install opencv-python-headless"
        yield Finding("warning", "cv2", f"{' and '.join(wheels)} are installed", fix)
    is_pi = board.startswith("Raspberry Pi")
    if is_pi or find_spec("picamera2") or (_SYSTEM_PACKAGES / "picamera2").exists():
        yield _tried("picamera2", traps.PICAMERA2, is_needed=False)
    if is_pi:
        yield _tried("lgpio", traps.LGPIO, is_needed=False)
    if is_pi and "torch" in names:
        yield _tried("torch", traps.TORCH, is_needed=False)


def check_model(model: str, threads: int) -> Iterator[Finding]:
    from ballvision.evaluation.latency import time_model
    from ballvision.scenes.timing_frames import timing_frames

    timing = time_model(model, timing_frames(), threads, seconds=1)
    detail = f"{timing.model} takes {timing.median_ms:.1f} ms a frame"
    if timing.median_ms > _SLOWEST_MS:
        yield Finding("warning", "model", detail, "The robot will stop and go. Use a faster model")
    else:
        yield Finding("ok", "model", detail)
    if causes := sorted({cause for each in (timing.throttling or {}).values() for cause in each}):
        yield Finding("warning", "power", ", ".join(causes), "Use a stronger supply, and a fan")


def check_camera(config_file: Path | None, camera: str | None) -> Iterator[Finding]:
    from ballvision.robot.session import some_looks

    looks = some_looks(config_file, camera, (640, 480))
    gaps = [after.taken_at - before.taken_at for before, after in pairwise(looks)]
    rate, image = 1 / statistics.median(gaps), looks[-1].image
    detail = f"{image.shape[1]}x{len(image)}, {rate:.0f} frames a second"
    if rate < _LEAST_RATE or image.mean() < 20:
        yield Finding(
            "warning", "camera", f"{detail}: slow or dark", "Add light, or lower the size"
        )
    else:
        yield Finding("ok", "camera", detail)


def _guarded(
    subject: str, findings: Iterator[Finding], is_needed: bool = True
) -> Iterator[Finding]:
    try:
        yield from findings
    except (BallvisionError, OSError) as error:
        yield Finding("problem" if is_needed else "warning", subject, str(error))


def examine(config_file: Path | None, model: str, camera: str | None) -> Iterator[Finding]:
    """It opens no motor. A missing camera is a problem only if one was named."""
    is_sound = True
    for finding in check_install():
        is_sound &= finding.verdict != "problem"
        yield finding
    if not is_sound:
        return
    threads = 1
    if config_file:
        from ballvision.robot.config import Gpio, read_config

        try:
            config = read_config(config_file)
        except (BallvisionError, OSError) as error:
            yield Finding("problem", "configuration", str(error))
            return
        yield Finding("ok", "configuration", str(config_file))
        model, threads = config.vision.model, config.vision.threads
        if isinstance(config.drive, Gpio):
            yield _tried("gpiozero", traps.PI_EXTRA)
        elif port := getattr(config.drive, "port", None):
            yield _tried("serial", traps.PI_EXTRA)
            if not os.access(port, os.R_OK | os.W_OK):
                fix = "Plug the board in, and run: sudo usermod -aG dialout $USER"
                yield Finding("problem", "port", f"{port} cannot be opened", fix)
    is_named = bool(config_file or camera)
    yield from _guarded("camera", check_camera(config_file, camera), is_named)
    yield from _guarded("model", check_model(model, threads))
