"""Values that change each round: its number, random draws, rows of data, and choices.

A signal that is undefined in some round is NaN there. That is an error only if it reaches the
loss, so `P[round - 1] if round > 1 else 0` is fine.
"""

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.calls import Call, common_shape
from scribble_dsl.expressions.expression import Expression
from scribble_dsl.expressions.graph import Application, Atom, Curvature
from scribble_dsl.expressions.operators import multiply


def _spread(width: Floats, draws: Floats) -> Floats:
    return draws * (width if width.min() >= 0 else np.where(width >= 0, width, np.nan))


def _normal(sd: Floats, generator: np.random.Generator, shape: tuple[int, int]) -> Floats:
    return _spread(sd, generator.standard_normal(shape))


def _uniform(width: Floats, generator: np.random.Generator, shape: tuple[int, int]) -> Floats:
    return _spread(width, generator.random(shape))


def _rows(index: Floats, table: Floats) -> Floats:
    nearest = np.rint(index[..., 0])
    valid = (nearest >= 1) & (nearest <= len(table)) & (np.abs(index[..., 0] - nearest) <= 1e-9)
    rows = table[np.where(valid, nearest, 1).astype(np.int64) - 1]
    rows[~valid] = np.nan
    return rows


def _choose(condition: Floats, a: Floats, b: Floats) -> Floats:
    return np.where(np.isnan(condition), np.nan, np.where(condition != 0, a, b))


# The evaluator hands ROUND the rounds' numbers, and a draw its generator and (rounds, outputs).
ROUND = Atom("round", Curvature.NEITHER, lambda rounds: rounds[:, None])
NORMAL = Atom("normal", Curvature.NEITHER, _normal)
UNIFORM = Atom("uniform", Curvature.NEITHER, _uniform)
DRAWS = (NORMAL, UNIFORM)
# All the outputs share the one entry of the argument. The parameter is the table, as a matrix.
LOOKUP = Atom("lookup", Curvature.NEITHER, _rows)
WHERE = Atom("if", Curvature.NEITHER, _choose)


def current_round(call: Call) -> Expression:
    """1, 2, ..."""
    return call.graph.apply(ROUND, [], (), span=call.span)


def normal(call: Call, mean: Expression, sd: Expression) -> Expression:
    return _draw(call, NORMAL, mean, sd)


def uniform(call: Call, low: Expression, high: Expression) -> Expression:
    shape = common_shape([low, high])
    return _draw(call, UNIFORM, low, high.broadcast_to(shape) - low)


def lookup(call: Call, table: Expression, index: Expression) -> Expression:
    """`table[index]` along the first axis, counting from 1."""
    if not table.shape or not table.size:
        raise ModelError("only a vector or a matrix with entries can be indexed", call.span)
    if index.size != 1:
        raise ModelError("an index that changes each round must be one number", call.span)
    length, shape = table.shape[0], table.shape[1:]
    if table.is_constant:
        rows = table.offset.reshape(length, -1)
        return call.graph.apply(LOOKUP, [index.ravel()], shape, (rows,), call.span)
    # The sum over i of (table[i] if index = i else 0). Looking the index up checks its range.
    numbers = np.arange(1.0, length + 1)
    checked = lookup(call, Expression.constant(numbers), index)
    distance = (checked - numbers).reshape((length,) + (1,) * len(shape))
    return where(call, distance, Expression.constant(0), table).sum(axis=0)


def where(call: Call, condition: Expression, a: Expression, b: Expression) -> Expression:
    """Entry by entry, `a` where the condition is not zero and `b` where it is."""
    if condition.is_constant:
        chosen = Expression.constant(condition.value != 0)
        return multiply(call, chosen, a) + multiply(call, 1 - chosen, b)
    return call.elementwise(WHERE, [condition, a, b])


def is_source(node: Application) -> bool:
    """Whether the node changes each round even if its arguments do not."""
    return node.atom is ROUND or node.atom in DRAWS


def explain_undefined(atom: Atom, argument: float, rows: int = 0) -> str:
    """Why a draw, or a lookup in a table of so many rows, has no value at this argument."""
    if atom is NORMAL:
        return f"the standard deviation of normal(mean, sd) is negative: {argument:g}"
    if atom is UNIFORM:
        return f"in uniform(low, high), low is above high by {-argument:g}"
    return f"the index {argument:.12g} is not one of 1..{rows}"


def _draw(call: Call, atom: Atom, base: Expression, width: Expression) -> Expression:
    """base + width * draw. The base stays outside the atom, so it may hold variables."""
    if width.is_constant and (width.offset < 0).any():
        raise ModelError(explain_undefined(atom, width.offset.min()), call.span)
    shape = common_shape([base, width])
    return base + call.graph.apply(atom, [width.broadcast_to(shape).ravel()], shape, (), call.span)
