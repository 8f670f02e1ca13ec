"""cdd and lrs H-representations: the row `b a1 ... an` says b + a . x >= 0."""

import math
import re
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.errors import ModelError, Span
from scribble_dsl.expressions.description import (
    Constraint,
    Description,
    Objective,
    Origin,
    Relation,
)
from scribble_dsl.expressions.expression import Expression
from scribble_dsl.expressions.graph import Graph
from scribble_dsl.frontends import limits

_DECIMAL = re.compile(r"[+-]?(?P<digits>\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?", re.ASCII)
_FRACTION = re.compile(r"(?P<top>[+-]?(?P<digits>\d{1,4000}))/(?P<bottom>\d{1,4000})", re.ASCII)
_NUMERIC = re.compile(r"[+-]?\.?\d")
_SIZES = re.compile(r"(\d{1,18}|\*+) (\d{1,18}) (integer|rational|real)", re.I | re.ASCII)
_EQUALITY_WORDS = ("linearity", "equality", "partial_enum")
_OBJECTIVE_WORDS = ("maximize", "minimize", "maximise", "minimise")


class Line(NamedTuple):
    """A line that holds more than a comment."""

    file: str
    number: int
    text: str

    @property
    def words(self) -> list[str]:
        return self.text.partition("#")[0].split()

    @property
    def keyword(self) -> str:
        return self.words[0].lower()

    @property
    def span(self) -> Span:
        return Span(self.file, self.number, 1, len(self.text), self.text)


@dataclass(frozen=True)
class Matrix:
    values: Floats
    lines: list[Line]  # where each row starts


def read(texts: list[str], file: str) -> Description:
    lines = [
        Line(file, number, text)
        for number, text in enumerate(texts, 1)
        if text.strip()[:1] not in ("", "*", "#") or _SIZES.match(" ".join(text.split()[:3]))
    ]
    before, block, after = _split(lines, file)
    matrix = _matrix(block)
    height, width = matrix.values.shape
    graph = Graph()
    x = graph.variable([f"x[{column}]" for column in range(1, width)], (width - 1,))
    rows = Expression.from_matrix(matrix.values[:, 1:], matrix.values[:, 0].copy(), (height,))
    description = Description(graph, [])

    equalities: set[int] = set()
    options = before + after
    for position, line in enumerate(options):
        if line.keyword == "nonnegative" and len(line.words) == 1:
            origin = Origin("nonnegative", line.span, "x >= 0")
            description.constraints.append(Constraint(x, Relation.NONNEGATIVE, origin))
        elif line.keyword in _EQUALITY_WORDS:
            equalities |= _row_numbers(line, _arguments(options, position), height)
        elif line.keyword in _OBJECTIVE_WORDS:
            arguments = _arguments(options, position)
            # Above `begin`, a title may start with the same word.
            if position >= len(before) or all(_NUMERIC.match(word) for word, _ in arguments):
                if description.objective:
                    raise ModelError("this is a second objective", line.span, "Keep one.")
                description.objective = _objective(line, arguments, width)

    for row, line in enumerate(matrix.lines):
        relation = Relation.ZERO if row + 1 in equalities else Relation.NONNEGATIVE
        origin = Origin(f"row {row + 1}", line.span, " ".join(line.words))
        description.constraints.append(Constraint(rows.entry(row), relation, origin))
    return description


def _split(lines: list[Line], file: str) -> tuple[list[Line], list[Line], list[Line]]:
    """The lines above `begin`, those from it to `end` inclusive, and those below."""
    begins = [i for i, line in enumerate(lines) if " ".join(line.words).lower() == "begin"]
    if not begins:
        raise ModelError(f"{file} has no line `begin`, so it is not a cdd or lrs file")
    if len(begins) > 1:
        raise ModelError("a second matrix begins here", lines[begins[1]].span, "Keep one.")
    begin = begins[0]
    for line in lines[:begin]:
        if line.keyword in ("v-representation", "hull"):
            cause = "this is a V-representation: it lists vertices and rays, not inequalities"
            raise ModelError(cause, line.span, "Convert it with cdd or lrs, and load the result.")
    end = next((i for i in range(begin, len(lines)) if lines[i].keyword == "end"), None)
    if end is None:
        raise ModelError("the file is cut off: it has no `end`", lines[-1].span)
    return lines[:begin], lines[begin : end + 1], lines[end + 1 :]


def _matrix(block: list[Line]) -> Matrix:
    header, end = block[1], block[-1]
    sizes = _SIZES.fullmatch(" ".join(header.words))
    if not sizes or int(sizes[2]) < 2:
        cause = "expected the numbers of rows and columns (2 or more), and the type of number"
        raise ModelError(cause, header.span, "For 4 rows in 2 variables, write `4 3 rational`.")
    width = int(sizes[2])
    limits.VARIABLES.check(width - 1, header.span)
    height = int(sizes[1]) if sizes[1].isdigit() else None  # lrs writes `*****`
    limits.STORED_TERMS.check((height or 0) * width, header.span)

    numbers: list[float] = []
    starts: list[Line] = []
    for line in block[2:-1]:
        filled = len(numbers) % width
        numbers += [_number(word, line) for word in line.words]
        # A row may wrap, and whole rows may share a line. Anything else has lost a number.
        if filled and filled + len(line.words) > width:
            cause = f"this row does not have {width} numbers, as line {header.number} says it has"
            raise ModelError(cause, starts[-1].span)
        starts += [line] * (math.ceil(len(numbers) / width) - len(starts))
        limits.MEMBERS.check(len(starts), line.span)
    if len(numbers) % width:
        raise ModelError(f"this row has fewer than {width} numbers", starts[-1].span)
    if height not in (None, len(starts)):
        cause = f"line {header.number} announces {height} rows, but there are {len(starts)}"
        raise ModelError(cause, end.span)
    return Matrix(np.reshape(numbers, (-1, width)), starts)


def _number(word: str, line: Line) -> float:
    """The nearest float: Python rounds a decimal, and a quotient of integers, only once."""
    match = _DECIMAL.fullmatch(word) or _FRACTION.fullmatch(word)
    if not match or not int(match.groupdict().get("bottom", 1)):
        fix = "Write numbers as in 3, -0.25, 1e-3 or 2/7."
        raise ModelError(f"`{word[:40]}` is not a number", line.span, fix)
    try:
        value = int(match["top"]) / int(match["bottom"]) if "/" in word else float(word)
    except OverflowError:
        value = math.inf
    if math.isinf(value) or (value == 0 and match["digits"].strip("0.")):
        cause = f"`{word[:40]}` is outside the range of floating-point numbers"
        raise ModelError(cause, line.span, "Rescale this row.")
    return value


def _arguments(options: list[Line], position: int) -> list[tuple[str, Line]]:
    """The words after an option, and those of the lines of numbers that continue it."""
    following = (options[i] for i in range(position + 1, len(options)))
    lines = [options[position], *takewhile(lambda line: _NUMERIC.match(line.keyword), following)]
    return [(word, line) for line in lines for word in line.words][1:]


def _row_numbers(line: Line, arguments: list[tuple[str, Line]], height: int) -> set[int]:
    numbers = [_number(*argument) for argument in arguments]
    if not numbers or numbers[0] != len(numbers) - 1:
        cause = f"`{line.keyword}` needs a count, and then that many row numbers"
        raise ModelError(cause, line.span, "For rows 1 and 4, write `linearity 2 1 4`.")
    for number in numbers[1:]:
        if not (number.is_integer() and 1 <= number <= height):
            raise ModelError(f"there is no row {number:g}: rows run from 1 to {height}", line.span)
    return set(map(int, numbers[1:]))


def _objective(line: Line, arguments: list[tuple[str, Line]], width: int) -> Objective:
    numbers = np.array([_number(*argument) for argument in arguments])
    if len(numbers) != width:
        cause = f"the objective has {len(numbers)} numbers, not {width}"
        raise ModelError(cause, line.span, "Give a constant, then one number for each variable.")
    expression = Expression.from_matrix(numbers[None, 1:], numbers[:1], ())
    return Objective(expression, line.keyword.startswith("max"), line.span)
