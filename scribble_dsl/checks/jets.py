"""A formula and its first three derivatives along lines: in floats, and again in mpmath.

The derivatives are carried through the formula along each direction. Forming the Hessian first
would lose twice as many digits near a face.
"""

from collections.abc import Sequence
from typing import Any

import mpmath
import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.cones import tape
from scribble_dsl.cones.tape import Tape
from scribble_dsl.geometry.program import EPSILON

DIGITS = 50
_MOST_NUMBERS = 4_000_000  # slots times lines, in one pass


def along(formula: Tape, points: Floats, directions: Floats) -> Floats:
    """Rows R, DR[h], D2R[h,h] and D3R[h,h,h], for points and directions given as columns.

    NaN where the formula is undefined, and zeros where an exponential overflows.
    """
    points, directions = np.broadcast_arrays(points, directions)
    width = max(1, _MOST_NUMBERS // len(formula.code.values))
    parts = [slice(first, first + width) for first in range(0, points.shape[1], width)]
    with np.errstate(all="ignore"):
        return np.hstack([_run(formula, points[:, part], directions[:, part]) for part in parts])


def precisely(function: Any, point: Floats, direction: Floats, order: int = 3) -> list[Any]:
    """The same for one line, to DIGITS digits, by differences of a function of mpmath numbers."""
    entries = list(zip(point.tolist(), direction.tolist(), strict=True))

    def on_line(step: Any) -> Any:
        return function([x + step * h for x, h in entries])

    with mpmath.workdps(DIGITS):
        return list(mpmath.diffs(on_line, 0, order))


def uncertainty(formula: Tape, point: Floats) -> float:
    """How far rounding its constants may have moved the formula's poles, beside their distance.

    That is the greatest relative error in an argument of a logarithm, a root or a reciprocal.
    """
    formula.floats(point)
    values, greatest = np.abs(formula.code.values), 0.0
    errors = [0.0] * len(point) + list(EPSILON * values[len(point) :][: len(formula.constants)])
    with np.errstate(all="ignore"):
        for operation, a, b in formula.code.instructions.tolist():
            exponent, relative = formula.code.values[b], np.nan_to_num(errors[a] / values[a])
            is_power, result = operation == tape.POWER, values[len(errors)]
            if operation == tape.LOG or (is_power and (exponent < 0 or exponent % 1)):
                greatest = max(greatest, relative)
            if operation == tape.ADD:
                errors.append(errors[a] + errors[b])
            elif operation == tape.MULTIPLY:
                errors.append(errors[a] * values[b] + values[a] * errors[b])
            elif is_power:
                errors.append(result * values[b] * relative)
            else:
                errors.append(relative if operation == tape.LOG else errors[a] * max(result, 1))
    return float(greatest)


def _run(formula: Tape, points: Floats, directions: Floats) -> Floats:
    code, (inputs, count) = formula.code, points.shape
    start = np.zeros((inputs, 4, count))
    start[:, 0], start[:, 1] = points, directions
    # A slot holds a jet, or a plain number if it is constant.
    slots: list[Any] = [*start, *code.values[inputs : inputs + len(formula.constants)]]
    overflowed = np.zeros(count, dtype=bool)
    for operation, left, right in code.instructions.tolist():
        a, b = slots[left], slots[right]
        if operation == tape.ADD:
            result = _sum(a, b)
        elif operation == tape.MULTIPLY:
            result = _product(a, b)
        elif operation == tape.POWER and not b.ndim:
            result = _power(a, b)
        else:
            if operation == tape.POWER:
                operation, a = tape.EXP, _product(b, _function(tape.LOG, a))
            result = _function(operation, a)
            if operation == tape.EXP and result.ndim:
                overflowed |= np.isposinf(result[0])
        slots.append(result)
    return np.where(overflowed, 0.0, _sum(np.zeros((4, count)), slots[code.outputs[0]]))


def _sum(a: Any, b: Any) -> Any:
    if a.ndim == b.ndim:
        return a + b
    jet, constant = (a.copy(), b) if a.ndim else (b.copy(), a)
    jet[0] += constant
    return jet


def _product(a: Any, b: Any) -> Any:
    if not (a.ndim and b.ndim):
        return a * b
    jet = a * b[0]  # Leibniz's rule
    jet[1:] += a[0] * b[1:]
    jet[2] += 2 * a[1] * b[1]
    jet[3] += 3 * (a[1] * b[2] + a[2] * b[1])
    return jet


def _power(a: Any, exponent: float) -> Any:
    if not a.ndim:
        return a**exponent
    outer, factor = [], 1.0
    for order in range(4):
        outer.append(factor * a[0] ** (exponent - order) if factor else 0.0)
        factor *= exponent - order
    return _chain(outer, a)


def _function(operation: int, a: Any) -> Any:
    x = a[0] if a.ndim else a
    if operation == tape.LOG:
        inverse = 1 / x
        outer = [np.log(x), inverse, -inverse * inverse, 2 * inverse * inverse * inverse]
    elif operation == tape.EXP:
        outer = [np.exp(x)] * 4
    elif operation == tape.TAN:
        tangent = np.tan(x)
        slope = 1 + tangent**2
        outer = [tangent, slope, 2 * tangent * slope, slope * (6 * slope - 4)]
    else:
        sine, cosine = np.sin(x), np.cos(x)
        outer = [sine, cosine, -sine, -cosine, sine]
        outer = outer[1:] if operation == tape.COS else outer  # the cosine is the sine's slope
    return _chain(outer, a) if a.ndim else outer[0]


def _chain(outer: Sequence[Any], a: Floats) -> Floats:
    """Faa di Bruno's formula, from the outer function's derivatives."""
    jet, square = outer[1] * a, a[1] * a[1]
    jet[0] = outer[0]
    jet[2] += outer[2] * square
    jet[3] += (3 * outer[2] * a[2] + outer[3] * square) * a[1]
    return jet
