"""Exporting a fine-tuned net, and choosing between its versions on the user's photos."""

import copy
import shutil
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from torch import Tensor

from ballvision.core.dataset import Sample, evenly_spaced
from ballvision.core.files import replacing
from ballvision.data.labels import LabelledPhoto
from ballvision.data.photos import read_photo
from ballvision.detectors.loading import load
from ballvision.evaluation.matching import Outcome
from ballvision.evaluation.scores import run, score
from ballvision.evaluation.thresholds import THRESHOLDS, ball_count, best_threshold, f1_by_threshold
from ballvision.evaluation.training_result import Choice
from ballvision.nets.tiny import TinyNet
from ballvision.training.export import Calibration, card_for, export
from ballvision.training.own_photos import OwnPhotos

_HELD_PHOTOS = 100  # of each split, in memory
_MOST_SHIPPED = 0.5  # of the final weights


def spread(photos: Sequence[LabelledPhoto], most: int) -> list[LabelledPhoto]:
    """At most so many, evenly spaced among those with balls and those without."""
    return evenly_spaced(sorted(photos, key=lambda photo: not photo.shapes), most)


def samples_of(photos: Sequence[LabelledPhoto]) -> list[Sample]:
    return [Sample(photo.name, partial(read_photo, photo.path), photo.truth) for photo in photos]


def _mean_f1(outcomes: Sequence[Outcome]) -> float:
    """Over the likely thresholds."""
    return float(f1_by_threshold(outcomes)[(THRESHOLDS >= 0.4) & (THRESHOLDS <= 0.7)].mean())


class Contest:
    """Every version is judged as an ONNX file, by the code that will run on the robot."""

    def __init__(self, net: TinyNet, own: OwnPhotos, scratch: Path) -> None:
        self._net, self._own, self._scratch = net, own, scratch
        self._val, self._train = (
            [self._held(photo) for photo in spread(own.splits[split], _HELD_PHOTOS)]
            for split in ("val", "train")
        )
        self._start = copy.deepcopy(net.state_dict())

    def _held(self, photo: LabelledPhoto) -> Sample:
        example = self._own.levels(photo)[0]
        return Sample(photo.name, lambda: example.image, self._own.truth_in(example))

    def _export(self, name: str, confidence: float, calibration: Calibration | None = None) -> Path:
        path, classes = self._scratch / f"{name}.onnx", self._own.classes
        card = card_for(classes, self._own.input_sizes, confidence)
        export(self._net, path, card, [0], [[kind] for kind in range(len(classes))], calibration)
        return path

    def _outcomes(self, samples: Sequence[Sample]) -> list[Outcome]:
        """Of the net as it is now, from the lowest threshold."""
        return run(load(self._export("float", THRESHOLDS[0])), samples)

    def review(self, progress: float) -> dict[str, float]:
        """An early checkpoint must be a whole ball better."""
        f1 = _mean_f1(outcomes := self._outcomes(self._val))
        return {"val_f1": f1, "merit": f1 + progress / ball_count(outcomes)}

    def _mix(self, tuned: Mapping[str, Tensor], shipped_share: float) -> None:
        mixed = {
            name: values.lerp(self._start[name].to(values.device), shipped_share)
            for name, values in tuned.items()
            if values.is_floating_point()
        }
        self._net.load_state_dict({**tuned, **mixed})

    def draw_back(self) -> float:
        """Move the tuned weights towards the shipped ones, further if those knew the balls well.

        A few photos make the net forget other days and places, which val is too small and too like
        train to show. So val only has a veto. Returns the shipped weights' share.
        """
        tuned, unmixed = copy.deepcopy(self._net.state_dict()), self._outcomes(self._val)
        self._mix(tuned, 1)
        share = _MOST_SHIPPED * _mean_f1(self._outcomes(self._val + self._train)) ** 2
        self._mix(tuned, share)
        if _mean_f1(unmixed) - _mean_f1(self._outcomes(self._val)) > 0.01 + 1 / ball_count(unmixed):
            self._mix(tuned, share := 0)
        return share

    def finish(self, calibration: Calibration, out: Path) -> Choice:
        shipped_share = self.draw_back()
        confidence = best_threshold(self._outcomes(self._val))
        paths = self._export("float", confidence), self._export("int8", confidence, calibration)
        # Val alone is so small that one ball's luck would decide.
        f1s = (score(run(load(path), self._val + self._train)).counts.f1 or 0 for path in paths)
        choice = Choice(confidence, *f1s, shipped_share=shipped_share)
        with replacing(out, sync=True) as scratch:
            shutil.copyfile(self._scratch / f"{choice.precision}.onnx", scratch)
        return choice
