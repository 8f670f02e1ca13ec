"""TNTP road networks: `X_net.tntp`, with any `X_node.tntp` and `X_flow.tntp` beside it."""

import math
import re
from collections import defaultdict, deque
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.errors import ModelError, Span
from scribble_dsl.expressions.network import Links
from scribble_dsl.frontends.text import read_text

# The format fixes the order of the columns after a link's two ends. Their headers vary.
_COLUMNS = ("capacity", "length", "free_flow_time", "b", "power", "speed", "toll", "link_type")
_LEAST_WIDTH = 5  # up to the free-flow time
_TAG = re.compile(r"<([^>]*)>(.*)")


@dataclass(frozen=True)
class _Row:
    words: list[str]
    span: Span

    def number(self, column: int) -> float:
        if column >= len(self.words):
            raise ModelError("this line ends too soon", self.span)
        try:
            if math.isfinite(number := float(self.words[column])):
                return number
        except ValueError:
            pass
        raise ModelError(f"`{self.words[column][:40]}` is not a finite number", self.span)

    def whole(self, column: int) -> int:
        number = self.number(column)
        if not number.is_integer() or not 0 <= number < 1e15:
            raise ModelError(f"`{self.words[column][:40]}` is not a whole number", self.span)
        return int(number)


def companions(path: Path) -> dict[str, Path]:
    """Those of the node file and the flow file that exist."""
    stem, found, suffix = path.name.rpartition("_net.tntp")
    paths = {part: path.parent / f"{stem}_{part}.tntp{suffix}" for part in ("node", "flow")}
    return {part: other for part, other in paths.items() if found and other.is_file()}


def read(path: Path) -> Links:
    tags, rows = _split(path)
    if "NUMBER OF LINKS" not in tags:
        fix = "A TNTP network is in the file that ends in _net.tntp."
        raise ModelError("<NUMBER OF LINKS> is missing", Span(str(path), 1), fix)
    _check_complete(rows, tags["NUMBER OF LINKS"])
    pairs = [(row.whole(0), row.whole(1)) for row in rows]
    nodes, positions = np.unique(np.ravel(pairs), return_inverse=True)
    if (stated := tags.get("NUMBER OF NODES")) and len(nodes) > stated.whole(0):
        cause = f"the links join {len(nodes)} nodes, but this line says {stated.whole(0)}"
        raise ModelError(cause, stated.span)
    data = {
        name: np.array([row.number(column) for row in rows])
        for column, name in enumerate(_COLUMNS[: len(rows[0].words) - 2], start=2)
    }
    beside = companions(path)
    if "flow" in beside:
        data["equilibrium_flow"], data["equilibrium_cost"] = _equilibrium(beside["flow"], pairs)
    first_thru = tags["FIRST THRU NODE"].whole(0) if "FIRST THRU NODE" in tags else 0
    return Links(
        nodes.tolist(),
        positions[::2].copy(),
        positions[1::2].copy(),
        data,
        cost="free_flow_time",
        passable=nodes >= first_thru,
        places=_places(beside["node"], nodes.tolist()) if "node" in beside else None,
    )


def _split(path: Path) -> tuple[dict[str, _Row], list[_Row]]:
    """The metadata by tag, and the rows of data without comments or a header."""
    tags: dict[str, _Row] = {}
    rows: list[_Row] = []
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        span = Span(str(path), number, 1, len(line), line)
        content = line.partition("~")[0].strip()
        words = re.sub("[;:]", " ", content).split()
        if tag := _TAG.fullmatch(content):
            tags[" ".join(tag[1].upper().split())] = _Row(tag[2].split(), span)
        elif words and (rows or not content[0].isalpha()):
            rows.append(_Row(words, span))
    return tags, rows


def _check_complete(rows: list[_Row], stated: _Row) -> None:
    if not rows:
        raise ModelError("the file has no links: it may be cut off", stated.span)
    width = max(len(rows[0].words), _LEAST_WIDTH)
    for row in rows:
        if len(row.words) != width:
            cause = f"this link has {len(row.words)} fields, not {width}"
            raise ModelError(f"{cause}: the file is cut off or damaged", row.span)
    if len(rows) != stated.whole(0):
        cause = (
            f"the file has {len(rows)} links, but line {stated.span.line} says {stated.whole(0)}"
        )
        raise ModelError(cause, rows[-1].span, "If it is not cut off, correct <NUMBER OF LINKS>.")
    if len(rows) > 1 and ";" in rows[-2].span.text and ";" not in rows[-1].span.text:
        raise ModelError("the last link lacks its `;`: the file may be cut off", rows[-1].span)


def _equilibrium(path: Path, pairs: list[tuple[int, int]]) -> Floats:
    """The volumes and the costs of the links. Parallel links take their rows in turn."""
    found: dict[tuple[int, int], deque[_Row]] = defaultdict(deque)
    for row in _split(path)[1]:
        found[row.whole(0), row.whole(1)].append(row)
    values = []
    for tail, head in pairs:
        if not found[tail, head]:
            raise _lacks(path, f"the link {tail}->{head}")
        row = found[tail, head].popleft()
        values.append((row.number(2), row.number(3)))
    return np.array(values).T.copy()


def _places(path: Path, nodes: list[int]) -> Floats:
    found = {row.whole(0): (row.number(1), row.number(2)) for row in _split(path)[1]}
    for node in nodes:
        if node not in found:
            raise _lacks(path, f"the node {node}")
    return np.array([found[node] for node in nodes])


def _lacks(path: Path, what: str) -> ModelError:
    fix = "Complete that file, or move it away: the network can be read without it."
    return ModelError(f"{path} has no row for {what}", fix=fix)
