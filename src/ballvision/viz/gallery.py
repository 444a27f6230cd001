"""Grids of pictures with their boxes and masks."""

import math
from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from ballvision.augmentation.paste import Cutout
from ballvision.augmentation.picture import Picture
from ballvision.core.arrays import Image
from ballvision.core.detections import Detections

WIDTH_INCHES = 12
CLOSE_UP_PX = 96
BOX_COLOR, MASK_BGR = "#00e5ff", np.array([160, 47, 255])


def pictures(
    shown: Mapping[str, Picture] | Sequence[Picture], columns: int = 4, masks: bool = True
) -> None:
    """Each picture with its boxes in cyan and its masks in pink. A mapping's keys are titles."""
    titled = list(shown.items()) if isinstance(shown, Mapping) else [("", each) for each in shown]
    images = [(title, _tinted(each) if masks else each.image) for title, each in titled]
    for axes, (_, picture) in zip(_grid(images, columns), titled, strict=True):
        _draw_boxes(axes, picture.truth)


def close_ups(shown: Mapping[str, Picture], columns: int = 4) -> None:
    """The pixels around each picture's most central ball, where noise and blur can be seen."""
    _grid([(title, _close_up(each)) for title, each in shown.items()], columns)


def cutouts(shown: Sequence[Cutout], columns: int = 8) -> None:
    """Each on a chequerboard, which shows through wherever it is transparent."""
    titled = []
    for each in shown:
        rows, across = np.indices(each.alpha.shape) * 8 // max(each.alpha.shape)
        board, alpha = 200 + 55 * ((rows + across) % 2)[..., None], each.alpha[..., None]
        titled.append((each.label, (each.patch * alpha + board * (1 - alpha)).astype(np.uint8)))
    _grid(titled, columns)


def _tinted(picture: Picture) -> Image:
    image, cover = picture.image.copy(), picture.foreground
    image[cover] = 0.6 * image[cover] + 0.4 * MASK_BGR
    return image


def _close_up(picture: Picture) -> Image:
    size = np.array(picture.image.shape[1::-1])
    side, middle = min(CLOSE_UP_PX, *size), size / 2
    center = min(picture.truth.center, key=lambda each: math.dist(each, middle), default=middle)
    left, top = (center - side / 2).clip(0, size - side).astype(int).tolist()
    return picture.image[top : top + side, left : left + side]


def _grid(titled: Sequence[tuple[str, Image]], columns: int) -> list[Axes]:
    if not titled:
        return []
    rows = math.ceil(len(titled) / columns)
    tallest = max(image.shape[0] / image.shape[1] for _, image in titled)
    height = rows * (WIDTH_INCHES / columns * tallest + 0.3 * any(title for title, _ in titled))
    figure = plt.figure(figsize=(WIDTH_INCHES, height), layout="constrained")
    for number, (title, image) in enumerate(titled, 1):
        axes = figure.add_subplot(rows, columns, number)
        # Boxes put (0, 0) at a pixel's corner; Matplotlib would put it at the pixel's middle.
        axes.imshow(image[..., ::-1], extent=(0, image.shape[1], len(image), 0))
        axes.set_title(title, fontsize=11, parse_math=False)
        axes.axis("off")
    return figure.axes


def _draw_boxes(axes: Axes, truth: Detections) -> None:
    for left, top, right, bottom in truth.xyxy.tolist():
        axes.add_patch(
            Rectangle((left, top), right - left, bottom - top, fill=False, color=BOX_COLOR, lw=1.2)
        )
