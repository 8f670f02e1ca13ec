"""The choice between dense and sparse linear algebra."""

from typing import TYPE_CHECKING, Union

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.geometry.dense_chart import DenseChart
from scribble_dsl.geometry.program import Program

if TYPE_CHECKING:
    from scribble_dsl.geometry.sparse_chart import SparseChart

Chart = Union[DenseChart, "SparseChart"]

_MOST_DENSE = 600  # columns, unless the set's matrices are dense anyway
_DENSE_ADVANTAGE = 40  # multiplications in a matrix product, for the time of one in a sparse solve


def chart_near(program: Program, guess: Floats, widths: Floats) -> Chart:
    """Dense where that is affordable, since it copes with any shape."""
    if program.columns > _MOST_DENSE and 20 * _entries(program) < program.columns**2:
        return _sparse_chart_near(program, guess, widths)
    return DenseChart.near(program, guess, widths)


def fastest(chart: Chart) -> Chart:
    """The chart, whitened at the same point, in which directions are drawn most quickly."""
    program = chart.program
    is_cheap = 2 * _DENSE_ADVANTAGE * _entries(program) > _dense_work(program)
    if is_cheap or not isinstance(chart, DenseChart):
        return chart
    widths = chart.widths()
    units = np.where(widths > 0, widths, widths.max())
    rival = _sparse_chart_near(program, chart.origin, units).whitened(chart.origin)
    is_skewed = (widths > 100 * rival.units).any()  # which normal equations would square
    return chart if is_skewed or _DENSE_ADVANTAGE * rival.work > _dense_work(program) else rival


def _sparse_chart_near(program: Program, guess: Floats, widths: Floats) -> "SparseChart":
    from scribble_dsl.geometry.sparse_chart import SparseChart

    return SparseChart.near(program, guess, widths)


def _dense_work(program: Program) -> float:
    size = program.columns - program.equalities.shape[0]
    return size * (2.0 * len(program.offset) + program.columns + 2 * size)


def _entries(program: Program) -> int:
    """Of the matrices that a sparse factorisation starts from."""
    lengths = np.diff(program.matrix.indptr)
    return int(lengths[program.cones.root_columns].sum() + program.equalities.nnz)
