"""A smooth formula of the graph as a sympy expression, built node by node and never from text."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from scribble_dsl.errors import ModelError, Span
from scribble_dsl.expressions import atoms
from scribble_dsl.expressions.dependencies import applications
from scribble_dsl.expressions.expression import Expression
from scribble_dsl.expressions.graph import Application, Atom, Graph, Variable

if TYPE_CHECKING:
    import sympy

MAX_SIDE = 6  # a determinant is written out, in side! terms
_SIMPLE = 1000  # sympy takes the root of a rational exactly, in time that grows with the exponent

CONSTANT = "the barrier is constant: it depends on no variable"
CONSTANT_FIX = "Write a function that grows without limit at the boundary, such as -log(1 - x^2)."


def to_sympy(graph: Graph, expression: Expression, span: Span | None = None) -> sympy.Expr:
    """A scalar barrier over `Symbol(name)`. Each number is the exact `Rational` of its float,
    except that an exponent such as 2/3 is the fraction that was meant."""
    import sympy

    require_smooth(graph, expression, span)
    values: dict[int, sympy.Expr] = {}
    for node in graph.nodes:
        if isinstance(node, Variable):
            values.update(enumerate(map(sympy.Symbol, node.names), node.first))
    rules = _rules(sympy)
    for node in applications(graph, [expression]):
        arguments = [_entries(argument, values) for argument in node.arguments]
        for symbol, given in enumerate(zip(*arguments, strict=True), node.first):
            values[symbol] = rules[node.atom](*given, *node.parameters)
    formula = _entries(expression, values).item()
    if formula.has(sympy.nan, sympy.zoo, sympy.I):
        raise ModelError(
            "the barrier is undefined everywhere", span, "Check its logs and divisors."
        )
    if not formula.free_symbols:
        raise ModelError(CONSTANT, span, CONSTANT_FIX)
    return formula


def require_smooth(graph: Graph, expression: Expression, span: Span | None = None) -> None:
    """Refuses the atoms that have no third derivative, or no formula of a fair size."""
    import sympy

    rules = _rules(sympy)
    for node in applications(graph, [expression]):
        if node.atom not in rules or (node.atom is atoms.PNORM and node.parameters[0] % 2):
            raise ModelError(
                f"a barrier must be smooth, and {_described(node)} is not",
                node.span or span,
                "Give each smooth piece a term: -log(1 - x) - log(1 + x) for abs(x) <= 1.",
            )
        if node.atom in (atoms.DET, atoms.LOG_DET) and node.arguments[0].shape[-1] > MAX_SIDE:
            raise ModelError(
                f"{node.atom.name} in a barrier takes a matrix of at most {MAX_SIDE} rows",
                node.span or span,
                "Without a barrier line, X >> 0 gets -log_det(X) at any size.",
            )


def _described(node: Application) -> str:
    return f"the {node.parameters[0]:g}-norm" if node.atom is atoms.PNORM else node.atom.name


def _entries(expression: Expression, values: dict[int, sympy.Expr]) -> np.ndarray:
    import sympy

    pairs = zip(expression.coefficients.tolist(), expression.symbols.tolist(), strict=True)
    terms = [sympy.Rational(coefficient) * values[symbol] for coefficient, symbol in pairs]
    entries = np.empty(expression.size, dtype=object)
    for place, offset in enumerate(expression.offset.tolist()):
        first, last = expression.starts[place : place + 2]
        entries[place] = sympy.Add(sympy.Rational(offset), *terms[first:last])
    return entries.reshape(expression.shape)


def _rules(sympy: ModuleType) -> dict[Atom, Callable[..., Any]]:
    """For each smooth atom, one output from its arguments and parameters."""
    log, exp = sympy.log, sympy.exp

    def power(x: Any, p: float) -> Any:
        near = Fraction(p).limit_denominator(_SIMPLE)
        simple = float(near) == p and abs(near.numerator) <= _SIMPLE
        return x ** (sympy.Rational(near) if simple else sympy.Float(p))

    def any_power(x: Any, p: Any) -> Any:
        return power(x, float(p)) if p.is_Number else x**p

    def power_sum(z: Any, p: float = 2) -> Any:
        return sympy.Add(*(power(entry, p) for entry in z))

    def norm(z: Any, p: float = 2) -> Any:
        return power(power_sum(z, p), 1 / p)

    def det(matrix: Any) -> Any:
        return sympy.Matrix(matrix).det(method="laplace")

    fixed_powers = atoms.EVEN_POWER, atoms.CONVEX_POWER, atoms.CONCAVE_POWER, atoms.NEGATIVE_POWER
    return {
        **dict.fromkeys([*fixed_powers, atoms.SQRT, atoms.INV_POS], power),
        **dict.fromkeys([atoms.NORM2, atoms.PNORM, atoms.CONCAVE_PNORM], norm),
        atoms.POWER: any_power,
        atoms.PRODUCT: lambda x, y: x * y,
        atoms.QUOTIENT: lambda x, y: x / y,
        atoms.SUM_SQUARES: power_sum,
        atoms.QUAD_OVER_LIN: lambda z, y: power_sum(z) / y,
        atoms.GEO_MEAN: lambda z, weights: sympy.Mul(*map(power, z, weights.tolist())),
        atoms.EXP: exp,
        atoms.LOG: log,
        atoms.LOG1P: lambda x: log(1 + x),
        atoms.ENTR: lambda x: -x * log(x),
        atoms.REL_ENTR: lambda x, y: x * log(x / y),
        atoms.KL_DIV: lambda x, y: x * log(x / y) - x + y,
        atoms.LOGISTIC: lambda x: log(1 + exp(x)),
        atoms.LOG_SUM_EXP: lambda z: log(sympy.Add(*map(exp, z))),
        atoms.DET: det,
        atoms.LOG_DET: lambda matrix: log(det((matrix + matrix.T) / 2)),
        atoms.SIN: sympy.sin,
        atoms.COS: sympy.cos,
        atoms.TAN: sympy.tan,
    }
