"""A body's barrier in sympy, term by term."""

from dataclasses import dataclass

import sympy

from scribble_dsl.cones import formulas
from scribble_dsl.expressions.description import Origin
from scribble_dsl.expressions.expression import Expression
from scribble_dsl.geometry.body import Body


@dataclass(frozen=True)
class Term:
    """One constraint's part of the barrier, and its share of theta."""

    origin: Origin
    expression: sympy.Expr
    theta: float


def symbols(body: Body) -> list[sympy.Symbol]:
    return [sympy.Symbol(name) for name in body.conic.names]


def terms(body: Body) -> list[Term]:
    conic, columns = body.conic, symbols(body)
    shares = dict.fromkeys(body.pairs.ravel().tolist(), 0.5)
    logs: dict[int, list[tuple[sympy.Expr, float]]] = {}
    for row, slack in enumerate(_written_out(conic.rows.expression, columns)):
        logs.setdefault(int(conic.rows.origins[row]), []).append((slack, shares.get(row, 1.0)))
    for block in conic.blocks:
        entries, weights = _written_out(block.entries, columns), list(map(_number, block.weights))
        logs.setdefault(block.origin, []).append(
            (formulas.gap(block.family, entries, weights), block.theta)
        )
    return [
        Term(
            conic.origins[origin],
            sympy.Add(*(formulas.ROW.xreplace({formulas.slack: gap}) for gap, _ in parts)),
            sum(share for _, share in parts),
        )
        for origin, parts in sorted(logs.items())
    ]


def _written_out(expression: Expression, columns: list[sympy.Symbol]) -> list[sympy.Expr]:
    products = [
        _number(coefficient) * columns[column]
        for coefficient, column in zip(expression.coefficients, expression.symbols, strict=True)
    ]
    return [
        sympy.Add(_number(offset), *products[first:last])
        for offset, first, last in zip(
            expression.offset, expression.starts, expression.starts[1:], strict=False
        )
    ]


def _number(value: float) -> sympy.Number:
    return sympy.Integer(int(value)) if value % 1 == 0 and abs(value) < 1e15 else sympy.Float(value)
