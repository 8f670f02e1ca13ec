"""The commands that look at a model without playing: check and validate."""

from argparse import Namespace

import scribble_dsl as sd
from scribble_dsl.cli.common import by_name, read_model, summary
from scribble_dsl.cli.output import emit

# Each range takes two optimisations, so a larger set shows only its first few unless asked.
_MOST_RANGES = 200
_FEW_RANGES = 10


def check(arguments: Namespace) -> int:
    model = read_model(arguments)
    center, notes = model.center, model.body.notes
    count = len(center) if arguments.all or len(center) <= _MOST_RANGES else _FEW_RANGES
    lowest, highest = model.ranges(count)
    facts = {
        "variables": model.names,
        "dimension": model.dimension,
        "theta": model.theta,
        "center": model.named(center),
        "ranges": dict(zip(model.names, zip(lowest, highest, strict=True), strict=False)),
        "presolve": notes,
    }
    lines = [summary(model)]
    if not model.dimension:
        lines.append("The set is a single point, so there is nothing to learn.")
    if hidden := len(model.body.conic.names) - len(model.names):
        lines.append(f"Auxiliary variables, never played: {hidden:,}")
    lines += [f"Presolve: {what}: {count:,}" for what, count in notes.items()]
    table = by_name(model, {"least": lowest, "x1": center, "greatest": highest}, count, "--all")
    emit(arguments, facts, [*lines, "", *table])
    return 0


def validate(arguments: Namespace) -> int:
    report = sd.validate(read_model(arguments), seed=arguments.seed)
    emit(arguments, report.facts(), [str(report)])
    return 0 if report.ok else 1
