"""A paper's method, learning from a user's photos."""

import math
import time
from pathlib import Path

import numpy as np
import torch

from ballvision.core.arrays import Floats
from ballvision.core.recipes import ColorContour, Recipe
from ballvision.detectors.model_card import WholeFrameCard
from ballvision.evaluation.scores import run, score
from ballvision.evaluation.thresholds import THRESHOLDS, best_threshold
from ballvision.evaluation.training_result import Choice
from ballvision.nets.building import build
from ballvision.nets.yolo import Yolo
from ballvision.training.contest import samples_of, spread
from ballvision.training.own_photos import OwnPhotos
from ballvision.training.paper_schedule import PaperSchedule
from ballvision.training.paper_task import PaperTask, export_paper_net, torch_detector
from ballvision.training.paper_tiles import PaperTiles

_REVIEWING_SHARE, _LEAST_REVIEWED, _MOST_REVIEWED = 0.08, 8, 100
_CLUSTERED_BALLS = 200
_MOST_REVIEWS = 20
_MOST_ANNEALED_REVIEWS = 8  # with more, chance plateaus cut a rate that is falling anyway
_COLOR_STEPS = 200  # by then its counts have settled


class PaperLearner:
    """`task` and `draw` define the training, whichever loop runs it."""

    def __init__(
        self,
        recipe: Recipe,
        own: OwnPhotos,
        scratch: Path,
        minutes: float = math.inf,
        seed: int = 0,
    ) -> None:
        torch.manual_seed(seed)
        self._recipe, self._own, self._scratch, self._seed = recipe, own, scratch, seed
        self.input_sizes = (max(recipe.input_size, own.input_sizes[0]),)
        self.task = PaperTask(build(recipe, own.classes))
        self.draw = PaperTiles(own.splits["train"], recipe, self.input_sizes[0])
        if isinstance(net := self.task.net, Yolo):
            net.fit_anchors(self._ball_sizes())
        self.backbone = recipe.backbone
        self._checkpoints = max(4, math.ceil(min(minutes, 1e4) / 2))
        self._val = samples_of(spread(own.splits["val"], _MOST_REVIEWED))
        self.most_scored = _MOST_REVIEWED
        if minutes < math.inf:
            self._fit_reviews_into(_REVIEWING_SHARE * 60 * minutes)

    def _ball_sizes(self) -> Floats:
        """Widths and heights, as training will show them."""
        rng, sizes = np.random.default_rng(self._seed), np.empty((0, 2))
        while len(sizes) < _CLUSTERED_BALLS:
            boxes = self.draw(rng).truth.xyxy
            sizes = np.vstack([sizes, boxes[:, 2:] - boxes[:, :2]])
        return sizes

    def _fit_reviews_into(self, seconds: float) -> None:
        """Some of these nets take a second for a photo."""
        detector, image = torch_detector(self.task.net, self._card(0.5)), self._val[0].image()
        detector(image)
        started = time.monotonic()
        detector(image)
        affordable = seconds / (time.monotonic() - started) / self._checkpoints
        self.most_scored = int(min(max(affordable, _LEAST_REVIEWED), _MOST_REVIEWED))
        self._val = samples_of(spread(self._own.splits["val"], self.most_scored))

    def _card(self, confidence: float) -> WholeFrameCard:
        return WholeFrameCard(
            self._own.classes, self.input_sizes[0], confidence, self.task.net.decoder
        )

    def schedule(self, seconds: float = math.inf, epochs: int | None = None) -> PaperSchedule:
        """An epoch is as many tiles as there are photos, and in a short run ends with a review."""
        recipe = self._recipe
        per_epoch = math.ceil(len(self._own.splits["train"]) / recipe.batch_size)
        most_steps = _COLOR_STEPS if isinstance(recipe.net, ColorContour) else math.inf
        anneals = recipe.optimizer is None or recipe.optimizer.anneals
        reviews = _MOST_ANNEALED_REVIEWS if anneals else _MOST_REVIEWS
        return PaperSchedule(
            steps=epochs * per_epoch if epochs else most_steps,
            seconds=seconds,
            batch_size=recipe.batch_size,
            learning_rate=recipe.optimizer.rate if recipe.optimizer else 0,
            warm_up_steps=10,
            seed=self._seed,
            checkpoints=min(epochs, reviews) if epochs else self._checkpoints,
            rates=recipe.optimizer,
        )

    def review(self, progress: float) -> dict[str, float]:
        scores = score(run(torch_detector(self.task.net, self._card(0.5)), self._val))
        f1, dice = scores.counts.f1 or 0, scores.box_dice or 0
        return {"val_f1": f1, "val_dice": dice, "merit": (f1 + dice) / 2}

    def rehearse(self) -> tuple[dict[str, float], float]:
        """A review of the untrained net, and the seconds that finishing and scoring will take."""
        started = time.monotonic()
        export_paper_net(self.task.net, self._card(0.5), self._scratch / "rehearsal.onnx")
        exported = time.monotonic()
        first = self.review(0)
        photos = sum(min(len(self._own.splits[s]), self.most_scored) for s in ("val", "test"))
        reviews = 2 + photos / len(self._val)
        return first, (exported - started) + reviews * (time.monotonic() - exported)

    def finish(self, out: Path) -> Choice:
        outcomes = run(torch_detector(self.task.net, self._card(THRESHOLDS[0])), self._val)
        confidence = best_threshold(outcomes)
        export_paper_net(self.task.net, self._card(confidence), out)
        return Choice(confidence)
