"""The settings that travel in a model file's metadata. See docs/model-format.md."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields

from ballvision.core.errors import ModelError

FORMAT_VERSION = 1
MAX_INPUT_SIZE = 4096


@dataclass(frozen=True)
class ModelCard:
    classes: tuple[str, ...]
    input_sizes: tuple[int, ...]  # the frame's long side for each pass of the finder, largest first
    confidence: float  # the default threshold
    candidate_threshold: float  # heat from which the judge takes a look
    max_candidates: int  # for each pass
    heat_weight: float  # confidence = heat ** heat_weight * judge's probability ** the rest

    def __post_init__(self) -> None:
        names, sizes = self.classes, self.input_sizes
        shares = (self.confidence, self.candidate_threshold, self.heat_weight)
        if not (isinstance(names, tuple) and names and all(isinstance(n, str) for n in names)):
            raise ValueError("classes must be a list of names")
        if not (0 < len(sizes) <= 8 and all(_whole(size, 32, MAX_INPUT_SIZE) for size in sizes)):
            raise ValueError(f"input_sizes must be 1 to 8 numbers from 32 to {MAX_INPUT_SIZE}")
        if list(sizes) != sorted(sizes, reverse=True):
            raise ValueError("input_sizes must come largest first")
        if not _whole(self.max_candidates, 1, 1000):
            raise ValueError("max_candidates must be from 1 to 1000")
        if not all(0 <= share <= 1 for share in shares):
            raise ValueError("thresholds and heat_weight must be from 0 to 1")

    def to_metadata(self) -> dict[str, str]:
        values = {"format_version": FORMAT_VERSION, **asdict(self)}
        return {f"ballvision.{name}": json.dumps(value) for name, value in values.items()}

    @classmethod
    def from_metadata(cls, metadata: Mapping[str, str], source: object) -> "ModelCard":
        version = metadata.get("ballvision.format_version")
        if version is None:
            raise ModelError(
                f"{source}: expected a model exported by ballvision, but this ONNX file has no "
                "ballvision metadata"
            )
        if version != str(FORMAT_VERSION):
            raise ModelError(
                f"{source}: expected model format {FORMAT_VERSION}, got {version}. "
                "Upgrade ballvision"
            )
        try:
            values = {f.name: json.loads(metadata[f"ballvision.{f.name}"]) for f in fields(cls)}
            for name, value in values.items():
                values[name] = tuple(value) if isinstance(value, list) else value
            return cls(**values)
        except KeyError as error:
            raise ModelError(f"{source}: expected {error} in the model's metadata") from None
        except (ValueError, TypeError, RecursionError) as error:
            raise ModelError(f"{source}: the model's metadata is damaged: {error}") from None


def _whole(value: object, low: int, high: int) -> bool:
    return isinstance(value, int) and low <= value <= high
