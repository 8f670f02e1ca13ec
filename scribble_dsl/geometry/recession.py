"""Directions in which a set goes on for ever."""

import numpy as np
from scipy import sparse

from scribble_dsl.arrays import Flags, Floats
from scribble_dsl.cones.families import ENTROPY, SEMIDEFINITE
from scribble_dsl.errors import ModelError, UnboundedSet
from scribble_dsl.geometry.hull import Hull
from scribble_dsl.geometry.linear import LinearProgram, loosest, unit_rows
from scribble_dsl.geometry.program import Program
from scribble_dsl.wording import listing


def find_ray(hull: Hull, first_column: int = 0) -> tuple[Floats, Flags]:
    """A ray of the set that moves no column before `first_column`, in units of the widths, and
    which slacks grow along it.

    It is sought among those that only raise entries that a block's gap grows with, or a
    matrix's diagonal, so it can miss a curved set's.
    """
    program = hull.chart.program
    units = sparse.diags_array(hull.widths, format="csr")[:, first_column:]
    matrix = program.matrix @ units
    may_grow = np.ones(len(program.offset), dtype=bool)
    start = len(hull.conic.rows)
    for block in hull.conic.blocks:
        own = may_grow[start : start + block.entries.size]
        own[:], start = False, start + len(own)
        if block.family is SEMIDEFINITE:
            own[block.matrix.diagonal()] = True
        else:
            own[: 1 + len(block.weights)] = True
            own[2::2] |= block.family is ENTROPY
    held = sparse.vstack([program.equalities @ units, matrix[~may_grow]], format="csr")
    grows = np.zeros_like(may_grow)
    ray, grows[may_grow] = loosest(matrix[may_grow], held)
    return np.append(np.zeros(first_column), ray), grows


def along_lines(hull: Hull) -> Floats:
    """A direction, in units of the widths, in which the set contains a whole line."""
    program = Program.of(hull.conic)
    stacked = program.stacked @ sparse.diags_array(hull.widths)
    lower, upper = np.full((2, program.columns), [[-np.inf], [np.inf]])
    lower[hull.lines] = upper[hull.lines] = np.random.default_rng(0).uniform(1, 2, len(hull.lines))
    zeros = np.zeros(stacked.shape[0])
    scaled = sparse.csr_array(sparse.diags_array(unit_rows(stacked)) @ stacked)
    line = LinearProgram(scaled, zeros, zeros, lower, upper).minimize(np.zeros(program.columns))
    return np.nan_to_num(lower, neginf=0.0) if line is None else line


def unbounded(names: list[str], direction: Floats) -> UnboundedSet:
    """The error for a set whose played variables escape along this direction."""
    direction = direction[: len(names)]
    escaping = (np.abs(direction) > 1e-9 * np.abs(direction).max()).nonzero()[0]
    listed = listing([names[column] for column in escaping])
    first = escaping[0]
    bound = f"{names[first]} {'<= 1000' if direction[first] > 0 else '>= -1000'}"
    return UnboundedSet(
        f"the set is unbounded: {listed} can go on without limit",
        fix=f"Add bounds such as `{bound}`, or hold every variable within B of zero with "
        "`--box B` (in Python, `box=B`).",
    )


def unbounded_lift(names: list[str], escaping: Flags) -> ModelError:
    listed = listing([names[column] for column in np.flatnonzero(escaping)])
    return ModelError(
        f"the barrier has no centre: the auxiliary {listed} can go on without limit",
        fix="Add bounds on the auxiliary variables that are wide enough to leave the set as it is.",
    )
