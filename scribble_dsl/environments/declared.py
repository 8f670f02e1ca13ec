"""The losses of a file's own `minimize` or `maximize` line, many rounds at a time."""

import bisect
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.environments.coefficients import Coefficients
from scribble_dsl.environments.faults import Fault, find_fault
from scribble_dsl.errors import ModelError
from scribble_dsl.expressions import signals
from scribble_dsl.expressions.description import Description
from scribble_dsl.expressions.evaluate import Evaluator, Generators, Trace

_BLOCK_NUMBERS = 1 << 17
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
        with np.errstate(all="ignore"):
            parts = Coefficients(description.graph, loss, objective.span)
        self._evaluator = Evaluator(parts.graph, [parts.vector, parts.constant])
        self._vector, self._constant = map(self._evaluator.map, (parts.vector, parts.constant))
        nodes = [step.node for step in self._evaluator.steps]
        self._varies = any(map(signals.is_source, nodes))
        self._has_lookups = any(node.atom is signals.LOOKUP for node in nodes)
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

    def _block(self, first: int, count: int, generators: Generators) -> tuple[Floats, Floats]:
        vectors, constants, trace = self._evaluate(first, count, generators)
        if not (np.isfinite(constants).all() and np.isfinite(vectors).all()):
            member = int((np.isfinite(constants) & np.isfinite(vectors).all(axis=1)).argmin())
            raise self._error(first + member, self._fault(trace, member))
        return vectors, constants

    def _evaluate(
        self, first: int, count: int, generators: Generators
    ) -> tuple[Floats, Floats, Trace]:
        numbers = np.arange(first, first + count, dtype=float)
        trace = self._evaluator.run(np.empty((count, 0)), numbers, generators)
        vectors, constants = np.empty((count, self._evaluator.played)), np.empty(count)
        with np.errstate(all="ignore"):
            vectors[:], constants[:] = self._vector(trace.values).T, self._constant(trace.values)[0]
        return vectors, constants, trace

    def _fault_in(self, number: int) -> Fault | None:
        vectors, constants, trace = self._evaluate(number, 1, self._generators())
        return None if np.isfinite(np.append(vectors, constants)).all() else self._fault(trace, 0)

    def _fault(self, trace: Trace, member: int) -> Fault:
        rows = np.append(self._constant.rows, self._vector.rows)
        return find_fault(self._evaluator.steps, rows, trace, member)

    def _error(self, number: int, fault: Fault) -> ModelError:
        return ModelError(f"in round {number}, {fault.cause}", fault.span or self._span)
