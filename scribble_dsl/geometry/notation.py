"""Formulas as people write them, in plain text or in LaTeX."""

import math
import re
import unicodedata
from collections.abc import Callable
from typing import Any

import sympy
from sympy.printing.latex import LatexPrinter, translate
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.str import StrPrinter

from scribble_dsl.expressions.description import Origin
from scribble_dsl.geometry.body import Body
from scribble_dsl.geometry.own import OwnBarrier
from scribble_dsl.geometry.symbolic import Excerpt, excerpt

_PAGE = 300  # coefficients that a notebook shows
_LINE = 160  # characters of LaTeX, after which a sum goes on to the next line
_PLAIN_DENOMINATOR = 16

# For math mode: MathJax does not read escapes inside \text.
_ESCAPES = {sign: "\\" + sign for sign in "_$%{}#& "}
_ESCAPES |= {"\\": r"\backslash{}", "^": r"{\wedge}", "~": r"{\sim}"}
_ESCAPES |= {sign: rf"\text{{{sign}}}" for sign in "-':"}


def readable(formula: Any) -> Any:
    """With a decimal for each long fraction, such as the exact value of the float 0.1."""
    long = (number for number in formula.atoms(sympy.Rational) if _is_long(number))
    return formula.xreplace({number: sympy.Float(number, 17) for number in long})


def text(formula: Any) -> str:
    """In the notation of `.kset` files."""
    return _Text().doprint(readable(formula))


def latex(formula: Any) -> str:
    return _Latex({"mat_delim": "("}).doprint(readable(formula))


def latex_words(words: str) -> str:
    """Any text, upright, with no character taken as a command."""
    return rf"\mathrm{{{''.join(map(_escaped, words))}}}"


def latex_rows(rows: list[str]) -> str:
    return "\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}"


def barrier_rows(shown: Excerpt) -> list[str]:
    """Rows for `latex_rows`: each constraint's term beside its place and its share of theta."""
    rows: list[str] = []
    for term in shown.terms:
        share = "" if math.isnan(term.theta) else rf"\quad \theta = {term.theta:g}"
        note = f" && {latex_words(_place(term.origin))} {share}"
        for line in wrapped(term.expression, latex, _LINE):
            rows.append(f"& {line}{note}" if rows else f"R = {{}} & {line.removeprefix('+')}{note}")
            note = ""
    if shown.omitted:
        rest = latex_words(f"{shown.omitted:,} more not shown")
        rows.append(rf"{'' if rows else 'R = {}'} & - \log(\cdots) - \cdots && {rest}")
    total = [] if shown.theta is None else [rf"\theta = {{}} & {shown.theta:g}"]
    return [*(rows or ["R = {} & 0"]), *total]


def page(body: Body, own: OwnBarrier | None) -> str:
    """The barrier for a notebook, without the delimiters of math mode."""
    return latex_rows(barrier_rows(excerpt(body, own, _PAGE)))


def summands(formula: Any) -> list[Any]:
    """In the order of their variables' names, with x[2] before x[10]."""
    return sorted(sympy.Add.make_args(formula), key=reading_order)


def reading_order(term: Any) -> Any:
    names = (re.split(r"([0-9]+)", symbol.name) for symbol in term.free_symbols)
    padded = sorted([part.zfill(12) if part.isdigit() else part for part in name] for name in names)
    return padded, sympy.default_sort_key(term)


def wrapped(formula: Any, write: Callable[[Any], str], width: int) -> list[str]:
    """A sum, broken into lines between its signed summands. A constant comes last."""
    lines = [""]
    for summand in map(write, sorted(summands(formula), key=lambda part: part.is_number)):
        if lines[-1] and len(lines[-1]) + len(summand) > width:
            lines.append("")
        lines[-1] += f"- {summand[1:].lstrip()} " if summand[0] == "-" else f"+ {summand} "
    return [line.strip() for line in lines]


def _place(origin: Origin) -> str:
    line = f"line {origin.span.line}" if origin.span else None
    return ", ".join(filter(None, [origin.label, line])) or str(origin)


def _is_long(number: Any) -> bool:
    return bool(number.q > _PLAIN_DENOMINATOR or abs(number.p) > (1e15 if number.q == 1 else 100))


def _escaped(character: str) -> str:
    greek = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(character, ""))
    if not greek:
        return _ESCAPES.get(character, character)
    name = greek[2].lower().replace("lamda", "lambda")
    name = name if greek[1] == "SMALL" else name.title()
    return f"{{{translate(name)}}}"


def _latex_name(name: str) -> str:
    return "".join(map(_escaped, name)) if len(name) == 1 or name.isdigit() else latex_words(name)


class _Manners:
    """What both printers do: 1 - x^2, not -x^2 + 1, and no more digits than were typed."""

    def _as_ordered_terms(self, formula: Any, order: Any = None) -> list[Any]:
        return sorted(summands(formula), key=lambda term: term.could_extract_minus_sign())

    def _print_Float(self, number: Any) -> str:
        return f"{float(number):.12g}"


class _Text(_Manners, StrPrinter):
    def _print_Pow(self, power: Any, rational: bool = False) -> str:
        if power.exp in (sympy.S.Half, -sympy.S.Half, sympy.S.NegativeOne):
            return super()._print_Pow(power)
        return "^".join(self.parenthesize(part, PRECEDENCE["Pow"]) for part in power.args)

    def _print_Determinant(self, determinant: Any) -> str:
        return f"det({self._print(determinant.arg)})"

    def _print_MatrixBase(self, matrix: Any) -> str:
        return self._print(matrix.tolist())


class _Latex(_Manners, LatexPrinter):
    def _print_Float(self, number: Any) -> str:
        digits, _, exponent = super()._print_Float(number).partition("e")
        return rf"{digits} \cdot 10^{{{int(exponent)}}}" if exponent else digits

    def _print_Symbol(self, symbol: Any, style: str = "plain") -> str:
        """spend[search] has search as its subscript."""
        if entry := re.fullmatch(r"([^\[]+)\[(.+)\]", symbol.name):
            indices = ",".join(map(_latex_name, entry[2].split(",")))
            return f"{_latex_name(entry[1])}_{{{indices}}}"
        return _latex_name(symbol.name)

    def _print_Determinant(self, determinant: Any) -> str:
        return rf"\det {self._print(determinant.arg)}"
