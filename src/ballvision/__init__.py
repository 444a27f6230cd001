"""Ball vision for small robots."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ballvision.core.dataset import Dataset
    from ballvision.core.detections import Detections
    from ballvision.core.detector import Detector
    from ballvision.core.errors import BallvisionError
    from ballvision.core.overlay import draw
    from ballvision.data.photos import read_photo
    from ballvision.data.searching import detect_photos
    from ballvision.detectors.loading import load

__all__ = [
    "BallvisionError",
    "Dataset",
    "Detections",
    "Detector",
    "detect_photos",
    "draw",
    "load",
    "read_photo",
]

# Imported on first use, so that `ballvision --help` does not wait for NumPy and OpenCV.
_MODULES = {
    "BallvisionError": "core.errors",
    "Dataset": "core.dataset",
    "Detections": "core.detections",
    "Detector": "core.detector",
    "detect_photos": "data.searching",
    "draw": "core.overlay",
    "load": "detectors.loading",
    "read_photo": "data.photos",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'ballvision' has no attribute {name!r}")
    return getattr(import_module(f"ballvision.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
