"""Train YOLO26n from scratch for a given time. Runs in Ultralytics' own environment.

It reads a job as JSON and writes, for each of the job's photos, its detections.
"""

import json
import sys
from importlib.metadata import version
from pathlib import Path

import torch
from ultralytics import YOLO
from ultralytics.engine import trainer


def main(job_file: Path) -> None:
    job = json.loads(job_file.read_text())
    model = YOLO("yolo26n.yaml")
    # Ultralytics sets a thread count of its own as it starts.
    model.add_callback("on_train_start", lambda _: torch.set_num_threads(job["threads"]))
    if torch.cpu._is_avx512_bf16_supported():  # ours uses it, and Ultralytics only on CUDA
        trainer.autocast = lambda *_, **__: torch.autocast("cpu", torch.bfloat16)
    model.train(
        data=job["data"],
        imgsz=job["size"],
        time=job["minutes"] / 60,
        project=str(job_file.parent),
        pretrained=False,
        cache="ram",
        device="cpu",
        plots=False,
        # Its defaults suit thousands of photos: they would step once an epoch here, and give up
        # before the time is over.
        nbs=16,
        patience=0,
    )
    found = {}
    for photo in job["photos"]:
        boxes = model.predict(photo, imgsz=job["size"], conf=0.001, verbose=False)[0].boxes
        labels = [model.names[int(each)] for each in boxes.cls]
        found[photo] = [boxes.xyxy.tolist(), boxes.conf.tolist(), labels]
    epochs = len(model.trainer.csv.read_text().splitlines()) - 1
    result = {"found": found, "epochs": epochs, "version": version("ultralytics")}
    job_file.with_name("found.json").write_text(json.dumps(result))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
