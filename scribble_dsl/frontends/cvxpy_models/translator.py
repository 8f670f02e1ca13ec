"""Turns cvxpy's constraints into ours, node by node, from the leaves up."""

from collections import deque
from typing import Any

import cvxpy as cp
import numpy as np
from cvxpy.atoms.affine.affine_atom import AffAtom
from cvxpy.atoms.affine.trace import Trace
from cvxpy.atoms.quad_form import QuadForm
from cvxpy.constraints import PSD, Equality, Inequality, NonNeg, NonPos, Zero
from cvxpy.reductions.dcp2cone.dcp2cone import Dcp2Cone

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.calls import Call
from scribble_dsl.expressions.description import Constraint, Origin, Relation
from scribble_dsl.expressions.expression import Expression
from scribble_dsl.expressions.graph import Application, Graph
from scribble_dsl.frontends.cvxpy_models import affine, atoms, cones, trees
from scribble_dsl.frontends.cvxpy_models.variables import Variables, attributes_of

_LONGEST_CUMSUM = 200  # a longer one gets cvxpy's chain of variables, as its matrix is dense

# A constraint's `expr`, times the sign, stands in the relation.
_COMPARISONS = {
    Inequality: (-1, Relation.NONNEGATIVE),
    NonPos: (-1, Relation.NONNEGATIVE),
    NonNeg: (1, Relation.NONNEGATIVE),
    Equality: (1, Relation.ZERO),
    Zero: (1, Relation.ZERO),
}


class Translator:
    """Builds `graph` and `constraints`. `notes` say where the set is not what it seems to be."""

    def __init__(self, relax: bool) -> None:
        self.graph = Graph()
        self.constraints: list[Constraint] = []
        self.notes: list[str] = []
        self._variables = Variables(self.graph, relax)
        self._by_variable: dict[int, Expression] = {}  # cvxpy tells variables apart by their .id
        # By id(node): the node, which keeps its id in use, and its entries unless it is constant.
        self._done: dict[int, tuple[Any, Expression | None]] = {}
        self._unsigned: set[int] = set()  # nodes whose sign cvxpy may know better than we do
        self._pending: deque[tuple[Any, Origin]] = deque()
        self._ruled: list[Any] = []  # the atoms of the present constraint that went by our rules
        self._origin = Origin()
        self._declared = 0
        self._reduction = Dcp2Cone(solver_context=cones.TARGET)

    def declare(self, variable: Any, played: bool) -> None:
        """One of the user's variables."""
        self._declared += 1
        # cvxpy names an unnamed variable by a counter, which differs each time a model is built.
        name = f"var{self._declared}" if variable.name() == f"var{variable.id}" else variable.name()
        self._declare(variable, played, name, attributes_of(variable))
        self._drain()

    def require(self, constraint: Any, origin: Origin) -> None:
        """A constraint that follows cvxpy's rules, in variables that are declared."""
        self._pending.append((constraint, origin))
        self._drain()

    def expression(self, root: Any) -> Expression:
        for node in trees.nodes([root], skipped=self._done):
            if id(node) not in self._done:
                self._done[id(node)] = node, self._translate(node)
        return self._translated(root)

    def _drain(self) -> None:
        while self._pending:
            constraint, self._origin = self._pending.popleft()
            try:
                self._state(constraint)
            except ModelError as error:
                raise ModelError(f"{self._origin}: {error.cause}", fix=error.fix) from None

    def _imply(self, constraints: list[Any]) -> None:
        self._pending.extend((constraint, self._origin) for constraint in constraints)

    def _state(self, constraint: Any) -> None:
        if type(constraint) is not PSD and type(constraint) not in _COMPARISONS:
            self._imply(cones.restated(constraint))
            return
        self._ruled, first_node = [], len(self.graph.nodes)
        entries = self.expression(constraint.expr)
        if type(constraint) is PSD:  # only of the symmetric part, and for each matrix of a stack
            for positions in entries.positions().reshape(-1, *entries.shape[-2:]):
                matrix = entries.take(positions).symmetric_part()
                self.constraints.append(Constraint(matrix, Relation.SEMIDEFINITE, self._origin))
        else:
            sign, relation = _COMPARISONS[type(constraint)]
            self.constraints.append(Constraint(entries.scaled(sign), relation, self._origin))
        # In log(x)[0] >= 0, cvxpy keeps every entry of x positive.
        if self._ruled and self._has_unused_outputs(first_node, entries):
            self._imply(trees.domain_of(self._ruled))

    def _has_unused_outputs(self, first_node: int, entries: Expression) -> bool:
        new = [node for node in self.graph.nodes[first_node:] if isinstance(node, Application)]
        users = [entries, *(argument for node in new for argument in node.arguments)]
        used = {symbol for user in users for symbol in user.symbols.tolist()}
        return not all(used.issuperset(range(node.first, node.first + node.size)) for node in new)

    def _declare(self, variable: Any, played: bool, stem: str, origin: Origin) -> None:
        entries, structure = self._variables.declare(variable, played, stem, origin)
        self._by_variable[variable.id] = entries
        self.constraints += structure
        self._pending.extend((constraint, origin) for constraint in variable.domain)

    def _translated(self, node: Any) -> Expression:
        entries = self._done[id(node)][1]
        return trees.expression_of(node) if entries is None else entries

    def _translate(self, node: Any) -> Expression | None:
        """The node's arguments are done. A constant may be sparse, so it is read where used."""
        if isinstance(node, cp.Variable):
            if node.id not in self._by_variable:
                self._declare(node, False, "aux", self._origin)
            return self._by_variable[node.id]
        if trees.is_opaque(node):
            return self._reduced(node, *self._reduction.canonicalize_tree(node, False))
        if all(self._done[id(argument)][1] is None for argument in node.args):
            return None
        if not node.size:
            return Expression.constant(np.zeros(node.shape))
        if any(id(argument) in self._unsigned for argument in node.args) or isinstance(node, Trace):
            self._unsigned.add(id(node))
        is_long = isinstance(node, cp.cumsum) and node.size > _LONGEST_CUMSUM
        if isinstance(node, AffAtom) and not is_long:
            return affine.apply(node, self._translated)
        if rule := atoms.rule_for(node):
            return self._by_rule(node, rule)
        return self._by_cvxpy(node)

    def _by_rule(self, node: Any, rule: atoms.Rule) -> Expression:
        arguments = node.args[:1] if isinstance(node, QuadForm) else list(node.args)
        needs_sign = isinstance(node, (*atoms.SIGN_DEPENDENT, QuadForm))
        if needs_sign and id(arguments[0]) in self._unsigned:
            arguments[0] = self._linearised(arguments[0])
        if atoms.hides_domain(node):
            arguments[0] = self._restricted_base(node, arguments[0])
        if isinstance(node, cp.lambda_max) and not arguments[0].is_symmetric():
            self._imply([cp.upper_tri(arguments[0] - arguments[0].T) == 0])
        if not isinstance(node, atoms.SAME_SIGN):
            self._unsigned.add(id(node))
        self._ruled.append(node)
        entries = rule(Call(self.graph), node, *map(self.expression, arguments))
        return entries.reshape(node.shape)

    def _restricted_base(self, power: Any, base: Any) -> Any:
        p, is_affine = float(power.p_used), power.args[0].is_affine()
        effect = "has to be at least 0" if is_affine else "counts as 0 where it is negative"
        self.notes.append(
            f"{self._origin}: as in cvxpy, the base of the power {p:g} {effect}. "
            f"For both signs, write cp.abs(base) ** {p:g}."
        )
        if p % 2:  # our own powers do the same, except the even ones
            return base
        if not base.is_affine():
            return cp.pos(base)
        self._imply([base >= 0])
        return base

    def _by_cvxpy(self, node: Any) -> Expression:
        trees.require_values(node)
        arguments = [self._linearised(argument) for argument in node.args]
        try:
            reduce = self._reduction.cone_canon_methods[type(node)]
            bound, constraints = reduce(node, arguments, solver_context=cones.TARGET)
        except (KeyError, NotImplementedError, cp.SolverError):
            raise ModelError(f"cvxpy has no conic form of this {type(node).__name__}") from None
        return self._reduced(node, bound, constraints)

    def _reduced(self, node: Any, bound: Any, constraints: list[Any]) -> Expression:
        """cvxpy's own stand-in for the node, in auxiliary variables under these constraints."""
        self._unsigned.add(id(node))
        self._imply(constraints)
        return self.expression(bound).reshape(node.shape)

    def _linearised(self, argument: Any) -> Any:
        """The argument if it is affine, or a new variable on the side that its curvature allows."""
        if argument.is_affine():
            return argument
        bound = cp.Variable(argument.shape)
        self._imply([argument <= bound if argument.is_convex() else argument >= bound])
        return bound
