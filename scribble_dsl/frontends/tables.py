"""Tables of numbers, from a file or a DataFrame, and the matching of their columns to variables."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.errors import ModelError
from scribble_dsl.frontends.cells import Cells, is_number, read_cells
from scribble_dsl.wording import listing

# Headers of a first column that labels the rows. pandas calls a blank header "Unnamed: 0".
_INDEX_HEADER = re.compile(r"|#|unnamed: 0|index|id|row|round|step|period|date|timestamp", re.I)
# Headers that may also name data: such a column labels the rows only if it counts upwards.
_COUNTER_HEADER = re.compile(r"t|time|hour|day|week|month|year|no\.?|nr\.?", re.I)
_TEXT_HEADER = re.compile(r"|date|time(stamp)?|name|description|(note|remark|comment)s?", re.I)
_TOTAL = re.compile(r"((grand )?totals?|sum):?", re.I)
_AMOUNT = re.compile(r"[-+($€£¥\s]*\d[\d,]*(\.[\d,]*)?\s*([-)$€£¥]|[a-zA-Z]{1,3})?")
_MISSING = re.compile(r"|-+|\?|[+-]?(nan|inf|infinity)|n/?a|null|none|#.*", re.I)


@dataclass(frozen=True)
class Table:
    """Finite numbers, without any columns of dates or names, or a leading one of row numbers."""

    columns: list[str] | None  # None without a header
    values: Floats
    source: str = "the table"
    index: "Table | None" = None  # the leading column, if it is numeric: a variable may claim it
    rows: list[str] | None = None  # the leading column, if it holds dates or names
    # Each named column of text, with the error for a reader that needs numbers there.
    text: dict[str, ModelError] = field(default_factory=dict)


def read_table(path: str | Path, *, all_data: bool = False) -> Table:
    """With `all_data`, no variables say which columns count, so one of text is set aside only
    left of the numbers, or under a header such as `date` or `notes`."""
    cells = read_cells(path)
    first = 1 if _has_header(cells.rows) else 0
    header = cells.rows[0] if first else None
    if len(cells.rows) == first:
        raise ModelError(f"{cells.file} has no rows of numbers")
    width = len(cells.rows[0])
    # Without a header, nothing says that a column of text past the first is meant.
    candidates = range(width if header else 1)
    labels = {i for i in candidates if _are_labels(row[i] for row in cells.rows[first:])}
    if all_data and header:
        start = min(set(range(width)) - labels, default=0)
        labels = {i for i in labels if i < start or _TEXT_HEADER.fullmatch(header[i])}
    kept = [i for i in range(width) if i not in labels] or list(range(width))
    values = _numbers(cells, header, kept)
    rows = [row[0] for row in cells.rows[first:]] if kept[0] else None
    if rows and _TOTAL.fullmatch(rows[-1]) and _ends_with_sums(values):
        rows, values = rows[:-1], values[:-1]
    if header is None:
        return Table(None, values, cells.file, rows=rows)
    if header == ["", *map(str, range(width - 1))]:  # how pandas saves a frame without names
        return Table(None, values if rows else values[:, 1:], cells.file, rows=rows)
    if unnamed := [i for i in kept if i and not header[i]]:
        fix = "Name every column. A number with a decimal comma needs `;` between the cells."
        raise cells.error(0, unnamed[0], "this column has numbers but no name", fix)
    text = {
        header[i]: cells.error(first, i, _bad_cell(cells.rows[first][i], 1, header[i]))
        for i in sorted(labels)
    }
    table = Table([header[i] for i in kept], values, cells.file, rows=rows, text=text)
    return table if rows else _without_index(table)


def match_columns(table: Any, names: Sequence[str]) -> Floats:
    """The values of a `Table` or DataFrame, with one column for each of `names`, in their order.

    A header names a variable in full (`spend[search]`) or by its index (`search`), in any letter
    case. Only a table without a header is matched by position.
    """
    if not isinstance(table, Table):
        table = _from_frame(table)
    columns, values = table.columns, table.values
    if columns is None:
        if values.shape[1] == len(names) + 1 and _counts_rows(values[:, 0]):
            values = values[:, 1:]
        if values.shape[1] != len(names):
            cause = f"{table.source} has {values.shape[1]} columns for {len(names)} variables"
            raise ModelError(cause, fix=f"Give one column for each of {_listed(names)}.")
        return np.ascontiguousarray(values)
    if len(columns) < len(names) and table.index and table.index.columns:
        columns, values = table.index.columns + columns, np.hstack([table.index.values, values])
    positions = _positions(columns, names, table.source)
    strangers = sorted(set(range(len(columns))) - set(positions.values()))
    if strangers[:1] == [0] and len(positions) == len(names) and _counts_rows(values[:, 0]):
        strangers = strangers[1:]
    faults = []
    if missing := [name for name in names if name not in positions]:
        if in_text := list(_positions(list(table.text), missing, table.source).values()):
            raise list(table.text.values())[in_text[0]]
        faults.append(f"no column for {_listed(missing)}")
    if strangers:
        faults.append(f"no variable for the column {_listed([columns[i] for i in strangers])}")
    if faults:
        fix = "Name each column after its variable, or remove the header to match by position."
        raise ModelError(f"{table.source} has {', and '.join(faults)}", fix=fix)
    return values.take([positions[name] for name in names], axis=1)


def _ends_with_sums(values: Floats) -> bool:
    """Whether the last row adds up the others, as far as rounded cells can show it."""
    slack = 0.01 * np.abs(values[:-1]).sum(axis=0)
    return len(values) > 2 and bool((np.abs(values[:-1].sum(axis=0) - values[-1]) <= slack).all())


def _is_text(cell: str) -> bool:
    return not is_number(cell) and not _MISSING.fullmatch(cell)


def _are_labels(cells: Iterable[str]) -> bool:
    """Whether a column holds dates or names, and no numbers, not even as `$5` or `5 ms`."""
    has_text = False
    for cell in cells:
        if is_number(cell) or _AMOUNT.fullmatch(cell):
            return False
        has_text = has_text or _is_text(cell)
    return has_text


def _has_header(rows: list[list[str]]) -> bool:
    top = rows[0]
    if any(map(_is_text, top[1:])):
        return True
    if len(top) > 1 and len(rows) > 1 and _are_labels([row[0] for row in rows[1:]]):
        # A date above dates starts a row of data; a blank or `date` above them, a header.
        return bool(_INDEX_HEADER.fullmatch(top[0]))
    # pandas writes the header `,0,1,2` for a frame without names.
    return _is_text(top[0]) or (len(top) > 1 and top == ["", *map(str, range(len(top) - 1))])


def _numbers(cells: Cells, header: list[str] | None, kept: list[int]) -> Floats:
    """The cells below the header in the kept columns."""
    first = 1 if header else 0
    values = np.full((len(cells.rows) - first, len(kept)), np.nan)
    if cells.decimal_mark == ".":
        for target, texts in zip(values, cells.rows[first:], strict=True):
            with suppress(ValueError):  # such a row is read cell by cell
                target[:] = [texts[column] for column in kept]
    for position in np.flatnonzero(~np.isfinite(values).all(axis=1)):
        row = first + int(position)
        for place, column in enumerate(kept):
            number = cells.number(row, column)
            if number is None or not math.isfinite(number):
                name = header[column] if header and header[column] else column + 1
                cause = _bad_cell(cells.rows[row][column], int(position) + 1, name)
                raise cells.error(row, column, cause)
            values[position, place] = number
    return values


def _bad_cell(text: str, row: int, column: object) -> str:
    fault = f"holds `{text[:40]}`, which is not a finite number" if text else "is missing"
    return f"the cell in row {row}, column {column} {fault}"


def _counts_rows(column: Floats) -> bool:
    """Whether a column runs 0, 1, 2, ... or 1, 2, 3, ..."""
    return len(column) > 1 and column[0] in (0, 1) and bool((np.diff(column) == 1).all())


def _without_index(table: Table) -> Table:
    """The table, with a numeric first column set aside if its header says that it labels rows."""
    columns, values = table.columns, table.values
    if columns is None or len(columns) < 2:
        return table
    counts = _COUNTER_HEADER.fullmatch(columns[0]) and (np.diff(values[:, 0]) >= 1).all()
    if not (counts or _INDEX_HEADER.fullmatch(columns[0])):
        return table
    index = Table(columns[:1], values[:, :1])
    return replace(table, columns=columns[1:], values=values[:, 1:], index=index)


def _from_frame(frame: Any) -> Table:
    import pandas

    named = list(frame.columns) != list(range(frame.shape[1]))
    kept = [
        position
        for position, (_, column) in enumerate(frame.items())
        if column.dtype.kind in "biuf"
        or (position and not named)
        or not _are_labels(str(cell).strip() for cell in column)
    ]
    text = {
        str(name).strip(): _bad_entry(frame, 0, position)
        for position, name in enumerate(frame.columns)
        if named and position not in kept
    }
    frame = frame.iloc[:, kept] if kept else frame
    values = np.full(frame.shape, np.nan)
    for position, (_, column) in enumerate(frame.items()):
        if column.dtype.kind not in "mMc":  # times would turn into counts of nanoseconds
            numbers = pandas.to_numeric(column, errors="coerce")
            values[:, position] = numbers.to_numpy(dtype=float, na_value=np.nan)
    if not np.isfinite(values).all():
        raise _bad_entry(frame, *np.argwhere(~np.isfinite(values))[0])
    columns = [str(name).strip() for name in frame.columns] if named else None
    return _without_index(Table(columns, values, "the DataFrame", text=text))


def _bad_entry(frame: Any, row: int, position: int) -> ModelError:
    cause = _bad_cell(str(frame.iat[row, position]), row + 1, frame.columns[position])
    return ModelError(f"in the DataFrame, {cause}")


def _positions(columns: Sequence[str], names: Sequence[str], source: str) -> dict[str, int]:
    """For each variable that a column names, that column. The closest spelling decides."""
    spellings: list[dict[str, list[str]]] = [defaultdict(list) for _ in range(4)]
    for name in names:
        index = name.partition("[")[2].removesuffix("]") or name
        keys = name, index, _folded(name), _folded(index)
        for known, key in zip(spellings, keys, strict=True):
            known[key].append(name)
    positions: dict[str, int] = {}
    for position, column in enumerate(columns):
        keys = column, column, _folded(column), _folded(column)
        matches = next((s[key] for s, key in zip(spellings, keys, strict=True) if key in s), [])
        if len(matches) > 1:
            cause = f"the column `{column}` of {source} is ambiguous: it fits {_listed(matches)}"
            raise ModelError(cause, fix="Write the variable's name in full.")
        if matches and positions.setdefault(matches[0], position) != position:
            raise ModelError(f"{source} has two columns for `{matches[0]}`")
    return positions


def _folded(name: str) -> str:
    return re.sub(r"[\s\"']", "", unicodedata.normalize("NFKC", name).casefold())


def _listed(names: Sequence[str]) -> str:
    return listing([f"`{name}`" for name in names], most=6)
