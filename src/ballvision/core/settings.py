"""Dataclasses filled from a user's TOML or JSON, with every key, type and bound checked."""

import math
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, fields
from difflib import get_close_matches
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from ballvision.core.errors import InputError

Settings = TypeVar("Settings")
_NAMES = {bool: "true or false", int: "a whole number", float: "a number", str: "text in quotes"}


@dataclass(frozen=True)
class Within:
    """For `Annotated`."""

    least: float
    most: float
    unit: str = ""


def checked(value: Any, kind: Any, where: str) -> Any:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Annotated:
        value, within = checked(value, parts[0], where), parts[1]
        fits = within.least <= value <= within.most
        expected = f"{within.least:g} to {within.most:g} {within.unit}".strip()
    elif origin in (Union, UnionType):
        (only,) = set(parts) - {NoneType}
        return checked(value, only, where)
    elif origin is Literal:
        value = value.strip().lower() if isinstance(value, str) else value
        fits, expected = value in parts, f"one of {', '.join(parts)}"
    elif origin is tuple:
        if isinstance(value, list | tuple) and len(value) == len(parts):
            return tuple(checked(*pair, where) for pair in zip(value, parts, strict=True))
        fits, expected = False, f"a list of {len(parts)} values"
    elif kind is float:
        fits, expected = (
            (type(value) is int or isinstance(value, float)) and abs(value) < math.inf,
            _NAMES[kind],
        )
    else:
        fits, expected = (
            type(value) is kind and (kind is not str or "\0" not in value),
            _NAMES[kind],
        )
    if not fits:
        raise InputError(f"{where}: expected {expected}, got {value!r:.60}")
    return value


def by_key(table: Any, known: list[str], where: str) -> dict[str, Any]:
    """Keys may be in any letter case, with dashes for underscores."""
    if not isinstance(table, Mapping):
        raise InputError(f"{where}: expected a table with the keys {', '.join(known)}")
    values = {}
    for written, value in table.items():
        if (key := written.lower().replace("-", "_")) in values:
            raise InputError(f"{where}: {key} is given twice")
        if key not in known:
            likely = get_close_matches(key, known, 1)
            hint = f"did you mean {likely[0]}?" if likely else f"expected {', '.join(known)}"
            raise InputError(f"{where}: unknown key {written!r:.60}: {hint}")
        values[key] = value
    return values


def filled(kind: type[Settings], table: Any, where: str) -> Settings:
    declared, hints = fields(kind), get_type_hints(kind, include_extras=True)  # type: ignore[arg-type]
    prefix, where = where, where.removesuffix(":")
    values = by_key(table, [field.name for field in declared], where)
    if missing := [f.name for f in declared if f.default is MISSING and f.name not in values]:
        raise InputError(f"{where}: missing {', '.join(missing)}")
    return kind(**{key: checked(v, hints[key], f"{prefix} {key}") for key, v in values.items()})
