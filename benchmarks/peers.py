"""What our users would run otherwise, from frame to boxes and with no time wasted."""

from pathlib import Path

import cv2
import numpy as np

from ballvision.core.arrays import Floats, Image
from ballvision.core.geometry import boxes_around
from ballvision.detectors.grid import fit_within
from ballvision.detectors.onnx import open_session


class Yolo:
    def __init__(self, path: Path, threads: int) -> None:
        self._session = open_session(path, threads)
        self._height, self._width = self._session.get_inputs()[0].shape[2:]

    def __call__(self, frame: Image) -> Floats:
        small = fit_within(frame, self._width)
        padded = cv2.copyMakeBorder(small, 0, self._height - len(small), 0, 0, cv2.BORDER_CONSTANT)
        blob = cv2.dnn.blobFromImage(padded, 1 / 255, swapRB=True)
        output, scale = self._session.run(None, {"images": blob})[0][0], len(frame) / len(small)
        if output.shape[1] == 6:  # some releases export the head that needs no NMS
            return output[output[:, 4] > 0.25, :4] * scale
        scores = output[4:].max(axis=0)
        rows = output[:4, scores > 0.25].T
        boxes = boxes_around(rows[:, :2], rows[:, 2:])
        kept = cv2.dnn.NMSBoxes(
            np.hstack([boxes[:, :2], rows[:, 2:]]), scores[scores > 0.25], 0.25, 0.7
        )
        return boxes[list(kept)] * scale


def hough(frame: Image) -> Floats | None:
    """Keča et al.'s setting 50-40-50, with its lengths scaled from their 800-pixel photos."""
    scale = max(frame.shape) / 800
    return cv2.HoughCircles(
        cv2.medianBlur(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), 5),  # else texture costs minutes
        cv2.HOUGH_GRADIENT,
        dp=1.2,
        minDist=50 * scale,
        param1=50,
        param2=40,
        minRadius=round(25 * scale),
        maxRadius=round(300 * scale),
    )
