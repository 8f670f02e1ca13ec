"""A set as plain data: K = {x : some u has E [x; u] + e = 0 and A [x; u] + b in the cones}."""

from dataclasses import dataclass

import numpy as np

from scribble_dsl.arrays import Floats, Integers
from scribble_dsl.cones.families import SEMIDEFINITE, Family, side_of, triangle_position
from scribble_dsl.expressions.description import Origin
from scribble_dsl.expressions.expression import Expression, concatenate


@dataclass(frozen=True)
class Rows:
    """Affine functions of the columns, and for each the index of the origin that it comes from."""

    expression: Expression  # a vector
    origins: Integers

    def __len__(self) -> int:
        return len(self.origins)

    def take(self, positions: Integers) -> "Rows":
        return Rows(self.expression.take(positions), self.origins[positions])

    def extended(self, expression: Expression, origins: Integers | int) -> "Rows":
        added = np.broadcast_to(origins, expression.size)
        return Rows(concatenate([self.expression, expression]), np.append(self.origins, added))


@dataclass(frozen=True)
class Block:
    """Entries that lie in one cone: the top, one head for each weight, then the tail."""

    family: Family
    entries: Expression  # a vector
    weights: Floats
    origin: int

    @property
    def top(self) -> Expression:
        return self.entries[:1]

    @property
    def heads(self) -> Expression:
        return self.entries[1 : 1 + len(self.weights)]

    @property
    def tail(self) -> Expression:
        return self.entries[1 + len(self.weights) :]

    @property
    def domain(self) -> Expression:
        """The entries that have to be positive."""
        return self.entries[1:] if self.family.positive_tail else self.heads

    @property
    def matrix(self) -> Integers:
        """The positions of a semidefinite block's entries, laid out as its matrix."""
        side = side_of(self.entries.size)
        return triangle_position(*np.indices((side, side)))

    @property
    def theta(self) -> int:
        return side_of(self.entries.size) if self.family is SEMIDEFINITE else 1


@dataclass(frozen=True)
class ConicSet:
    """Symbol j of every expression here is column j; the played variables come first."""

    names: list[str]  # of all columns
    played: int
    equalities: Rows  # each is zero
    rows: Rows  # each is at least zero
    blocks: list[Block]
    origins: list[Origin]

    @property
    def slacks(self) -> Expression:
        """The rows, then each block's entries."""
        return concatenate([self.rows.expression, *(block.entries for block in self.blocks)])
