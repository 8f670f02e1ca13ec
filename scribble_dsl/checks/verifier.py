"""Is this function a self-concordant barrier for this set, and what is its theta?"""

import math
from typing import TYPE_CHECKING

import numpy as np

from scribble_dsl.checks import derived
from scribble_dsl.checks.findings import (
    NO_BLOWUP,
    NOT_CONVEX,
    NOT_SELF_CONCORDANT,
    PROPERTIES,
    PROVED,
    REFUTED,
    THETA_TOO_SMALL,
    UNREFUTED,
    Failure,
    Verdict,
    Verification,
)
from scribble_dsl.geometry.body import Body

if TYPE_CHECKING:
    from scribble_dsl.checks.search import Search
    from scribble_dsl.checks.witnesses import Evidence
    from scribble_dsl.geometry.own import OwnBarrier

__all__ = ["Failure", "Verdict", "Verification", "verify"]

_SLIGHT_EFFORT = 0.2  # for a proved barrier, in which the search has only theta to measure


def verify(
    body: Body, own: "OwnBarrier | None" = None, *, seed: int = 0, quick: bool = False
) -> Verification:
    """Judges the user's own barrier for the body or, if there is none, the derived one.

    `quick` shortens only the tests of what is proved anyway.
    """
    rng = np.random.default_rng(seed)
    if own is not None:
        return _verify_own(body, own, rng, quick)
    failures, theta_seen, points = derived.examine(body, rng, quick)
    proofs = dict.fromkeys(PROPERTIES, "a sum of the barriers of known cones")
    return Verification(_verdicts(failures, proofs, ""), body.theta, theta_seen, failures, points)


def _verify_own(
    body: Body, own: "OwnBarrier", rng: np.random.Generator, quick: bool
) -> Verification:
    from scribble_dsl.checks.composition import prove
    from scribble_dsl.checks.domain import Domain
    from scribble_dsl.checks.search import Search
    from scribble_dsl.checks.witnesses import Evidence
    from scribble_dsl.cones.tape import Tape

    evidence = Evidence(Tape.of([own.expression], own.symbols), own.theta)
    proof = prove(body, own)
    theta, excluded = proof.theta if own.theta is None else own.theta, set(proof.excluded)
    if theta is not None and proof.theta is not None and proof.theta <= theta:
        excluded.add(THETA_TOO_SMALL)
        evidence.theta_limit = theta
    effort = _SLIGHT_EFFORT if quick and len(excluded) == len(PROPERTIES) else 1.0

    domain = Domain(body, len(own.symbols))
    search = Search(domain, evidence, rng, effort)
    search.run()
    multiple = _multiple(search, evidence)

    failures, counts = evidence.failures, evidence.counts
    proofs = dict.fromkeys(excluded, "a weighted sum of -log of the set's own constraints")
    extent = "{points:,} points, {rays:,} rays and {paths:,} central paths".format_map(counts)
    verdicts = _verdicts(failures, proofs, extent)
    return Verification(verdicts, theta, evidence.theta_seen, failures, counts["points"], multiple)


def _verdicts(failures: list[Failure], proofs: dict[str, str], extent: str) -> dict[str, Verdict]:
    """A failure outranks a proof, which is of the formula and not of the code that runs it."""
    verdicts = dict.fromkeys(PROPERTIES, Verdict(UNREFUTED, extent))
    verdicts |= {kind: Verdict(PROVED, grounds) for kind, grounds in proofs.items()}
    verdicts |= {failure.kind: Verdict(REFUTED, failure.reason) for failure in failures}
    return {PROPERTIES[kind]: verdict for kind, verdict in verdicts.items()}


def _multiple(search: "Search", evidence: "Evidence") -> float | None:
    """c R has 1 / sqrt(c) times R's ratio |D3R| / (2 D2R^1.5), and c times its theta."""
    kinds = {failure.kind for failure in evidence.failures}
    if not kinds or kinds & {NOT_CONVEX, NO_BLOWUP}:
        return None
    if not (ratio := search.settled_ratio()) or not evidence.is_open(NOT_CONVEX):
        return None
    unit = 10.0 ** (math.floor(2 * math.log10(ratio)) - 3)
    multiple = float(f"{math.ceil(ratio**2 / unit - 1e-3) * unit:.4g}")  # four digits, upward
    helps = NOT_SELF_CONCORDANT in kinds and THETA_TOO_SMALL not in kinds
    fits = multiple * evidence.theta_seen <= evidence.theta_limit * (1 + 1e-6)
    return multiple if helps or (fits and multiple != 1) else None
