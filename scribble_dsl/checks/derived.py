"""Tests of a derived barrier, on the kernels that the learners run."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from scribble_dsl.checks import inequalities, sampling
from scribble_dsl.checks.findings import NOT_SELF_CONCORDANT, Failure
from scribble_dsl.checks.lines import Site
from scribble_dsl.geometry.body import Body

_CHAIN_LENGTH = 6


@dataclass(frozen=True)
class _Effort:
    chains: int
    paths: int
    definitions: int  # so many points are held against mpmath, which takes importing sympy
    operations: float  # a large set gets only so many chains as fit in this, but at least one


_QUICK = _Effort(chains=2, paths=0, definitions=0, operations=1e9)
_FULL = _Effort(chains=30, paths=4, definitions=8, operations=3e9)


def examine(body: Body, rng: np.random.Generator, quick: bool) -> tuple[list[Failure], float, int]:
    """The first failure of each kind, the largest g' H^-1 g, and the number of points."""
    effort = _QUICK if quick else _FULL
    failures: dict[str, Failure] = {}
    theta_seen, points = 0.0, 0
    for sample in _samples(body, rng, effort):
        points += 1
        theta_seen = max(theta_seen, sample.site.theta)
        for failure in chain(
            _against_definitions(sample.site, rng) if points <= effort.definitions else [],
            inequalities.at_site(sample.site, body.theta),
            *map(inequalities.along_line, sample.lines),
        ):
            failures.setdefault(failure.kind, failure)
    return list(failures.values()), theta_seen, points


def _samples(body: Body, rng: np.random.Generator, effort: _Effort) -> Iterator[sampling.Sample]:
    if not body.chart.size:
        return
    per_chain = _CHAIN_LENGTH * len(body.program.offset) * body.chart.size**2
    chains = int(np.clip(effort.operations / per_chain, 1, effort.chains))
    for _ in range(chains):
        yield from sampling.chained_rays(body, rng, _CHAIN_LENGTH)
    for _ in range(0 if body.unbounded else min(effort.paths, chains)):
        yield from sampling.central_path(body, rng)


def _against_definitions(site: Site, rng: np.random.Generator) -> Iterator[Failure]:
    """These differences are in one cone's own entries, so they have no direction in K."""
    from scribble_dsl.checks.definitions import disagreements

    cones, still = site.program.cones, np.zeros_like(site.point)
    for what, found, defined in disagreements(cones, site.slack, inequalities.allowance(site), rng):
        reason = f"{what} is {found:.9g}, where its definition gives {defined:.9g}"
        fault = NOT_SELF_CONCORDANT, reason, max(found, defined), min(found, defined)
        yield inequalities.failure(site, still, fault)
