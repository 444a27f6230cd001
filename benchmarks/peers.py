"""YOLO26n as our users would run it, from frame to boxes and with no time wasted."""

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
