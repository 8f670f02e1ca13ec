"""Graphs given as pairs of nodes: a CSV file with one link a row, or names such as `a->b`."""

import re
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.network import Links
from scribble_dsl.frontends.cells import Cells, is_number, read_cells

# Link data that serve as the nominal cost, the most fitting first.
_COSTS = ("weight", "cost", "free_flow_time", "travel_time", "time", "delay", "length", "distance")
_TAIL = re.compile(r"(from|source|src|tail|origin|start|init|u)(_?(node|id))*|node_?1")
_HEAD = re.compile(r"(to|target|dst|dest|destination|head|end|term|v)(_?(node|id))*|node_?2")
_WHOLE = re.compile(r"0|[1-9][0-9]{0,14}")
_ARROW = re.compile("->|→")
_SUBSCRIPTED = re.compile(r"\w+\[(.*)\]")
_COPY = re.compile(r"(?<=.)#[0-9]+$")


def from_pairs(
    pairs: Sequence[tuple[Hashable, Hashable]],
    data: dict[str, Floats] | None = None,
    nodes: Iterable[Hashable] = (),
) -> Links:
    """One link for each (tail, head). Nodes beyond `nodes` are numbered as they appear."""
    if not pairs:
        raise ModelError("the graph has no links")
    known = list(dict.fromkeys([*nodes, *(node for pair in pairs for node in pair)]))
    positions = {node: position for position, node in enumerate(known)}
    tails = np.array([positions[tail] for tail, _ in pairs], dtype=np.int64)
    heads = np.array([positions[head] for _, head in pairs], dtype=np.int64)
    return Links(known, tails, heads, data or {}, nominal_cost(data or {}))


def nominal_cost(names: Iterable[str]) -> str | None:
    folded = {name.casefold(): name for name in names}
    return next((folded[cost] for cost in _COSTS if cost in folded), None)


def data_name(header: str) -> str:
    """A header as a name that can follow a dot: `Travel time (min)` is `Travel_time`."""
    return re.sub(r"\W+", "_", re.split(r"[(\[]", header)[0].strip())


def node_id(text: str) -> int | str:
    """A whole number if that is written the same way, so that `007` stays text."""
    return int(text) if _WHOLE.fullmatch(text) else text


def split_link(name: str) -> tuple[str, str, str] | None:
    """The tail, the head and any `#2` of a name such as `a->b`, `a -> b#2` or `x[a->b]`."""
    subscripted = _SUBSCRIPTED.fullmatch(name)
    ends = [end.strip() for end in _ARROW.split(subscripted[1] if subscripted else name)]
    if len(ends) != 2 or not all(ends):
        return None
    copy = _COPY.search(ends[1])
    return (ends[0], ends[1][: copy.start()], copy[0]) if copy else (ends[0], ends[1], "")


def from_names(names: Iterable[object]) -> Links:
    """The links that are named as `a->b`, or `a->b#2` for a parallel one."""
    pairs = []
    for name in names:
        link = split_link(str(name))
        if not link:
            raise ModelError(f"`{name}` is not a link", fix="Name each link as in a->b.")
        pairs.append((node_id(link[0]), node_id(link[1])))
    return from_pairs(pairs)


def read(path: Path) -> Links:
    """Each row is a directed link. Its ends are in columns such as `from` and `to`, or else in
    the first two, and any column of numbers is link data."""
    cells = read_cells(path)
    top = [data_name(text) for text in cells.rows[0]]
    if len(top) < 2:
        fix = "Give one link a row, as in from,to,cost."
        raise cells.error(0, 0, "a list of links needs a column for each end", fix)
    named = _named_ends(top) if not _names_nodes(cells.rows) else None
    ends = named or (0, 1)
    has_header = bool(named) or _is_header(cells.rows)
    if has_header and nominal_cost(top[column] for column in ends):
        fix = "Name the two ends' columns from and to."
        raise cells.error(0, 0, "the columns of the links' ends are missing", fix)
    rows = range(int(has_header), len(cells.rows))
    if not rows:
        raise ModelError(f"{path} has no links")
    others = [column for column in range(len(top)) if column not in ends]
    if has_header:
        names = {column: top[column] for column in others if top[column]}
    elif len(others) > 1:
        fix = "Add a header, as in from,to,cost,length."
        raise cells.error(0, others[0], "nothing says what these columns hold", fix)
    else:
        names = dict.fromkeys(others, "cost")
    pairs = [(_node(cells, row, ends[0]), _node(cells, row, ends[1])) for row in rows]
    return from_pairs(pairs, _data(cells, rows, names))


def _named_ends(header: list[str]) -> tuple[int, int] | None:
    tails, heads = (
        [column for column, name in enumerate(header) if pattern.fullmatch(name.casefold())]
        for pattern in (_TAIL, _HEAD)
    )
    return (tails[0], heads[0]) if tails and heads else None


def _names_nodes(rows: list[list[str]]) -> bool:
    """Whether a first row such as `start,end` or `u,v` is a link, as those nodes come again."""
    below = {text for row in rows[1:] for text in row[:2]}
    return any(text and text in below for text in rows[0][:2])


def _is_header(rows: list[list[str]]) -> bool:
    """Whether the first row is all text, and stands above a column of numbers."""
    if len(rows) < 2 or any(map(is_number, rows[0])):
        return False
    columns = zip(*rows, strict=True)
    return any(name and all(map(is_number, below)) for name, *below in columns)


def _node(cells: Cells, row: int, column: int) -> int | str:
    if not cells.rows[row][column]:
        raise cells.error(row, column, "this end of the link is missing")
    # pandas saves whole numbers as `3.0` once a row holds a fraction too.
    whole = node_id(cells.rows[row][column].removesuffix(".0"))
    return whole if isinstance(whole, int) else cells.rows[row][column]


def _data(cells: Cells, rows: range, names: dict[int, str]) -> dict[str, Floats]:
    """The columns that are all numbers. That of the nominal cost has to be."""
    cost = nominal_cost(names.values())
    data = {}
    for column, name in names.items():
        numbers = np.array([cells.number(row, column) for row in rows], dtype=float)
        faults = np.flatnonzero(~np.isfinite(numbers))
        if name in data:
            raise cells.error(0, column, f"two columns are called {name}", "Rename one.")
        if not faults.size:
            data[name] = numbers
        elif name == cost:
            row = rows[faults[0]]
            text = cells.rows[row][column][:40]
            fault = f"`{text}`, not a finite number" if text else "missing"
            raise cells.error(row, column, f"this link's {name} is {fault}")
    return data
