"""Places on the floor from a CSV file, in metres."""

import re
from pathlib import Path

import numpy as np

from ballvision.core.arrays import Floats
from ballvision.core.errors import InputError
from ballvision.data.text import MAX_SETTINGS_BYTES, SURPLUS, Row, number, read_text, table_in

_IN_METRES = re.compile(r"\b([xy])(_m\b| ?[(\[](m|met(re|er)s)[)\]])", re.IGNORECASE)
_BARE_PAIR = re.compile(r"\s*[-+.\d]+ *(,) *[-+.\d]+ *$|\s*[-+.,\d]+ *([;\t|]) *[-+.,\d]+ *$", re.M)


def read_places(path: Path, *other_columns: str) -> tuple[Floats, list[Row]]:
    """(n, 2), and the rows. A file of nothing but x and y needs no header."""
    text, columns = read_text(path, MAX_SETTINGS_BYTES), (*other_columns, "x", "y")
    text, added = _IN_METRES.sub(r"\1", text), 0
    if not other_columns and (bare := _BARE_PAIR.match(text)):
        text, added = f"x{bare[1] or bare[2]}y\n{text}", 1
    if (rows := table_in(text, path, *columns)) is None:
        raise InputError(f"{path}: expected the header {','.join(columns)}, with x and y in metres")
    places = []
    for line, row in rows:
        try:
            if SURPLUS in row:
                raise ValueError("more cells than columns. Beside decimal commas, separate with ;")
            # No floor is thousands of metres wide, so a comma is a decimal mark.
            places.append([number(row[axis].replace(",", ".")) for axis in "xy"])
        except ValueError as error:
            raise InputError(f"{path}, line {line - added}: {error}") from None
    return np.reshape(places, (-1, 2)), [row for _, row in rows]
