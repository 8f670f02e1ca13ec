"""Pairs of measurements, printed as Markdown with each ratio beside its target."""

import math
import statistics
from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    """The range in which a ratio should lie."""

    least: float = -math.inf
    most: float = math.inf

    def __str__(self) -> str:
        if self.most == math.inf:
            return f">= {self.least:g}"
        return (
            f"<= {self.most:g}" if self.least == -math.inf else f"{self.least:g} to {self.most:g}"
        )


@dataclass(frozen=True)
class Row:
    case: str
    numerator: float
    denominator: float
    target: Target | None = None

    @property
    def ratio(self) -> float:
        # Regret may be negative: no factor is too large for a learner that beats the best point.
        return self.numerator / self.denominator if self.denominator > 0 else math.inf

    def cells(self) -> list[str]:
        figures = f"{self.numerator:,.2f}", f"{self.denominator:,.2f}", f"{self.ratio:.2f}"
        if not self.target:
            return [self.case, *figures, "", ""]
        met = self.target.least <= self.ratio <= self.target.most
        return [self.case, *figures, str(self.target), "yes" if met else "NO"]


def geometric_mean(rows: list[Row], target: Target) -> Row:
    columns = zip(*((row.numerator, row.denominator) for row in rows), strict=True)
    return Row("geometric mean", *map(statistics.geometric_mean, columns), target)


@dataclass(frozen=True)
class Table:
    title: str
    numerator: str
    denominator: str
    rows: list[Row]

    def __str__(self) -> str:
        header = ["case", self.numerator, self.denominator, "ratio", "target", "met"]
        return _markdown(self.title, header, [row.cells() for row in self.rows])


@dataclass(frozen=True)
class Figures:
    """Measurements that have no target: a column for each learner, with a figure for each case."""

    title: str
    cases: list[str]
    columns: dict[str, list[float]]

    def __str__(self) -> str:
        rows = zip(self.cases, *self.columns.values(), strict=True)
        body = [[case, *(f"{figure:,.0f}" for figure in figures)] for case, *figures in rows]
        return _markdown(self.title, ["case", *self.columns], body)


def _markdown(title: str, header: list[str], body: list[list[str]]) -> str:
    first, *widths = (max(map(len, column)) for column in zip(header, *body, strict=True))
    rule = ["-" * first, *(":".rjust(width, "-") for width in widths)]
    lines = [
        "| " + " | ".join([case.ljust(first), *map(str.rjust, cells, widths)]) + " |"
        for case, *cells in [header, rule, *body]
    ]
    return "\n".join([title, "", *lines])
