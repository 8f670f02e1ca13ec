"""L of Theorem 5.3: the largest size that any round's loss has anywhere in K."""

from collections.abc import Callable

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.environments.sources import Oblivious

_PASSES = 3
_TRIED = 3  # rounds for each way of guessing which is the worst


def estimate_loss_bound(
    environment: Oblivious,
    rounds: int,
    center: Floats,
    widths: Floats,
    minimize: Callable[[Floats], Floats],
) -> float:
    """The largest loss found by optimising over K the rounds that look worst, then looking for
    worse rounds at the points so found. Certainty would take two optimisations a round."""
    points, largest = center[None, :], 0.0
    tried: set[bytes] = set()
    for _ in range(_PASSES):
        suspects = np.zeros((0, len(center) + 1))
        for vectors, constants in environment.blocks(rounds):
            rows = np.vstack([suspects, np.column_stack([vectors, constants])])
            sizes = np.abs(rows[:, :-1] @ points.T + rows[:, -1:])
            largest = max(largest, float(sizes.max()))
            swings = np.abs(rows[:, :-1]) * widths
            guesses = [sizes.max(axis=1), swings.max(axis=1), sizes[:, 0] + swings.sum(axis=1)]
            worst = [np.argpartition(-g, min(_TRIED, len(g) - 1))[:_TRIED] for g in guesses]
            suspects = rows[np.unique(worst)]
        fresh = {row[:-1].tobytes(): row for row in suspects if row[:-1].tobytes() not in tried}
        if not fresh:
            break
        tried.update(fresh)
        found = np.array([minimize(sign * row[:-1]) for row in fresh.values() for sign in (1, -1)])
        points = np.vstack([points, found])
        largest = max(largest, float(np.abs(suspects[:, :-1] @ found.T + suspects[:, -1:]).max()))
    return largest
