"""A run's plays, thinned to what a picture can show, in memory that does not grow with the run."""

from collections.abc import Iterable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from scribble_dsl.arrays import Floats, Integers
from scribble_dsl.result import Result, spaced_rounds

_MOST_ROUNDS = 600
_MOST_NUMBERS = 1_000_000  # in one block of plays


@dataclass(frozen=True)
class Trajectory:
    rounds: Integers  # evenly spaced, counted from 1, and ending with the last
    plays: Floats  # of those rounds, one a row
    sums: Floats  # of all the plays up to each

    @property
    def means(self) -> Floats:
        return self.sums / self.rounds[:, None]

    def stretches(self, most: int) -> tuple[Integers, Floats]:
        """Where each of up to `most` stretches of the run ends, and the mean play within it."""
        kept = spaced_rounds(len(self.rounds), most) - 1
        ends, sums = self.rounds[kept], self.sums[kept]
        return ends, np.diff(sums, axis=0, prepend=0) / np.diff(ends, prepend=0)[:, None]


# A report draws a run twice, and playing it again takes as long as the run did.
_known: WeakKeyDictionary[Result, Trajectory | None] = WeakKeyDictionary()


def trajectory(result: Result) -> Trajectory | None:
    """From the kept points, or else by playing the run again. None if neither can be done."""
    if result not in _known:
        blocks = result.plays(1 + _MOST_NUMBERS // len(result.model.names))
        _known[result] = _thinned(blocks, result.rounds, len(result.model.names))
    return _known[result]


def _thinned(blocks: Iterable[Floats], length: int, size: int) -> Trajectory | None:
    rounds = spaced_rounds(length, min(_MOST_ROUNDS, 1 + _MOST_NUMBERS // size))
    plays, sums, total, done = [], [], np.zeros(size), 0
    for block in blocks:
        due = rounds[(done < rounds) & (rounds <= done + len(block))] - done
        *closed, rest = np.split(block, due)
        for stretch in closed:
            total = total + stretch.sum(axis=0)
            plays.append(stretch[-1].copy())
            sums.append(total)
        total, done = total + rest.sum(axis=0), done + len(block)
    return Trajectory(rounds, np.array(plays), np.array(sums)) if 0 < length == done else None
