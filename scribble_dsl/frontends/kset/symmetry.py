"""Which matrices are symmetric: by their entries, or through variables declared `symmetric`."""

import numpy as np

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.affine import side_of
from scribble_dsl.expressions.expression import Expression
from scribble_dsl.expressions.graph import Graph, Variable

_TOLERANCE = 1e-10  # of the largest coefficient: a product such as A' X A rounds unevenly


class Symmetry:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._twins: dict[int, int] = {}  # from the symbol of X[i, j] to that of X[j, i], i < j

    def declare(self, variable: Expression) -> Expression:
        """What must be zero for the variable to be symmetric."""
        rows, columns = np.triu_indices(side_of(variable, "symmetric"), 1)
        upper, lower = variable[rows, columns], variable[columns, rows]
        self._twins.update(zip(upper.symbols.tolist(), lower.symbols.tolist(), strict=True))
        return upper - lower

    def require(self, matrix: Expression, what: str) -> None:
        """A matrix with atoms passes: it is data of the round, or is refused as not linear."""
        side, symbols = side_of(matrix, what), matrix.symbols.tolist()
        if not all(isinstance(self._graph.node(symbol), Variable) for symbol in set(symbols)):
            return
        twins = np.array([self._twins.get(symbol, symbol) for symbol in symbols], dtype=np.int64)
        used, places = np.unique(twins, return_inverse=True)
        tied = matrix.renumbered(places)  # subtracting adds up any twins in one entry
        skew = tied - tied.T
        sizes = np.zeros(len(used))
        np.maximum.at(sizes, places, np.abs(matrix.coefficients))
        differs = np.abs(skew.offset) > _TOLERANCE * np.abs(matrix.offset).max(initial=0)
        differs[skew.owners[np.abs(skew.coefficients) > _TOLERANCE * sizes[skew.symbols]]] = True
        if differs.any():
            row, column = (index + 1 for index in divmod(differs.argmax(), side))
            raise ModelError(
                f"{what} needs a symmetric matrix, "
                f"but the entries [{row}, {column}] and [{column}, {row}] differ",
                fix=f"Declare the variable as in var X[{side}, {side}] symmetric, "
                "or write (X + X') / 2 for the symmetric part.",
            )
