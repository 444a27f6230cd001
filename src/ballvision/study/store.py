"""Finished work, kept by what it depends on, so that a change redoes only its own part."""

import hashlib
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ballvision.core.files import write_json
from ballvision.evaluation.latency import Timing
from ballvision.evaluation.machine import board, versions

Record = dict[str, Any]
_PACKAGES = ("torch", "torchvision", "timm", "segmentation-models-pytorch", "albumentations")


class Store:
    """Records are small and go with the reports. Nets are large and stay in the cache."""

    def __init__(self, cache: Path, data: str) -> None:
        self._cache, self._data = cache, data

    def key(self, settings: object) -> str:
        text = json.dumps([self._data, settings], sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()[:12]

    def record(self, path: Path, settings: object, make: Callable[[], Record]) -> Record:
        if path.exists():
            stored = json.loads(path.read_text(encoding="utf-8"))
            if stored.get("key") == self.key(settings):
                return stored
        about = {"machine": board(), "versions": versions(*_PACKAGES), "settings": settings}
        write_json(path, {"key": self.key(settings)} | about | make())
        return json.loads(path.read_text(encoding="utf-8"))

    def has_net(self, name: str, settings: object) -> bool:
        return (self._cache / self.key(settings) / f"{name}.json").exists()

    def net(
        self, name: str, settings: object, make: Callable[[Path], Record | None]
    ) -> tuple[Path, Record]:
        """The model that `make` writes and its facts. It may keep a checkpoint beside the model."""
        model = self._cache / self.key(settings) / f"{name}.onnx"
        facts = model.with_suffix(".json")
        if not (model.exists() and facts.exists()):
            model.parent.mkdir(parents=True, exist_ok=True)
            write_json(facts, make(model) or {})
        return model, json.loads(facts.read_text(encoding="utf-8"))


def standing_timings(path: Path, keys: Mapping[str, str]) -> dict[str, Timing]:
    """Those of unchanged methods on this kind of machine: timing a net again may retrain it."""
    stored = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    if stored.get("board") != board():
        return {}
    unchanged = dict(keys.items() & stored.get("keys", {}).items())
    return {row["model"]: Timing(**row) for row in stored["models"] if row["model"] in unchanged}
