"""What a timing was measured on. Linux tells the most."""

import os
import platform
import re
import shutil
import subprocess
from importlib.metadata import version
from pathlib import Path

import cv2

_THROTTLING = ("under-voltage", "frequency capped", "throttled", "soft temperature limit")
_SINCE_BOOT = 16  # the firmware repeats its flags so many bits higher


def _proc_field(file: str, name: str) -> str | None:
    path = Path("/proc", file)
    found = re.search(rf"^{name}\s*:\s*(.+)", path.read_text() if path.exists() else "", re.M)
    return found[1] if found else None


def board() -> str:
    """A Raspberry Pi's model, or else the processor's."""
    name = _proc_field("cpuinfo", "Model") or _proc_field("cpuinfo", "model name")
    return f"{name or platform.processor()}, {platform.machine()}, {os.cpu_count()} cores"


def versions(*packages: str) -> dict[str, str]:
    """Of Python, of what a robot runs, and of `packages`."""
    names = ("ballvision", "onnxruntime", "numpy", *packages)
    known = {"python": platform.python_version(), "opencv": cv2.__version__}
    return known | {name: version(name) for name in names}


def peak_megabytes() -> float | None:
    """Of this process. `getrusage` would start from the parent's peak."""
    peak = _proc_field("self/status", "VmHWM")
    return int(peak.split()[0]) * 1024 / 1e6 if peak else None


def throttling() -> dict[str, list[str]] | None:
    """What slows a Raspberry Pi now, and what has since it booted. None if it cannot be asked."""
    if not (program := shutil.which("vcgencmd")):
        return None
    answer = subprocess.run([program, "get_throttled"], capture_output=True, text=True).stdout
    if not (found := re.search("throttled=(0x[0-9a-fA-F]+)", answer)):
        return None
    flags = int(found[1], 16)
    return {
        when: [cause for bit, cause in enumerate(_THROTTLING, first) if flags >> bit & 1]
        for when, first in (("now", 0), ("since_boot", _SINCE_BOOT))
    }
