"""Time Ultralytics' `predict` on a folder, once it is warm. Runs in its own environment."""

import json
import os
import sys
import time
from pathlib import Path

os.environ |= {"YOLO_OFFLINE": "true", "YOLO_AUTOINSTALL": "false"}

import torch
from ultralytics import YOLO


def main(folder: Path) -> None:
    model = YOLO("yolo26n.yaml")  # random weights, as in export_yolo.py
    model.predict(next(folder.iterdir()), device="cpu", verbose=False)
    torch.set_num_threads(os.cpu_count() or 1)  # it would leave a core idle
    started = time.perf_counter()
    for _ in model.predict(folder, device="cpu", stream=True, verbose=False):
        pass
    print(json.dumps({"seconds": time.perf_counter() - started}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
