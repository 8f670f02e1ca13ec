"""A barrier of the user's own."""

from dataclasses import dataclass
from typing import Any

from scribble_dsl.errors import Span


@dataclass(frozen=True)
class OwnBarrier:
    expression: Any  # in sympy, with exact numbers
    symbols: list[Any]  # the first columns: the played variables, and the `aux` ones if it uses any
    theta: float | None  # as claimed
    span: Span | None
