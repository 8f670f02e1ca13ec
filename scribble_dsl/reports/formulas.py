"""A model's barrier and its derivatives, laid out as lines of text or as LaTeX."""

import math

import sympy

from scribble_dsl.geometry import notation
from scribble_dsl.geometry.symbolic import Excerpt
from scribble_dsl.reports.derivatives import Derivatives, Equation

_WIDTH = 100

# For each letter that names a term's part, the chain rule in text and in LaTeX.
_CHAIN_RULES = {
    "g": (
        "-log(g) has the gradient -Dg/g and the Hessian Dg Dg'/g^2 - D2g/g.",
        r"\nabla (-\log g) = {} & -\frac{\nabla g}{g}, \quad "
        r"\nabla^2 (-\log g) = \frac{\nabla g \nabla g^\top}{g^2} - \frac{\nabla^2 g}{g}",
    ),
    "M": (
        "-log(det(M)) has the gradient -trace(M^-1 dM/da) "
        "and the Hessian trace(M^-1 dM/da M^-1 dM/db).",
        r"\partial_a (-\log\det M) = {} & -\mathrm{tr}(M^{-1} \partial_a M), \quad "
        r"\partial_a \partial_b (-\log\det M) = "
        r"\mathrm{tr}(M^{-1} \partial_a M \, M^{-1} \partial_b M)",
    ),
}
_CUT_OFF = "Cut off: the other derivatives are too long to print."


def as_text(shown: Excerpt, found: Derivatives | None) -> str:
    lines = ["R is the sum of these terms:" if shown.terms or shown.omitted else "R = 0"]
    for term in shown.terms:
        share = "" if math.isnan(term.theta) else f", theta {term.theta:g}"
        lines += ["", f"{str(term.origin) or 'a constraint'}{share}"]
        lines += [
            "    " + line for line in notation.wrapped(term.expression, notation.text, _WIDTH)
        ]
    if shown.omitted:
        lines += ["", f"Cut off: {shown.omitted:,} more logarithms are too long to print."]
        lines.append("In Python, model.barrier.terms has them all.")
    claim = "is not stated: `scribble verify` measures it"
    lines += ["", f"theta {claim}" if shown.theta is None else f"theta = {shown.theta:g}"]
    if found:
        lines += ["", "Gradient and Hessian, without zeros or the lower triangle:"]
        if not found.whole:
            lines.append("Each is the sum over the terms, whose parts are numbered below.")
        lines += [in_text for in_text, _ in _chain_rules(found)]
        lines += [f"{left_side(each)} = {notation.text(each.value)}" for each in found.equations]
        if not found.complete:
            lines.append(_CUT_OFF)
    return "\n".join(lines)


def as_latex(shown: Excerpt, found: Derivatives | None) -> str:
    rows = notation.barrier_rows(shown)
    if found:
        rows += [in_latex for _, in_latex in _chain_rules(found)]
        rows += map(_latex_row, found.equations)
        if not found.complete:
            rows.append(f"& {notation.latex_words(_CUT_OFF)}")
    return notation.latex_rows(rows)


def left_side(equation: Equation) -> str:
    """Such as dR/dx or d2R/dx dy."""
    if not equation.by:
        return equation.name
    order = "2" if len(equation.by) == 2 else ""
    return f"d{order}{equation.name}/{' '.join(f'd{symbol.name}' for symbol in equation.by)}"


def _chain_rules(found: Derivatives) -> list[tuple[str, str]]:
    letters = {equation.name[0] for equation in found.equations}
    return [rule for letter, rule in _CHAIN_RULES.items() if letter in letters]


def _latex_row(equation: Equation) -> str:
    left = notation.latex(sympy.Symbol(equation.name))
    if equation.by:
        below = r" \, ".join(rf"\partial {notation.latex(symbol)}" for symbol in equation.by)
        order = "^2" if len(equation.by) == 2 else ""
        left = rf"\frac{{\partial{order} {left}}}{{{below}}}"
    return f"{left} = {{}} & {notation.latex(equation.value)}"
