"""Which expressions are sure not to change sign: 1 for >= 0, -1 for <= 0, 0 for unknown."""

import numpy as np

from scribble_dsl.arrays import Integers
from scribble_dsl.expressions import atoms
from scribble_dsl.expressions.dependencies import applications
from scribble_dsl.expressions.expression import Expression
from scribble_dsl.expressions.graph import Application, Graph
from scribble_dsl.geometry.lowering.quadratic import as_squares
from scribble_dsl.geometry.lowering.rules import RULES


class Signs:
    """The signs of the atoms below `root`, and of expressions in them."""

    def __init__(self, graph: Graph, root: Expression) -> None:
        self._of_symbol = np.zeros(graph.size, dtype=np.int64)
        for node in applications(graph, [root]):
            self._of_symbol[node.first : node.first + node.size] = self._of_outputs(node)

    def of(self, expression: Expression) -> Integers:
        """The sign of each entry, in the expression's shape."""
        terms = self._of_symbol[expression.symbols] * expression.coefficients
        nonnegative, nonpositive = expression.offset >= 0, expression.offset <= 0
        nonnegative[expression.owners[terms <= 0]] = False
        nonpositive[expression.owners[terms >= 0]] = False
        return np.where(nonnegative, 1, np.where(nonpositive, -1, 0)).reshape(expression.shape)

    def _of_outputs(self, node: Application) -> Integers | int:
        if node.atom is atoms.SUM_SQUARES:
            return 1
        signs = [self.of(argument) for argument in node.arguments]
        if node.atom is atoms.PRODUCT:
            ratios = as_squares(*node.arguments)
            return np.where(ratios != 0, np.sign(ratios).astype(np.int64), signs[0] * signs[1])
        return RULES[node.atom].sign(*signs) if node.atom in RULES else 0
