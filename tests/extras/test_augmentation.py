"""Boxes and masks follow the pixels. Each ball has a colour of its own, so pixels can be traced."""

import os
import subprocess
import sys
from copy import deepcopy
from dataclasses import replace

import cv2
import numpy as np
import pytest

from ballvision.augmentation.keca import TEST_AUG, TRAINING, Augmentation
from ballvision.augmentation.mosaic import mosaic
from ballvision.augmentation.picture import Picture
from ballvision.augmentation.sets import PictureSet, open_pictures, rendered_pictures
from ballvision.core.detections import Detections
from ballvision.core.errors import InputError
from ballvision.data.labels import Shape
from ballvision.evaluation.scores import run, score

COLORS = {"blue": (230, 30, 30), "green": (30, 230, 30), "red": (30, 30, 230)}


def painted(seed, labels=tuple(COLORS), size=(180, 120)):
    rng = np.random.default_rng(seed)
    rows, columns = np.indices(size[::-1])
    image = np.full((*size[::-1], 3), 100, np.uint8)
    masks = np.zeros((len(labels), *size[::-1]), bool)
    for number, label in enumerate(labels):
        x, y = 30 + 60 * number + rng.uniform(-8, 8), rng.uniform(5, size[1] - 5)
        masks[number] = np.hypot(columns - x, rows - y) < rng.uniform(10, 20)
        image[masks[number]] = COLORS[label]
    return Picture.from_masks(image, masks, labels)


def grown(mask, pixels):
    return cv2.dilate(mask.astype(np.uint8), np.ones((2 * pixels + 1,) * 2)) > 0


def assert_labels_follow(picture, slack=1):
    """Where a ball's colour is, its mask is, and the other way round."""
    lead = picture.image - np.median(picture.image, axis=2, keepdims=True)
    for channel, label in enumerate(COLORS):
        mask = picture.masks[picture.truth.label == label].any(axis=0)
        assert not ((lead[..., channel] > 90) & ~grown(mask, slack)).any()
        assert (lead[..., channel][~grown(~mask, slack)] > 50).all()
    for box, mask in zip(picture.truth.xyxy, picture.masks, strict=True):
        rows, columns = np.nonzero(mask)
        assert box.tolist() == [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]


def same(first, second):
    return all(
        np.array_equal(*pair)
        for pair in zip(
            *((p.image, p.masks, p.truth.xyxy, p.truth.label) for p in (first, second)), strict=True
        )
    )


def four_up(rng, picture):
    others = [painted(1, ["red"], (60, 90)), painted(2, []), painted(3, ["green", "blue"])]
    pictures = [picture, *others]
    return mosaic(rng, [pictures[n] for n in rng.permutation(4)], (200, 150), (0.5, 1.5))


TRANSFORMS = {
    "mirror": Augmentation(mirror=True, chance=1),
    "rotation": Augmentation(rotation_deg=90, chance=1),
    "distortion": Augmentation(distortion=0.8, chance=1),
    "luminance": Augmentation(luminance=0.2, chance=1),
    "training": TRAINING,
    "test aug": TEST_AUG,
    "mosaic": four_up,
}
each_transform = pytest.mark.parametrize("name", TRANSFORMS)


@each_transform
def test_boxes_and_masks_follow(name):
    changed = 0
    for seed in range(15):
        before = painted(seed)
        after = TRANSFORMS[name](np.random.default_rng(seed), before)
        assert_labels_follow(after, slack=3 if name == "test aug" else 1)
        changed += not np.array_equal(before.image, after.image)
    assert changed >= 10


@pytest.mark.parametrize("transform", [*TRANSFORMS.values(), replace(TRAINING, chance=0)])
def test_the_input_is_neither_changed_nor_shared(transform):
    for seed in range(8):
        picture = painted(seed)
        after = transform(np.random.default_rng(seed), picture)
        after.image[:], after.masks[:], after.truth.xyxy[:] = 0, False, 0
        assert same(picture, painted(seed))


@each_transform
def test_the_generator_alone_decides(name):
    first, second = (TRANSFORMS[name](np.random.default_rng(5), painted(0)) for _ in range(2))
    assert same(first, second)


@pytest.mark.parametrize("labels", [[], ["red"]])
def test_a_picture_needs_no_more_balls_than_it_has(labels):
    after = replace(TEST_AUG, chance=1, rotation_deg=5)(
        np.random.default_rng(0), painted(0, labels)
    )
    assert after.truth.label.tolist() == labels
    assert after.masks.shape == (len(labels), 120, 180)
    assert after.foreground.any() == bool(labels)


def test_a_turned_ball_keeps_its_size_or_leaves_with_its_label():
    truth = Detections.certain([[0, 0, 8, 8], [70, 40, 110, 80]], ["corner", "middle"])
    picture = Picture.from_boxes(np.zeros((120, 180, 3), np.uint8), truth)
    turned = [TRANSFORMS["rotation"](np.random.default_rng(n), picture).truth for n in range(10)]
    assert any(each.label.tolist() == ["middle"] for each in turned)
    assert all(abs(each.radius[-1] - 20) <= 1 for each in turned)


def test_the_steps_of_training_run_independently():
    picture, rng = painted(0, ["red"]), np.random.default_rng(0)
    pipeline = replace(TRAINING, rotation_deg=0, distortion=0)
    results = [pipeline(rng, picture) for _ in range(30)]
    seen = {(each.truth.center[0, 0] > 90, each.image[0, 90, 0] != 100) for each in results}
    assert len(seen) == 4


def grain_and_softness(pipeline, seed):
    """The deviation on a flat patch, and how many pixels an edge takes."""
    image = np.full((128, 128, 3), 100, np.uint8)  # far from black and white, which clip noise
    image[64:] = 150
    after = pipeline(np.random.default_rng(seed), Picture.from_boxes(image, Detections())).image
    profile = after[54:74, 40:88].mean(axis=(1, 2))
    share = (profile - profile[0]) / (profile[-1] - profile[0])
    return after[40:54, 54:74].std(), ((share > 0.1) & (share < 0.9)).sum()


@pytest.mark.parametrize("seed", range(8))
def test_only_test_aug_has_noise_and_blur(seed):
    # Unturned, so that the edge can be found.
    grain, softness = grain_and_softness(replace(TRAINING, rotation_deg=0), seed)
    assert grain == 0 and softness <= 1
    grain, softness = grain_and_softness(replace(TEST_AUG, rotation_deg=0), seed)
    assert 2.5 < grain < 7.1  # albumentations rounds each pixel's noise towards zero
    assert softness >= 2


def test_importing_albumentations_calls_nobody():
    script = """
import sys
def refuse(event, arguments):
    if event in ("urllib.Request", "socket.getaddrinfo", "socket.connect"):
        raise SystemExit(event)
sys.addaudithook(refuse)
sys.modules["torch"] = None  # albumentations would import it, slowly
import ballvision.augmentation.keca
"""
    environment = {k: v for k, v in os.environ.items() if k != "NO_ALBUMENTATIONS_UPDATE"}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True, timeout=120)


def painted_set():
    return PictureSet((f"{n}.png", lambda: painted(0)) for n in range(5))


def test_test_aug_depends_only_on_seed_and_name():
    forwards = [painted_set().augmented(TEST_AUG, 1).picture(n) for n in range(5)]
    backwards = painted_set()[::-1].augmented(TEST_AUG, 1)
    for index in (3, 0, 4, 3, 1):
        assert same(backwards.picture(index), forwards[4 - index])
    assert not same(forwards[0], forwards[1])
    assert not same(forwards[0], painted_set().augmented(TEST_AUG, 2).picture(0))


def test_test_aug_is_scored_as_a_dataset():
    dataset = painted_set().augmented(TEST_AUG, 1)
    samples = list(dataset)
    samples[-1].image()[:] = 0
    for index, sample in enumerate(samples):
        assert np.array_equal(sample.image(), dataset.picture(index).image)

    def by_color(image):
        lead = np.moveaxis(image - np.median(image, axis=2, keepdims=True), 2, 0)
        return Picture.from_masks(image, lead > 90, list(COLORS)).truth

    assert score(run(by_color, dataset)).counts.f1 > 0.9


def test_a_mask_is_the_outline_or_else_the_ellipse():
    shapes = [
        Shape.polygon("outline", [(10, 10), (50, 10), (10, 50)]),
        Shape("box", (60, 10, 100, 30)),
        Shape("speck", (5.4, 55.4, 6.5, 56.5)),
    ]
    picture = Picture.from_shapes(np.zeros((60, 100, 3), np.uint8), shapes)
    triangle, ellipse, speck = picture.masks
    assert triangle[11, 11] and not triangle[35, 35]
    assert triangle.sum() == pytest.approx(800, rel=0.04)
    assert ellipse.sum() == pytest.approx(np.pi * 200, rel=0.03)
    assert cv2.boundingRect(ellipse.astype(np.uint8)) == (60, 10, 40, 20)
    assert speck.any()


def test_a_folder_gives_its_outlines_and_chosen_classes(tmp_path):
    for split in ("train", "test"):
        for kind in ("images", "labels"):
            (tmp_path / split / kind).mkdir(parents=True)
        cv2.imwrite(str(tmp_path / split / "images/a.png"), painted(len(split)).image)
        lines = "0 0.1 0.1 0.5 0.1 0.1 0.5\n1 0.6 0.6 0.9 0.6 0.9 0.9\n"
        (tmp_path / split / "labels/a.txt").write_text(lines)
    (tmp_path / "classes.txt").write_text("ball\nrobot\n")
    test = open_pictures(tmp_path, "test", {"ball": "silver"})
    assert [sample.name for sample in test] == ["test/images/a.png"]
    assert test[0].truth.label.tolist() == ["silver"]
    assert test.picture(0).masks.sum() == pytest.approx(72 * 48 / 2, rel=0.03)
    assert len(open_pictures(tmp_path).picture(1).truth) == 2


def test_rendered_masks_fill_their_boxes():
    scenes = rendered_pictures(np.random.default_rng(0), 6, size=(160, 120))
    pictures = [scenes.picture(n) for n in range(6)]
    assert sum(len(each.truth) for each in pictures) > 5
    for each in pictures:
        tight = Picture.from_masks(each.image, each.masks, each.truth.label)
        assert tight.truth.xyxy == pytest.approx(each.truth.xyxy, abs=1.01)
        assert each.masks.sum(axis=0).max() <= 1  # a hidden part is in no mask
    untouched = deepcopy(pictures[0])
    pictures[0].image[:] = 0
    assert same(scenes.picture(0), untouched)


def test_what_cannot_work_is_refused():
    image = np.zeros((20, 20, 3), np.uint8)
    with pytest.raises(InputError, match="by a point"):
        Picture.from_boxes(image, Detections.certain([[5, 5, 5, 5]], ["ball"]))
    with pytest.raises(InputError, match="masks of shape"):
        Picture(image, Detections(), np.zeros((1, 20, 20), bool))
    with pytest.raises(InputError, match="4 pictures"):
        mosaic(np.random.default_rng(0), [painted(0)])
