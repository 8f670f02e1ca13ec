"""A learner in a state file. Each call is one transaction, so any process may make the next."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from scribble_dsl import checked
from scribble_dsl.arrays import Floats
from scribble_dsl.errors import ModelError
from scribble_dsl.learners.choice import Playable, choose_live, start
from scribble_dsl.learners.protocol import Options, State
from scribble_dsl.store import checksums, database, provenance, rules, snapshot
from scribble_dsl.store.fingerprint import fingerprint
from scribble_dsl.store.live import Live
from scribble_dsl.store.log import Entry, Epoch, Log, Record
from scribble_dsl.store.rules import Id

_MIGRATE = "`scribble migrate FILE --state DB` (in Python, `sd.migrate`)"


class Counts(NamedTuple):
    asked: int
    told: int
    pending: int


class Told(NamedTuple):
    new: int
    repeated: int
    amended: int


class Migration(NamedTuple):
    kept: list[str]  # these three are variables
    added: list[str]
    removed: list[str]
    outcomes: int
    pending: int
    changed: bool  # False if the set and the settings are the stored ones
    settings: dict[str, tuple[Any, Any]]  # the old and the new value of those that differ


def settle(path: str | os.PathLike[str], model: Playable, **given: Any) -> tuple[str, Options]:
    """As `choose_live`, but a setting that is not given is the state's, if there is one."""
    if Path(path).exists():
        with contextlib.suppress(database.Blank), database.transaction(Path(path)) as connection:
            return provenance.inherit(Log(connection), model, given)
    return choose_live(model, **given)


class Journal:
    """`Journal(path)` needs only the file. `Journal.open` creates it, or holds it to a model."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()
        self._lock = threading.Lock()
        self._loaded: tuple[Epoch, Live] | None = None
        self._expected: Epoch | None = None  # the one that the caller's model was checked against

    def __enter__(self) -> "Journal":
        """Raises at once if the file is not a state."""
        with self._log():
            return self

    def __exit__(self, *exception: object) -> None:
        self._loaded = None

    @classmethod
    def open(
        cls,
        path: str | os.PathLike[str],
        model: Playable,
        method: str,
        options: Options,
        settings_key: str | None = None,
    ) -> "Journal":
        """With a `settings_key`, `is_unchanged` will know the model's files again."""
        journal, settings = cls(path), provenance.settings(method, options)
        pristine, digest = start(model, method, options), fingerprint(model)
        with journal._log(write=True, create=True) as log:
            if not log.is_new:
                journal._refuse_change(log.epoch, digest, settings)
            if log.is_new or not journal._is_usable(log):
                journal._begin_epoch(log, model.names, digest, settings, pristine)
            journal._remember(log, model, settings_key)
        return journal

    @property
    def kind(self) -> str | None:
        """Either "loss" or "reward", once an outcome has been told."""
        with self._log() as log:
            return log.head.kind

    @property
    def method(self) -> str:
        with self._log() as log:
            return log.epoch.settings["method"]

    @property
    def names(self) -> list[str]:
        with self._log() as log:
            return (self._expected or log.epoch).names

    def counts(self) -> Counts:
        with self._log() as log:
            return Counts(log.head.asked, log.head.told, log.head.asked - log.head.told)

    def history(self) -> Iterator[Record]:
        """Every play, in the order of asking."""
        with self._log() as log:
            return log.records()

    def recommend(self) -> Floats:
        with self._log() as log:
            self._refuse_migrated(log)
            return self._resume(log).recommend()

    def route(self, x: Floats) -> list[Any] | None:
        """The nodes of a play or a recommendation of the present set, if its plays are routes."""
        with self._log() as log:
            return self._resume(log).route(x)

    def play(
        self, id: Any = None, adjust: Callable[[Floats], Floats] | None = None
    ) -> tuple[Id, Floats, list[str]]:
        """A new play, passed through `adjust`, or the one that has this id; and its variables."""
        id = None if id is None else rules.identifier(id)
        adjusted = {}
        # `adjust` may be slow, so it gets the play before the write lock is taken. It is called
        # again under the lock only if another process has changed the learner meanwhile.
        if adjust and (foreseen := self._foresee(id)) is not None:
            adjusted[foreseen.tobytes()] = adjust(foreseen)
        with self._log(write=True) as log:
            self._refuse_migrated(log)
            if id is None:
                id = log.next_id()
            elif play := log.find(id):
                return id, play.x, log.names(play.epoch)
            live = self._resume(log)
            x, ticket = live.ask()
            if adjust:
                x = adjusted[x.tobytes()] if x.tobytes() in adjusted else adjust(x)
            log.add_play(id, x, ticket)
            log.save_learner("changes", live.changes())
            return id, x, log.epoch.names

    def tell(self, outcomes: Iterable[tuple[Any, str, Any]], amend: bool = False) -> Told:
        """Takes each id, kind and value, or none of them."""
        with self._log(write=True) as log:
            seen: dict[Id, float] = {}
            new: list[tuple[Entry, float]] = []  # each with its loss
            repeated = amended = 0
            for given, kind, value in outcomes:
                id = rules.identifier(given)
                rules.check_kind(kind, log.head.kind, id)
                log.head.kind, value = kind, checked.outcome(value, kind, id)
                if (play := log.find(id)) is None:
                    raise rules.unknown(id)
                if seen.setdefault(id, value) != value:
                    raise ValueError(f"play {id} is given both {seen[id]!r} and {value!r}")
                if play.outcome is None:
                    log.add_outcome(play, value)
                    new.append((play, rules.SIGNS[kind] * value))
                elif rules.is_amendment(id, kind, play.outcome, value, amend):
                    log.amend_outcome(play, value)
                    amended += 1
                else:
                    repeated += 1
            # An outdated learner is rebuilt from the log, once a model is at hand.
            with contextlib.suppress(snapshot.Outdated):
                if amended or any(play.epoch != log.epoch.number for play, _ in new):
                    self._relearn(log)
                elif new:
                    self._learn(log, new)
            return Told(len(new), repeated, amended)

    def tell_one(self, id: Any, kind: str, value: Any, amend: bool) -> None:
        self.tell([(id, kind, value)], amend)

    def is_unchanged(self, path: str | os.PathLike[str], settings_key: str) -> bool:
        """True only if `open` has accepted these very files, read with this key."""
        with self._log() as log:
            unchanged = (
                log.head.settings_key == settings_key
                and provenance.are_on_disk(log.sources(), Path(path))
                and self._is_usable(log)
            )
            if unchanged:
                self._expected = log.epoch
            return unchanged

    def migrate(self, model: Playable, dry_run: bool = False, **given: Any) -> Migration:
        """Moves to this model's set, and to the settings that are given or edited in its text."""
        digest = fingerprint(model)
        with self._log(write=not dry_run) as log:
            method, options = provenance.inherit(log, model, given)
            settings, pristine = provenance.settings(method, options), start(model, method, options)
            old, differences = log.epoch, provenance.differences(log.epoch.settings, settings)
            changed = old.fingerprint != digest or bool(differences)
            if not dry_run:
                if changed or not self._is_usable(log):
                    self._begin_epoch(log, model.names, digest, settings, pristine)
                self._remember(log, model, None)
            before, after = set(old.names), set(model.names)
            return Migration(
                kept=[name for name in model.names if name in before],
                added=[name for name in model.names if name not in before],
                removed=[name for name in old.names if name not in after],
                outcomes=log.head.told,
                pending=log.head.asked - log.head.told,
                changed=changed,
                settings=differences,
            )

    @contextlib.contextmanager
    def _log(self, write: bool = False, create: bool = False) -> Iterator[Log]:
        with self._lock, database.transaction(self.path, write, create) as connection:
            log = Log(connection)
            head = dict(vars(log.head))
            yield log
            if vars(log.head) != head:
                log.save_head()

    def _refuse_change(self, epoch: Epoch, digest: str, settings: dict[str, Any]) -> None:
        if epoch.fingerprint != digest:
            cause = f"the set has changed: it is not the one that {self.path} is learning in"
            raise ModelError(cause, fix=f"To carry the history over, run {_MIGRATE}.")
        for name, (old, new) in provenance.differences(epoch.settings, settings).items():
            cause = f"{self.path} was started with {name} {old}, not {new}"
            raise ModelError(cause, fix=f"Keep that, or give the new {name} to {_MIGRATE}.")

    def _refuse_migrated(self, log: Log) -> None:
        """A play of another set need not lie in the caller's."""
        if self._expected and self._expected.fingerprint != log.epoch.fingerprint:
            cause = f"{self.path} was migrated to another set after it was opened"
            raise ModelError(cause, fix="Open it again, with the new model.")

    def _remember(self, log: Log, model: Playable, settings_key: str | None) -> None:
        log.save_sources(provenance.sources(model))
        log.head.declared, log.head.settings_key = provenance.declared(model), settings_key
        self._expected = log.epoch

    def _begin_epoch(
        self, log: Log, names: list[str], digest: str, settings: dict[str, Any], pristine: State
    ) -> None:
        dumped = snapshot.dump(pristine)
        number = 1 if log.is_new else log.epoch.number + 1
        layout, size = snapshot.layout(pristine), len(pristine.blank_ticket())
        check = checksums.checksum(dumped).hex()
        log.add_epoch(Epoch(number, names, digest, settings, layout, size, check))
        log.save_learner("pristine", dumped)
        self._relearn(log)

    def _learn(self, log: Log, told: list[tuple[Entry, float]]) -> None:
        live = self._resume(log)
        for play, loss in told:
            live.tell(play.ticket, loss)
        log.save_learner("changes", live.changes())

    def _relearn(self, log: Log) -> None:
        """From the whole log."""
        live = self._live(log)
        live.rebuild(log.earlier(), log.tickets(), log.head.asked)
        log.save_learner("changes", live.changes())

    def _foresee(self, id: Id | None) -> Floats | None:
        """The next play, of which nothing is stored. None if the id has a play already."""
        with self._log() as log:
            self._refuse_migrated(log)
            return None if id is not None and log.find(id) else self._resume(log).ask()[0]

    def _resume(self, log: Log) -> Live:
        live = self._live(log)
        live.restore(log.learner("changes"))
        return live

    def _live(self, log: Log) -> Live:
        epoch = log.epoch
        if self._loaded is None or self._loaded[0] != epoch:
            if not snapshot.is_current(epoch.layout):
                raise snapshot.Outdated
            pristine = snapshot.load(log.learner("pristine"))
            if len(pristine.blank_ticket()) != epoch.ticket_size:
                raise snapshot.Outdated
            self._loaded = epoch, Live(pristine, epoch.names)
        return self._loaded[1]

    def _is_usable(self, log: Log) -> bool:
        try:
            self._live(log)
        except snapshot.Outdated:
            return False
        return True
