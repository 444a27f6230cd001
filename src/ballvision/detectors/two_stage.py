"""Our detector, whichever runtime runs its two nets."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ballvision.core.arrays import Box, Floats, Image
from ballvision.core.detections import Detections
from ballvision.core.detector import as_bgr
from ballvision.detectors.boxes import clipped, distinct
from ballvision.detectors.crops import Window, cut_crops
from ballvision.detectors.grid import finder_input, fit_within, peaks
from ballvision.detectors.model_card import ModelCard

# The judge gains next to nothing from more pixels than these, or than so many times the finder's.
_LEAST_SIDE, _DETAIL = 960, 1.5


@dataclass(eq=False)
class TwoStageDetector:
    """Finds candidates in a small copy of the frame, then judges each on a sharp crop."""

    path: Path
    name: str
    card: ModelCard
    finder: Callable[[Image], Floats]  # each takes a batch, as docs/model-format.md describes
    judge: Callable[[Image], Floats]
    confidence: float

    @property
    def labels(self) -> tuple[str, ...]:
        return self.card.classes

    @property
    def useful_side(self) -> int:
        """A photo with a longer side than this shows it no more."""
        return max(_LEAST_SIDE, round(_DETAIL * self.card.input_sizes[0]))

    def __repr__(self) -> str:
        return f"TwoStageDetector({self.name!r}, {self.labels}, confidence={self.confidence})"

    def __call__(self, image: Image, /) -> Detections:
        pyramid = [as_bgr(image)]
        for size in self.card.input_sizes:
            pyramid.append(fit_within(pyramid[-1], size))
        candidates = self._candidates(pyramid)
        balls = self._judged(pyramid, candidates) if candidates else []
        kept = distinct((box for _, box, _ in balls), most_iou=0.45, most_inside=0.8)
        if not kept:
            return Detections()
        confidence, boxes, labels = zip(*(balls[row] for row in kept), strict=True)
        return Detections(boxes, confidence, labels)

    def _candidates(self, pyramid: list[Image]) -> list[tuple[float, Box]]:
        """Heat and box, in the frame's pixels."""
        height, width = pyramid[0].shape[:2]
        found = []
        for level in pyramid[1:]:
            grid = self.finder(finder_input(level)[None])[0]
            across, down = width / level.shape[1], height / len(level)
            for heat, box in peaks(grid, self.card.candidate_threshold, self.card.max_candidates):
                scaled = (box[0] * across, box[1] * down, box[2] * across, box[3] * down)
                found.append((heat, clipped(scaled, width, height)))
        found.sort(reverse=True)
        return [found[row] for row in distinct((box for _, box in found), most_iou=0.5)]

    def _judged(
        self, pyramid: list[Image], candidates: list[tuple[float, Box]]
    ) -> list[tuple[float, Box, str]]:
        """Confidence, refined box and label of the candidates that pass, surest first."""
        height, width = pyramid[0].shape[:2]
        windows = [Window.around(box) for _, box in candidates]
        verdicts = self.judge(cut_crops(pyramid, windows))[:, :, 0, 0].tolist()
        balls, weight = [], self.card.heat_weight
        for (heat, _), window, verdict in zip(candidates, windows, verdicts, strict=True):
            chances = verdict[4:]
            confidence = heat**weight * min(sum(chances), 1) ** (1 - weight)
            if confidence >= self.confidence:
                label = self.labels[chances.index(max(chances))]
                balls.append(
                    (confidence, clipped(window.decode(verdict[:4]), width, height), label)
                )
        return sorted(balls, reverse=True)
