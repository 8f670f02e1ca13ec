"""What the commands share: reading the model, and describing it."""

from argparse import Namespace
from collections.abc import Mapping
from typing import Any

from scribble_dsl.arrays import Floats
from scribble_dsl.cli.output import aligned
from scribble_dsl.cli.routes import how_many
from scribble_dsl.errors import ModelError
from scribble_dsl.frontends.kset import parse_value
from scribble_dsl.loading import load
from scribble_dsl.model import Model
from scribble_dsl.reports.points import point_rows
from scribble_dsl.wording import counted


def read_model(arguments: Namespace) -> Model:
    params = {}
    for assignment in arguments.param:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise ModelError(f"--param takes NAME=VALUE, as in budget=8000, not {assignment!r}")
        params[name.strip()] = parse_value(value)
    return load(arguments.file, params, box=arguments.box, relax=arguments.relax)


def summary(model: Model) -> str:
    size = counted(len(model.names), "variable")
    if model.network:
        kept, count = route_facts(model)["links_kept"], model.route_count
        size = f"{kept:,} of {len(model.names):,} links kept, "
        size += f"{how_many(count)} route{'s' * (count != 1)}"
    return f"{size}, dimension {model.dimension:,}, theta {model.theta:,g}"


def route_facts(model: Model) -> dict[str, Any]:
    links = model.network.arc_links.tolist() if model.network else []
    return {"links_kept": len(set(links)), "routes": model.route_count}


def by_name(
    model: Model, columns: Mapping[str, Floats], most: int = 40, option: str = "--json"
) -> list[str]:
    lines = aligned([["", *columns], *point_rows(model, columns.values(), most)])
    if len(model.names) > most:
        lines.append(f"... and {len(model.names) - most:,} more, which {option} lists")
    return lines
