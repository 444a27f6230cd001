"""The real photos that shipped weights may learn from."""

from pathlib import Path

from ballvision.core.arrays import Image
from ballvision.core.dataset import ANY_BALL
from ballvision.data.classes import class_names, match_classes, relabel
from ballvision.data.download import SETS_IN_SHIPPED_WEIGHTS
from ballvision.data.folders import open_dataset
from ballvision.scenes.balls import LABELS
from ballvision.training.examples import Example, example_of

# Each photo counts this many times, so that the large sets from one camera do not drown the small,
# varied ones.
REPEATS = {"soccer-omni": 2, "no-ball": 16}


def allowed_photos(datasets: Path) -> list[Example]:
    examples = []
    for name in SETS_IN_SHIPPED_WEIGHTS:
        dataset = open_dataset(datasets / name, "train")
        mapping = match_classes(class_names(dataset), LABELS)
        mapping |= {each: "soccer" for each, label in mapping.items() if label == ANY_BALL}
        for sample in relabel(dataset, mapping):
            examples += [example_of(sample.image(), sample.truth)] * REPEATS.get(name, 1)
    return examples


def without_balls(examples: list[Example]) -> list[Image]:
    """Of each photo, the largest strip that lies to one side of all its balls."""
    strips = []
    for example in examples:
        image = example.image
        if len(example.boxes):
            left, top = (example.boxes[:, :2].min(axis=0) - 8).clip(0).astype(int)
            right, bottom = (example.boxes[:, 2:].max(axis=0) + 8).astype(int)
            sides = (image[:top], image[bottom:], image[:, :left], image[:, right:])
            image = max(sides, key=lambda side: side.size)
        if min(image.shape[:2]) >= 160:
            strips.append(image)
    return strips
