"""The `status` command: counts, the trend, the recommended point, and the history as CSV."""

import sys
from argparse import Namespace
from dataclasses import asdict

import numpy as np

from scribble_dsl.cli.output import aligned, check_destinations, emit, number, tally
from scribble_dsl.cli.routes import written
from scribble_dsl.cli.trend import FEWEST_OUTCOMES, Trend
from scribble_dsl.spreadsheet import write_csv
from scribble_dsl.store import Journal, Outdated, Record

# `tell --from` looks for these columns, so no variable's column may be named like one.
_RESERVED = ("id", "status", "loss", "reward")


def status(arguments: Namespace) -> int:
    with Journal(arguments.state) as journal:
        counts, kind, method = journal.counts()._asdict(), journal.kind, journal.method
        recommended = _recommended(journal)
        route = journal.route(np.array(list(recommended.values()))) if recommended else None
        if arguments.export:
            check_destinations({"--export": arguments.export}, [arguments.state])
            _export(arguments.export, journal, kind)
        outcomes = [play.outcome for play in journal.history() if play.outcome is not None]
    trend = Trend.of(outcomes, kind)
    facts = {
        **counts,
        "method": method,
        "kind": kind,
        "trend": trend and asdict(trend),
        "recommended": recommended,
    }
    lines = [
        f"Plays   {tally(counts)}",
        f"Method  {method}",
        f"Trend   {kind} {trend}" if trend else f"Trend   needs {FEWEST_OUTCOMES} outcomes",
    ]
    if route:
        facts["route"] = route
        lines.append(f"Route   {written(route)} is the best so far")
    elif recommended:
        rows = [[name, number(value)] for name, value in recommended.items()]
        lines += ["", *aligned([["", "recommended"], *rows])]
    emit(arguments, facts, lines)
    return 0


def _recommended(journal: Journal) -> dict[str, float] | None:
    try:
        return dict(zip(journal.names, journal.recommend().tolist(), strict=True))
    except Outdated as outdated:
        print(f"warning: {outdated}", file=sys.stderr)
        return None


def _export(path: str, journal: Journal, kind: str | None) -> None:
    """A variable that a play's set did not have is left empty."""
    names = list(dict.fromkeys(name for play in journal.history() for name in play.values))
    columns = [f"variable {name}" if name.casefold() in _RESERVED else name for name in names]

    def row(play: Record) -> list[object]:
        state = "pending" if play.outcome is None else "told"
        values = map(play.values.get, names)
        return [play.id, state, play.outcome, play.asked_at, play.told_at, *values]

    header = ["id", "status", kind or "loss or reward", "asked_at", "told_at", *columns]
    write_csv(path, header, map(row, journal.history()))
