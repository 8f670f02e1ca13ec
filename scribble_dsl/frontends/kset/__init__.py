"""The .kset language: text in, a `Description` out."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.description import Description
from scribble_dsl.frontends import limits
from scribble_dsl.frontends.kset import syntax
from scribble_dsl.frontends.kset.evaluator import Evaluator
from scribble_dsl.frontends.kset.source import Source, kind, parts
from scribble_dsl.frontends.kset.statements import Reader
from scribble_dsl.frontends.kset.values import finite

__all__ = ["parse_value", "read"]


def read(
    text: str,
    *,
    file: str = "<text>",
    folder: Path = Path("."),
    params: Mapping[str, Any] | None = None,
) -> Description:
    """`file` names the text in errors, data files are looked for in `folder`, and `params`
    override the text's own."""
    limits.FILE_SIZE.check(len(text))
    # Overflow and NaN are looked for in the results, and reported at their place in the text.
    with np.errstate(all="ignore"):
        reader = Reader(Source(text, file), Path(folder), params or {})
        description = reader.read()
    description.text, description.params = text, dict(params or {})
    description.files = reader.evaluator.files_read
    return description


def parse_value(text: str) -> float | Floats:
    """A constant written as in a file, such as `5%`, `10_000` or `[1, 2]`."""
    source = Source(text, "<value>")
    # A bare expression parses as a constraint that has one subject and nothing else.
    found = [part for statement in syntax.statements(source, ()) for part in parts(statement)]
    trees = parts(found[0]) if [kind(part) for part in found] == ["subjects"] else []
    if len(trees) != 1:
        raise ModelError(f"{text!r} is not one value", fix="Write a number, or a list: [1, 2].")
    with np.errstate(all="ignore"):
        value = finite(Evaluator(source, Path(".")).constant(trees[0], "a value").expression).value
    return value if value.ndim else value.item()
