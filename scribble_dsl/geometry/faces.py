"""Smaller constraints for blocks that are stuck on a face of their cone, or that never bind."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from scribble_dsl.arrays import Flags
from scribble_dsl.cones import barrier
from scribble_dsl.cones.families import ENTROPY, GEOMETRIC, QUADRATIC, SEMIDEFINITE
from scribble_dsl.cones.layout import lay_out
from scribble_dsl.expressions.expression import Expression, concatenate
from scribble_dsl.geometry.conic import Block, ConicSet, Rows


@dataclass(frozen=True)
class _Parts:
    """What stands in for one block."""

    blocks: list[Block] = field(default_factory=list)
    nonnegative: list[Expression] = field(default_factory=list)
    zero: list[Expression] = field(default_factory=list)


def on_their_faces(conic: ConicSet) -> ConicSet:
    """The same set, without any block that its constant entries leave flat or linear."""
    while any(parts := [_face(block) for block in conic.blocks]):
        kept = [part or _Parts([block]) for part, block in zip(parts, conic.blocks, strict=True)]
        conic = _assembled(conic, kept)
    return conic


def without_growing(conic: ConicSet, grows: Flags) -> ConicSet:
    """What is left of the set when these slacks can be made as large as one likes."""
    cuts = np.cumsum([len(conic.rows), *(block.entries.size for block in conic.blocks)])
    of_rows, *of_blocks = np.split(grows, cuts[:-1])
    parts = list(map(_outgrown, conic.blocks, of_blocks))
    return _assembled(replace(conic, rows=conic.rows.take(np.flatnonzero(~of_rows))), parts)


def implied_rows(conic: ConicSet) -> Rows:
    """The rows, and the linear inequalities that the blocks imply, which may hide equalities."""
    return _assembled(conic, [_Parts(nonnegative=list(_implied(b))) for b in conic.blocks]).rows


def _implied(block: Block) -> Iterator[Expression]:
    if block.family is SEMIDEFINITE:
        yield block.entries.take(block.matrix.diagonal())
    elif block.family is QUADRATIC:
        yield block.top
    elif block.family is ENTROPY:  # w log(w / v) >= w - v
        yield block.top + block.tail[1::2].sum() - block.tail[::2].sum()


def _face(block: Block) -> _Parts | None:
    entries, heads = block.entries, slice(1, 1 + len(block.weights))
    constant = entries.starts[1:] == entries.starts[:-1]
    if block.family is SEMIDEFINITE:
        return _semidefinite_face(block, constant)
    if not constant.any():
        return None
    zero = constant & (entries.offset <= 0)  # where that is negative, a row says so
    if zero[heads].any() and block.family is not ENTROPY:
        return _Parts([], [block.top], [] if block.family is GEOMETRIC else [block.tail])
    if block.family is ENTROPY and zero[1:].any():
        pairs = 1 + np.arange(entries.size - 1).reshape(-1, 2)
        smaller = entries.take(np.append(0, pairs[~zero[pairs].any(axis=1)]))
        forced = entries.take(pairs[zero[pairs[:, 1]], 0])
        return _Parts([replace(block, entries=smaller)], zero=[forced])
    if constant[1:].all():
        cones = lay_out(0, [(block.family, entries.size, block.weights)])
        rest = barrier.gaps_of(cones, np.append(0.0, entries.offset[1:]))
        return _Parts(nonnegative=[block.top + rest])
    if block.family is QUADRATIC and zero[0]:
        return _Parts([], [block.top], [block.tail])
    return None


def _semidefinite_face(block: Block, constant: Flags) -> _Parts | None:
    entries, matrix = block.entries, block.matrix
    if constant.all():
        return _Parts(nonnegative=[Expression.constant(np.linalg.eigvalsh(entries.offset[matrix]))])
    if (constant & (entries.offset == 0))[matrix[np.tril_indices(len(matrix), -1)]].all():
        return _Parts(nonnegative=[entries.take(matrix.diagonal())])
    zero = (constant & (entries.offset <= 0))[matrix.diagonal()]
    if not zero.any():
        return None
    return _Parts(_principal(block, ~zero), zero=[entries.take(matrix[zero].ravel())])


def _outgrown(block: Block, grows: Flags) -> _Parts:
    if not grows.any():
        return _Parts([block])
    if block.family is SEMIDEFINITE:
        return _Parts(_principal(block, ~grows[block.matrix.diagonal()]))
    return _Parts(nonnegative=[block.top] if block.family is QUADRATIC and not grows[0] else [])


def _principal(block: Block, kept: Flags) -> list[Block]:
    positions = block.matrix[kept][:, kept][np.tril_indices(kept.sum())]
    return [replace(block, entries=block.entries.take(positions))] if kept.any() else []


def _assembled(conic: ConicSet, parts: list[_Parts]) -> ConicSet:
    def extended(rows: Rows, additions: list[list[Expression]]) -> Rows:
        sizes = [sum(expression.size for expression in added) for added in additions]
        origins = np.array([block.origin for block in conic.blocks], dtype=np.int64).repeat(sizes)
        return rows.extended(concatenate([e for added in additions for e in added]), origins)

    return replace(
        conic,
        rows=extended(conic.rows, [part.nonnegative for part in parts]),
        equalities=extended(conic.equalities, [part.zero for part in parts]),
        blocks=[block for part in parts for block in part.blocks],
    )
