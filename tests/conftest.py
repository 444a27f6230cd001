import json
import subprocess
import sys

import cv2
import numpy as np
import pytest
from hypothesis import settings

from ballvision.core.camera import Camera
from ballvision.data.formats import labelme
from ballvision.data.labels import LabelledPhoto, Shape
from ballvision.data.photos import write_photo
from ballvision.scenes import places
from ballvision.scenes.balls import ball_material
from ballvision.scenes.render import render
from ballvision.scenes.scene import Ball, Scene
from ballvision.scenes.sensor import Sensor

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shoot():
    """Render these balls side by side on a plain floor."""

    def shot(*labels, size=(640, 480), seed=1, distance=0.3, sideways=0.0, materials=None):
        rng = np.random.default_rng(seed)
        floor = places.Floor(np.full((8, 8, 3), 190, np.uint8), 1.0, 3.0)
        materials = materials or [ball_material(rng, label) for label in labels]
        offsets = sideways + 0.07 * (np.arange(len(labels)) - (len(labels) - 1) / 2)
        balls = [
            Ball(label, np.array([distance, -offset, 0.023]), 0.023, material)
            for label, offset, material in zip(labels, offsets, materials, strict=True)
        ]
        backdrop = np.full((8, 8, 3), 120, np.uint8)
        scene = Scene(backdrop, places.lighting(rng, 2, even=True), floor, balls=balls)
        camera = Camera(*size, 1.1, (0, 0, 0.1), tilt=np.arctan2(0.077, distance))
        return render(scene, camera, Sensor(blur=0.5, noise=1), rng)

    return shot


@pytest.fixture(scope="session")
def victims(shoot):
    return shoot("silver", "black")


@pytest.fixture
def photo(tmp_path, victims):
    cv2.imwrite(str(tmp_path / "clean.png"), victims.image)
    return tmp_path / "clean.png"


@pytest.fixture
def cli(tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "ballvision", *map(str, arguments)]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert "Traceback" not in result.stderr
        if "--json" in arguments:
            result.lines = [json.loads(line) for line in result.stdout.splitlines()]
        return result

    return run


@pytest.fixture(scope="session")
def plain_photos(tmp_path_factory, shoot):
    """Of a ball so near that seconds of training can learn it."""
    folder, photos = tmp_path_factory.mktemp("plain"), []
    for seed in range(10):
        shot = shoot(
            "tennis", size=(320, 240), seed=seed, sideways=0.01 * (seed - 5), distance=0.17
        )
        write_photo(path := folder / f"{seed}.jpg", shot.image)
        shapes = [Shape("mine", tuple(shot.truth.xyxy[0].tolist()))]
        photos.append(LabelledPhoto(path, path.name, (320, 240), shapes, "", ""))
    labelme.write(folder, photos, ["mine"])
    return folder
