"""Each cone's compiled kernels, held against its sympy definition differentiated in mpmath."""

from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import mpmath
import numpy as np
import sympy

from scribble_dsl.arrays import Floats
from scribble_dsl.checks import jets
from scribble_dsl.cones import barrier, families, formulas
from scribble_dsl.cones.families import Family
from scribble_dsl.cones.layout import Cones, lay_out
from scribble_dsl.cones.tape import Tape

_MOST_ENTRIES = 300  # a larger block is left to the inequalities
_PARTS = ("value", "slope", "curvature")


def disagreements(
    cones: Cones, slack: Floats, tolerance: float, rng: np.random.Generator
) -> Iterator[tuple[str, float, float]]:
    """What differs, as the kernel and as the definition have it, for one cone of each family."""
    for name, alone, entries, definition in _one_of_each(cones, slack, rng):
        gradient, root = barrier.derivatives(alone, entries)
        sizes = np.linalg.norm(root.toarray(), axis=0)
        change = rng.normal(size=len(entries)) / np.where(sizes > 0, sizes, np.inf)
        curvature = float(np.sum((root @ change) ** 2))
        found = barrier.value(alone, entries), float(gradient @ change), curvature
        exact = jets.precisely(definition, entries, change, order=2)
        for part, computed, defined in zip(_PARTS, found, map(float, exact), strict=True):
            if not abs(computed - defined) <= tolerance * (1 + abs(defined)):
                yield f"the {name} kernel's {part}", computed, defined


def _one_of_each(
    cones: Cones, slack: Floats, rng: np.random.Generator
) -> Iterator[tuple[str, Cones, Floats, Any]]:
    if cones.rows:
        yield "linear", lay_out(1, []), slack[[rng.integers(cones.rows)]], _row
    blocks = cones.blocks
    small = blocks[blocks["stop"] - blocks["start"] <= _MOST_ENTRIES]
    for family in families.FAMILIES:
        if len(candidates := small[small["family"] == family.code]):
            block = rng.choice(candidates)
            entries = slack[block["start"] : block["stop"]]
            weights = cones.weights[block["start"] + 1 :][: block["heads"]]
            alone = lay_out(0, [(family, len(entries), weights)])
            yield family.name, alone, entries, partial(_block, family, weights.tolist())


def _row(entries: list[Any]) -> Any:
    return _row_tape().exact(entries)[0]


def _block(family: Family, weights: list[float], entries: list[Any]) -> Any:
    if family is families.SEMIDEFINITE:
        side = families.side_of(len(entries))
        positions = families.triangle_position(*np.indices((side, side)))
        return _row([mpmath.det([[entries[k] for k in row] for row in positions])])
    return _row(_gap_tape(family, len(entries), len(weights)).exact([*entries, *weights]))


@cache
def _row_tape() -> Tape:
    return Tape.of([formulas.ROW], [formulas.slack])


@cache
def _gap_tape(family: Family, size: int, heads: int) -> Tape:
    """Of the entries, then the weights."""
    symbols = sympy.symbols(f"s:{size + heads}")
    return Tape.of([formulas.gap(family, symbols[:size], symbols[size:])], symbols)
