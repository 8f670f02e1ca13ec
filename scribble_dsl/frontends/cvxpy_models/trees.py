"""Walking cvxpy's trees without recursion, reading their constants, and quoting them."""

from collections.abc import Container, Iterator
from itertools import islice
from typing import Any

import cvxpy as cp
import numpy as np
from cvxpy.atoms.atom import Atom
from cvxpy.constraints import Inequality
from cvxpy.expressions.leaf import Leaf
from scipy import sparse

from scribble_dsl.arrays import Floats
from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.expression import Expression, check_size

_MOST_QUOTED = 40  # nodes in a constraint that is quoted in full


def nodes(roots: list[Any], skipped: Container[int] = ()) -> Iterator[Any]:
    """Each node once, after its arguments. `skipped` holds the `id` of subtrees to leave out.

    An opaque node counts as a leaf.
    """
    seen: set[int] = set()
    stack = [(root, False) for root in reversed(roots)]
    while stack:
        node, is_ready = stack.pop()
        if is_ready:
            yield node
        elif id(node) not in seen and id(node) not in skipped:
            seen.add(id(node))
            stack.append((node, True))
            if not is_opaque(node):
                stack.extend((argument, False) for argument in reversed(node.args))


def variables_in(roots: list[Any]) -> list[Any]:
    """In the order of their creation."""
    leaves = (node for node in nodes(roots) if isinstance(node, cp.Variable) or is_opaque(node))
    found = {variable.id: variable for leaf in leaves for variable in leaf.variables()}
    return [found[key] for key in sorted(found)]


def is_opaque(node: Any) -> bool:
    """Whether this is an indicator or a partial optimisation, which hold constraints."""
    return isinstance(node, cp.Expression) and not isinstance(node, Atom | Leaf)


def settle(root: Any) -> None:
    """cvxpy remembers each node's sign and curvature, so asking bottom up stays shallow."""
    for node in nodes([root]):
        if isinstance(node, Atom):
            for question in ("is_constant", "is_nonneg", "is_nonpos", "is_convex", "is_concave"):
                getattr(node, question)()


def is_convex(constraint: Any) -> bool:
    settle(constraint)
    return bool(constraint.is_dcp())


def domain_of(atoms: list[Any]) -> list[Any]:
    """What the atoms ask of their own arguments, as far as it is convex and not plain already."""
    asked = [part for atom in atoms if not atom.is_constant() for part in atom._domain()]
    return [part for part in asked if part.is_dcp() and not _holds_by_sign(part)]


def _holds_by_sign(constraint: Any) -> bool:
    return isinstance(constraint, Inequality) and constraint.expr.is_nonpos()


def require_values(expression: Any) -> None:
    for parameter in expression.parameters():
        if parameter.value is None:
            fix = "Set its .value first. The set is read once, with the values of that moment."
            raise ModelError(f"the Parameter {parameter.name()} has no value", fix=fix)


def value_of(constant: Any) -> Any:
    """The present value of an expression without variables: an array, perhaps a sparse one."""
    require_values(constant)
    value = constant.value
    numbers = value.tocoo().data if sparse.issparse(value) else value
    if np.iscomplexobj(numbers):
        raise ModelError("complex numbers are not supported")
    if np.isnan(numbers).any():
        raise ModelError("a constant is NaN")
    return value


def array_of(constant: Any) -> Floats:
    value = value_of(constant)
    check_size(constant.size)
    dense = value.toarray() if sparse.issparse(value) else value
    return np.asarray(dense, dtype=float).reshape(constant.shape)


def expression_of(constant: Any) -> Expression:
    return Expression.constant(array_of(constant))


def quote(constraint: Any) -> str:
    """One short line by which the user can recognise the constraint."""
    pending = [constraint]  # counts a shared subtree each time, as printing does
    for node in islice(pending, _MOST_QUOTED):
        pending += [] if is_opaque(node) else node.args[:_MOST_QUOTED]
    if len(pending) <= _MOST_QUOTED:
        return " ".join(str(constraint).removeprefix(f"{constraint.label}: ").split())
    names = [variable.name() for variable in variables_in([constraint])]
    return f"a long expression in {', '.join(names[:3])}{', ...' if names[3:] else ''}"
