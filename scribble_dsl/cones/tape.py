"""Formulas as plain data: a list of arithmetic instructions, which one compiled kernel can run.

Slot i of a tape's values holds input i, then come the constants, then each instruction's result.
"""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from scribble_dsl.arrays import Floats, Integers
from scribble_dsl.compiled.jit import entry, kernel
from scribble_dsl.errors import ModelError

ADD, MULTIPLY, POWER, LOG, EXP, SIN, COS, TAN = range(8)
_FUNCTIONS = {"log": LOG, "exp": EXP, "sin": SIN, "cos": COS, "tan": TAN}


class Code(NamedTuple):
    instructions: Integers  # an operation and two slots, one a row
    outputs: Integers  # slots
    values: Floats


@kernel
def run(code: Code, inputs: Floats) -> None:
    """Fills `code.values`. Whatever is undefined comes out as NaN."""
    values, first = code.values, len(code.values) - len(code.instructions)
    for i in range(len(inputs)):
        values[i] = inputs[i]
    for i in range(len(code.instructions)):
        operation = code.instructions[i, 0]
        a, b = values[code.instructions[i, 1]], values[code.instructions[i, 2]]
        if operation == ADD:
            a += b
        elif operation == MULTIPLY:
            a *= b
        elif operation == POWER:
            a = 1 / a if b == -1 else a * a if b == 2 else a**b
        elif operation == LOG:
            a = math.log(a)
        elif operation == EXP:
            a = math.exp(a)
        else:
            a = (
                math.sin(a)
                if operation == SIN
                else math.cos(a)
                if operation == COS
                else math.tan(a)
            )
        values[first + i] = a


@entry
def _run(code: Code, inputs: Floats) -> None:
    run(code, inputs)


@dataclass(frozen=True)
class Tape:
    code: Code
    constants: list[Any]  # in sympy, exactly

    @classmethod
    def of(cls, outputs: Sequence[Any], symbols: Sequence[Any]) -> "Tape":
        """Flattens sympy expressions. A part that occurs twice is worked out once."""
        parts = _parts(outputs)
        constants = [part for part in parts if part.is_Atom and not part.is_Symbol]
        slots = {part: slot for slot, part in enumerate([*symbols, *constants])}
        instructions: list[tuple[int, int, int]] = []
        first = len(slots)
        for part in parts:
            if not part.is_Atom:
                operation, (slot, *others) = _operation(part), [slots[a] for a in part.args]
                for other in others or [slot]:
                    instructions.append((operation, slot, other))
                    slot = first + len(instructions) - 1
                slots[part] = slot
        values = np.zeros(first + len(instructions))
        values[len(symbols) : first] = [float(c) if c.is_real else np.nan for c in constants]
        table = np.array(instructions, dtype=np.int64).reshape(-1, 3)
        places = np.array([slots[output] for output in outputs], dtype=np.int64)
        return cls(Code(table, places, values), constants)

    def floats(self, point: Floats) -> Floats:
        _run(self.code, np.array(point, dtype=float))
        return self.code.values[self.code.outputs]

    def exact(self, point: Sequence[Any]) -> list[Any]:
        """In mpmath, at its working precision."""
        import mpmath

        binary = {ADD: operator.add, MULTIPLY: operator.mul, POWER: operator.pow}
        unary = {code: getattr(mpmath, name) for name, code in _FUNCTIONS.items()}
        values = [mpmath.mpf(entry) for entry in point]
        values += [
            c._to_mpmath(mpmath.mp.prec, False) if c.is_real else mpmath.nan for c in self.constants
        ]
        for operation, a, b in self.code.instructions.tolist():
            try:
                if operation in binary:
                    value = binary[operation](values[a], values[b])
                else:
                    value = unary[operation](values[a])
            except ZeroDivisionError:
                value = mpmath.nan
            values.append(value if isinstance(value, mpmath.mpf) else mpmath.nan)
        return [values[slot] for slot in self.code.outputs]


def _parts(outputs: Sequence[Any]) -> list[Any]:
    """Each distinct part of the expressions, after its own parts."""
    found: dict[Any, None] = {}
    pending = list(outputs)
    while pending:
        missing = [] if pending[-1] in found else [a for a in pending[-1].args if a not in found]
        if missing:
            pending += missing
        else:
            found[pending.pop()] = None
    return list(found)


def _operation(part: Any) -> int:
    name = type(part).__name__
    operations = {"Add": ADD, "Mul": MULTIPLY, "Pow": POWER, **_FUNCTIONS}
    if name not in operations:
        allowed = f"Use sums, products, powers and {', '.join(_FUNCTIONS)}."
        raise ModelError(f"a barrier cannot hold {name}", fix=allowed)
    return operations[name]
