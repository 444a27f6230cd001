"""The settings that travel in a model file's metadata. See docs/model-format.md."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import ClassVar, Self

from ballvision.core.errors import ModelError
from ballvision.detectors.decode import DECODERS

VERSION_KEY = "ballvision.format_version"
MAX_INPUT_SIZE = 4096


@dataclass(frozen=True)
class _Card:
    FORMAT: ClassVar[int]

    classes: tuple[str, ...]

    def __post_init__(self) -> None:
        names = self.classes
        if not (isinstance(names, tuple) and names and all(isinstance(n, str) for n in names)):
            raise ValueError("classes must be a list of names")
        "".join(names).encode()  # JSON can hold half a character, which cannot be drawn

    def to_metadata(self) -> dict[str, str]:
        values = {"format_version": self.FORMAT, **asdict(self)}
        return {f"ballvision.{name}": json.dumps(value) for name, value in values.items()}

    @classmethod
    def from_metadata(cls, metadata: Mapping[str, str], source: object) -> Self:
        version = metadata.get(VERSION_KEY)
        if version is None:
            raise ModelError(
                f"{source}: expected a model exported by ballvision, but this ONNX file has no "
                "ballvision metadata"
            )
        if version != str(cls.FORMAT):
            raise ModelError(
                f"{source}: expected model format 1 or 2, got {version:.20}. Upgrade ballvision"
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


@dataclass(frozen=True)
class ModelCard(_Card):
    """Of our own detector."""

    FORMAT = 1

    input_sizes: tuple[int, ...]  # the frame's long side for each pass of the finder, largest first
    confidence: float  # the default threshold
    candidate_threshold: float  # heat from which the judge takes a look
    max_candidates: int  # for each pass
    heat_weight: float  # confidence = heat ** heat_weight * judge's probability ** the rest

    def __post_init__(self) -> None:
        super().__post_init__()
        sizes = self.input_sizes
        shares = (self.confidence, self.candidate_threshold, self.heat_weight)
        if not (0 < len(sizes) <= 8 and all(_whole(size, 32, MAX_INPUT_SIZE) for size in sizes)):
            raise ValueError(f"input_sizes must be 1 to 8 numbers from 32 to {MAX_INPUT_SIZE}")
        if list(sizes) != sorted(sizes, reverse=True):
            raise ValueError("input_sizes must come largest first")
        if not _whole(self.max_candidates, 1, 1000):
            raise ValueError("max_candidates must be from 1 to 1000")
        if not all(0 <= share <= 1 for share in shares):
            raise ValueError("thresholds and heat_weight must be from 0 to 1")


@dataclass(frozen=True)
class WholeFrameCard(_Card):
    FORMAT = 2

    input_size: int  # the frame's long side
    confidence: float  # the default threshold
    decoder: str

    def __post_init__(self) -> None:
        super().__post_init__()
        if not _whole(self.input_size, 32, MAX_INPUT_SIZE):
            raise ValueError(f"input_size must be from 32 to {MAX_INPUT_SIZE}")
        if not 0 <= self.confidence <= 1:
            raise ValueError("confidence must be from 0 to 1")
        if self.decoder not in DECODERS:
            raise ValueError(f"decoder must be one of {', '.join(DECODERS)}")


def _whole(value: object, low: int, high: int) -> bool:
    return isinstance(value, int) and low <= value <= high
