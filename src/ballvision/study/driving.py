"""Keča's Table 8, from simulated drives."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ballvision.core.detector import Detector
from ballvision.evaluation.overlap import covered_areas, dice, iou
from ballvision.sim.keca_drives import Drive


def _box_scores(detector: Detector, drives: Sequence[Drive]) -> dict[str, float]:
    """Pooled over the frame that each drive starts with."""
    shots = (drive.first_shot() for drive in drives)
    areas = np.sum([covered_areas(s.truth.xyxy, detector(s.image).xyxy) for s in shots], axis=0)
    return {"Dice": float(dice(*areas)), "IoU": float(iou(*areas))}


def drive_table(
    detectors: Mapping[str, Detector], times: pd.DataFrame, drives: Sequence[Drive]
) -> pd.DataFrame:
    """`times` has start_up_s and frame_s by method. Means are over the drives that reach."""
    rows = {}
    for name, (start_up, delay) in times[["start_up_s", "frame_s"]].iterrows():
        trials = [drive.made_with(detectors[name], delay) for drive in drives]
        reached = [(t.seconds + start_up, t.driving_s) for t in trials if t.is_reached]
        total, driving = np.mean(reached, axis=0) if reached else (np.nan, np.nan)
        rows[name] = {
            "reached": len(reached),
            "total s": total,
            "start-up s": start_up,
            "s a frame": delay,
            "driving s": driving,
            "added share": total / driving - 1,
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("method")


def table_8(
    detectors: Mapping[str, Detector], times: pd.DataFrame, drives: Sequence[Drive]
) -> pd.DataFrame:
    """Boxes, drives and memory. `times` may hold more methods, and also has peak_mb."""
    boxes = pd.DataFrame({name: _box_scores(each, drives) for name, each in detectors.items()}).T
    table = boxes.join(drive_table(detectors, times.loc[list(detectors)], drives))
    return table.assign(MB=times.peak_mb).rename_axis("method")
