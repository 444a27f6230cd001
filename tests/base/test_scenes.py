import math
from dataclasses import replace

import numpy as np
import pytest

from ballvision.core.camera import Camera
from ballvision.scenes.lookalikes import wall
from ballvision.scenes.render import render
from ballvision.scenes.sampling import USUAL_LABELS, random_rendering, rendering_over
from ballvision.scenes.scene import Ball, Floor, Light, Lighting, Material, Panel, Scene
from ballvision.scenes.sensor import Sensor

CAMERA = Camera(320, 240, math.pi / 2, (0, 0, 0.1))
BLACK = np.zeros((4, 4, 3), np.uint8)
OVERHEAD = Light(np.array([0, 0, 1], np.float32), np.full(3, 0.5, np.float32), 0.1)
DARK_ROOM = Scene(
    BLACK,
    Lighting(np.full(3, 0.5, np.float32), [OVERHEAD], np.ones((4, 4), np.float32), 1),
    Floor(BLACK, 1, 5),
)


def glowing_ball(x, y, radius=0.1):
    ball = Ball("silver", np.array([x, y, 0.1]), radius, Material(np.ones(3, np.float32), glow=1))
    return replace(DARK_ROOM, balls=[ball])


def shot(scene):
    return render(scene, CAMERA, Sensor(), np.random.default_rng(0))


def test_a_centred_ball_has_the_size_that_geometry_gives():
    truth = shot(glowing_ball(0.5, 0)).truth
    assert truth.center[0] == pytest.approx([160, 120], abs=0.01)
    assert truth.radius[0] == pytest.approx(160 * math.tan(math.asin(0.2)), abs=0.1)


@pytest.mark.parametrize(("x", "y"), [(0.5, 0.2), (0.5, 0.5), (3, -1), (0.115, 0)])
def test_the_box_holds_exactly_the_balls_pixels(x, y):
    rendering = shot(glowing_ball(x, y))
    rows, columns = np.nonzero(rendering.image[..., 0] > 215)
    drawn = [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]
    assert rendering.truth.xyxy[0] == pytest.approx(drawn, abs=1)


def test_a_wall_hides_the_part_of_a_ball_behind_it():
    def behind(start):
        corners = wall(np.array([0.3, start]), np.array([0.3, 1]), 1)
        return shot(replace(glowing_ball(0.5, 0), panels=[Panel(corners, np.zeros(3, np.float32))]))

    half = behind(0)
    assert half.visible[0] == pytest.approx(0.5, abs=0.03)
    assert half.truth.xyxy[0, 0] == pytest.approx(160, abs=1)
    assert len(behind(-1).truth) == 0


def test_a_ball_behind_the_camera_is_not_labelled():
    assert len(shot(glowing_ball(-0.5, 0)).truth) == 0


@pytest.mark.parametrize("place", USUAL_LABELS)
def test_the_seed_fixes_the_shot(place):
    first, again, other = (
        random_rendering(np.random.default_rng(s), place, (97, 61)) for s in (3, 3, 4)
    )
    assert first.image.shape == (61, 97, 3)
    assert np.array_equal(first.image, again.image)
    assert np.array_equal(first.truth.xyxy, again.truth.xyxy)
    assert not np.array_equal(first.image, other.image)


@pytest.mark.filterwarnings("error")
def test_random_shots_cover_every_label_and_size():
    rng = np.random.default_rng(0)
    shots = [random_rendering(rng, place, (160, 120)) for place in USUAL_LABELS for _ in range(40)]
    shots += [rendering_over(rng, each.image) for each in shots[:10]]
    boxes = np.vstack([each.truth.xyxy for each in shots])
    sizes = (boxes[:, 2:] - boxes[:, :2]).max(axis=1)
    assert {label for each in shots for label in each.truth.label} == {
        "silver",
        "black",
        "tennis",
        "soccer",
    }
    assert (boxes >= 0).all() and (boxes[:, 2:] <= (160, 120)).all()
    assert 0 < sizes.min() < 6 and sizes.max() >= 120


@pytest.mark.filterwarnings("error")
def test_hard_shots_hide_more_of_their_balls():
    hidden_share = {}
    for hard in (False, True):
        rng = np.random.default_rng(0)
        shots = [
            random_rendering(rng, place, (96, 72), hard=hard) for place in [*USUAL_LABELS] * 50
        ]
        boxes = np.vstack([each.truth.xyxy for each in shots])
        assert (boxes >= 0).all() and (boxes[:, 2:] <= (96, 72)).all()
        hidden_share[hard] = np.mean(np.concatenate([each.visible for each in shots]) < 0.7)
    assert hidden_share[True] > hidden_share[False] + 0.05
