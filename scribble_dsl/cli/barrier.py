"""The `barrier` command."""

from argparse import Namespace

from scribble_dsl.cli.common import read_model
from scribble_dsl.cli.output import emit
from scribble_dsl.geometry import notation, symbolic
from scribble_dsl.reports import formulas
from scribble_dsl.reports.derivatives import derivatives

_ROOM = 3000  # coefficients


def barrier(arguments: Namespace) -> int:
    model = read_model(arguments)
    shown = symbolic.excerpt(model.body, model.own, _ROOM)
    found = derivatives(shown) if arguments.derivatives else None
    if not arguments.json:
        layout = formulas.as_latex if arguments.latex else formulas.as_text
        print(layout(shown, found))
        return 0
    write = notation.latex if arguments.latex else notation.text
    terms = [
        {
            "label": term.origin.label,
            "line": term.origin.span.line if term.origin.span else None,
            "constraint": term.origin.text,
            "theta": term.theta,
            "term": write(term.expression),
        }
        for term in shown.terms
    ]
    complete = found.complete if found else not shown.omitted
    facts: dict[str, object] = {"theta": shown.theta, "terms": terms, "complete": complete}
    if found:
        facts["derivatives"] = {formulas.left_side(e): write(e.value) for e in found.equations}
    emit(arguments, facts, [])
    return 0
