"""Text, tables and numbers as people save them."""

import csv
import io
import math
import re
from collections import ChainMap
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ballvision.core.errors import InputError

MAX_BYTES, MAX_SETTINGS_BYTES = 500_000_000, 1_000_000
MAX_LINES, MAX_NAME = 1_000_000, 200
SURPLUS = "surplus cells"  # a row's key for those past the header's end
NOTES = re.compile("readme|licen[cs]e|credits|notes", re.IGNORECASE)  # files that hold no labels
Row = Mapping[str, str]


def check_size(path: Path, most_bytes: int = MAX_BYTES) -> None:
    if path.is_char_device():  # which states no size, and may never end
        raise InputError(f"{path}: expected a file, but it is a device")
    if path.stat().st_size > most_bytes:
        raise InputError(f"{path}: over the limit of {most_bytes / 10**6:g} MB for such a file")


def read_text(path: Path, most_bytes: int = MAX_BYTES) -> str:
    check_size(path, most_bytes)
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text. Save it as UTF-8") from None


def _column(heading: str) -> str:
    return "_".join(heading.lower().split())


def read_table(path: Path, *required: str) -> list[tuple[int, Row]] | None:
    """Line numbers and rows below the header that has these columns; None without such a header."""
    return table_in(read_text(path), path, *required)


def _row(header: list[str], blank: dict[str, str], cells: list[str]) -> Row:
    """Short rows share `blank`, so that a wide header does not multiply their size."""
    row = dict(zip(header, cells, strict=False))
    if surplus := "".join(cells[len(header) :]):
        row[SURPLUS] = surplus
    return ChainMap(row, blank) if len(cells) < len(header) else row


def table_in(text: str, path: Path, *required: str) -> list[tuple[int, Row]] | None:
    if text.count("\n") > MAX_LINES:
        raise InputError(f"{path}: over the limit of {MAX_LINES:,} lines for a table")
    for delimiter in ",\t;|":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            for cells in reader:
                header = list(map(_column, cells))
                if set(required) <= set(header):
                    blank = dict.fromkeys(header, "")
                    rows = ((reader.line_num, [cell.strip() for cell in row]) for row in reader)
                    return [
                        (line, _row(header, blank, row))
                        for line, row in rows
                        if any(row) and list(map(_column, row)) != header
                    ]
                if reader.line_num > 20:  # no title is that long
                    break
        except csv.Error as error:
            raise InputError(f"{path}, line {reader.line_num}: {error}") from None
    return None


def number(value: Any) -> float:
    """A comma is a decimal mark, unless it could also separate thousands."""
    if re.fullmatch(r"[1-9]\d?,\d{3}", str(value)):
        raise ValueError(f"the comma in {value!r} could mark thousands or decimals")
    try:
        result = float(str(value).replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        result = math.nan
    if not abs(result) < 1e9:
        raise ValueError(f"expected a number, got {value!r:.60}")
    return result


def class_name(value: Any) -> str:
    if isinstance(value, list | dict):  # through YAML's aliases, its text could fill the memory
        raise ValueError("expected a class's name, got a list or a table")
    if value is None or not (name := " ".join(str(value).replace("\0", " ").split())):
        raise ValueError("a class has no name")
    if len(name) > MAX_NAME or re.search(r"[\ud800-\udfff]", name):
        raise ValueError(
            f"expected a class's name of up to {MAX_NAME} characters, got {name!r:.60}"
        )
    return name


def stated_size(width: Any, height: Any) -> tuple[float, float] | None:
    """Some tools write 0, or nothing, for a size that they do not know."""
    size = number(width or 0), number(height or 0)
    return size if all(size) else None
