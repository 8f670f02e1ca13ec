"""A search for counterexamples to a body's barrier, on the kernels that the learners run."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.checks import inequalities, sampling
from scribble_dsl.checks.inequalities import Failure
from scribble_dsl.geometry.body import Body

__all__ = ["Failure", "Verification", "verify"]

_CHAIN_LENGTH = 6


@dataclass(frozen=True)
class _Effort:
    chains: int
    paths: int
    operations: float  # a large set gets only so many chains as fit in this, but at least one


_QUICK = _Effort(chains=2, paths=0, operations=1e9)
_FULL = _Effort(chains=30, paths=4, operations=3e9)


@dataclass(frozen=True)
class Verification:
    theta: float  # certified
    theta_seen: float  # the largest g' H^-1 g
    failures: list[Failure]  # the first of each kind
    points: int  # examined

    @property
    def ok(self) -> bool:
        return not self.failures

    def __str__(self) -> str:
        if not self.points:
            return "nothing to test: the barrier is constant on this set"
        verdict = "no counterexample found" if self.ok else "counterexample found"
        lines = [
            f"{verdict} at {self.points:,} sampled point{'s' * (self.points > 1)}; "
            f"theta is at most {self.theta:g}, and the largest seen is {self.theta_seen:.4g}"
        ]
        for failure in self.failures:
            lines += [
                str(failure),
                f"    at x = {_brief(failure.point)}",
                f"    along h = {_brief(failure.direction)}",
            ]
        return "\n".join(lines)


def verify(body: Body, *, seed: int = 0, quick: bool = False) -> Verification:
    """Tests convexity, self-concordance, theta and blow-up at the boundary, at sampled points."""
    failures: dict[str, Failure] = {}
    theta_seen, points = 0.0, 0
    for sample in _samples(body, np.random.default_rng(seed), _QUICK if quick else _FULL):
        points += 1
        theta_seen = max(theta_seen, sample.site.theta)
        along_lines = map(inequalities.along_line, sample.lines)
        for failure in chain(inequalities.at_site(sample.site, body.theta), *along_lines):
            failures.setdefault(failure.kind, failure)
    return Verification(body.theta, theta_seen, list(failures.values()), points)


def _samples(body: Body, rng: np.random.Generator, effort: _Effort) -> Iterator[sampling.Sample]:
    if not body.chart.size:
        return
    per_chain = _CHAIN_LENGTH * len(body.program.offset) * body.chart.size**2
    chains = int(np.clip(effort.operations / per_chain, 1, effort.chains))
    for _ in range(chains):
        yield from sampling.chained_rays(body, rng, _CHAIN_LENGTH)
    for _ in range(0 if body.unbounded else min(effort.paths, chains)):
        yield from sampling.central_path(body, rng)


def _brief(vector: Floats) -> str:
    return np.array2string(vector, precision=6, threshold=12, separator=", ", max_line_width=200)
