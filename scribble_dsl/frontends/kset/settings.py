"""A file's own choices for a run, such as `rounds 10_000`, each held to its range."""

from scribble_dsl.errors import ModelError
from scribble_dsl.expressions.calls import integer, number
from scribble_dsl.expressions.description import Settings
from scribble_dsl.frontends.kset import tokens
from scribble_dsl.frontends.kset.source import Node, kind
from scribble_dsl.frontends.kset.walker import Walker


def assign(settings: Settings, name: str, body: Node, walker: Walker) -> None:
    if getattr(settings, name) is not None:
        raise ModelError(f"{name} is set twice", fix="Keep one of the two lines.")
    setattr(settings, name, _method(body) if name == "method" else _number(name, body, walker))


def _method(body: Node) -> str:
    if kind(body) not in ("NAME", "STRING"):
        raise ModelError("method needs a learner's name", fix="Write method scribble.")
    return tokens.word(body).lower()


def _number(name: str, body: Node, walker: Walker) -> float:
    given = walker.constant(body, name).expression
    if name in ("rounds", "seed"):
        return integer(given, name, least=1 if name == "rounds" else 0)
    value = number(given, name)
    if name == "exploration" and not 0 < value <= 1:
        raise ModelError("exploration has to be above 0 and at most 1")
    if name == "forget" and not value >= 1:
        raise ModelError("forget is a half-life in rounds, and has to be at least 1")
    return value
