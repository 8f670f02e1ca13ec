"""cvxpy's affine atoms, applied to our expressions. cvxpy itself says what each one does."""

import functools
from collections.abc import Callable
from typing import Any

import cvxpy as cp
import numpy as np
from cvxpy.atoms.affine.add_expr import AddExpression
from cvxpy.atoms.affine.binary_operators import DivExpression, MulExpression
from cvxpy.atoms.affine.concatenate import Concatenate
from cvxpy.atoms.affine.hstack import Hstack
from cvxpy.atoms.affine.index import index, special_index
from cvxpy.atoms.affine.promote import Promote
from cvxpy.atoms.affine.sum import Sum
from cvxpy.atoms.affine.unary_operators import NegExpression
from cvxpy.atoms.affine.vstack import Vstack
from cvxpy.atoms.affine.wraps import Wrap
from scipy import sparse

from scribble_dsl.arrays import Integers
from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.expression import Expression, add, concatenate
from scribble_dsl.expressions.operators import premultiplied
from scribble_dsl.frontends.cvxpy_models.trees import array_of, value_of

Translate = Callable[[Any], Expression]

# Each entry of these is a copy of one entry of an argument.
_REARRANGING = (
    index,
    special_index,
    cp.reshape,
    cp.transpose,
    cp.broadcast_to,
    Promote,
    Hstack,
    Vstack,
    Concatenate,
    Wrap,
    cp.real,
    cp.conj,
)


def apply(node: Any, translate: Translate) -> Expression:
    """The atom at its translated arguments.

    cvxpy takes a millisecond to give a Jacobian, so the atoms that loops make by the thousand go
    without one.
    """
    if isinstance(node, AddExpression):
        return add([translate(argument) for argument in node.args])
    if isinstance(node, NegExpression):
        return -translate(node.args[0])
    if isinstance(node, cp.imag):
        return translate(node.args[0]).scaled(0)
    if isinstance(node, Sum) and not isinstance(node.axis, tuple):
        return translate(node.args[0]).sum(node.axis).reshape(node.shape)
    if isinstance(node, _REARRANGING):
        return _rearranged(node, [translate(argument) for argument in node.args])
    if isinstance(node, DivExpression):
        divisor = array_of(node.args[1])
        if not divisor.all():
            raise ModelError("division by zero")
        return translate(node.args[0]).scaled(1 / divisor)
    if isinstance(node, cp.multiply) or (isinstance(node, MulExpression) and not node.shape):
        factor, other = node.args if node.args[0].is_constant() else reversed(node.args)
        product = translate(other).scaled(array_of(factor))
        return product if isinstance(node, cp.multiply) else product.sum()
    if isinstance(node, MulExpression) and node.args[0].is_constant() and _of_matrices(node):
        return premultiplied(value_of(node.args[0]), translate(node.args[1])).reshape(node.shape)
    return _by_jacobian(node, translate)


def _of_matrices(product: Any) -> bool:
    """Whether this is a matrix times a vector or a matrix."""
    left, right = product.args
    return left.ndim == 2 and right.ndim in (1, 2)


def _rearranged(node: Any, arguments: list[Expression]) -> Expression:
    """The atom is run on the entries' positions."""
    entries = concatenate(arguments)
    ends = np.cumsum([part.size for part in arguments])
    pieces = zip(np.split(_counting(entries.size), ends[:-1]), arguments, strict=True)
    positions = [piece.reshape(part.shape) for piece, part in pieces]
    return entries.take(np.asarray(node.numeric(positions), dtype=np.int64).reshape(node.shape))


@functools.lru_cache(maxsize=8)
def _counting(size: int) -> Integers:
    """Kept, so that each `x[i]` of a loop takes time that does not grow with x."""
    return np.arange(size)


def _by_jacobian(node: Any, translate: Translate) -> Expression:
    """The value and the gradient of a copy of the atom, whose arguments are new variables at 0."""
    stand_ins = [
        cp.Constant(value_of(argument))
        if argument.is_constant()
        else cp.Variable(argument.shape, value=np.zeros(argument.shape))
        for argument in node.args
    ]
    copy = node.copy(stand_ins)
    gradients, terms = copy.grad, [Expression.constant(array_of(copy).ravel(order="F"))]
    for argument, stand_in in zip(node.args, stand_ins, strict=True):
        if isinstance(stand_in, cp.Variable):
            gradient = gradients[stand_in]
            matrix = gradient.T if sparse.issparse(gradient) else np.atleast_2d(gradient).T
            terms.append(translate(argument).T.mapped(matrix, (node.size,)))
    # cvxpy counts entries column by column, which is row by row in the transpose.
    return add(terms).reshape(node.shape[::-1]).T
