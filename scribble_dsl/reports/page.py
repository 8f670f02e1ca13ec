"""The report on a run or on a comparison: one HTML page that needs no other file."""

from pathlib import Path

from scribble_dsl.comparison import Comparison, brief
from scribble_dsl.geometry import symbolic
from scribble_dsl.model import Model
from scribble_dsl.reports import curves, formulas, pictures
from scribble_dsl.reports.markup import (
    Markup,
    cards,
    figure,
    listing,
    section,
    table,
    tag,
    write_page,
)
from scribble_dsl.reports.points import point_rows
from scribble_dsl.reports.style import run_title
from scribble_dsl.reports.trajectory import trajectory
from scribble_dsl.result import Result

_MOST_ROWS = 50
_ROOM = 600  # coefficients of the barrier
_MOST_COLUMNS = 300  # of a set that is drawn: the time can grow with their cube
_MOST_LINKS = 5000  # of a network that is drawn: each is a curve in the page
_BOUND = "The bound is Theorem 5.3's, on the expected regret of the method “paper”"


def write_run(path: str | Path, result: Result) -> None:
    model = result.model
    facts = {
        "regret": result.regret,
        "regret of staying at x1": result.center_regret,
        "Theorem 5.3 bound": result.bound,
        "dimension": model.dimension,
        "theta": model.theta,
    }
    write_page(
        path,
        run_title(result),
        cards({name: brief(value) for name, value in facts.items() if value is not None}),
        section("Regret", _regret(result)),
        section("Plays", *(_routes(result) if model.network else _plays(result))),
        *_model_sections(model, result),
    )


def write_comparison(path: str | Path, comparison: Comparison) -> None:
    model = comparison.model
    facts = {
        "seeds": len(comparison.seeds),
        "longest horizon": comparison.horizons[-1],
        "dimension": model.dimension,
        "theta": model.theta,
    }
    header, *rows = comparison.table()
    caption = "Means over the seeds, with 95% bands. The exponent is p in a fit of regret = c Tᵖ."
    if bounds := comparison.bounds:
        each = (f"{brief(bound)} at {horizon:,} rounds" for horizon, bound in bounds.items())
        caption += f" {_BOUND}: {'; '.join(each)}."
    write_page(
        path,
        f"Comparison of {', '.join(comparison.methods)}",
        cards({name: brief(value) for name, value in facts.items()}),
        section("Regret", figure(curves.draw_comparison(comparison), caption), table(header, rows)),
        *_model_sections(model, None),
    )


def _regret(result: Result) -> str:
    if result.regret is None:
        return tag("p", "A function hid the loss vectors, so the regret is not known.")
    caption = "Against the point that is best over the whole run. "
    if result.bound is None:
        caption += "The conditions of Theorem 5.3 do not hold for this run, so it gives no bound."
    else:
        caption += f"{_BOUND}."
    return figure(curves.draw_regret(result), caption)


def _routes(result: Result) -> list[Markup]:
    routes = {"Best in hindsight": result.best, "Recommended": result.recommended}
    return [
        tag("p", tag("b", f"{name}: "), " → ".join(map(str, result.model.route(point))))
        for name, point in routes.items()
        if point is not None
    ]


def _plays(result: Result) -> list[Markup]:
    model, path = result.model, trajectory(result)
    size = len(model.names)
    if path is None:
        parts = [tag("p", "The plays were not kept: run with keep_points=True to see them.")]
    else:
        caption = "Each point is the mean of the plays since the point before."
        if size > curves.MOST_LINES:
            caption += f" These are the {curves.MOST_LINES} of {size:,} variables that moved most."
        parts = [figure(curves.draw_plays(result, path), caption)]
    points = {
        "x1": model.center,
        "mean play": path.means[-1] if path else None,
        "recommended": result.recommended,
        "best in hindsight": result.best,
    }
    columns = {title: point for title, point in points.items() if point is not None}
    parts.append(table(["variable", *columns], point_rows(model, columns.values(), _MOST_ROWS)))
    if size > _MOST_ROWS:
        parts.append(tag("p", f"Cut off: {size - _MOST_ROWS:,} more variables."))
    return parts


def _model_sections(model: Model, result: Result | None) -> list[str]:
    barrier = formulas.as_text(symbolic.excerpt(model.body, model.own, _ROOM), None)
    source = model.description.text or "\n".join(
        dict.fromkeys(str(constraint.origin) for constraint in model.description.constraints)
    )
    given = [f"param {name} was set to {value}" for name, value in model.description.params.items()]
    return [
        section(
            "Model",
            _picture(model, result),
            listing(source),
            listing("\n".join(given)) if given else "",
        ),
        section("Barrier", listing(barrier)),
        section("Verification", listing(str(model.verification))),
    ]


def _picture(model: Model, result: Result | None) -> str:
    size = len(model.names) if model.network else model.body.program.columns
    if size > (_MOST_LINKS if model.network else _MOST_COLUMNS):
        return tag("p", "The set is too large to draw here; scribble plot draws it.")
    return figure(pictures.plot(model, result), "")
