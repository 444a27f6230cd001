"""From a name or a file to a detector."""

import os
from dataclasses import replace
from numbers import Integral, Real
from pathlib import Path

from ballvision.core.errors import InputError, ModelError
from ballvision.detectors.hough import NAMED_HOUGHS, Hough
from ballvision.detectors.model_card import VERSION_KEY, WholeFrameCard
from ballvision.detectors.ncnn import CARD, load_ncnn
from ballvision.detectors.onnx import open_session, two_stage
from ballvision.detectors.two_stage import TwoStageDetector
from ballvision.detectors.whole_frame import WholeFrameDetector

WEIGHTS = Path(__file__).parents[1] / "weights"
PRESET_NAMES = ("rescue", "tennis", "soccer", "all")
MAX_THREADS = 256
Loaded = TwoStageDetector | WholeFrameDetector | Hough


def load(
    model: str | os.PathLike[str] | None = None,
    *,
    threads: int = 1,
    confidence: float | None = None,
) -> Loaded:
    """A detector: call it with a BGR image to get its `Detections`.

    Args:
        model: "rescue", "tennis", "soccer", the path of a ballvision .onnx file or NCNN folder,
            or a Hough setting such as "hough-50-40-50". Without it, every kind of ball is found.
        threads: cores that the net may use for one frame.
        confidence: the least confidence to report, from 0 to 1. The default is the model's own.
    """
    if not (isinstance(threads, Integral) and 1 <= int(threads) <= MAX_THREADS):
        raise InputError(
            f"expected threads to be a whole number from 1 to {MAX_THREADS}, got {threads!r}"
        )
    if confidence is not None and not (isinstance(confidence, Real) and 0 <= confidence <= 1):
        raise InputError(f"expected confidence to be from 0 to 1, got {confidence!r}")
    model = "all" if model is None else model
    if isinstance(model, str) and model.lower() in NAMED_HOUGHS:
        return NAMED_HOUGHS[model.lower()]
    if isinstance(model, str) and model.lower() in PRESET_NAMES:
        model = WEIGHTS / f"{model.lower()}.onnx"
    detector = _opened(model, int(threads))
    return detector if confidence is None else replace(detector, confidence=confidence)


def _opened(model: object, threads: int) -> TwoStageDetector | WholeFrameDetector:
    if isinstance(model, str | os.PathLike) and os.path.isfile(Path(model, CARD)):
        return load_ncnn(Path(model), threads)
    if not (isinstance(model, str | os.PathLike) and os.path.isfile(model)):
        names = ", ".join([*PRESET_NAMES, *NAMED_HOUGHS])
        raise ModelError(
            f"{model}: no such model: expected {names}, an .onnx file or an NCNN folder"
        )
    session = open_session(path := Path(model), threads)
    if session.get_modelmeta().custom_metadata_map.get(VERSION_KEY) == str(WholeFrameCard.FORMAT):
        return WholeFrameDetector.from_session(path, session)
    return two_stage(path, session)
