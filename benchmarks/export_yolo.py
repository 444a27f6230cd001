"""Export YOLO26n as its users do, and in int8. Runs in Ultralytics' own environment."""

import json
import os
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
from onnxruntime import quantization
from ultralytics import YOLO

SIZES = ((320, 256), (640, 480))


class Noise(quantization.CalibrationDataReader):
    """The peer is only timed, and int8 arithmetic takes as long whatever its scales are."""

    def __init__(self, width: int, height: int) -> None:
        pixels = np.random.default_rng(0).random((1, 3, height, width), np.float32)
        self._batches = iter([{"images": pixels}])

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._batches, None)


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    for width, height in SIZES:
        # Built from its description, with random weights: the same layers, and no download.
        exported = Path(YOLO("yolo26n.yaml").export(format="onnx", imgsz=(height, width)))
        quantization.quantize_static(
            exported.replace(f"{width}x{height}.onnx"),
            f"{width}x{height}-int8.onnx",
            Noise(width, height),
            per_channel=True,
            activation_type=quantization.QuantType.QUInt8,
        )
    Path("version.json").write_text(json.dumps(version("ultralytics")))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
