import numpy as np
import pytest

from ballvision.augmentation.paste import cutouts, decoy, partly_hidden, paste, rolled
from ballvision.augmentation.staging import RADIUS, free_spots, pasted_scene
from ballvision.core.camera import Camera
from ballvision.core.detections import Detections
from ballvision.core.errors import InputError
from ballvision.scenes import places
from ballvision.scenes.render import render
from ballvision.scenes.scene import Ball, Floor, Material, Panel, Scene
from ballvision.scenes.sensor import Sensor


def cut(color=(255, 0, 255), box=(10, 10, 50, 40), label="ball"):
    (ball,) = cutouts(np.full((60, 60, 3), color, np.uint8), Detections.certain([box], [label]))
    return ball


def test_only_whole_balls_are_cut_out():
    boxes = {
        "whole": (10, 10, 40, 40),
        "stretched": (50, 10, 78, 50),
        "left edge": (0, 60, 30, 90),
        "bottom edge": (100, 70, 130, 100),
        "front": (100, 10, 130, 40),
        "behind": (125, 20, 155, 50),
        "tiny": (60, 70, 66, 76),
        "half hidden": (150, 70, 190, 90),
        "point": (90, 60, 90, 60),
    }
    image = np.random.default_rng(0).integers(0, 255, (100, 200, 3), np.uint8)
    found = cutouts(image, Detections.certain(list(boxes.values()), list(boxes)))
    assert [each.label for each in found] == ["whole", "stretched"]
    assert np.array_equal(found[0].patch, image[10:40, 10:40])
    assert not np.shares_memory(found[0].patch, image)
    assert found[0].alpha[0, 0] == 0 < found[0].alpha[0, 15] < 1 == found[0].alpha[15, 15]


def test_the_box_is_where_the_ball_went():
    rng, ball, outside = np.random.default_rng(0), cut(), 0
    for _ in range(150):
        image = np.zeros((80, 100, 3), np.uint8)
        center, size = rng.uniform(-25, 115, 2), rng.uniform(8, 70)
        box = paste(rng, image, ball, center, size)
        half = np.array([size, size * 0.75]) / 2
        asked = np.concatenate([center - half, center + half]).clip(0, [100, 80] * 2)
        assert box == pytest.approx(asked, abs=1)
        left, top, right, bottom = box.astype(int)
        outside += left == right or top == bottom
        rows, columns = np.indices((80, 100)) + 0.5
        core = np.hypot((columns - center[0]) / half[0], (rows - center[1]) / half[1]) < 0.6
        assert (image[core][:, 0] > 200).all()
        image[top:bottom, left:right] = 0
        assert not image.any()
    assert outside
    assert np.array_equal(ball.patch, cut().patch) and np.array_equal(ball.alpha, cut().alpha)


def test_rolling_turns_the_pattern_within_a_stretched_outline():
    ball = cut(color=(0, 0, 0))
    ball.patch[:, 20:] = 255
    turned = rolled(ball, 90)
    assert turned.patch.shape == ball.patch.shape
    assert (turned.patch[:13] == 255).all() and not turned.patch[17:].any()


def test_a_partly_hidden_ball_keeps_half_and_gets_a_tight_box():
    rng, ball = np.random.default_rng(0), cut()
    for _ in range(50):
        part = partly_hidden(rng, ball)
        assert 0.48 < part.alpha.sum() / ball.alpha.sum() < 0.92
        assert part.alpha.any(axis=0).all() and part.alpha.any(axis=1).all()
        assert part.patch.shape[:2] == part.alpha.shape


def test_a_decoy_has_the_balls_surface_and_another_outline():
    rng, image = np.random.default_rng(0), np.zeros((60, 60, 3), np.uint8)
    image[np.hypot(*(np.indices((60, 60)) - 29.5)) <= 20.5] = (255, 0, 255)
    (ball,) = cutouts(image, Detections.certain([(10, 10, 50, 50)], ["ball"]))
    for _ in range(50):
        fake = decoy(rng, ball)
        assert fake.patch.shape == ball.patch.shape and (fake.patch == (255, 0, 255)).all()
        overlap = (
            np.minimum(fake.alpha, ball.alpha).sum() / np.maximum(fake.alpha, ball.alpha).sum()
        )
        assert 0 < overlap < 0.9


@pytest.mark.parametrize("chance", [0, 1])
def test_a_shadow_falls_only_below(chance):
    image = np.full((100, 100, 3), 200, np.uint8)
    paste(np.random.default_rng(0), image, cut(), (50, 50), 40, shadow_chance=chance)
    assert (image[:35] == 200).all()
    assert (image[65:].min() < 190) == bool(chance)


@pytest.mark.parametrize("place", ["rescue", "court", "field", "clutter"])
def test_pasted_scenes_label_what_was_pasted(place):
    balls = [cut(label="magenta"), cut((0, 255, 0), (10, 10, 40, 50), "green")]
    rng, total = np.random.default_rng(1), 0
    for _ in range(3):
        picture = pasted_scene(rng, balls, place, (200, 150))
        blue, green, red = np.moveaxis(picture.image.astype(int), 2, 0)
        painted = {"magenta": np.minimum(blue, red) - green, "green": green - np.maximum(blue, red)}
        for label, mask in zip(picture.truth.label, picture.masks, strict=True):
            assert (painted[label][mask] > 60).mean() > 0.8
        total += len(picture.truth)
    assert 6 <= total <= 9


def test_a_rendered_ball_on_each_spot_would_be_in_full_view_and_that_size():
    rng = np.random.default_rng(0)
    grey, camera = np.full((8, 8, 3), 150, np.uint8), Camera(320, 240, 0.6, (0, 0, 0.15), tilt=0.25)
    wall = np.array([[0.4, 0, 0], [0.4, 1, 0], [0.4, 1, 0.3], [0.4, 0, 0.3]])
    stage = (grey, places.lighting(rng, 2), Floor(grey, 1, 0.7), [Panel(wall, np.ones(3, "f4"))])
    spots = np.array(list(free_spots(rng, Scene(*stage), camera)))
    centers = [camera.floor_point(*(box[:2] + box[2:]) / 2, RADIUS) for box in spots]
    assert len(spots) > 3 and max(center[0] for center in centers) < 0.7 + 4 * RADIUS
    balls = [Ball("ball", each, RADIUS, Material(np.ones(3, "f4"))) for each in centers]
    shot = render(Scene(*stage, balls=balls), camera, Sensor(), rng)
    assert len(shot.truth) == len(spots) and shot.visible.min() > 0.95
    assert shot.truth.xyxy == pytest.approx(spots, abs=2.5)


def test_what_cannot_be_pasted_is_refused():
    rng, image = np.random.default_rng(0), np.zeros((20, 20, 3), np.uint8)
    with pytest.raises(InputError, match="size above 0"):
        paste(rng, image, cut(), (5, 5), 0)
    with pytest.raises(InputError, match="no ball to paste"):
        pasted_scene(rng, [])
    with pytest.raises(InputError, match="unknown place"):
        pasted_scene(rng, [cut()], "moon")
