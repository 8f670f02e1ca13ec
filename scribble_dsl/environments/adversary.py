"""Loss vectors that are chosen round by round, in the light of the plays so far."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from scribble_dsl import checked
from scribble_dsl.arrays import Floats


class Adversary:
    """`function(round, past_plays)` gives each round's vector, before that round's play is seen.

    Rounds count from 1, and `past_plays` is a read-only array with a row for each earlier round.

    >>> from scribble_dsl import parse, run
    >>> chase = Adversary(lambda round, past: past[-1] if len(past) else [1, 0])
    >>> run(parse("var x[2] >= 0; sum(x) == 1"), chase, rounds=100).rounds
    100
    """

    def __init__(self, function: Callable[[int, Floats], ArrayLike]) -> None:
        if not callable(function):
            raise ValueError("an Adversary takes a function (round, past_plays) -> vector")
        self.function = function


class Duel:
    """One run against an adversary. Afterwards it is a table of the losses that were chosen."""

    limit = None

    def __init__(self, adversary: Adversary, sign: float = 1.0) -> None:
        self._function, self._sign = adversary.function, sign  # -1 for rewards
        self._chosen = np.zeros((0, 0))

    def choose(self, plays: Floats) -> Iterator[tuple[Floats, Floats]]:
        """Blocks of one round. The caller fills that round's row of `plays` before the next."""
        self._chosen, past, constant = np.empty_like(plays), plays.view(), np.zeros(1)
        past.flags.writeable = False
        for t in range(len(plays)):
            vector = self._function(t + 1, past[:t])
            what = f"the adversary's vector of round {t + 1}"
            self._chosen[t] = self._sign * checked.vector(vector, plays.shape[1], what)
            yield self._chosen[t : t + 1], constant

    def blocks(self, rounds: int) -> Iterator[tuple[Floats, Floats]]:
        yield self._chosen[:rounds], np.zeros(rounds)
