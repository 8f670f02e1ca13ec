"""A model file's text, handed to the reader that its suffix names."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.description import Description
from scribble_dsl.frontends import kset
from scribble_dsl.frontends.text import format_of, read_text

# What word processors and web pages put in place of spaces, minus signs and comparisons.
_PLAIN = str.maketrans({"\xa0": " ", "\u202f": " ", "−": "-", "–": "-", "≤": "<=", "≥": ">="})


def read_model_file(
    path: str | Path, params: Mapping[str, Any] | None = None, relax: bool = False
) -> Description:
    """`.mps`, `.lp` or `.ine`, and otherwise `.kset`; each may be followed by `.gz`."""
    path = Path(path)
    suffix = format_of(path)
    text = read_text(path)
    if suffix not in (".mps", ".lp", ".ine"):
        return kset.read(text, file=str(path), folder=path.parent, params=params)
    if params:
        cause = f"{path} has no parameter `{next(iter(params))}`"
        raise ModelError(cause, fix="Only a .kset file has parameters.")
    if not text.strip():
        raise ModelError(f"{path} is empty")
    from scribble_dsl.frontends import highs, ine

    lines = text.translate(_PLAIN).splitlines()
    if suffix == ".ine":
        description = ine.read(lines, str(path))
    else:
        description = highs.read(lines, str(path), suffix, relax)
    description.text = text
    return description
