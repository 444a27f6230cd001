"""The one result type."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ballvision.core.errors import InputError


@dataclass(frozen=True, eq=False, init=False)
class Detections:
    """Balls in one image, as parallel arrays in that image's pixels.

    The image spans (0, 0) to (width, height), and a box holds the visible part of its ball.
    """

    xyxy: NDArray[np.float32]  # (n, 4): left, top, right, bottom
    confidence: NDArray[np.float32]  # (n,)
    label: NDArray[np.str_]  # (n,)
    mask: NDArray[np.bool_] | None  # (n, height, width), from segmenters only

    def __init__(
        self,
        xyxy: ArrayLike = (),
        confidence: ArrayLike = (),
        label: ArrayLike = (),
        mask: NDArray[np.bool_] | None = None,
    ) -> None:
        boxes = np.asarray(xyxy, np.float32)
        boxes = boxes if boxes.size else boxes.reshape(0, 4)
        scores, names = np.asarray(confidence, np.float32), np.asarray(label, np.str_)
        if boxes.shape[1:] != (4,) or not scores.shape == names.shape == boxes.shape[:1]:
            raise InputError(
                "expected xyxy, confidence and label of shapes (n, 4), (n,) and (n,), "
                f"got {boxes.shape}, {scores.shape} and {names.shape}"
            )
        if mask is not None and (mask.ndim, len(mask)) != (3, len(boxes)):
            raise InputError(f"expected a mask for each of {len(boxes)} boxes, got {mask.shape}")
        object.__setattr__(self, "mask", mask)
        object.__setattr__(self, "xyxy", boxes)
        object.__setattr__(self, "confidence", scores)
        object.__setattr__(self, "label", names)

    @classmethod
    def certain(cls, xyxy: ArrayLike, label: Sequence[str] | NDArray[np.str_]) -> "Detections":
        """Labels, as opposed to a detector's guesses."""
        return cls(xyxy, np.ones(len(label)), label)

    @property
    def center(self) -> NDArray[np.float32]:
        """(n, 2): x and y."""
        return (self.xyxy[:, :2] + self.xyxy[:, 2:]) / np.float32(2)

    @property
    def radius(self) -> NDArray[np.float32]:
        """(n,): half the box's longer side, which a partly hidden ball keeps."""
        return (self.xyxy[:, 2:] - self.xyxy[:, :2]).max(axis=1) / np.float32(2)

    def __len__(self) -> int:
        return len(self.xyxy)

    def __getitem__(self, keep: int | slice | Sequence[int] | NDArray[Any]) -> "Detections":
        """Select as in NumPy. One index gives a Detections of one ball."""
        rows = np.atleast_1d(np.arange(len(self))[keep])
        mask = None if self.mask is None else self.mask[rows]
        return Detections(self.xyxy[rows], self.confidence[rows], self.label[rows], mask)

    def records(self) -> list[dict[str, Any]]:
        """One dictionary of plain values for each ball, ready for JSON."""
        columns = zip(self.label, self.confidence, self.xyxy, self.center, self.radius, strict=True)
        return [
            {
                "label": str(label),
                "confidence": round(float(confidence), 4),
                "xyxy": [round(value, 2) for value in box.tolist()],
                "center": [round(value, 2) for value in center.tolist()],
                "radius": round(float(radius), 2),
            }
            for label, confidence, box, center, radius in columns
        ]
