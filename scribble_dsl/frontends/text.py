"""The text of a file, which may be compressed."""

import gzip
import zlib
from pathlib import Path

from scribble_dsl.errors import ModelError, Span
from scribble_dsl.frontends import limits


def format_of(path: Path) -> str:
    """The suffix in lower case, without a `.gz` after it."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_text(path: Path, limit: limits.Limit = limits.FILE_SIZE) -> str:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            content = stream.read(limit.most + 1)
        limit.check(len(content))
        return content.decode("utf-8").removeprefix("\ufeff")
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ModelError(f"{path} is cut off, damaged or not gzip data: {error}") from None
    except OSError as error:
        raise ModelError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        span = Span(str(path), content.count(b"\n", 0, error.start) + 1)
        raise ModelError("this is not UTF-8 text", span, "Save the file as UTF-8.") from None
