"""COCO's mean average precision for one class of boxes, by pycocotools."""

import contextlib
import io
from collections.abc import Sequence
from typing import Any

from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from ballvision.core.detections import Detections


def _coco(photos: Sequence[Detections]) -> COCO:
    annotations: list[dict[str, Any]] = []
    for photo, balls in enumerate(photos):
        for (x0, y0, x1, y1), score in zip(
            balls.xyxy.tolist(), balls.confidence.tolist(), strict=True
        ):
            box = {"bbox": [x0, y0, x1 - x0, y1 - y0], "area": (x1 - x0) * (y1 - y0)}
            ids = {"id": len(annotations) + 1, "image_id": photo, "category_id": 1}  # 0 is no match
            annotations.append(box | ids | {"score": score, "iscrowd": 0})
    coco = COCO()
    images = [{"id": photo} for photo in range(len(photos))]
    coco.dataset = {"images": images, "categories": [{"id": 1}], "annotations": annotations}
    coco.createIndex()
    return coco


def mean_average_precision(
    truths: Sequence[Detections], found: Sequence[Detections]
) -> tuple[float, float]:
    """Over IoUs from 0.5 to 0.95, and at 0.5. Labels do not count."""
    with contextlib.redirect_stdout(io.StringIO()):
        evaluation = COCOeval(_coco(truths), _coco(found), "bbox")
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    return float(evaluation.stats[0]), float(evaluation.stats[1])
