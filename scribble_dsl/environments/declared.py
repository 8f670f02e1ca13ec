"""The losses of a file's own `minimize` or `maximize` line, many rounds at a time.

The loss is affine in x. A forward pass at x = 0 gives its constant, and a reverse pass its vector.
"""

import bisect
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from scribble_dsl.arrays import Flags, Floats
from scribble_dsl.environments.faults import Fault, find_fault
from scribble_dsl.errors import ModelError
from scribble_dsl.expressions import atoms, signals
from scribble_dsl.expressions.description import Description
from scribble_dsl.expressions.evaluate import AffineMap, Evaluator, Generators, Trace

_BLOCK_NUMBERS = 1 << 16
_MOST_BLOCK_ROUNDS = 1 << 13
_FAR_ROUND = 1 << 40


class DeclaredEnvironment:
    """In round t, the loss at x is `vectors[t] @ x + constants[t]`."""

    def __init__(self, description: Description, seed: int | None = None) -> None:
        objective = description.objective
        if objective is None:
            fix = "Add a `minimize` or `maximize` line, or give the losses."
            raise ModelError("the model declares no environment", fix=fix)
        self._span = objective.span
        loss = -objective.expression if objective.maximize else objective.expression
        self._evaluator = Evaluator(description.graph, [loss])
        self._loss = self._evaluator.map(loss)
        self._backward = self._arguments_with_variables()
        nodes = [step.node for step in self._evaluator.steps]
        self._varies = any(map(signals.is_source, nodes))
        self._has_lookups = any(node.atom is signals.LOOKUP for node in nodes)
        self._has_branches = any(node.atom is signals.WHERE for node in nodes)
        # Each draw has its own stream, so that the size of a block changes nothing.
        draws = [node.first for node in nodes if node.atom in signals.DRAWS]
        self._seeds = dict(zip(draws, np.random.SeedSequence(seed).spawn(len(draws)), strict=True))

    @cached_property
    def limit(self) -> int | None:
        """The last round before an index runs off its table for good; None if none does."""
        far = self._fault_in(_FAR_ROUND) if self._has_lookups else None
        if far is None or not far.beyond_data:
            return None

        def is_past_data(number: int) -> bool:
            fault = self._fault_in(number)
            return fault is not None and fault.bad_index

        if fault := self._fault_in(1):
            raise self._error(1, fault)
        beyond = next(
            2**power for power in range(_FAR_ROUND.bit_length()) if is_past_data(2**power)
        )
        return bisect.bisect_left(range(1, beyond), True, key=is_past_data)

    def blocks(self, rounds: int, size: int | None = None) -> Iterator[tuple[Floats, Floats]]:
        """`(vectors, constants)` for rounds 1 to `rounds`, `size` at a time. Only read them."""
        fitting = _BLOCK_NUMBERS // max(self._evaluator.height, 1)
        size = size or min(max(fitting, 8), _MOST_BLOCK_ROUNDS)
        generators = self._generators()
        for done in range(0, rounds, size):
            count = min(size, rounds - done)
            if self._varies or not done:
                vectors, constants = self._block(done + 1, count, generators)
            yield vectors[:count], constants[:count]

    def _generators(self) -> Generators:
        bits = {first: np.random.SFC64(seed) for first, seed in self._seeds.items()}
        return {first: np.random.Generator(stream) for first, stream in bits.items()}

    def _forward(self, first: int, count: int, generators: Generators) -> tuple[Trace, Floats]:
        numbers = np.arange(first, first + count, dtype=float)
        trace = self._evaluator.run(np.empty((count, 0)), numbers, generators)
        constants = np.empty(count)
        constants[:] = self._loss(trace.values)[0]
        return trace, constants

    def _block(self, first: int, count: int, generators: Generators) -> tuple[Floats, Floats]:
        with np.errstate(all="ignore"):
            trace, constants = self._forward(first, count, generators)
            vectors = self._reverse(trace)
        if not (np.isfinite(constants).all() and np.isfinite(vectors).all()):
            member = int((np.isfinite(constants) & np.isfinite(vectors).all(axis=1)).argmin())
            fault = find_fault(self._evaluator.steps, self._loss, trace, member)
            raise self._error(first + member, fault)
        return vectors, constants

    def _reverse(self, trace: Trace) -> Floats:
        gradient = np.zeros_like(trace.values)
        gradient[self._loss.rows] = self._loss.expression.coefficients[:, None]
        for place, position in reversed(self._backward):
            step, arguments = self._evaluator.steps[place], trace.arguments[place]
            weights = gradient[step.rows]
            if step.node.atom is signals.WHERE:
                passed = np.where((arguments[0] != 0) == (position == 1), weights, 0)
            else:
                passed = weights * arguments[1 - position]
                if self._has_branches:  # a branch that is not taken may be undefined
                    np.copyto(passed, 0, where=weights == 0)
            step.arguments[position].pull_back(passed, gradient)
        return np.ascontiguousarray(gradient[: self._evaluator.played].T)

    def _arguments_with_variables(self) -> list[tuple[int, int]]:
        """Each as (step, position). Raises unless the loss is affine in the played variables."""
        evaluator = self._evaluator
        depends = np.arange(evaluator.height) < evaluator.played

        def entries_with_variables(entries: AffineMap) -> Flags:
            if ((entries.rows >= evaluator.played) & (entries.rows < evaluator.variables)).any():
                fix = "An `aux` variable is never played. Declare it with `var` instead."
                raise ModelError("the loss cannot use an auxiliary variable", self._span, fix)
            return np.bincount(entries.owners, depends[entries.rows], entries.expression.size) > 0

        entries_with_variables(self._loss)
        found = []
        for place, step in enumerate(evaluator.steps):
            flags = [entries_with_variables(argument) for argument in step.arguments]
            positions = [position for position, flag in enumerate(flags) if flag.any()]
            if not positions:
                continue
            atom = step.node.atom
            if atom is atoms.PRODUCT and not (flags[0] & flags[1]).any():
                depends[step.rows] = flags[0] | flags[1]
            elif atom is signals.WHERE and 0 not in positions:
                depends[step.rows] = flags[1] | flags[2]
            else:
                use = (
                    "multiplies variables" if atom is atoms.PRODUCT else f"has one in `{atom.name}`"
                )
                cause = f"the loss must be linear (affine) in the variables, but it {use}"
                fix = "Only its coefficients may be nonlinear, as in sin(round) * x."
                raise ModelError(cause, self._span, fix)
            found += [(place, position) for position in positions]
        return found

    def _fault_in(self, number: int) -> Fault | None:
        with np.errstate(all="ignore"):
            trace, constants = self._forward(number, 1, self._generators())
        if np.isfinite(constants[0]):
            return None
        return find_fault(self._evaluator.steps, self._loss, trace, 0)

    def _error(self, number: int, fault: Fault) -> ModelError:
        return ModelError(f"in round {number}, {fault.cause}", fault.span or self._span)
