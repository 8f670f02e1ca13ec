"""One table from atom to its cone, its monotonicity and its sign.

A lowering function takes the program, a scalar `side`, the arguments of one output, and the
parameters. All are affine. It states `atom <= side` for a convex atom, `atom >= side` for a
concave one. Products and sums of squares are lowered together instead, in `quadratic`.
"""

import enum
from collections.abc import Callable
from dataclasses import dataclass

from scribble_dsl.arrays import Integers
from scribble_dsl.cones.families import QUADRATIC
from scribble_dsl.expressions import atoms
from scribble_dsl.expressions.expression import Expression
from scribble_dsl.expressions.graph import Atom
from scribble_dsl.geometry.lowering.program import Program
from scribble_dsl.geometry.lowering.tails import shortened


class Monotonicity(enum.Enum):
    INCREASING = 1
    DECREASING = -1
    NEITHER = 0
    WITH_SIGN = "increasing where the argument is positive, decreasing where it is negative"


@dataclass(frozen=True)
class Rule:
    lower: Callable[..., None]
    monotonicity: tuple[Monotonicity, ...]  # for each argument
    # From the signs of the arguments, those of the outputs: 1 for >= 0, -1 for <= 0, else 0.
    sign: Callable[..., Integers | int]


def _nonnegative(*_: Integers) -> int:
    return 1


def _norm2(program: Program, side: Expression, z: Expression) -> None:
    # side - |z|^2 / side >= 0
    program.cone(QUADRATIC, [side, side, shortened(z)], [1])


def _quad_over_lin(program: Program, side: Expression, z: Expression, y: Expression) -> None:
    program.cone(QUADRATIC, [side, y, shortened(z)], [1])


RULES: dict[Atom, Rule] = {
    atoms.NORM2: Rule(_norm2, (Monotonicity.WITH_SIGN,), _nonnegative),
    atoms.QUAD_OVER_LIN: Rule(
        _quad_over_lin, (Monotonicity.WITH_SIGN, Monotonicity.DECREASING), _nonnegative
    ),
}
