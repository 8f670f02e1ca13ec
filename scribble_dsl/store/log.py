"""The rows of a state file, read and written inside one transaction."""

import datetime
import functools
import json
import sqlite3
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from scribble_dsl.arrays import Floats
from scribble_dsl.learners import history
from scribble_dsl.store import rules
from scribble_dsl.store.checksums import Damaged, seal, unseal
from scribble_dsl.store.rules import Id

Source = tuple[str, str, bytes]  # its role, its name and its content


@dataclass
class Head:
    """The one row of the table `head`."""

    asked: int
    told: int
    last_number: int
    kind: str | None
    declared: str
    settings_key: str | None


@dataclass(frozen=True)
class Epoch:
    number: int
    names: list[str]
    fingerprint: str
    settings: dict[str, Any]  # the method, and its options
    layout: dict[str, Any]
    ticket_size: int
    pristine: str  # a checksum of the learner at its first round


class Entry(NamedTuple):
    """One play, as a learner needs it."""

    number: int
    epoch: int
    x: Floats
    ticket: Floats
    outcome: float | None


class Record(NamedTuple):
    """One play, for people. Times are ISO 8601, in UTC; the outcome is the loss or reward told."""

    id: Id
    epoch: int
    asked_at: str
    told_at: str | None
    values: dict[str, float]
    outcome: float | None


class Log:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute
        self.head = Head(*self._one("SELECT * FROM head"))

    def save_head(self) -> None:
        columns = ", ".join(f"{name} = :{name}" for name in vars(self.head))
        self._execute(f"UPDATE head SET {columns}", vars(self.head))

    @property
    def is_new(self) -> bool:
        return self.head.declared is None

    @functools.cached_property
    def epoch(self) -> Epoch:
        """The current one."""
        return _epoch(*self._one("SELECT about FROM epochs ORDER BY number DESC LIMIT 1"))

    def names(self, epoch: int) -> list[str]:
        return _epoch(*self._one("SELECT about FROM epochs WHERE number = ?", epoch)).names

    def add_epoch(self, epoch: Epoch) -> None:
        about = seal(json.dumps(asdict(epoch)).encode())
        self._execute("INSERT INTO epochs VALUES (?, ?)", (epoch.number, about))
        self.epoch = epoch

    def sources(self) -> list[Source]:
        query = "SELECT role, name, content FROM sources WHERE epoch = ? ORDER BY rowid"
        return self._execute(query, (self.epoch.number,)).fetchall()

    def save_sources(self, sources: list[Source]) -> None:
        if sources != self.sources():
            self._execute("DELETE FROM sources WHERE epoch = ?", (self.epoch.number,))
            for source in sources:
                self._execute(
                    "INSERT INTO sources VALUES (?, ?, ?, ?)", (self.epoch.number, *source)
                )

    def learner(self, part: str) -> bytes:
        return self._one("SELECT content FROM learner WHERE part = ?", part)[0]

    def save_learner(self, part: str, content: bytes) -> None:
        self._execute("REPLACE INTO learner VALUES (?, ?)", (part, content))

    def find(self, id: Id) -> Entry | None:
        row = self._execute(
            "SELECT number, epoch, x, ticket, value "
            "FROM plays LEFT JOIN outcomes ON play = number WHERE id = ?",
            (str(id),),
        ).fetchone()
        if row is None:
            return None
        number, epoch, x, ticket, outcome = row
        return Entry(number, epoch, _vector(x), _vector(ticket), outcome)

    def next_id(self) -> int:
        self.head.last_number += 1
        while self.find(self.head.last_number):
            self.head.last_number += 1
        return self.head.last_number

    def add_play(self, id: Id, x: Floats, ticket: Floats) -> None:
        self.head.asked += 1
        row = self.head.asked, str(id), self.epoch.number, _now(), _sealed(x), _sealed(ticket)
        self._execute("INSERT INTO plays VALUES (?, ?, ?, ?, ?, ?)", row)

    def add_outcome(self, play: Entry, value: float) -> None:
        self.head.told += 1
        row = self.head.told, play.number, _now(), value
        self._execute("INSERT INTO outcomes VALUES (?, ?, ?, ?)", row)

    def amend_outcome(self, play: Entry, value: float) -> None:
        row = _now(), value, play.number
        self._execute("UPDATE outcomes SET told_at = ?, value = ? WHERE play = ?", row)

    def tickets(self) -> Iterator[tuple[Floats, float]]:
        """Those of the current epoch that have an outcome, with their losses, as they arrived."""
        return self._told("ticket", self.epoch.number)

    def earlier(self) -> list[history.Epoch]:
        epochs: list[history.Epoch] = []
        for epoch in self._epochs()[:-1]:
            if told := list(self._told("x", epoch.number)):
                plays, losses = map(np.array, zip(*told, strict=True))
                epochs.append((epoch.names, plays, losses))
        return epochs

    def records(self) -> Iterator[Record]:
        """Read at once, so that a slow consumer keeps no writer waiting."""
        names = {epoch.number: epoch.names for epoch in self._epochs()}
        rows = self._execute(
            "SELECT id, epoch, asked_at, told_at, x, value "
            "FROM plays LEFT JOIN outcomes ON play = number ORDER BY number"
        )
        checked: list[Any] = [(*row[:4], _vector(row[4]), row[5]) for row in rows]
        return (
            Record(
                rules.identifier(id),
                epoch,
                asked_at,
                told_at,
                dict(zip(names[epoch], x.tolist(), strict=True)),
                outcome,
            )
            for id, epoch, asked_at, told_at, x, outcome in checked
        )

    def _told(self, column: str, epoch: int) -> Iterator[tuple[Floats, float]]:
        sign = rules.SIGNS[self.head.kind or "loss"]
        rows = self._execute(
            f"SELECT {column}, value FROM outcomes JOIN plays ON play = number "
            "WHERE epoch = ? ORDER BY arrival",
            (epoch,),
        )
        return ((_vector(vector), sign * value) for vector, value in rows)

    def _epochs(self) -> list[Epoch]:
        return [_epoch(*row) for row in self._execute("SELECT about FROM epochs ORDER BY number")]

    def _one(self, query: str, *parameters: Any) -> Any:
        if (row := self._execute(query, parameters).fetchone()) is None:
            raise Damaged("a row is missing")
        return row


def _epoch(about: bytes) -> Epoch:
    return Epoch(**json.loads(unseal(about)))


def _sealed(vector: Floats) -> bytes:
    return seal(vector.astype("<f8").tobytes())


def _vector(sealed: bytes) -> Floats:
    return np.frombuffer(unseal(sealed), "<f8").astype(float)


def _now() -> str:
    return datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
