"""`record FOLDER` renders scenes and stores their balls. `check FOLDER` must find the same."""

import json
import platform
import sys
from pathlib import Path

import numpy as np

import ballvision
from ballvision.core.geometry import box_iou
from ballvision.data.photos import write_photo
from ballvision.scenes.sampling import random_rendering

PLACES = {"rescue": "rescue", "tennis": "court", "soccer": "field"}
SCENES, LEAST_IOU = 8, 0.9

action, folder = sys.argv[1], Path(sys.argv[2])
overlaps = []
for preset, place in PLACES.items():
    detector = ballvision.load(preset)
    for number in range(SCENES):
        photo = folder / f"{preset}-{number}.png"
        if action == "record":
            write_photo(photo, random_rendering(np.random.default_rng(number), place).image)
        balls = detector(ballvision.read_photo(photo))
        if action == "record":
            photo.with_suffix(".json").write_text(json.dumps(balls.records()))
        stored = json.loads(photo.with_suffix(".json").read_text())
        assert sorted(balls.label) == sorted(ball["label"] for ball in stored), photo
        boxes = np.reshape([ball["xyxy"] for ball in stored], (-1, 4))
        overlaps += box_iou(balls.xyxy, boxes).max(axis=1, initial=0).tolist()
where = f"{platform.machine()}, NumPy {np.__version__}"
print(f"{where}: {len(overlaps)} balls, with a least IoU of {min(overlaps):.3f}")
assert min(overlaps) >= LEAST_IOU
