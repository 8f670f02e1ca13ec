"""What the commands share: reading the model, and printing for people or programs."""

import json
import math
from argparse import Namespace
from collections.abc import Mapping
from typing import Any

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.errors import ModelError
from scribble_dsl.frontends.kset import parse_value
from scribble_dsl.model import Model, load



def read_model(arguments: Namespace) -> Model:
    params = {}
    for assignment in arguments.param:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise ModelError(f"--param takes NAME=VALUE, as in budget=8000, not {assignment!r}")
        params[name.strip()] = parse_value(value)
    return load(arguments.file, params, box=arguments.box, relax=arguments.relax)


def emit(arguments: Namespace, facts: Mapping[str, Any], lines: list[str]) -> None:
    print(json.dumps(_plain(facts), indent=2) if arguments.json else "\n".join(lines))


def _plain(value: Any) -> Any:
    """As JSON can hold it: it has no NaN or infinity."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def summary(model: Model) -> str:
    size = f"{len(model.names):,} variable{'s' * (len(model.names) != 1)}"
    return f"{size}, dimension {model.dimension:,}, theta {model.theta:,g}"


def number(value: float) -> str:
    return f"{value:,.0f}" if 1e5 <= abs(value) < 1e15 else f"{value + 0.0:,.6g}"


def by_name(model: Model, columns: Mapping[str, Floats], most: int = 40, option: str = "--json") -> list[str]:
    """A table with a row for each variable, in as many digits as its range calls for."""
    rows = [["", *columns]]
    for i, name in enumerate(model.names[:most]):
        places = 4 - math.floor(math.log10(model.body.scales[i]))
        rows.append([name, *(f"{round(x[i], places) + 0.0:,.15g}" for x in columns.values())])
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = [
        "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows
    ]
    if len(model.names) > most:
        lines.append(f"... and {len(model.names) - most:,} more, which {option} lists")
    return lines
