"""The log of a learner that has no file: a journal's rules, at a few microseconds a round."""

from typing import Any

from scribble_dsl import checked
from scribble_dsl.arrays import Floats
from scribble_dsl.store import rules
from scribble_dsl.store.live import Live
from scribble_dsl.store.rules import Id


class Memory:
    def __init__(self, live: Live) -> None:
        self._live, self.recommend = live, live.recommend
        self._plays: dict[Id, tuple[Floats, Floats]] = {}  # each with its ticket
        self._outcomes: dict[Id, float] = {}  # in order of arrival
        self._kind: str | None = None
        self._last_number = 0

    def play(self, id: Any = None) -> tuple[Id, Floats, list[str]]:
        if id is None:
            id = self._last_number + 1
            while id in self._plays:
                id += 1
            self._last_number = id
        else:
            id = rules.identifier(id)
        if id not in self._plays:
            self._plays[id] = self._live.ask()
        return id, self._plays[id][0].copy(), self._live.names

    def tell_one(self, id: Any, kind: str, value: Any, amend: bool) -> None:
        if type(id) is not int:
            id = rules.identifier(id)
        if kind != self._kind:
            rules.check_kind(kind, self._kind, id)
        value = checked.outcome(value, kind, id)
        if id not in self._plays:
            raise rules.unknown(id)
        self._kind = kind
        sign, outcomes = rules.SIGNS[kind], self._outcomes
        if id not in outcomes:
            outcomes[id] = value
            self._live.tell(self._plays[id][1], sign * value)
        elif rules.is_amendment(id, kind, outcomes[id], value, amend):
            outcomes[id] = value
            told = ((self._plays[each][1], sign * outcomes[each]) for each in outcomes)
            self._live.rebuild([], told, len(self._plays))
