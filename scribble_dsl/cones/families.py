"""The cone families, as plain data. `formulas` holds their barriers.

A block of entries lies in its cone when its *gap* is positive. The entries are, in this order,
one `top`, any number of weighted `heads`, and a tail of terms. Every gap is concave, and the
barrier is `-log(gap)` plus `-log` of each entry that has to be positive, so that theta is the
number of logarithms that are not constant.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Family:
    code: int  # what the kernels know it by
    name: str
    term_width: int  # entries in each term of the tail
    positive_tail: bool = False  # heads always have to be positive


# top - |tail|^2 / head. With top = head it is the second-order cone; with a constant head, a ball,
# an ellipsoid or a paraboloid.
QUADRATIC = Family(0, "quadratic", 1)

FAMILIES = (QUADRATIC,)
