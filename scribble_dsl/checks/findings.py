"""What the verifier reports: a verdict on each of four properties, and the counterexamples."""

from dataclasses import dataclass

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.wording import counted

NOT_CONVEX = "not_convex"
NOT_SELF_CONCORDANT = "not_self_concordant"
THETA_TOO_SMALL = "theta_too_small"
NO_BLOWUP = "no_blowup"

# Each property, under the kind of failure that refutes it.
PROPERTIES = {
    NOT_CONVEX: "convex",
    NOT_SELF_CONCORDANT: "self_concordant",
    THETA_TOO_SMALL: "theta",
    NO_BLOWUP: "blowup",
}

PROVED, UNREFUTED, REFUTED = "proved", "no counterexample found", "refuted"

_STATEMENTS = {
    "convex": "convex",
    "self_concordant": "|D3R[h,h,h]| <= 2 D2R[h,h]^1.5",
    "theta": "|DR[h]| <= sqrt(theta D2R[h,h])",
    "blowup": "blows up on the whole boundary",
}


@dataclass(frozen=True)
class Failure:
    """A counterexample, in the played variables and any `aux` ones of a user's barrier."""

    kind: str
    point: Floats
    direction: Floats  # h
    reason: str  # the inequality, in words and numbers
    left: float  # left <= right should hold, and does not
    right: float

    def __str__(self) -> str:
        return f"{self.kind}: {self.reason}"


@dataclass(frozen=True)
class Verdict:
    status: str  # PROVED, UNREFUTED or REFUTED
    grounds: str  # the proof, the extent of the search, or the inequality that fails


@dataclass(frozen=True)
class Verification:
    """theta lies between `theta_seen` and `theta`."""

    verdicts: dict[str, Verdict]  # by the names in PROPERTIES
    theta: float | None  # as claimed or, with no claim, as certified; None if neither
    theta_seen: float  # the largest g' H^-1 g
    failures: list[Failure]  # one of each kind
    points: int  # examined in all directions
    multiple: float | None = None  # of a refuted function, against which nothing was seen

    @property
    def ok(self) -> bool:
        return not self.failures

    @property
    def proved(self) -> bool:
        return all(verdict.status == PROVED for verdict in self.verdicts.values())

    def __str__(self) -> str:
        lines = [f"{self._headline()}; {self._interval()}"]
        width = max(map(len, _STATEMENTS.values()))
        for name, verdict in self.verdicts.items():
            lines.append(f"  {_STATEMENTS[name]:{width}}  {verdict.status}: {verdict.grounds}")
        for failure in self.failures:
            lines += [
                str(failure),
                f"    at x = {_brief(failure.point)}",
                f"    along h = {_brief(failure.direction)}",
            ]
        if self.multiple:
            lines.append(
                f"{self.multiple:g} times this function would pass at the points examined, "
                f"with a theta of at least {self.multiple * self.theta_seen:.6g}."
            )
        return "\n".join(lines)

    def _headline(self) -> str:
        points = counted(self.points, "point")
        if self.failures:
            return f"{REFUTED}: {', '.join(failure.kind for failure in self.failures)}"
        if self.proved:
            return f"{PROVED} by composition, and tested at {points}"
        return f"{UNREFUTED} at {points}"

    def _interval(self) -> str:
        if self.theta is None or self.verdicts["theta"].status == REFUTED:
            return f"theta is at least {self.theta_seen:.6g}"
        source = "certified" if self.verdicts["theta"].status == PROVED else "claimed"
        return f"theta is in [{min(self.theta_seen, self.theta):.4g} seen, {self.theta:g} {source}]"


def _brief(vector: Floats) -> str:
    """In full precision, since a witness may lie within 1e-12 of a face."""
    return np.array2string(
        vector, formatter={"all": str}, threshold=12, separator=", ", max_line_width=400
    )
