"""Atoms whose epigraphs are rows. These take all outputs at once, and arguments with atoms."""

from scribble_dsl.expressions.expression import Expression, concatenate
from scribble_dsl.geometry.lowering.builder import Builder


def largest(builder: Builder, sides: Expression, z: Expression) -> None:
    builder.require(builder.repeatable(sides, z.shape[1]).reshape((-1, 1)) - z)


def sum_largest(builder: Builder, sides: Expression, z: Expression, count: float) -> None:
    """The sum is the least value of `count * level + sum(pos(z - level))`."""
    for output in range(sides.size):
        level = builder.variables("level", 1)
        excess = builder.shares("excess", sides.entry(output) - level.scaled(count), z.shape[1])
        builder.require(concatenate([excess, excess + level - z.row(output)]))
