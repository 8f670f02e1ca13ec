"""The commands that look at a model without playing: check and validate."""

from argparse import Namespace

import scribble_dsl as sd
from scribble_dsl.cli.common import by_name, read_model, route_facts, summary
from scribble_dsl.cli.output import emit

# Each range takes two optimisations, so a larger set shows only its first few unless asked.
_MOST_RANGES = 200
_FEW_RANGES = 10


def check(arguments: Namespace) -> int:
    model = read_model(arguments)
    center, notes = model.center, model.body.notes
    facts = {
        "variables": model.names,
        "dimension": model.dimension,
        "theta": model.theta,
        "center": model.named(center),
        "presolve": notes,
    }
    lines = [summary(model)]
    if not model.dimension:
        only = "route" if model.network else "point"
        lines.append(f"The set is a single {only}, so there is nothing to learn.")
    if model.network:
        facts |= route_facts(model)
    else:
        if hidden := len(model.body.conic.names) - len(model.names):
            lines.append(f"Auxiliary variables, never played: {hidden:,}")
        lines += [f"Presolve: {what}: {count:,}" for what, count in notes.items()]
        count = len(center) if arguments.all or len(center) <= _MOST_RANGES else _FEW_RANGES
        least, greatest = model.ranges(count)
        facts["ranges"] = dict(zip(model.names, zip(least, greatest, strict=True), strict=False))
        columns = {"least": least, "x1": center, "greatest": greatest}
        lines += ["", *by_name(model, columns, count, "--all")]
    emit(arguments, facts, lines)
    return 0


def validate(arguments: Namespace) -> int:
    report = sd.validate(read_model(arguments), seed=arguments.seed)
    emit(arguments, report.facts(), [str(report)])
    return 0 if report.ok else 1
