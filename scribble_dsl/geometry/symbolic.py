"""A body's barrier in sympy, term by term."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import sympy

from scribble_dsl.cones import formulas
from scribble_dsl.cones.families import QUADRATIC
from scribble_dsl.expressions.description import Origin
from scribble_dsl.expressions.expression import Expression
from scribble_dsl.geometry.body import Body
from scribble_dsl.geometry.conic import Block
from scribble_dsl.geometry.own import OwnBarrier


@dataclass(frozen=True)
class Term:
    """One constraint's part of the barrier, and its share of theta."""

    origin: Origin
    expression: sympy.Expr
    theta: float


@dataclass(frozen=True)
class Excerpt:
    """As much of a barrier as is worth reading."""

    terms: list[Term]
    omitted: int  # logarithms; the terms and their shares are of the rest
    theta: float | None  # of the whole; None for a barrier of the user's own that claims none


def excerpt(body: Body, own: OwnBarrier | None, room: float) -> Excerpt:
    """The first logarithms that together have at most `room` coefficients."""
    if own:
        term = Term(Origin("barrier", own.span), own.expression, own.theta or math.nan)
        return Excerpt([term], 0, own.theta)
    columns, omitted = list(map(sympy.Symbol, body.conic.names)), 0
    logs: dict[Origin, list[tuple[sympy.Expr, float]]] = {}
    for origin, size, share, source in sorted(_logarithms(body), key=lambda found: found[0]):
        if size > room:
            omitted += 1
            continue
        room -= size
        parts = logs.setdefault(body.conic.origins[origin], [])
        if isinstance(source, Block):
            log = _block_barrier(source, columns, beside=parts)
        else:
            log = _barrier(_written_out(body.conic.rows.expression.entry(source), columns)[0])
        parts.append((log, share))
    shown = [
        Term(origin, sympy.Add(*(log for log, _ in parts)), sum(share for _, share in parts))
        for origin, parts in logs.items()
    ]
    return Excerpt(shown, omitted, body.logarithms)


def _logarithms(body: Body) -> Iterator[tuple[int, int, float, Block | int]]:
    """Each one's origin, size, share of theta, and its block or row."""
    conic = body.conic
    shares = dict.fromkeys(body.pairs.ravel().tolist(), 0.5)  # two facing rows have theta 1 in all
    for row, size in enumerate(np.diff(conic.rows.expression.starts).tolist()):
        yield int(conic.rows.origins[row]), size + 1, shares.get(row, 1.0), row
    for block in conic.blocks:
        yield block.origin, block.entries.bulk + 1, block.theta, block


def _barrier(gap: sympy.Expr) -> sympy.Expr:
    return formulas.ROW.xreplace({formulas.slack: gap})


def _block_barrier(
    block: Block, columns: list[sympy.Symbol], beside: list[tuple[sympy.Expr, float]]
) -> sympy.Expr:
    """-log(top - |tail|^2 / head) is -log(top head - |tail|^2) + log(head), the familiar form of a
    ball or a cone if that last part is constant, or cancels a logarithm beside it."""
    entries = _written_out(block.entries, columns)
    if block.family is QUADRATIC:
        top, head, *tail = entries
        if head.is_number or _barrier(head) in (log for log, _ in beside):
            return _barrier(top * head - sympy.Add(*(entry**2 for entry in tail))) - _barrier(head)
    return _barrier(formulas.gap(block.family, entries, list(map(_number, block.weights))))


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
