"""The papers' nets, which see a frame once. Torch and ONNX Runtime share this code."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime

from ballvision.core.arrays import Floats, Image
from ballvision.core.detections import Detections
from ballvision.core.detector import as_bgr
from ballvision.core.errors import ModelError
from ballvision.detectors.decode import DECODERS, PIXEL_DECODERS
from ballvision.detectors.grid import fit_within, padded
from ballvision.detectors.model_card import WholeFrameCard


@dataclass(frozen=True)
class WholeFrameDetector:
    name: str
    card: WholeFrameCard
    run: Callable[[Image], Sequence[Floats]]  # from a batch of one frame to the net's outputs
    confidence: float

    @classmethod
    def from_session(
        cls, path: Path, session: onnxruntime.InferenceSession
    ) -> "WholeFrameDetector":
        card = WholeFrameCard.from_metadata(session.get_modelmeta().custom_metadata_map, path)
        outputs = session.get_outputs()
        fits = len(outputs) == (4 if card.decoder == "instances" else 3)
        if card.decoder in PIXEL_DECODERS:
            fits = [each.shape[1:2] for each in outputs] == [[len(card.classes)]]
        if not fits or [each.name for each in session.get_inputs()] != ["pixels"]:
            raise ModelError(f"{path}: expected a ballvision net for {', '.join(card.classes)}")
        return cls(path.stem, card, partial(_run, session), card.confidence)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.card.classes

    @property
    def useful_side(self) -> int:
        return self.card.input_size

    def __repr__(self) -> str:
        return f"WholeFrameDetector({self.name!r}, {self.labels}, confidence={self.confidence})"

    def __call__(self, image: Image, /) -> Detections:
        small = fit_within(image := as_bgr(image), self.card.input_size)
        outputs = self.run(np.ascontiguousarray(padded(small)[None]))
        seen, size = ((each.shape[1], len(each)) for each in (small, image))
        return DECODERS[self.card.decoder](outputs, seen, size, self.labels, self.confidence)


def _run(session: onnxruntime.InferenceSession, pixels: Image) -> Sequence[Floats]:
    return session.run(None, {"pixels": pixels})
