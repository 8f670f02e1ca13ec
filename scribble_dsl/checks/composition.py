"""What can be proved of a user's barrier that is a weighted sum of -log of K's own constraints.

-log of a linear row is a barrier with theta 1. So is -log(top * head - |tail|^2) of a quadratic
block with a constant head, and otherwise its theta is 2. A positive weight keeps convexity and
blow-up, one of at least 1 keeps self-concordance, and theta adds up with the weights.
"""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy
from scipy import sparse

from scribble_dsl.checks.findings import NO_BLOWUP, NOT_CONVEX, NOT_SELF_CONCORDANT
from scribble_dsl.cones.families import QUADRATIC
from scribble_dsl.geometry.body import Body
from scribble_dsl.geometry.own import OwnBarrier
from scribble_dsl.geometry.program import EPSILON

# A polynomial of degree at most 2: the coefficient of each product of two columns, in order. The
# column after the last stands for 1.
Polynomial = dict[tuple[int, int], float]

_ROUNDING = 8 * EPSILON  # by which the constants of K and of the barrier may differ
_MOST_ENTRIES = 200  # of a block that is multiplied out


@dataclass(frozen=True)
class Proof:
    excluded: set[str]  # the kinds of failure that cannot occur
    theta: float | None


def prove(body: Body, own: OwnBarrier) -> Proof:
    known, weights = _Constraints(body, own.symbols), Counter[int]()
    for term in sympy.Add.make_args(sympy.expand_mul(own.expression, deep=False)):
        weight, logarithm = term.as_independent(*term.free_symbols, as_Add=False)
        if term.is_number and term.is_real:
            continue
        is_logarithm = isinstance(logarithm, sympy.log) and weight.is_negative
        factors = known.factors(logarithm.args[0]) if is_logarithm else None
        if factors is None:
            return Proof(set(), None)
        for index, power in factors.items():
            weights[index] -= weight * power

    excluded = {NOT_CONVEX}
    if all(weight >= 1 for weight in weights.values()):
        excluded.add(NOT_SELF_CONCORDANT)
    if known.are_covered_by(set(weights)):
        excluded.add(NO_BLOWUP)
    theta = sum(weight * known.thetas[index] for index, weight in weights.items())
    # Two rows that face each other pull in opposite ways, so only the heavier counts.
    theta -= sum(min(weights[row] for row in pair) for pair in body.pairs.tolist())
    return Proof(excluded, float(theta))


class _Constraints:
    """K's rows and then its blocks, each numbered, with the polynomial that is positive inside."""

    def __init__(self, body: Body, symbols: list[Any]) -> None:
        program, self._one = body.program, body.program.columns
        self._columns = {symbol: column for column, symbol in enumerate(symbols)}
        self._by_terms: dict[frozenset[tuple[int, int]], list[tuple[int, Polynomial]]] = {}
        self._heads: dict[int, Polynomial] = {}
        self.thetas = [1] * (program.cones.rows + len(body.conic.blocks))
        affine = sparse.hstack([program.matrix, sparse.csr_array(program.offset[:, None])], "csr")
        first = program.cones.rows
        for row in range(first):
            self._add(row, self._linear(affine[[row]]))
        for index, block in enumerate(body.conic.blocks, program.cones.rows):
            entries, first = affine[first : first + block.entries.size], first + block.entries.size
            if block.family is QUADRATIC and block.entries.size <= _MOST_ENTRIES:
                top, head, tail = entries[[0]], entries[[1]], entries[2:]
                self._add(index, _polynomial(top.T @ head - tail.T @ tail))
                if head[:, :-1].count_nonzero():
                    self.thetas[index], self._heads[index] = 2, self._linear(head)

    def factors(self, expression: Any) -> Counter[int] | None:
        """The positive powers of constraints whose product is a positive multiple of this."""
        if expression.is_number:
            return Counter() if expression.is_positive else None
        degree = degree_bound(expression)
        if degree <= 2 and (index := self._match(self._expanded(expression))) is not None:
            return Counter({index: 1})
        if expression.is_Pow and expression.exp.is_Rational and expression.exp > 0:
            inner = self.factors(expression.base)
            return inner and Counter({index: n * expression.exp for index, n in inner.items()})
        if expression.is_Mul:
            total = Counter[int]()
            for factor in expression.args:
                if (inner := self.factors(factor)) is None:
                    return None
                total.update(inner)
            return total
        if degree == 2 and len(expression.free_symbols) == 1:
            return self._as_interval(expression)
        return None

    def are_covered_by(self, matched: set[int]) -> bool:
        """Where a quadratic block's head vanishes, so does its polynomial."""
        heads = {self._match(self._heads[index]) for index in matched & set(self._heads)}
        return set(range(len(self.thetas))) <= matched | heads

    def _as_interval(self, expression: Any) -> Counter[int] | None:
        """A concave parabola as (x - lower) (upper - x)."""
        (x,) = expression.free_symbols
        parabola = sympy.Poly(expression, x)
        roots = sorted(parabola.ground_roots()) if parabola.domain.is_Numerical else []
        if len(roots) < 2 or parabola.LC() > 0:
            return None
        lower, upper = self.factors(x - roots[0]), self.factors(roots[1] - x)
        return lower + upper if lower and upper else None

    def _linear(self, row: sparse.csr_array) -> Polynomial:
        return {(j, self._one): a for j, a in zip(row.indices.tolist(), row.data, strict=True) if a}

    def _expanded(self, expression: Any) -> Polynomial:
        symbols = sorted(expression.free_symbols, key=self._columns.__getitem__)
        columns, found = [self._columns[symbol] for symbol in symbols], {}
        for powers, coefficient in sympy.Poly(expression, *symbols).terms():
            factors = [k for k, power in zip(columns, powers, strict=True) for _ in range(power)]
            i, j = [*factors, self._one, self._one][:2]
            found[i, j] = float(coefficient) if coefficient.is_real else np.nan
        return found

    def _add(self, index: int, polynomial: Polynomial) -> None:
        self._by_terms.setdefault(frozenset(polynomial), []).append((index, polynomial))

    def _match(self, polynomial: Polynomial) -> int | None:
        for index, other in self._by_terms.get(frozenset(polynomial), []):
            ratios = np.array([polynomial[term] / other[term] for term in other])
            if ratios.min() > 0 and np.ptp(ratios) <= _ROUNDING * ratios.min():
                return index
        return None


def _polynomial(form: Any) -> Polynomial:
    """x' form x."""
    upper = (sparse.triu(form) + sparse.tril(form, -1).T).todok()
    return {(int(i), int(j)): value for (i, j), value in upper.items() if value}


def degree_bound(expression: Any) -> float:
    """Infinite unless it is a polynomial. sympy's own `degree` would multiply it out."""
    if expression.is_number or expression.is_Symbol:
        return int(expression.is_Symbol)
    if expression.is_Add or expression.is_Mul:
        degrees = list(map(degree_bound, expression.args))
        return max(degrees) if expression.is_Add else sum(degrees)
    if expression.is_Pow and expression.exp.is_Integer and expression.exp > 0:
        return degree_bound(expression.base) * int(expression.exp)
    return np.inf
