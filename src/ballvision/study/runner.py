"""One profile of the study: it trains, scores and times whatever is not on record yet."""

import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, fields, replace
from pathlib import Path

import pandas as pd

from ballvision.augmentation.picture import Picture
from ballvision.core.arrays import Image
from ballvision.core.dataset import evenly_spaced
from ballvision.core.recipes import Recipe
from ballvision.detectors.hough import Hough
from ballvision.detectors.loading import Loaded, load
from ballvision.evaluation.latency import time_model
from ballvision.evaluation.timing_file import read_timings, timing_record
from ballvision.scenes.timing_frames import FRAME_SIZE, timing_frames
from ballvision.study import entrants
from ballvision.study.entrants import Entrant
from ballvision.study.pages import Page
from ballvision.study.photos import REAL, RENDERED, StudyPhotos, source_of
from ballvision.study.profiles import profiles_named
from ballvision.study.scoring import LEAST_CONFIDENCE, as_picture, score_rows
from ballvision.study.store import Record, Store, standing_timings
from ballvision.study.sweep import sweep, winners

PathLike = str | os.PathLike[str]


class Study:
    def __init__(
        self,
        profile: str,
        root: PathLike,
        datasets: PathLike | None = None,
        subject: str = "rescue",
    ) -> None:
        """`root` is the repository's folder. The real sets are in `datasets`, or its data/raw."""
        self.profile, self.root = profiles_named(profile)[subject], Path(root)
        self.reports = self.root / "reports" / self.profile.folder
        cache = self.root / "data" / "processed" / "study"
        self.photos = StudyPhotos(self.profile, Path(datasets or self.root / "data/raw"), cache)
        self.kinds = [RENDERED, REAL] if self.profile.real_sets else [RENDERED]
        self._store = Store(cache, self.photos.fingerprint)

    def page(self, name: str, title: str) -> Page:
        return Page(self.root, self.profile, name, title)

    def net(self, recipe: Recipe, epochs: int | None = None) -> Entrant:
        epochs = epochs or self.profile.epochs.get(recipe.name)
        return entrants.paper_net(recipe, epochs, self.photos, self._store)

    def compressed(self, base: Entrant, pruned: float | None = None) -> Entrant:
        """With that share of its weights pruned, or else in int8."""
        if pruned:
            return entrants.pruned(base, pruned, self._store)
        return entrants.in_int8(base, self.photos, self._store)

    def tolerant(self, base: Entrant, tolerance: float) -> Entrant:
        return entrants.tolerant(base, tolerance, self._store)

    def seeing(self, base: Entrant, side: int) -> Entrant:
        """With frames resized to that longer side."""
        return entrants.seeing(base, side, self._store)

    def ours(self) -> list[Entrant]:
        """As shipped, and then trained on the study's photos."""
        preset, budgets = self.profile.subject.name, (None, self.profile.minutes)
        return [entrants.ours(preset, minutes, self.photos, self._store) for minutes in budgets]

    def detector(self, entrant: Entrant, confidence: float | None = None) -> Loaded:
        model = entrant.obtain()[0]
        if isinstance(model, Hough):
            return model
        return load(model, threads=os.cpu_count() or 1, confidence=confidence)

    def result(self, entrant: Entrant) -> Record:
        def make() -> Record:
            record = {"method": entrant.name, "family": entrant.family} | entrant.obtain()[1]
            if not entrant.is_scored:
                return record | {"scores": []}
            thresholds = {"own": self.detector(entrant).confidence, "0.5": 0.5, "0.95": 0.95}
            detector = self.detector(entrant, LEAST_CONFIDENCE)
            rows = list(score_rows(detector, thresholds, self.photos, entrant.only))
            return record | {"confidence": thresholds["own"], "scores": rows}

        return self._store.record(self._path(entrant.name), entrant.settings, make)

    def scores(self, methods: Sequence[Entrant], threshold: str = "own") -> pd.DataFrame:
        """A row for each method, split and kind of photo. `threshold` is "own", "0.5" or "0.95"."""
        facts = ("method", "family", "parameters", "training", "minutes")
        return pd.DataFrame(
            {name: result.get(name) for name in facts} | row
            for result in map(self.result, methods)
            for row in result["scores"]
            if row["threshold"] == threshold
        )

    def best(self, methods: Sequence[Entrant]) -> Entrant:
        """Of trained nets, by val."""
        scored = (each for each in methods if each.is_scored)
        return max(scored, key=lambda each: self.result(each)["val_merit"])

    def pictures(self, split: str, kind: str, most: int) -> list[Picture]:
        """Evenly spaced among the split's rendered or real ones."""
        listed, pictures = self.photos.pictures(split)
        rows = [k for k, p in enumerate(listed) if (source_of(p) == RENDERED) == (kind == RENDERED)]
        return list(map(pictures.picture, evenly_spaced(rows, most)))

    def must_draw(self, file: str, methods: Sequence[Entrant]) -> bool:
        """A stored picture or page stands while all its nets are gone, as their scores do."""
        for each in methods:
            self.result(each)  # trains one whose scores are outdated
        is_at_hand = (self._store.has_net(each.name, each.settings) for each in methods)
        return any(is_at_hand) or not (self.reports / file).exists()

    def guess(self, entrant: Entrant, picture: Picture, confidence: float | None = None) -> Picture:
        return as_picture(picture.image, self.detector(entrant, confidence)(picture.image))

    def sweep(self, candidates: Sequence[Hough], kind: str) -> pd.DataFrame:
        """On val."""
        count = self.profile.swept_photos
        record = self._store.record(
            self._path(f"sweep-{kind}"),
            {"photos": count, "candidates": self._store.key(list(map(asdict, candidates)))},
            lambda: {"rows": sweep(candidates, self.pictures("val", kind, count))},
        )
        return pd.DataFrame(record["rows"])

    def tuned(self, swept: pd.DataFrame, kind: str) -> list[Entrant]:
        best = winners(swept)[[field.name for field in fields(Hough)]]
        return [
            entrants.circles(Hough(**row), f"hough{'-alt' * row['alt']}-tuned-{kind}", kind)
            for row in best.to_dict("records")
        ]

    def times(
        self,
        methods: Sequence[Entrant],
        name: str,
        make_frames: Callable[[], Sequence[Image]] = timing_frames,
    ) -> pd.DataFrame:
        """On one machine and one thread, kept as `ballvision benchmark` would write them."""
        path = self.reports / "timing" / f"{name}.json"
        keys = {each.name: self._store.key(each.settings) for each in methods}

        def make() -> Record:
            timings, frames = standing_timings(path, keys), make_frames()
            models = {each.name: each.obtain()[0] for each in methods if each.name not in timings}
            for method, model in models.items():
                timing = time_model(model if isinstance(model, Hough) else str(model), frames, 1, 1)
                timings[method] = replace(timing, model=method)
            return timing_record([timings[each] for each in keys], 1, FRAME_SIZE) | {"keys": keys}

        self._store.record(path, self._store.key([each.settings for each in methods]), make)
        return pd.DataFrame(read_timings(path))

    def _path(self, name: str) -> Path:
        return self.reports / "results" / self.profile.subject.name / f"{name}.json"
