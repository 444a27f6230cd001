"""Every method's scores. Areas and counts are pooled over a set's photos, as the paper's are."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ballvision.augmentation.picture import Picture
from ballvision.core.arrays import Floats
from ballvision.core.dataset import Sample
from ballvision.core.detections import Detections
from ballvision.core.detector import Detector
from ballvision.evaluation.coco_ap import mean_average_precision
from ballvision.evaluation.matching import match
from ballvision.evaluation.overlap import covered_areas, dice, iou
from ballvision.study.photos import BALL, REAL, RENDERED, StudyPhotos, source_of

LEAST_CONFIDENCE = 0.05  # that mAP sees
LEAST_RECORDINGS, _RESAMPLES = 8, 2000
_MASKS, _BOXES, _COUNTS = np.s_[0:3], np.s_[3:6], np.s_[6:10]


def as_picture(image: Any, found: Detections) -> Picture:
    """A method without masks gets the ellipse in each box."""
    found = Detections(found.xyxy, found.confidence, [BALL] * len(found), found.mask)
    if found.mask is None:
        return Picture(image, found, Picture.from_boxes(image, found).masks)
    return Picture(image, found, found.mask)


def tally(picture: Picture, found: Detections) -> Floats:
    """One photo's sums: three mask areas, three box areas, hits, misses, false alarms, and 1."""
    guess = as_picture(picture.image, found)
    labelled, detected = picture.foreground, guess.foreground
    sample = Sample("", lambda: picture.image, picture.truth)
    outcome = match(sample, (picture.image.shape[1], len(picture.image)), guess.truth)
    masks, counts = (labelled, detected, labelled & detected), outcome.is_hit
    return np.array(
        [
            *map(np.count_nonzero, masks),
            *covered_areas(picture.truth.xyxy, found.xyxy),
            *map(np.count_nonzero, (counts, ~outcome.is_found, ~counts)),
            1,
        ]
    )


def pooled(sums: Floats) -> dict[str, Any]:
    """From tallies added up. Further axes give arrays of scores."""
    hits, misses, false_alarms, photos = sums[_COUNTS]
    return {
        "mask_dice": dice(*sums[_MASKS]),
        "mask_iou": iou(*sums[_MASKS]),
        "box_dice": dice(*sums[_BOXES]),
        "box_iou": iou(*sums[_BOXES]),
        "f1": dice(hits + misses, hits + false_alarms, hits),
        "hits": hits,
        "misses": misses,
        "false_alarms": false_alarms,
        "false_alarms_per_photo": false_alarms / photos,
    }


def intervals(tallies: Floats, recordings: Sequence[str]) -> dict[str, float]:
    """95%, by resampling whole recordings, as neighbouring frames fail together."""
    names, owner = np.unique(recordings, return_inverse=True)
    if len(names) < LEAST_RECORDINGS:
        return {}
    sums = (owner == np.arange(len(names))[:, None]) @ tallies
    picks = np.random.default_rng(0).integers(len(names), size=(_RESAMPLES, len(names)))
    with np.errstate(invalid="ignore"):  # a resample may have no ball
        resampled = pooled(sums[picks].sum(axis=1).T)
    return {
        f"{name}_{end}": float(np.nanpercentile(resampled[name], share))
        for name in ("box_dice", "f1")
        for end, share in (("low", 2.5), ("high", 97.5))
    }


def _groups(sources: Sequence[str]) -> dict[str, list[int]]:
    groups = defaultdict(list)
    for row, source in enumerate(sources):
        for group in {source, RENDERED if source == RENDERED else REAL}:
            groups[group].append(row)
    return dict(sorted(groups.items()))


def _rows(
    detector: Detector,
    thresholds: Mapping[str, float],
    pictures: Iterable[Picture],
    sources: Sequence[str],
    recordings: Sequence[str],
) -> Iterator[dict[str, Any]]:
    truths, found, tallies = [], [], []
    for picture in pictures:
        balls = detector(picture.image)
        truths.append(picture.truth)
        found.append(Detections(balls.xyxy, balls.confidence, balls.label))  # masks are large
        tallies.append([tally(picture, balls[balls.confidence >= t]) for t in thresholds.values()])
    for group, members in _groups(sources).items():
        precision = mean_average_precision(
            *([each[m] for m in members] for each in (truths, found))
        )
        for name, sums in zip(thresholds, np.array(tallies)[members].swapaxes(0, 1), strict=True):
            scores = pooled(sums.sum(axis=0)) | intervals(sums, [recordings[m] for m in members])
            scores |= dict(zip(("map", "map50"), precision, strict=True))
            where = {"photos": group, "threshold": name}
            yield where | {key: round(float(value), 4) for key, value in scores.items()}


def score_rows(
    detector: Detector,
    thresholds: Mapping[str, float],
    photos: StudyPhotos,
    only: str | None = None,
) -> Iterator[dict[str, Any]]:
    """A row for each split or trial, kind of photo and threshold. `only` is a kind of photo."""
    for split in ("test", "test aug"):
        listed, pictures = photos.pictures(split)
        rows = _groups(list(map(source_of, listed)))[only] if only else range(len(listed))
        origins = [source_of(listed[k]) for k in rows], [listed[k].recording for k in rows]
        for row in _rows(detector, thresholds, map(pictures.picture, rows), *origins):
            yield {"split": split} | row
    for trial, shots in photos.trials.items():
        origins = [RENDERED] * len(shots), list(map(str, range(len(shots))))
        for row in _rows(detector, {"own": thresholds["own"]}, shots, *origins):
            yield {"split": trial} | row
