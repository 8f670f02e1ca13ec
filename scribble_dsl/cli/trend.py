"""Recent outcomes against early ones, and whether the difference is more than noise."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean, stdev

from scribble_dsl.cli.output import number

FEWEST_OUTCOMES = 20
_STANDARD_ERRORS = 2.3  # Student's 95% point for two samples of 5, the smallest compared


@dataclass(frozen=True)
class Trend:
    window: int  # outcomes in each mean
    early: float
    recent: float
    noise: float  # how far apart chance alone could put the two
    verdict: str  # better, worse or unclear

    @classmethod
    def of(cls, outcomes: Sequence[float], kind: str | None) -> "Trend | None":
        """The last quarter of the outcomes against the first; None if they are too few."""
        if len(outcomes) < FEWEST_OUTCOMES:
            return None
        window = len(outcomes) // 4
        first, last = outcomes[:window], outcomes[-window:]
        early, recent = mean(first), mean(last)
        noise = _STANDARD_ERRORS * math.hypot(stdev(first), stdev(last)) / math.sqrt(window)
        if abs(recent - early) <= noise:
            verdict = "unclear"
        else:
            verdict = "better" if (recent > early) == (kind == "reward") else "worse"
        return cls(window, early, recent, noise, verdict)

    def __str__(self) -> str:
        means = f"from {number(self.early)} to {number(self.recent)}"
        verdict = "within" if self.verdict == "unclear" else f"{self.verdict}, and beyond"
        return (
            f"{means} (means of the first and the last {self.window:,}): "
            f"{verdict} the noise of about {number(self.noise)}"
        )
