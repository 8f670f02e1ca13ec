"""Each family's barrier, in sympy: the one definition that kernels and displays come from.

A gap is a function of three sums: the `top` entry, `head_term` summed over the heads, and
`tail_term` summed over the tail. The kernels rely on two properties, which `generate` checks: the
gap is affine in the top and in the tail's sum, and a tail term curves in one direction only.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import sympy

from scribble_dsl.cones import families
from scribble_dsl.cones.families import Family

top, head, tail, first = sympy.symbols("top head tail first", real=True)
slack, entry, weight, second = sympy.symbols("slack entry weight second", positive=True)

# The barrier of one row, and of a block as a function of its gap.
ROW = -sympy.log(slack)


@dataclass(frozen=True)
class Formula:
    gap: sympy.Expr  # of top, head and tail
    head_term: sympy.Expr = sympy.S.Zero  # of entry and weight
    tail_term: sympy.Expr = sympy.S.Zero  # of first and, in a family of pairs, second


FORMULAS = {
    families.QUADRATIC: Formula(top - tail / head, head_term=entry, tail_term=first**2),
    families.ENTROPY: Formula(top - tail, tail_term=first * sympy.log(first / second)),
    families.GEOMETRIC: Formula(top + sympy.exp(head), head_term=weight * sympy.log(entry)),
    families.POWER: Formula(
        top + sympy.exp(head) - tail / sympy.exp(head),
        head_term=weight * sympy.log(entry),
        tail_term=first**2,
    ),
}


def gap(family: Family, entries: Sequence[sympy.Expr], weights: Sequence[sympy.Expr]) -> sympy.Expr:
    """What one block takes the logarithm of, written out in its entries."""
    if family is families.SEMIDEFINITE:
        side = families.side_of(len(entries))
        matrix = sympy.Matrix(side, side, lambda i, j: entries[families.triangle_position(i, j)])
        return sympy.Determinant(sympy.ImmutableMatrix(matrix))
    formula, width = FORMULAS[family], family.term_width
    heads, terms = entries[1 : 1 + len(weights)], entries[1 + len(weights) :]
    head_terms = [
        formula.head_term.xreplace({entry: value, weight: share})
        for value, share in zip(heads, weights, strict=True)
    ]
    tail_terms = [
        formula.tail_term.xreplace({first: terms[i], second: terms[i + width - 1]})
        for i in range(0, len(terms), width)
    ]
    sums = {top: entries[0], head: sympy.Add(*head_terms), tail: sympy.Add(*tail_terms)}
    return formula.gap.xreplace(sums)
