"""Why a declared loss has no finite value in some round."""

import bisect
from dataclasses import dataclass

import numpy as np

from scribble_dsl.arrays import Integers
from scribble_dsl.errors import Span
from scribble_dsl.expressions import signals
from scribble_dsl.expressions.evaluate import AffineMap, Step, Trace


@dataclass(frozen=True)
class Fault:
    cause: str = "a coefficient of the loss is NaN or infinite"
    span: Span | None = None
    bad_index: bool = False
    beyond_data: bool = False  # far outside its table, unlike the 0 of mod(round, n)


def find_fault(steps: list[Step], rows: Integers, trace: Trace, member: int) -> Fault:
    """Follows what is not finite in these rows down to its source, in one round of a block."""
    is_bad = ~np.isfinite(trace.values[:, member])
    firsts = [step.rows.start for step in steps]
    fault = Fault()
    while is_bad[rows].any():
        row = rows[is_bad[rows].argmax()]
        place = bisect.bisect_right(firsts, row) - 1
        step, atom = steps[place], steps[place].node.atom
        output = 0 if atom is signals.LOOKUP else row - step.rows.start
        arguments = step.arguments
        columns = [value[:, min(member, value.shape[1] - 1)] for value in trace.arguments[place]]
        fault = Fault(f"`{atom.name}` gives {trace.values[row, member]}", step.node.span)
        if atom is signals.WHERE:
            arguments = [arguments[0], arguments[1 if columns[0][output] else 2]]
        elif atom in signals.DRAWS:
            fault = Fault(signals.explain_undefined(atom, columns[0][output]), step.node.span)
        elif atom is signals.LOOKUP:
            index, length = columns[0][0], len(step.node.parameters[0])
            if not (1 <= index <= length and index == round(index)):
                cause = signals.explain_undefined(atom, index, length)
                fault = Fault(cause, step.node.span, True, abs(index) > 1000 * length)
        rows = np.concatenate([_rows_behind(argument, output) for argument in arguments])
    return fault


def _rows_behind(argument: AffineMap, output: int) -> Integers:
    """The rows that this output of an atom reads through one of its arguments."""
    width = argument.expression.size // argument.expression.shape[0]
    return argument.rows[argument.owners // width == output]
