"""Places in a user's source, and the errors that point at them."""

from dataclasses import dataclass, field

_EXCERPT_WIDTH = 100


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of one source line. Lines and columns count from 1."""

    file: str
    line: int
    column: int = 1
    length: int = 1
    text: str = field(default="", repr=False)  # the whole line

    def excerpt(self) -> str:
        """The line, cut to fit a terminal, with carets under the stretch."""
        first = max(0, self.column - 1 - _EXCERPT_WIDTH // 2)
        if len(self.text) <= _EXCERPT_WIDTH:
            first = 0
        lead = "..." if first else ""
        shown = self.text[first : first + _EXCERPT_WIDTH].replace("\t", " ")
        tail = "..." if first + _EXCERPT_WIDTH < len(self.text) else ""
        indent = self.column - 1 - first
        carets = "^" * max(1, min(self.length, len(shown) - indent))
        return f"    {lead}{shown}{tail}\n    {' ' * (len(lead) + indent)}{carets}"


class ModelError(ValueError):
    """Bad input: the cause, the place where there is one, and what to write instead."""

    def __init__(self, cause: str, span: Span | None = None, fix: str | None = None) -> None:
        super().__init__(cause, span, fix)
        self.cause, self.span, self.fix = cause, span, fix

    @property
    def line(self) -> int | None:
        return self.span.line if self.span else None

    def at(self, span: Span | None) -> "ModelError":
        """This error, placed at `span` unless it has a place already."""
        return type(self)(self.cause, self.span or span, self.fix)

    def __str__(self) -> str:
        lines = [self.cause]
        if span := self.span:
            lines = [f"{span.file}, line {span.line}, column {span.column}: {self.cause}"]
            if span.text:
                lines.append(span.excerpt())
        return "\n".join([*lines, self.fix] if self.fix else lines)


class EmptySet(ModelError):
    """No point satisfies all the constraints."""


class RefutedBarrier(ModelError):
    """The user's own barrier fails one of a barrier's conditions."""


class UnboundedSet(ModelError):
    """Some variable can grow without limit."""
