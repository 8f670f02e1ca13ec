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


def gradient(cones: Cones, slack: Floats) -> Floats:
    """At a point inside."""
    return _evaluated(cones, slack)[1]


def derivatives(cones: Cones, slack: Floats) -> tuple[Floats, sparse.csr_array]:
    """The gradient, and R such that R'R is the Hessian, at a point inside."""
    _, slopes, root = _evaluated(cones, slack)
    shape = len(cones.root_starts) - 1, len(slack)
    pattern = cones.root_columns.copy(), cones.root_starts  # SciPy sorts the columns in place
    return slopes, sparse.csr_array((root, *pattern), shape=shape)


def scaled(cones: Cones, slack: Floats, changes: Floats) -> Floats:
    """`R @ changes`, at a point inside."""
    if cones.rows < len(slack):
        return derivatives(cones, slack)[1] @ changes
    return _evaluated(cones, slack)[2][:, None] * changes


def disturbance(cones: Cones, slack: Floats, errors: Floats) -> float:
    """The most that errors of these sizes can add to an entry of `R slack`; infinite outside."""
    height, _, root = _evaluated(cones, slack)
    if height == math.inf:
        return math.inf
    terms = np.abs(root) * errors[cones.root_columns]
    return float(np.add.reduceat(terms, cones.root_starts[:-1]).max(initial=0.0))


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


def _evaluated(cones: Cones, slack: Floats) -> tuple[float, Floats, Floats]:
    """The value, the gradient and the entries of R."""
    slopes, root = np.zeros(len(slack)), np.zeros(len(cones.root_columns))
    return _evaluate(cones, np.ascontiguousarray(slack), slopes, root), slopes, root


@entry
def _evaluate(cones: Cones, slack: Floats, slopes: Floats, root: Floats) -> float:
    if not product.inside(cones, slack):
        return math.inf
    if len(slopes):  # they are empty where only the value is wanted
        product.gradient(cones, slack, slopes)
        product.root(cones, slack, root)
    return product.value(cones, slack)
