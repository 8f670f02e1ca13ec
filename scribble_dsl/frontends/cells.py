"""Delimited text, split into cells; and the numbers that those cells spell."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from pathlib import Path

from scribble_dsl.errors import ModelError, Span
from scribble_dsl.frontends import limits
from scribble_dsl.frontends.text import read_text

_SAMPLE_ROWS = 50
_EXPONENT = r"(?:[eE][+-]?\d+)?"
# A number under each decimal mark. The other mark, a space or an apostrophe may group thousands.
_SPELLINGS = {
    ".": re.compile(rf"[+-]?(?:(?:\d+|[1-9]\d?\d?(?:[,'’\s]\d{{3}})+)(?:\.\d*)?|\.\d+){_EXPONENT}"),
    ",": re.compile(rf"[+-]?(?:(?:\d+|[1-9]\d?\d?(?:[.'’\s]\d{{3}})+)(?:,\d*)?|,\d+){_EXPONENT}"),
}


@dataclass(frozen=True)
class Cells:
    """Rows of equal length, without padding, titles, empty rows or empty columns."""

    file: str
    rows: list[list[str]]
    lines: list[int]  # where each row stands in the file
    delimiter: str

    def error(self, row: int, column: int, cause: str, fix: str | None = None) -> ModelError:
        """An error at a cell, whose position counts from 0."""
        return ModelError(cause, Span(self.file, self.lines[row], column + 1), fix)

    def number(self, row: int, column: int) -> float | None:
        """The number in a cell, or None. `1,234` is read only if other cells settle the mark."""
        text = self.rows[row][column]
        readings = _readings(text)
        if len(set(readings.values())) <= 1:
            return next(iter(readings.values()), None)
        if mark := self.decimal_mark:
            return readings[mark]
        cause = f"`{text}` may be {readings['.']:g} or {readings[',']:g}"
        raise self.error(row, column, cause, "Save with commas between cells and a decimal point.")

    @cached_property
    def decimal_mark(self) -> str | None:
        """The mark that cells with only one reading use; None if that is open."""
        marks: set[str] = set()
        commas = False
        for row in self.rows:
            for text in row:
                if "," in text or ("." in text and "." not in marks):
                    readings = _readings(text)
                    commas |= "," in text and bool(readings)
                    if len(readings) == 1:
                        marks.update(readings)
        if not marks and not commas and self.delimiter != ";":
            return "."
        return marks.pop() if len(marks) == 1 else None


def is_number(text: str) -> bool:
    """Whether the text spells a number, with either decimal mark."""
    return bool(_readings(text))


def read_cells(path: str | Path) -> Cells:
    """The cells of a UTF-8 file whose delimiter is a comma, a semicolon or a tab."""
    file, text = str(path), read_text(Path(path), limits.TABLE_SIZE)
    try:
        delimiter = _delimiter(text)
        numbered = list(_split(text, delimiter))
    except csv.Error as error:
        raise ModelError(f"{file} is not a table: {error}", fix="Check its quotes.") from None
    if not numbered:
        raise ModelError(f"{file} is empty")
    numbered = numbered[_count_titles([row for _, row in numbered[:_SAMPLE_ROWS]]) :]
    width = max(len(row) for _, row in numbered)
    filled = sorted({column for _, row in numbered for column, text in enumerate(row) if text})
    rows = [row + [""] * (width - len(row)) for _, row in numbered]
    if len(filled) < width:
        rows = [[row[column] for column in filled] for row in rows]
    return Cells(file, rows, [line for line, _ in numbered], delimiter)


def _readings(text: str) -> dict[str, float]:
    """The text's value under each decimal mark that makes it a number."""
    text = text.replace("−", "-")
    divisor = 100 if text.endswith("%") else 1
    text = text.removesuffix("%").rstrip()
    return {
        mark: float(re.sub(rf"[^\deE+\-{mark}]", "", text).replace(",", ".")) / divisor
        for mark, spelling in _SPELLINGS.items()
        if spelling.fullmatch(text)
    }


def _split(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The line number and cells of each row that has any, up to its last filled cell."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        row = list(map(str.strip, cells))
        while row and not row[-1]:
            row.pop()
        if row:
            yield reader.line_num, row


def _delimiter(text: str) -> str:
    """Tabs or semicolons win where they split the last sampled row: commas may be decimal."""
    for delimiter in "\t;":
        sample = [row for _, row in islice(_split(text, delimiter), _SAMPLE_ROWS)]
        is_split = [len(row) > 1 for row in sample]
        if sample and is_split[-1] and 2 * sum(is_split) >= len(sample):
            return delimiter
    return ","


def _count_titles(rows: list[list[str]]) -> int:
    """How many leading rows are text above the table, not its header or its data.

    A title has one cell, or is narrower than the table and stands above another row of text.
    """
    filled = [[text for text in row if text] for row in rows]
    widths = Counter(map(len, filled))
    width = max(widths, key=lambda width: (widths[width], width))  # the commonest, then the widest
    for count, (row, below) in enumerate(pairwise(filled)):
        above_text = not any(map(is_number, below))
        is_title = len(row) == 1 and (above_text or width > 2)
        is_narrow_title = len(row) < width and above_text
        if is_number(row[0]) or not (is_title or is_narrow_title):
            return count
    return len(rows) - 1
