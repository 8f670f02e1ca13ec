"""Outcomes of plays, read from a table with the columns `id` and `loss` or `reward`."""

import math
import re
from pathlib import Path

from scribble_dsl.errors import ModelError
from scribble_dsl.frontends.cells import Cells, read_cells

_KINDS = ("loss", "reward")
_TEXT_MARK = re.compile("^'(?=[=+@-])")  # exports put it before an id that looks like a formula


def read_outcomes(path: str | Path) -> dict[int, tuple[str, str, float]]:
    """The id, kind and value that each line of the file gives, by line number.

    Only a row that the column `status` marks as `pending`, as an exported history does, may
    have no value. It is left out.
    """
    cells = read_cells(path)
    header = [name.casefold() for name in cells.rows[0]]
    ids, values = _column(cells, header, ("id",)), _column(cells, header, _KINDS)
    kind, outcomes = header[values], {}
    for row, texts in enumerate(cells.rows[1:], start=1):
        if not texts[values] and ("status", "pending") in zip(header, texts, strict=True):
            continue
        if texts[-1] and not header[-1]:
            fix = "Name every column, and put quotes around numbers that hold a comma."
            raise cells.error(row, len(header) - 1, "this row is longer than the header", fix)
        if not texts[ids]:
            raise cells.error(row, ids, "the id is empty")
        value = cells.number(row, values)
        if value is None or not math.isfinite(value):
            fault = f"`{texts[values]}`, not a finite number" if texts[values] else "empty"
            fix = "Write a plain number, or leave the row out until the outcome is known."
            raise cells.error(row, values, f"the {kind} of play {texts[ids]} is {fault}", fix)
        outcomes[cells.lines[row]] = (_TEXT_MARK.sub("", texts[ids]), kind, value)
    return outcomes


def _column(cells: Cells, header: list[str], names: tuple[str, ...]) -> int:
    found = [column for column, name in enumerate(header) if name in names]
    if len(found) != 1:
        wanted = " or ".join(f"`{name}`" for name in names)
        raise ModelError(
            f"{cells.file} needs one column named {wanted}, and has {len(found) or 'none'}",
            fix=f"Start it with `id,reward` or `id,loss`, not `{','.join(cells.rows[0][:8])}`.",
        )
    return found[0]
