"""Printing for people or programs. Nothing heavy is imported: the live commands start fast."""

import json
import math
from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any


def emit(arguments: Namespace, facts: Mapping[str, Any], lines: list[str]) -> None:
    print(json.dumps(_plain(facts), indent=2) if arguments.json else "\n".join(lines))


def _plain(value: Any) -> Any:
    """As JSON can hold it: it has no NaN or infinity."""
    if hasattr(value, "tolist"):  # NumPy's arrays and scalars
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def number(value: float) -> str:
    return f"{value:,.0f}" if 1e5 <= abs(value) < 1e15 else f"{value + 0.0:,.6g}"


def tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {what}" for what, count in counts.items())


def aligned(rows: list[list[str]]) -> list[str]:
    """The lines of a table: names to the left, numbers to the right."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows]


def check_destinations(outputs: Mapping[str, str | None], inputs: list[str | None]) -> None:
    """Before the work, so that none of it is lost, and nor is an input."""
    taken: dict[Path, str] = {}
    for option, path in outputs.items():
        if not path:
            continue
        target = Path(path)
        if target.exists() and any(Path(i).exists() and target.samefile(i) for i in inputs if i):
            raise ValueError(f"{option} would overwrite the input {path}")
        if target.is_dir() or not target.parent.is_dir():
            raise ValueError(f"cannot write {path}: it is not a file in a folder")
        if (other := taken.setdefault(target.resolve(), option)) != option:
            raise ValueError(f"{other} and {option} name the same file")
