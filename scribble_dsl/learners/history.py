"""What the plays in earlier sets say about the variables of a new one."""

from collections.abc import Sequence

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.learners.protocol import Evidence, State, retention_of

Epoch = tuple[Sequence[str], Floats, Floats]  # a set's names, its plays one a row, and their losses

_FEWEST = 4  # outcomes, below which an epoch says nothing
_WILD = 5.0  # standard deviations


def absorb(state: State, names: Sequence[str], epochs: Sequence[Epoch]) -> None:
    """Gives a fresh learner a ridge regression of the losses on the variables, matched by name.

    Each epoch has a level of its own. Variables that are gone still explain their part of the old
    losses. A new variable starts as the average of those that it is tied to.
    """
    epochs = [epoch for epoch in epochs if len(epoch[2]) >= _FEWEST]
    known = dict.fromkeys([*names, *(name for epoch in epochs for name in epoch[0])])
    column = {name: position for position, name in enumerate(known)}
    blocks, centred = [], []
    for old_names, plays, losses in epochs:
        block = np.zeros((len(losses), len(column)))
        block[:, [column[name] for name in old_names]] = plays - np.mean(plays, axis=0)
        block[np.abs(block) <= 1e-12 * np.abs(plays).max()] = 0.0
        blocks.append(block)
        centred.append(_tamed(np.asarray(losses, dtype=float)))
    if not any(losses.any() for losses in centred):
        return
    ages = np.arange(sum(map(len, centred)))[::-1]
    weights = np.sqrt(retention_of(state) ** ages)
    moves, losses = np.vstack(blocks) * weights[:, None], np.concatenate(centred) * weights
    slope = _ridge(moves, losses)
    rounds = float(weights @ weights)
    noise, spread = (np.linalg.norm(v) / np.sqrt(rounds) for v in (losses - moves @ slope, losses))
    kept = moves[:, : len(names)]
    state.absorb(Evidence(slope[: len(names)], kept, rounds, float(noise), float(spread)))


def _tamed(losses: Floats) -> Floats:
    """Less their mean, with wild ones brought in. A quantile sets the limit, as those cannot."""
    deviations = losses - np.median(losses)
    limit = _WILD * np.quantile(np.abs(deviations), 0.68, method="lower") or np.inf
    clipped = np.clip(deviations, -limit, limit)
    return clipped - clipped.mean()


def _ridge(moves: Floats, losses: Floats) -> Floats:
    """With a prior under which the variables together explain as much as the noise does."""
    from scipy.sparse.linalg import lsqr

    scales = np.linalg.norm(moves, axis=0)
    moving = scales > 0
    slope = np.zeros(len(scales))
    if moving.any():
        damp = np.sqrt(moving.sum() / len(losses))
        unit = np.abs(losses).max()
        fitted = lsqr(moves[:, moving] / scales[moving], losses / unit, damp, 1e-10, 1e-10)[0]
        slope[moving] = unit * fitted / scales[moving]
    return slope
