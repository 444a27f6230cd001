"""Our own detector, learning from a user's photos."""

import math
import time
from pathlib import Path

import numpy as np

from ballvision.evaluation.training_result import Choice
from ballvision.training.contest import Contest
from ballvision.training.export import Calibration
from ballvision.training.own_mixture import OwnMixture
from ballvision.training.own_photos import OwnPhotos
from ballvision.training.schedule import Schedule
from ballvision.training.shipped import load_net
from ballvision.training.task import DetectorTask
from ballvision.training.transfer import Resemblance

_SCORED_PER_MINUTE, _LEAST_SCORED = 60, 100  # photos of val, and of test
_MOST_READYING = 30  # seconds for loading photos and rendering scenes before the first step


class TinyLearner:
    backbone: str | None = None  # it starts from the shipped net

    def __init__(
        self, resemblance: Resemblance, own: OwnPhotos, scratch: Path, minutes: float, seed: int
    ) -> None:
        net, readying = resemblance.head_start(load_net()), min(4 * minutes, _MOST_READYING)
        self.task, self.input_sizes = DetectorTask(net, [0] * len(own.classes)), own.input_sizes
        rng = np.random.default_rng(seed)
        self.draw = OwnMixture(own, resemblance.rendered_classes(), rng, readying)
        self.most_scored = max(_LEAST_SCORED, round(_SCORED_PER_MINUTE * minutes))
        self._contest, self._minutes = Contest(net, own, scratch), minutes
        self.review = self._contest.review

    def schedule(self, seconds: float) -> Schedule:
        return Schedule(
            seconds=seconds,
            batch_size=16,
            learning_rate=1e-3,
            warm_up_steps=20,
            muon=False,
            checkpoints=max(4, math.ceil(2 * self._minutes)),
        )

    def rehearse(self) -> tuple[dict[str, float], float]:
        """A review of the untrained net, and the seconds that finishing will take."""
        started = time.monotonic()
        return self.review(0), 13 * (time.monotonic() - started)

    def finish(self, out: Path) -> Choice:
        return self._contest.finish(Calibration.drawn(self.draw, 96), out)
