"""The compiled barrier of a product of cones, as Python sees it."""

import math
from typing import Any

import numpy as np
from scipy import sparse

from scribble_dsl.arrays import Floats
from scribble_dsl.compiled.jit import entry
from scribble_dsl.cones import families, gaps, product
from scribble_dsl.cones.blocks import own
from scribble_dsl.cones.layout import Cones


def value(cones: Cones, slack: Floats) -> float:
    """Infinite outside the cones' interior."""
    return _evaluate(cones, np.ascontiguousarray(slack), np.zeros(0), np.zeros(0))


def derivatives(cones: Cones, slack: Floats) -> tuple[Floats, sparse.csr_array]:
    """The gradient, and R such that R'R is the Hessian, at a point inside."""
    gradient, root = np.zeros(len(slack)), np.zeros(len(cones.root_columns))
    _evaluate(cones, np.ascontiguousarray(slack), gradient, root)
    shape = len(cones.root_starts) - 1, len(slack)
    pattern = cones.root_columns.copy(), cones.root_starts  # SciPy sorts the columns in place
    return gradient, sparse.csr_array((root, *pattern), shape=shape)


def gaps_of(cones: Cones, slack: Floats) -> Floats:
    """The gap of each block that has one. It is negative outside."""
    if cones.gaps is None:
        return np.zeros(0)
    out = np.zeros(len(cones.gaps.table))
    _gaps(cones, np.ascontiguousarray(slack), out)
    return out


def lift(cones: Cones, slack: Floats) -> Floats:
    """A change of the slacks that puts every block well inside. The rows have to hold."""
    shift, found = np.zeros(len(slack)), iter(gaps_of(cones, slack))
    for block in cones.blocks:
        entries = slack[block["start"] : block["stop"]]
        if block["family"] == families.SEMIDEFINITE.code:
            positions = families.triangle_position(*np.indices((block["side"],) * 2))
            gap, raised = np.linalg.eigvalsh(entries[positions])[0], positions.diagonal()
        else:
            gap, raised = next(found), 0
        shift[block["start"] + raised] = 2 * max(-gap, 0.0) + (np.abs(entries).max() or 1.0)
    return shift


@entry
def _gaps(cones: Any, slack: Floats, out: Floats) -> None:
    for i in range(len(out)):
        block = cones.gaps.table[i]
        out[i] = gaps.gap_derivatives(block, cones.weights[own(block)], slack[own(block)])[0]


@entry
def _evaluate(cones: Cones, slack: Floats, gradient: Floats, root: Floats) -> float:
    if not product.inside(cones, slack):
        return math.inf
    if len(gradient):
        product.gradient(cones, slack, gradient)
        product.root(cones, slack, root)
    return product.value(cones, slack)
