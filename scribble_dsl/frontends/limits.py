"""How large a model and its files may be. Each limit is far above real use."""

from dataclasses import dataclass

from scribble_dsl.errors import ModelError, Span


@dataclass(frozen=True)
class Limit:
    most: int
    what: str

    def check(self, count: float, span: Span | None = None) -> None:
        if count > self.most:
            raise ModelError(f"too many {self.what}: the limit is {self.most:,}", span)


FILE_SIZE = Limit(20_000_000, "bytes in the file")
TABLE_SIZE = Limit(500_000_000, "bytes in a table")
# A level takes up to 12 of Python's 1,000 stack frames.
NESTING = Limit(64, "levels of nesting")
AXES = Limit(8, "indices on one array")
MEMBERS = Limit(1_000_000, "members in one set or along one index")
VARIABLES = Limit(1_000_000, "variables")
LOOP_PASSES = Limit(1_000_000, "passes through loops")
STORED_TERMS = Limit(20_000_000, "entries and terms in the model")
