"""Which expressions are sure not to change sign: 1 for >= 0, -1 for <= 0, 0 for unknown."""

import numpy as np

from scribble_dsl.arrays import Integers
from scribble_dsl.expressions import atoms
from scribble_dsl.expressions.expression import Expression
from scribble_dsl.expressions.graph import Application, Graph, Variable
from scribble_dsl.geometry.lowering.quadratic import as_squares
from scribble_dsl.geometry.lowering.rules import RULES


class Signs:
    """A variable has a sign if it is declared with one, or if one of the `rows` bounds it so."""

    def __init__(self, graph: Graph, applications: list[Application], rows: Expression) -> None:
        self._of_symbol = np.zeros(graph.size + 1, dtype=np.int64)  # the last for new variables
        for variable in graph.nodes:
            if isinstance(variable, Variable):
                self._of_symbol[variable.first : variable.first + variable.size] = variable.sign
        bounds = rows.starts[:-1][(rows.term_counts == 1) & (rows.offset <= 0)]
        self._of_symbol[rows.symbols[bounds]] = np.sign(rows.coefficients[bounds])
        for node in applications:
            self._of_symbol[node.first : node.first + node.size] = self._of_outputs(node)

    def of(self, expression: Expression) -> Integers:
        """The sign of each entry, in the expression's shape."""
        terms = self._of_symbol.take(expression.symbols, mode="clip") * expression.coefficients
        nonnegative, nonpositive = expression.offset >= 0, expression.offset <= 0
        nonnegative[expression.owners[terms <= 0]] = False
        nonpositive[expression.owners[terms >= 0]] = False
        return np.where(nonnegative, 1, np.where(nonpositive, -1, 0)).reshape(expression.shape)

    def _of_outputs(self, node: Application) -> Integers | int:
        if node.atom is atoms.SUM_SQUARES:
            return 1
        # 0 has both signs. It counts as positive in a maximum, and as negative in a minimum.
        flip = -1 if node.atom is atoms.MIN else 1
        signs = [flip * self.of(argument.scaled(flip)) for argument in node.arguments]
        if node.atom is atoms.PRODUCT:
            ratios = as_squares(*node.arguments)
            return np.where(ratios != 0, np.sign(ratios).astype(np.int64), signs[0] * signs[1])
        return RULES[node.atom].sign(*signs) if node.atom in RULES else 0
