"""MPS and CPLEX LP files, read by HiGHS."""

import math
import re
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.description import (
    Constraint,
    Description,
    Objective,
    Origin,
    Relation,
)
from scribble_dsl.expressions.expression import Expression
from scribble_dsl.expressions.graph import Graph
from scribble_dsl.frontends import limits, outlines
from scribble_dsl.frontends.outlines import Outline

_OPTIONS = {
    "log_to_console": False,
    "small_matrix_value": 1e-12,  # the least that HiGHS allows; it warns of what it drops
    "large_matrix_value": math.inf,
    "infinite_cost": math.inf,
}
# Any other warning means that HiGHS left out or guessed at part of the file.
_HARMLESS = re.compile(r"coefficients are summed|inconsistent bounds|No objective row found")


def read(lines: list[str], file: str, suffix: str, relax: bool) -> Description:
    outline = (outlines.of_mps if suffix == ".mps" else outlines.of_lp)(lines, file)
    model = _parse(outline, suffix)
    lp = model.lp_
    names = lp.col_names_
    if lost := outline.columns.keys() - set(names):
        name = min(lost)
        cause = f"HiGHS takes the column name `{name}` for a heading"
        raise ModelError(cause, outline.span(outline.columns[name]), "Rename the column.")
    if not names:
        raise ModelError(f"{file} has no variables")
    limits.VARIABLES.check(len(names))
    if suffix == ".lp" and (odd := [name for name in names if name.startswith(",")]):
        cause = f"{file} has a number with a comma, ending in `{odd[0]}`"
        raise ModelError(cause, fix="Write a decimal point, and no separator of thousands.")
    _check_continuous(lp, outline, relax)

    graph = Graph()
    x = graph.variable(names, (len(names),))
    parts = lp.a_matrix_.value_, lp.a_matrix_.index_, lp.a_matrix_.start_
    matrix = sparse.csc_array(parts, shape=(lp.num_row_, lp.num_col_))
    rows = Expression.from_matrix(matrix, np.zeros(lp.num_row_), (lp.num_row_,))
    constraints: list[Constraint] = []
    sides = zip(lp.row_names_, lp.row_lower_, lp.row_upper_, strict=True)
    for row, (name, lower, upper) in enumerate(sides):
        label = f"row {row + 1}" if name.startswith("HiGHS_R") else name
        origin = Origin(label, outline.span(outline.rows.get(name)), _range("...", lower, upper))
        constraints += _between(rows.entry(row), lower, upper, origin)
    sides = zip(names, lp.col_lower_, lp.col_upper_, strict=True)
    for column, (name, lower, upper) in enumerate(sides):
        origin = Origin(name, outline.span(outline.columns.get(name)), _range(name, lower, upper))
        constraints += _between(x.entry(column), lower, upper, origin)
    return Description(graph, constraints, _objective(model, outline))


def _parse(outline: Outline, suffix: str) -> Any:
    import highspy

    highs = highspy.Highs()
    for option, value in _OPTIONS.items():
        highs.setOptionValue(option, value)
    log: list[str] = []
    highs.cbLogging.subscribe(lambda event: log.append(event.message))
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "model" + suffix)
        copy.write_text(outline.text, encoding="utf-8")
        try:
            status = highs.readModel(str(copy))
        except UnicodeDecodeError:  # HiGHS cut a complaint short in the middle of a character
            status = highspy.HighsStatus.kError
    for message in log:
        if message.startswith(("ERROR", "WARNING")) and not _HARMLESS.search(message):
            raise _complaint(message.replace(str(copy), outline.file), outline)
    if status == highspy.HighsStatus.kError:
        raise ModelError(f"{outline.file} is damaged: HiGHS cannot read it")
    return highs.getModel()


def _complaint(message: str, outline: Outline) -> ModelError:
    """A message of HiGHS: a cause, then perhaps `--> file:line:column` and `= help: advice`."""
    cause = " ".join(message.splitlines()[0].partition(":")[2].split())
    if "at/below tolerance" in cause:
        cause = f"{outline.file} has a coefficient of 1e-12 or less, which HiGHS would drop"
        return ModelError(cause, fix="Rescale its row or its variable, or write 0.")
    cause = cause.replace("is ignored", "is not supported").removesuffix(": ignored")
    advice = re.search(r"= help: (.)(.*)", message)
    fix = f"{advice[1].upper()}{advice[2]}." if advice else None
    if place := re.search(r"--> .*:(\d+):(\d+)$", message, re.M):
        return ModelError(cause, outline.span(int(place[1]), int(place[2])), fix)
    return ModelError(f"cannot read {outline.file}: {cause}", fix=fix)


def _check_continuous(lp: Any, outline: Outline, relax: bool) -> None:
    for name, kind in zip(lp.col_names_, lp.integrality_, strict=False):  # no kinds in a plain LP
        if kind.name in ("kSemiContinuous", "kSemiInteger"):
            cause = f"`{name}` is semi-continuous, so the set is not convex"
            fix = "Give it ordinary bounds."
        elif kind.name != "kContinuous" and not relax:
            cause = f"`{name}` is an integer variable, so the set is not convex"
            fix = "To allow every value between its bounds, pass --relax (in Python, relax=True)."
        else:
            continue
        raise ModelError(cause, outline.span(outline.columns.get(name)), fix)


def _between(entry: Expression, lower: float, upper: float, origin: Origin) -> Iterator[Constraint]:
    """`lower <= entry <= upper` for a scalar with no constant part."""

    def slack(sign: int, bound: float) -> Expression:
        offset = np.array([-sign * bound])
        return Expression((), entry.starts, entry.symbols, sign * entry.coefficients, offset)

    if lower == upper:
        yield Constraint(slack(1, lower), Relation.ZERO, origin)
        return
    if lower > -math.inf:
        yield Constraint(slack(1, lower), Relation.NONNEGATIVE, origin)
    if upper < math.inf:
        yield Constraint(slack(-1, upper), Relation.NONNEGATIVE, origin)


def _range(subject: str, lower: float, upper: float) -> str:
    if lower == upper:
        return f"{subject} == {lower:.12g}"
    if upper == math.inf:
        return f"{subject} >= {lower:.12g}"
    return (f"{lower:.12g} <= " if lower > -math.inf else "") + f"{subject} <= {upper:.12g}"


def _objective(model: Any, outline: Outline) -> Objective | None:
    lp = model.lp_
    costs = np.array([lp.col_cost_])
    if any(model.hessian_.value_):
        warnings.warn(f"the objective of {outline.file} is quadratic, and left out", stacklevel=2)
        return None
    if not (np.isfinite(costs).all() and math.isfinite(lp.offset_)):
        raise ModelError(f"the objective of {outline.file} holds a number that is not finite")
    if not costs.any():
        return None
    expression = Expression.from_matrix(costs, np.array([lp.offset_]), ())
    return Objective(expression, outline.maximize or lp.sense_.name == "kMaximize")
