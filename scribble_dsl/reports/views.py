"""Which one or two linear functions of the variables a picture shows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scribble_dsl.arrays import Flags, Floats
from scribble_dsl.model import Model
from scribble_dsl.wording import nearest

CORNERS = np.array([[0.0, 0.0], [1.0, 0.0], [0.5, np.sqrt(0.75)]])
_TIED = 1e-12  # one less the squared correlation, in the Dikin ellipsoid, of variables on a line


@dataclass(frozen=True)
class View:
    """A point x is drawn at `matrix @ x`. Three names are those of a triangle's corners."""

    matrix: Floats
    names: list[str]


def choose(model: Model, variables: str | Sequence[str] | None) -> View:
    """The variables asked for; or else a triangle, or the first two that move independently."""
    if variables is None and _fits_triangle(model):
        return View(CORNERS.T / model.center.sum(), model.names)
    moving = model.arena.chart.widths()[: len(model.names)] > 0
    chosen = [int(moving.argmax())] if variables is None else _columns(model, variables)
    for column in chosen:
        if not moving[column]:
            raise ValueError(f"{model.names[column]} has only one value in K; choose another")
    free = moving & ~_tied_to(model, chosen[0])
    if variables is None and model.dimension > 1:
        chosen += np.flatnonzero(free)[:1].tolist()
    elif len(chosen) == 2 and not free[chosen[1]]:
        chosen.pop()  # the first fixes the second, so the shadow is a segment
    return View(_rows(model, chosen), [model.names[column] for column in chosen])


def _split_names(text: str, names: Sequence[str]) -> list[str]:
    """`a,b` as its names, though a name such as `X[1,2]` has a comma of its own."""
    known = {name.replace(" ", ""): name for name in names} | {name: name for name in names}
    parts = text.split(",")
    readings = [[text], *([",".join(parts[:i]), ",".join(parts[i:])] for i in range(1, len(parts)))]

    def spelled(word: str) -> str:
        return known.get(word.strip()) or known.get(word.replace(" ", ""), word.strip())

    for reading in readings:
        if all(spelled(word) in names for word in reading):
            return list(map(spelled, reading))
    return list(map(spelled, parts))


def _columns(model: Model, variables: str | Sequence[str]) -> list[int]:
    names = _split_names(variables, model.names) if isinstance(variables, str) else list(variables)
    for name in names:
        if name not in model.names:
            near = nearest(str(name), model.names, count=3) or model.names[:3]
            raise ValueError(f"{name!r} is not a variable; there are {', '.join(near)}")
    if len(names) not in (1, 2) or len(set(names)) < len(names):
        raise ValueError(f"a picture shows one variable or two different ones, not {names}")
    return [model.names.index(name) for name in names]


def _rows(model: Model, columns: list[int]) -> Floats:
    return np.vstack([np.eye(1, len(model.names), column) for column in columns])


def _tied_to(model: Model, column: int) -> Flags:
    """Which variables the equalities make a function of this one alone."""
    moves = model.arena.chart.tangents(4)[: len(model.names)]
    squares = (moves**2).sum(axis=1)
    return (moves @ moves[column]) ** 2 >= (1 - _TIED) * squares * squares[column]


def _fits_triangle(model: Model) -> bool:
    """Whether K is two-dimensional, in three shares of a fixed total."""
    if len(model.names) != 3 or model.dimension != 2:
        return False
    moves, total = model.arena.chart.tangents(4)[:3], model.center.sum()
    is_level = np.abs(moves.sum(axis=0)).max() <= 1e-9 * np.abs(moves).max()
    return bool(is_level and total > 0 and model.ranges()[0].min() >= -1e-6 * total)
