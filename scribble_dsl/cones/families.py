"""The cone families, as plain data. `formulas` holds their barriers.

A block of entries lies in its cone when its *gap* is positive. The entries are, in this order,
one `top`, any number of weighted `heads`, and a tail of terms. Every gap is concave, and the
barrier is `-log(gap)` plus `-log` of each entry that has to be positive, so that theta is the
number of logarithms that are not constant.
"""

import math
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Family:
    code: int  # what the kernels know it by
    name: str
    term_width: int  # entries in each term of the tail
    positive_tail: bool = False  # heads always have to be positive
    shares_domain: bool = True  # whether other rows may stand in for those of its positive entries


# top - |tail|^2 / head. With top = head it is the second-order cone; with a constant head, a ball,
# an ellipsoid or a paraboloid.
QUADRATIC = Family(0, "quadratic", 1)

# top - sum w log(w / v), over pairs (w, v). With one pair it is the exponential cone.
ENTROPY = Family(1, "entropy", 2, positive_tail=True)

# top + the product of head^weight, for weights that sum to 1.
GEOMETRIC = Family(2, "geometric mean", 1)

# top + p - |tail|^2 / p, with p that same product. The top is the constant 0, so |tail| <= p.
POWER = Family(3, "power", 1, shares_domain=False)

# Not a gap but -log det, with theta the matrix's side. The entries are the lower triangle of a
# symmetric matrix, row by row.
SEMIDEFINITE = Family(4, "semidefinite", 1)

FAMILIES = (QUADRATIC, ENTROPY, GEOMETRIC, POWER, SEMIDEFINITE)


def side_of(entries: int) -> int:
    """The side of a matrix whose lower triangle has so many entries."""
    return math.isqrt(2 * entries)


def triangle_position(i: Any, j: Any) -> Any:
    """Where entry (i, j) of a symmetric matrix stands in its block. Takes arrays too."""
    row, column = (i + j + abs(i - j)) // 2, (i + j - abs(i - j)) // 2
    return row * (row + 1) // 2 + column
