"""A barrier of the user's own, and the body in which it drives the learners."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from scribble_dsl.arrays import Floats, Integers
from scribble_dsl.cones.tape import Tape
from scribble_dsl.errors import ModelError, Span
from scribble_dsl.geometry import newton
from scribble_dsl.geometry.body import Body
from scribble_dsl.geometry.charts import Chart
from scribble_dsl.geometry.dense_chart import DenseChart
from scribble_dsl.geometry.marginal import Marginal
from scribble_dsl.geometry.own_frame import OwnFrame
from scribble_dsl.wording import listing

_DERIVED_WEIGHT = 1e-9


@dataclass(frozen=True)
class OwnBarrier:
    expression: Any  # in sympy, with exact numbers
    symbols: list[Any]  # the first columns: the played variables, and the `aux` ones if it uses any
    theta: float | None  # as claimed
    span: Span | None

    @classmethod
    def of(
        cls, expression: Any, played: list[str], aux: list[str], theta: Any, span: Span | None
    ) -> "OwnBarrier":
        """Takes a sympy expression whose symbols have the variables' names."""
        import sympy

        if not isinstance(expression, sympy.Expr):
            fix = "Build it from `model.symbols`, or write a `barrier` line in the model's text."
            raise ModelError(f"a barrier is a sympy expression, not {expression!r}", fix=fix)
        if theta is not None and not 0 < theta < np.inf:
            raise ModelError(f"theta has to be a positive number, not {theta}", span)
        used = {symbol.name for symbol in expression.free_symbols}
        if unknown := sorted(used - {*played, *aux}):
            known = listing(played)
            raise ModelError(f"the barrier names {unknown[0]}, which is not one of {known}", span)
        if not used:
            raise ModelError("the barrier is constant", span)
        plain = {symbol: sympy.Symbol(symbol.name) for symbol in expression.free_symbols}
        # As an exponent, a fraction with a huge denominator would set sympy hunting for its roots.
        inexact = expression.atoms(sympy.Float) - {p.exp for p in expression.atoms(sympy.Pow)}
        plain |= {number: sympy.Rational(number) for number in inexact}
        names = played + aux if used & set(aux) else played
        own = cls(expression.xreplace(plain), list(map(sympy.Symbol, names)), theta, span)
        try:
            Tape.of([own.expression], own.symbols)
        except ModelError as error:
            raise error.at(span) from None
        return own

    @cached_property
    def derived(self) -> tuple[Tape, Integers]:
        """A tape of the value, the gradient and the Hessian's entries; and where those stand."""
        import sympy

        column = {symbol: j for j, symbol in enumerate(self.symbols)}
        slopes: list[list[Any]] = [[] for _ in self.symbols]
        entries: dict[tuple[int, int], list[Any]] = {}
        for term in sympy.Add.make_args(self.expression):
            used = sorted(term.free_symbols, key=column.__getitem__)
            for position, a in enumerate(used):
                slopes[column[a]].append(slope := term.diff(a))
                for b in used[position:]:
                    entries.setdefault((column[a], column[b]), []).append(slope.diff(b))
        entries |= {(j, i): parts for (i, j), parts in entries.items()}
        sums = [sympy.Add(*parts) for parts in [*slopes, *entries.values()]]
        return Tape.of([self.expression, *sums], self.symbols), np.array(list(entries))

    def at(self, point: Floats) -> tuple[float, Floats, Floats]:
        """The value, gradient and Hessian, in all the point's columns."""
        (tape, cells), named = self.derived, len(self.symbols)
        outputs = tape.floats(point[:named])
        gradient, hessian = np.zeros(len(point)), np.zeros((len(point), len(point)))
        gradient[:named], hessian[tuple(cells.T)] = outputs[1 : 1 + named], outputs[1 + named :]
        return float(outputs[0]), gradient, hessian


@dataclass(frozen=True)
class OwnBody(Body):
    own: OwnBarrier
    own_theta: float

    @classmethod
    def of(cls, body: Body, own: OwnBarrier, theta: float) -> "OwnBody":
        """The set of `body`, centred where the user's barrier is least."""
        parts = body.conic, body.pairs, body.dimension, body.dense_chart, body.unbounded, body.notes
        start = cls(*parts, own, theta)
        at = newton.start(body.program.cones, start._frame(body.dense_chart, 0.0))
        if not newton.minimize(at, np.zeros(len(at.z)), 1e-11, 500) < 1e-6:
            raise ModelError("Newton's method does not find where this barrier is least", own.span)
        return replace(start, chart=body.dense_chart.whitened(at.point))

    @property
    def theta(self) -> float:
        return self.own_theta

    @cached_property
    def fastest_chart(self) -> Chart:
        return self.chart

    def _frame(self, chart: Any, shrink: float) -> OwnFrame:
        (tape, cells), named = self.own.derived, len(self.own.symbols)
        return OwnFrame(
            *DenseChart.frame(chart, shrink),
            tape.code._replace(values=tape.code.values.copy()),
            cells,
            np.zeros((named, chart.size)),
            len(self.program.offset),
            _DERIVED_WEIGHT if named < self.program.columns else 0.0,
        )


class OwnMarginal(Marginal):
    def __init__(self, body: Body, own: OwnBarrier) -> None:
        super().__init__(body)
        self._own = own

    def _value(self, point: Floats) -> float:
        return self._own.at(point)[0]

    def _gradient(self, point: Floats) -> Floats:
        return self._own.at(point)[1]

    def _hessian(self, point: Floats) -> Floats:
        return self._own.at(point)[2]

    def _lifted(self, x: Floats) -> Floats | None:
        """Damped Newton steps in the `aux` variables, from where the derived barrier is least."""
        point = super()._lifted(x)
        if point is None or len(self._own.symbols) == len(x):
            return point
        moves = self._auxiliary_moves(point)
        for _ in range(200):
            _, gradient, hessian = self._own.at(point)
            step = moves @ np.linalg.lstsq(moves.T @ hessian @ moves, gradient @ moves)[0]
            decrement = np.sqrt(abs(gradient @ step))
            if not decrement > 1e-10:
                break
            point = point - step / (1 + decrement)
        return point
