"""Trying many Hough settings at once."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from ballvision.augmentation.picture import Picture
from ballvision.detectors.hough import Hough
from ballvision.evaluation.overlap import covered_areas, dice, iou


def sweep(candidates: Sequence[Hough], pictures: Sequence[Picture]) -> list[dict[str, Any]]:
    """Each one's settings and pooled box scores. OpenCV frees the GIL, so threads will do."""

    def scored(hough: Hough) -> dict[str, Any]:
        areas = np.sum([covered_areas(p.truth.xyxy, hough(p.image).xyxy) for p in pictures], axis=0)
        return asdict(hough) | {
            "box_dice": round(dice(*areas), 4),
            "box_iou": round(iou(*areas), 4),
        }

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(scored, candidates))


def winners(swept: pd.DataFrame) -> pd.DataFrame:
    """The best row for each of OpenCV's two algorithms."""
    return swept.loc[swept.groupby("alt").box_dice.idxmax()]
