"""The losses that a model's own `minimize` or `maximize` line describes."""

from collections.abc import Iterator

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.errors import ModelError
from scribble_dsl.expressions import atoms, signals
from scribble_dsl.expressions.description import Objective
from scribble_dsl.expressions.evaluate import Evaluator, Step, Trace
from scribble_dsl.expressions.graph import Graph

_BLOCK = 1 << 16  # numbers: a block's values stay in the processor's cache
_FEWEST_ROUNDS = 16  # in a block
_SURVEYED_ROUNDS = 1 << 20  # beyond the tables' lengths, in the search for the end of the data


class DeclaredEnvironment:
    """The line is affine in the variables, so its value and gradient at zero are each round's
    constant and vector. One pass forward and one back give them for a block of rounds."""

    def __init__(self, graph: Graph, objective: Objective, seed: int) -> None:
        self._graph, self._span, self._seed = graph, objective.span, seed
        loss = -objective.expression if objective.maximize else objective.expression
        self._evaluator = Evaluator(graph, [loss])
        self._loss = self._evaluator.map(loss)
        self._carriers = self._find_carriers()
        self._height = max(_FEWEST_ROUNDS, _BLOCK // self._evaluator.height)
        self.limit = self._find_limit()

    def blocks(self, rounds: int) -> Iterator[tuple[Floats, Floats]]:
        varies = any(signals.is_source(step.node) for step in self._evaluator.steps)
        for first, trace in zip(range(0, rounds, self._height), self._traces(rounds), strict=True):
            vectors, constants = self._losses(first, trace)
            yield vectors, constants
            if not varies:
                for later in range(self._height, rounds, self._height):
                    yield vectors[: rounds - later], constants[: rounds - later]
                return

    def _traces(self, rounds: int) -> Iterator[Trace]:
        draws = [s.node.first for s in self._evaluator.steps if s.node.atom in signals.DRAWS]
        streams = np.random.default_rng(self._seed).spawn(len(draws))
        generators = dict(zip(draws, streams, strict=True))
        for first in range(0, rounds, self._height):
            numbers = np.arange(first + 1.0, min(first + self._height, rounds) + 1)
            yield self._evaluator.run(np.zeros((len(numbers), 0)), numbers, generators)

    def _losses(self, first: int, trace: Trace) -> tuple[Floats, Floats]:
        count = trace.values.shape[1]
        gradient = np.zeros_like(trace.values)
        with np.errstate(all="ignore"):
            gradient[self._loss.rows] = self._loss.expression.coefficients[:, None]
            for index, carried in reversed(self._carriers):
                step = self._evaluator.steps[index]
                weights = _chain(step, trace.arguments[index], carried, gradient[step.rows])
                step.arguments[carried].pull_back(weights, gradient)
            vectors = np.ascontiguousarray(gradient[: self._evaluator.played].T)
            constants = np.broadcast_to(self._loss(trace.values)[0], count).copy()
            if not np.isfinite(vectors.sum() + constants.sum()):
                defined = np.isfinite(vectors).all(axis=1) & np.isfinite(constants)
                if not defined.all():
                    raise self._undefined(first, int(defined.argmin()), trace)
        return vectors, constants

    def _find_carriers(self) -> list[tuple[int, int]]:
        """Each step, with each of its arguments, through which the variables reach the loss."""
        evaluator = self._evaluator
        carries = np.arange(evaluator.height) < evaluator.variables
        maps = [self._loss, *(part for step in evaluator.steps for part in step.arguments)]
        if any(((m.rows >= evaluator.played) & (m.rows < evaluator.variables)).any() for m in maps):
            fix = "Declare it with `var`, or take it out of this line."
            raise ModelError(
                "an `aux` variable is never played, so it has no loss", self._span, fix
            )
        carriers = []
        for index, step in enumerate(evaluator.steps):
            carried = [k for k, part in enumerate(step.arguments) if carries[part.rows].any()]
            if not carried:
                continue
            if carried not in _AFFINE_IN.get(step.node.atom, []):
                raise ModelError(
                    f"the environment has to be linear in the variables, and this "
                    f"{step.node.atom.name} is not",
                    step.node.span or self._span,
                    "Write it as coefficients times variables; limits go in constraints.",
                )
            carries[step.rows] = True
            carriers += [(index, k) for k in carried]
        return carriers

    def _find_limit(self) -> int | None:
        """The last round before an index runs off the end of its table."""
        lookups = [step.node for step in self._evaluator.steps if step.node.atom is signals.LOOKUP]
        if not lookups:
            return None
        indices = Evaluator(self._graph, [node.arguments[0] for node in lookups])
        if any(step.node.atom in signals.DRAWS for step in indices.steps):
            return None
        lengths = [len(node.parameters[0]) for node in lookups]
        for rounds in (2 * max(lengths) + 2, max(lengths) + _SURVEYED_ROUNDS):
            values = indices.run(np.zeros((rounds, 0)), np.arange(1.0, rounds + 1)).values
            past = np.zeros(rounds, dtype=bool)
            for node, length in zip(lookups, lengths, strict=True):
                past |= indices.map(node.arguments[0])(values)[0] > length
            if past.any():
                # A choice may step around the missing rows, as in `P[round] if round < 9 else Q`.
                return int(past.argmax()) if self._fails_in(int(past.argmax()) + 1) else None
        return None

    def _fails_in(self, round: int) -> bool:
        generators = {step.node.first: np.random.default_rng(0) for step in self._evaluator.steps}
        values = self._evaluator.run(np.zeros((1, 0)), np.array([float(round)]), generators).values
        return round > 1 and bool(np.isnan(self._loss(values)).any())

    def _undefined(self, first: int, member: int, trace: Trace) -> ModelError:
        when = f"in round {first + member + 1}"
        for step, arguments in zip(self._evaluator.steps, trace.arguments, strict=True):
            node, failed = step.node, np.isnan(trace.values[step.rows, member])
            if failed.any() and node.atom in (signals.LOOKUP, *signals.DRAWS):
                given = arguments[0][:, min(member, arguments[0].shape[1] - 1)].min()
                if np.isfinite(given):
                    rows = len(node.parameters[0]) if node.parameters else 0
                    cause = signals.explain_undefined(node.atom, given, rows)
                    return ModelError(f"{when}, {cause}", node.span or self._span)
        fix = "Look for a division by zero, or a root or logarithm of a negative number."
        return ModelError(f"{when}, the loss is NaN or infinite", self._span, fix)


# The groups of arguments that may hold variables.
_AFFINE_IN = {
    atoms.PRODUCT: [[0], [1]],
    atoms.QUOTIENT: [[0]],
    signals.WHERE: [[1], [2], [1, 2]],
}


def _chain(step: Step, arguments: list[Floats], carried: int, weights: Floats) -> Floats:
    """The weights on a step's outputs, taken back to one of its arguments."""
    if step.node.atom is signals.WHERE:
        return np.where((arguments[0] != 0) == (carried == 1), weights, 0.0)
    other = arguments[1 - carried]
    chained = weights / other if step.node.atom is atoms.QUOTIENT else weights * other
    if np.isfinite(other).all() and step.node.atom is atoms.PRODUCT:
        return chained
    return np.where(weights == 0, 0.0, chained)  # a branch that is not taken may be undefined
