"""Loss vectors that are known in advance, a block of rounds at a time."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.errors import ModelError

_BLOCK = 1 << 20  # numbers


class Oblivious(Protocol):
    """An environment whose loss in round t at x is `vectors[t] . x + constants[t]`."""

    @property
    def limit(self) -> int | None:
        """The most rounds that it has data for."""

    def blocks(self, rounds: int) -> Iterator[tuple[Floats, Floats]]:
        """Successive `(vectors, constants)`, the same on every call."""


class TableEnvironment:
    """One row a round, from an array, a DataFrame or a CSV file. Rewards have `sign` -1."""

    def __init__(self, table: Any, names: list[str], sign: float = 1.0) -> None:
        if isinstance(table, str | Path) or hasattr(table, "columns"):
            from scribble_dsl.frontends.tables import match_columns, read_table

            table = match_columns(table if hasattr(table, "columns") else read_table(table), names)
        try:
            self._table, self._sign = np.asarray(table, dtype=float), sign
        except (TypeError, ValueError) as error:
            raise ModelError(f"the losses are not a table of numbers: {error}") from None
        if self._table.ndim != 2 or self._table.shape[1] != len(names) or not len(self._table):
            raise ModelError(
                f"the losses have shape {self._table.shape}, not (rounds, {len(names)})",
                fix="Give one row for each round and one column for each of `model.names`.",
            )
        if not (is_finite := np.isfinite(self._table)).all():
            row, column = np.argwhere(~is_finite)[0]
            value = str(self._table[row, column]).replace("nan", "NaN")
            raise ModelError(f"the loss of {names[column]} in round {row + 1} is {value}")
        self.limit: int | None = len(self._table)

    def blocks(self, rounds: int) -> Iterator[tuple[Floats, Floats]]:
        height = max(1, _BLOCK // self._table.shape[1])
        for first in range(0, rounds, height):
            block = self._table[first : min(first + height, rounds)]
            block = block if self._sign > 0 else -block
            yield np.require(block, requirements=["C", "A"]), np.zeros(len(block))
