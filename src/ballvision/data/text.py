"""Text, tables and numbers as people save them."""

import csv
import io
import math
import re
from pathlib import Path
from typing import Any

from ballvision.core.errors import InputError

MAX_BYTES, MAX_SETTINGS_BYTES = 500_000_000, 1_000_000
SURPLUS = "surplus cells"  # a row's key for those past the header's end
NOTES = re.compile("readme|licen[cs]e|credits|notes", re.IGNORECASE)  # files that hold no labels
Row = dict[str, str]


def read_text(path: Path, most_bytes: int = MAX_BYTES) -> str:
    if path.stat().st_size > most_bytes:
        raise InputError(f"{path}: over the limit of {most_bytes // 10**6} MB for such a file")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text. Save it as UTF-8") from None


def _column(heading: str) -> str:
    return "_".join(heading.lower().split())


def read_table(path: Path, *required: str) -> list[tuple[int, Row]] | None:
    """Line numbers and rows below the header that has these columns; None without such a header."""
    return table_in(read_text(path), path, *required)


def _row(header: list[str], cells: list[str]) -> Row:
    row = dict(zip(header, cells + [""] * len(header), strict=False))
    return row | {SURPLUS: surplus} if (surplus := "".join(cells[len(header) :])) else row


def table_in(text: str, path: Path, *required: str) -> list[tuple[int, Row]] | None:
    for delimiter in ",\t;|":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            for cells in reader:
                header = list(map(_column, cells))
                if set(required) <= set(header):
                    rows = ((reader.line_num, [cell.strip() for cell in row]) for row in reader)
                    return [
                        (line, _row(header, row))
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
        raise ValueError(f"expected a number, got {value!r}")
    return result


def class_name(value: Any) -> str:
    if value is None or not str(value).strip():
        raise ValueError("a class has no name")
    return " ".join(str(value).split())


def stated_size(width: Any, height: Any) -> tuple[float, float] | None:
    """Some tools write 0, or nothing, for a size that they do not know."""
    size = number(width or 0), number(height or 0)
    return size if all(size) else None
