"""Which of a YOLO's predictions answer for a ball, and how wrong a box is."""

import numpy as np
import torch
from torch import Tensor
from torchvision import ops

from ballvision.core.arrays import Floats
from ballvision.core.geometry import box_iou, boxes_around

_MOST_STRETCH = 4  # the decoder cannot enlarge an anchor further


def cluster_anchors(sizes: Floats, count: int) -> Floats:
    """k-means on widths and heights, with 1 - IoU as the distance. Smallest first."""
    sizes = sizes[np.argsort(sizes.prod(axis=1))]
    anchors = sizes[((np.arange(count) + 0.5) * len(sizes) / count).astype(int)]
    for _ in range(30):
        overlaps = box_iou(*(boxes_around(0 * each, each) for each in (sizes, anchors)))
        nearest = overlaps.argmax(axis=1)
        for k in np.unique(nearest):
            anchors[k] = sizes[nearest == k].mean(axis=0)
    return anchors[np.argsort(anchors.prod(axis=1))]


def fitting_anchors(boxes: Tensor, anchors: Tensor) -> Tensor:
    """(boxes, levels, anchors): those within reach of each box, and always the nearest."""
    ratios = (boxes[:, 2:] - boxes[:, :2])[:, None, None] / anchors
    stretch = torch.maximum(ratios, 1 / ratios).amax(-1)
    return (stretch < _MOST_STRETCH) | (stretch == stretch.amin((1, 2), keepdim=True))


def assign(boxes: Tensor, fits: Tensor, stride: int, grid: torch.Size) -> tuple[Tensor, ...]:
    """Ball, anchor, row and column: a centre's cell and the two cells nearest to it."""
    ball, anchor = fits.nonzero(as_tuple=True)
    centers = (boxes[ball, :2] + boxes[ball, 2:]) / (2 * stride)
    towards = torch.where(centers % 1 < 0.5, -1, 1)
    steps = boxes.new_tensor([[0, 0], [1, 0], [0, 1]])
    column, row = (centers.floor() + steps[:, None] * towards).long().flatten(0, 1).T
    inside = (row >= 0) & (row < grid[0]) & (column >= 0) & (column < grid[1])
    return tuple(each[inside] for each in (ball.repeat(3), anchor.repeat(3), row, column))


def eiou_loss(boxes: Tensor, wanted: Tensor) -> Tensor:
    """DIoU's loss, plus the squared errors of width and height as shares of the enclosing box's."""
    enclosing = boxes[:, 2:].maximum(wanted[:, 2:]) - boxes[:, :2].minimum(wanted[:, :2])
    errors = (boxes[:, 2:] - boxes[:, :2]) - (wanted[:, 2:] - wanted[:, :2])
    return ops.distance_box_iou_loss(boxes, wanted) + (errors / enclosing).square().sum(1)


BOX_LOSSES = {"ciou": ops.complete_box_iou_loss, "eiou": eiou_loss}
