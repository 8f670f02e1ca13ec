"""A model file's text, handed to the reader that its suffix names."""

import gzip
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from scribble_dsl.errors import ModelError, Span
from scribble_dsl.expressions.description import Description
from scribble_dsl.frontends import highs, ine, kset, limits

# What word processors and web pages put in place of spaces, minus signs and comparisons.
_PLAIN = str.maketrans({"\xa0": " ", "\u202f": " ", "−": "-", "–": "-", "≤": "<=", "≥": ">="})


def read_model_file(
    path: str | Path, params: Mapping[str, Any] | None = None, relax: bool = False
) -> Description:
    """`.mps`, `.lp` or `.ine`, and otherwise `.kset`; each may be followed by `.gz`."""
    path = Path(path)
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    text = _read_text(path)
    if suffix not in (".mps", ".lp", ".ine"):
        return kset.read(text, file=str(path), folder=path.parent, params=params)
    if params:
        cause = f"{path} has no parameter `{next(iter(params))}`"
        raise ModelError(cause, fix="Only a .kset file has parameters.")
    if not text.strip():
        raise ModelError(f"{path} is empty")
    lines = text.translate(_PLAIN).splitlines()
    if suffix == ".ine":
        description = ine.read(lines, str(path))
    else:
        description = highs.read(lines, str(path), suffix, relax)
    description.text = text
    return description


def _read_text(path: Path) -> str:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            content = stream.read(limits.FILE_SIZE.most + 1)
        limits.FILE_SIZE.check(len(content))
        return content.decode("utf-8").removeprefix("\ufeff")
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ModelError(f"{path} is cut off, damaged or not gzip data: {error}") from None
    except OSError as error:
        raise ModelError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        span = Span(str(path), content.count(b"\n", 0, error.start) + 1)
        raise ModelError("this is not UTF-8 text", span, "Save the file as UTF-8.") from None
