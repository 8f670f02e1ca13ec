"""The commands that change a state: ask, tell and migrate."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scribble_dsl.cli.output import aligned, emit, tally
from scribble_dsl.cli.routes import written
from scribble_dsl.errors import ModelError
from scribble_dsl.frontends.outcomes import read_outcomes
from scribble_dsl.store import Journal, Told, settle
from scribble_dsl.wording import listing

if TYPE_CHECKING:
    from scribble_dsl.model import Model

_SETTINGS = ("method", "seed", "rounds", "loss_bound", "exploration", "forget")


def ask(arguments: Namespace) -> int:
    state, given, step = Path(arguments.state), _settings(arguments), arguments.round_to
    # If the files and these options are as at the last `ask`, the model need not be read again.
    key = json.dumps([arguments.param, arguments.box, arguments.relax, given])
    journal, adjust = Journal(state), None
    has_content = state.is_file() and state.stat().st_size > 0
    if step is not None or not (has_content and journal.is_unchanged(arguments.file, key)):
        model = _read_model(arguments)
        adjust = None if step is None else partial(model.rounded, step=step)
        if adjust and not has_content:
            adjust(model.center)  # a step that cannot work should not leave a state behind
        journal = Journal.open(state, model, *settle(state, model, **given), key)
    id, x, names = journal.play(arguments.id, adjust)
    is_current = names == journal.names  # an id may name a play from before a migration
    if adjust and (not is_current or (adjust(x) != x).any()):
        print(f"warning: play {id} was made before, not rounded to {step:g}", file=sys.stderr)
    values = dict(zip(names, x.tolist(), strict=True))
    facts = {"id": id, "values": values}
    if is_current and (route := journal.route(x)):
        emit(arguments, facts | {"route": route}, [f"Play {id}", written(route)])
    else:
        rows = [[name, repr(value).removesuffix(".0")] for name, value in values.items()]
        emit(arguments, facts, [f"Play {id}", *aligned(rows)])
    return 0


def tell(arguments: Namespace) -> int:
    if (arguments.id is None) == (arguments.table is None):
        raise ValueError("give either --id with --loss or --reward, or --from without --id")
    with Journal(arguments.state) as journal:
        if arguments.table is None:
            kind = "reward" if arguments.loss is None else "loss"
            told = journal.tell([(arguments.id, kind, getattr(arguments, kind))], arguments.amend)
        else:
            told = _import(journal, arguments.table, arguments.amend)
        counts = journal.counts()._asdict()
    lines = [f"Outcomes  {tally(told._asdict())}", f"Plays     {tally(counts)}"]
    emit(arguments, told._asdict() | counts, lines)
    return 0


def migrate(arguments: Namespace) -> int:
    with Journal(arguments.state) as journal:
        move = journal.migrate(_read_model(arguments), arguments.dry_run, **_settings(arguments))
        counts = journal.counts()._asdict()
    verdict = "Would migrate; nothing was changed." if arguments.dry_run else "Migrated."
    variables = {"kept": move.kept, "added": move.added, "removed": move.removed}
    lines = [
        verdict if move.changed else "The set and the settings are the same: nothing to migrate.",
        *(f"Variables {what}: {listing(names)}" for what, names in variables.items() if names),
        *(f"Setting {name}: from {old} to {new}" for name, (old, new) in move.settings.items()),
        f"Plays kept: {tally(counts)}",
    ]
    facts = {"changed": move.changed, "dry_run": arguments.dry_run, "settings": move.settings}
    emit(arguments, facts | variables | counts, lines)
    return 0


def _import(journal: Journal, path: str, amend: bool) -> Told:
    """The journal checks each outcome as it takes it, so an error is about the line last given."""
    outcomes, line = read_outcomes(path), None

    def rows() -> Iterator[tuple[str, str, float]]:
        nonlocal line
        for line in outcomes:
            yield outcomes[line]
        line = None

    try:
        return journal.tell(rows(), amend)
    except ValueError as error:
        if line is None:
            raise
        raise ModelError(f"{path}, line {line}: {error}", fix="Nothing was imported.") from None


def _read_model(arguments: Namespace) -> "Model":
    """Imported late: the parser and presolve take longer to load than a play takes to make."""
    from scribble_dsl.cli.common import read_model

    return read_model(arguments)


def _settings(arguments: Namespace) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in _SETTINGS}
