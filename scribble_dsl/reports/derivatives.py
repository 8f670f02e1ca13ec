"""A barrier's gradient and Hessian as equations: written out whole, or term by term."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import sympy

from scribble_dsl.geometry import notation
from scribble_dsl.geometry.symbolic import Excerpt

# Work is counted in nodes of a formula that sympy differentiates: some 10,000 a second.
_WORK_ON_WHOLE = 6_000
_WORK_ON_TERMS = 40_000
_WRITTEN_SIDE = 3  # a larger determinant is clearer as a matrix


@dataclass(frozen=True)
class Equation:
    """The function `name`, differentiated by each of `by`, is `value`."""

    name: str
    by: tuple[sympy.Symbol, ...]
    value: Any


@dataclass(frozen=True)
class Derivatives:
    """Those that are zero are left out, and so is the Hessian's lower triangle."""

    equations: list[Equation]
    whole: bool  # whether they are of R itself, or of each term's `_inner` part
    complete: bool  # False if some were too much work


def derivatives(shown: Excerpt) -> Derivatives:
    parts = [
        notation.readable(part)
        for term in shown.terms
        for part in notation.summands(term.expression)
        if part.free_symbols
    ]
    determinants = {found for part in parts for found in part.atoms(sympy.Determinant)}
    if not shown.omitted and all(found.arg.rows <= _WRITTEN_SIDE for found in determinants):
        written = {found: found.arg.det(method="laplace") for found in determinants}
        whole = sympy.Add(*parts).xreplace(written)
        if _work(whole, order=2) <= _WORK_ON_WHOLE:
            return Derivatives(list(_equations("R", whole)), whole=True, complete=True)
    equations: list[Equation] = []
    spent = 0
    for number, part in enumerate(parts, 1):
        letter, inner = _inner(part)
        spent += _work(inner, order=1 if letter == "M" else 2)
        if spent > _WORK_ON_TERMS:
            return Derivatives(equations, whole=False, complete=False)
        name = f"{letter}[{number}]"
        equations += [Equation(name, (), inner), *_equations(name, inner)]
    return Derivatives(equations, whole=False, complete=not shown.omitted)


def _inner(part: Any) -> tuple[str, Any]:
    """A letter and a formula: g of -log g, M of -log det M, or else all of the part as f."""
    factor, function = part.as_coeff_Mul()
    if factor != -1 or not isinstance(function, sympy.log):
        return "f", part
    (gap,) = function.args
    return ("M", gap.arg) if isinstance(gap, sympy.Determinant) else ("g", gap)


def _work(formula: Any, order: int) -> int:
    """Each summand is differentiated by its own variables only."""
    return sum(
        sum(1 for _ in sympy.preorder_traversal(summand)) * len(summand.free_symbols) ** order
        for summand in sympy.Add.make_args(formula)
    )


def _equations(name: str, formula: Any) -> Iterator[Equation]:
    gradient = _gradient(formula)
    places = {symbol: place for place, symbol in enumerate(gradient)}
    yield from (Equation(name, (a,), slope) for a, slope in gradient.items())
    for a, slope in gradient.items():
        for b, entry in _gradient(slope).items():
            if places.get(b, -1) >= places[a] and entry != 0:
                yield Equation(name, (a, b), entry)


def _gradient(formula: Any) -> dict[sympy.Symbol, Any]:
    if isinstance(formula, sympy.MatrixBase):
        return {a: formula.diff(a) for a in _variables(formula)}
    slopes: dict[sympy.Symbol, list[Any]] = {a: [] for a in _variables(formula)}
    for summand in sympy.Add.make_args(formula):
        for a in summand.free_symbols:
            slopes[a].append(summand.diff(a))
    return {a: sympy.Add(*parts) for a, parts in slopes.items()}


def _variables(formula: Any) -> list[sympy.Symbol]:
    return sorted(formula.free_symbols, key=notation.reading_order)
