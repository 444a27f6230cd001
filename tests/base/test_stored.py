"""Files as earlier versions wrote them. Add one for a new format, and never remake these.

The nets are tiny and untrained, and the timings invented.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest

from ballvision import load
from ballvision.data.folders import open_dataset
from ballvision.data.photos import write_photo
from ballvision.detectors.model_card import ModelCard, WholeFrameCard
from ballvision.evaluation.timing_file import read_timings
from ballvision.labelling.drawings import maker
from ballvision.labelling.sheets import Sheet

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture
def frame():
    """Noise with a red and a green patch. NumPy keeps this older generator's numbers fixed."""
    image = np.random.RandomState(0).randint(0, 60, (64, 96, 3)).astype(np.uint8)
    image[10:30, 20:40, 2], image[30:60, 50:80, 1] = 255, 220
    return image


def test_model_format_1(frame):
    detector = load(STORED / "model-1.onnx")
    assert detector.card == ModelCard(("silver", "black"), (96,), 0.2, 0.1, 2, 0.25)
    balls = detector(frame)
    assert balls.xyxy.ravel() == pytest.approx([63.99, 45.41, 96, 64, 0, 0, 45.4, 16.07], abs=0.05)
    assert balls.confidence == pytest.approx([0.5883, 0.5875], abs=3e-4)
    assert balls.label.tolist() == ["silver", "silver"]


def test_model_format_2(frame):
    detector = load(STORED / "model-2.onnx")
    assert detector.card == WholeFrameCard(("red", "green"), 96, 0.5, "masks")
    balls = detector(frame)
    assert balls.xyxy.tolist() == [[20, 10, 40, 30], [50, 30, 80, 60]]
    assert balls.confidence == pytest.approx([0.9205, 0.8536], abs=3e-4)
    assert balls.label.tolist() == ["red", "green"]


def test_timing_format_1():
    machine = {"file": "timings-1", "board": "An invented board", "threads": 2}
    keys = ("method", "start_up_s", "median_ms", "p95_ms", "peak_mb", "throttled")
    rows = [("rescue", 0.8, 9.5, 11.25, 92.5, True), ("mine.onnx", 0.5, 4, 5, None, False)]
    assert read_timings(STORED / "timings-1.json") == [
        machine | dict(zip(keys, row, strict=True)) for row in rows
    ]


def test_labels_from_the_notebook(tmp_path, frame):
    write_photo(photo := tmp_path / "zone.png", frame)
    shutil.copy(STORED / "labelme.json", tmp_path / "zone.json")
    (sample,) = open_dataset(tmp_path)
    assert sample.truth.xyxy.tolist() == [[20, 10, 40, 30], [50, 30, 80, 50]]
    assert sample.truth.label.tolist() == ["silver", "grün"]
    sheet = Sheet(photo)
    shapes = sheet.content(sheet.snapshot(), (96, 64))["shapes"]
    assert list(map(maker, shapes)) == ["model", "person"]
