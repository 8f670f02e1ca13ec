"""Linear programs over a set's rows, solved by HiGHS."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from scribble_dsl.arrays import Flags, Floats
from scribble_dsl.errors import ModelError


class LinearProgram:
    """{x : lowest <= matrix x <= highest, lower <= x <= upper}. Each solve starts from the last."""

    def __init__(
        self,
        matrix: sparse.csr_array,
        lowest: Floats,
        highest: Floats,
        lower: ArrayLike = -np.inf,
        upper: ArrayLike = np.inf,
    ) -> None:
        self._solver = highs_with(matrix, lowest, highest, lower, upper)
        for tolerance in ("primal_feasibility_tolerance", "dual_feasibility_tolerance"):
            self._solver.setOptionValue(tolerance, 1e-9)
        self._columns = np.arange(matrix.shape[1], dtype=np.int32)

    def minimize(self, cost: Floats) -> Floats | None:
        """A vertex at which `cost . x` is least, or None if HiGHS finds none."""
        import highspy

        self._solver.changeColsCost(len(cost), self._columns, cost / (np.abs(cost).max() or 1.0))
        self._solver.run()
        if self._solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            return None
        return np.array(self._solver.getSolution().col_value)


def highs_with(
    matrix: sparse.csr_array, lowest: Floats, highest: Floats, lower: ArrayLike, upper: ArrayLike
) -> Any:
    """A silent solver that holds the rows and the bounds of a `LinearProgram`."""
    import highspy

    solver, columns = highspy.Highs(), matrix.shape[1]
    solver.silent()
    solver.setOptionValue("small_matrix_value", 1e-12)
    solver.addVars(columns, *(np.full(columns, bound, dtype=float) for bound in (lower, upper)))
    pattern = matrix.indptr.astype(np.int32), matrix.indices.astype(np.int32)
    solver.addRows(len(lowest), lowest, highest, matrix.nnz, *pattern, matrix.data)
    return solver


def unit_rows(matrix: sparse.csr_array) -> Floats:
    """Factors that bring each row's largest entry to 1."""
    largest = abs(matrix).max(axis=1).toarray() if matrix.shape[1] else np.zeros(matrix.shape[0])
    return 1 / np.where(largest > 0, largest, 1.0)


def loosest(rows: sparse.csr_array, equalities: sparse.csr_array) -> tuple[Floats, Flags]:
    """A point of the cone {d : rows d >= 0, equalities d = 0} that makes positive every row that
    can be, and which rows those are (Freund, Roundy and Todd's linear program)."""
    (count, columns), fixed = rows.shape, equalities.shape[0]
    rows, equalities = (sparse.diags_array(unit_rows(part)) @ part for part in (rows, equalities))
    matrix = sparse.block_array(
        [[rows, -sparse.eye_array(count)], [equalities, None]], format="csr"
    )
    program = LinearProgram(
        matrix,
        lowest=np.zeros(count + fixed),
        highest=np.repeat([np.inf, 0.0], [count, fixed]),
        lower=np.repeat([-np.inf, 0.0], [columns, count]),
        upper=np.repeat([np.inf, 1.0], [columns, count]),
    )
    solution = program.minimize(np.repeat([0.0, -1.0], [columns, count]))
    if solution is None:
        raise ill_conditioned("a linear program over its rows could not be solved")
    return solution[:columns], solution[columns:] > 0.5


def ill_conditioned(symptom: str) -> ModelError:
    return ModelError(
        f"the set is too ill-conditioned for double precision: {symptom}",
        fix="Rescale or shift the variables, and write limits that nearly meet as one equality.",
    )
