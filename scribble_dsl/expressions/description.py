"""What a front end hands on: constraints over a graph, and perhaps an environment and settings."""

import enum
from dataclasses import dataclass, field
from typing import Any

from scribble_dsl.errors import Span
from scribble_dsl.expressions.expression import Expression
from scribble_dsl.expressions.graph import Graph
from scribble_dsl.expressions.network import Network


class Relation(enum.Enum):
    ZERO = "== 0"
    NONNEGATIVE = ">= 0"
    SEMIDEFINITE = ">> 0"


@dataclass(frozen=True)
class Origin:
    """Which statement a constraint comes from, in the user's terms."""

    label: str | None = None  # with its loop indices, such as "caps[search]"
    span: Span | None = None
    text: str = ""  # the constraint as it was written

    def __str__(self) -> str:
        text = self.text if len(self.text) <= 60 else self.text[:57] + "..."
        place = f" (line {self.span.line})" if self.span else ""
        return ": ".join(filter(None, [self.label, text])) + place


@dataclass(frozen=True)
class Constraint:
    """`expression` stands in `relation`: entry by entry, or as a symmetric matrix."""

    expression: Expression
    relation: Relation
    origin: Origin


@dataclass(frozen=True)
class Objective:
    """A scalar that is affine in the played variables; its coefficients may change each round."""

    expression: Expression
    maximize: bool
    span: Span | None = None


@dataclass
class Settings:
    """A file's own choices for a run. Arguments override them."""

    rounds: int | None = None
    method: str | None = None
    seed: int | None = None
    exploration: float | None = None
    forget: float | None = None


@dataclass
class Description:
    graph: Graph
    constraints: list[Constraint]
    objective: Objective | None = None
    settings: Settings = field(default_factory=Settings)
    barrier: Expression | None = None  # the user's own, a scalar
    barrier_span: Span | None = None
    theta: float | None = None  # what the user claims for that barrier
    network: Network | None = None  # if the plays are routes
    text: str = ""  # that it was read from, if any
    params: dict[str, Any] = field(default_factory=dict)  # the caller's own
    files: dict[str, bytes] = field(default_factory=dict)  # data, by the names that the text gives
