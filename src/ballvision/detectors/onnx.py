"""Models in ONNX Runtime."""

from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime

from ballvision.core.arrays import Floats, Image
from ballvision.core.errors import ModelError
from ballvision.detectors.crops import CROP_SIZE
from ballvision.detectors.model_card import ModelCard
from ballvision.detectors.two_stage import TwoStageDetector


def open_session(path: Path, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4  # failures arrive as exceptions
    try:
        return onnxruntime.InferenceSession(str(path), options, ["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise ModelError(f"{path}: expected an ONNX model, but it does not load: {error}") from None


def _run(session: onnxruntime.InferenceSession, judging: Floats, pixels: Image) -> Floats:
    return session.run(["output"], {"pixels": pixels, "judging": judging})[0]


def two_stage(path: Path, session: onnxruntime.InferenceSession) -> TwoStageDetector:
    card = ModelCard.from_metadata(session.get_modelmeta().custom_metadata_map, path)
    finder, judge = (partial(_run, session, np.array(judging)) for judging in (False, True))
    try:
        blank = np.zeros((1, CROP_SIZE, CROP_SIZE, 3), np.uint8)
        fits = judge(blank).shape == (1, 4 + len(card.classes), 1, 1)
    except Exception:  # as in open_session
        fits = False
    if not fits:
        raise ModelError(f"{path}: expected a ballvision net for {', '.join(card.classes)}")
    return TwoStageDetector(path, path.stem, card, finder, judge, card.confidence)
