"""The SQLite file: its tables, its transactions, and its failures in plain words."""

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from scribble_dsl.errors import ModelError
from scribble_dsl.store.checksums import Damaged

FORMAT = 1
_APPLICATION = int.from_bytes(b"SCRB", "big")
_PATIENCE = 300.0  # seconds; the process ahead may be compiling kernels

_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT};
CREATE TABLE head (
    asked INTEGER NOT NULL,
    told INTEGER NOT NULL,
    last_number INTEGER NOT NULL,  -- the latest id that the caller did not choose
    kind TEXT,                     -- loss or reward
    declared TEXT,                 -- JSON: the settings in the model's own text
    settings_key TEXT              -- how the command line last read that text
);
INSERT INTO head VALUES (0, 0, 0, NULL, NULL, NULL);
CREATE TABLE epochs (
    number INTEGER PRIMARY KEY,
    about BLOB NOT NULL            -- a checksum, then JSON: names, fingerprint, settings, layout
);
CREATE TABLE sources (
    epoch INTEGER NOT NULL,
    role TEXT NOT NULL,            -- model, data or params
    name TEXT NOT NULL,
    content BLOB NOT NULL
);
CREATE TABLE learner (
    part TEXT PRIMARY KEY,         -- pristine, or the changes since
    content BLOB NOT NULL          -- a checksum, then an .npz archive
);
CREATE TABLE plays (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    epoch INTEGER NOT NULL,
    asked_at TEXT NOT NULL,
    x BLOB NOT NULL,               -- these two: a checksum, then little-endian doubles
    ticket BLOB NOT NULL
);
CREATE TABLE outcomes (
    arrival INTEGER PRIMARY KEY,
    play INTEGER NOT NULL UNIQUE,
    told_at TEXT NOT NULL,
    value REAL NOT NULL
)
"""


@contextlib.contextmanager
def transaction(
    path: Path, write: bool = False, create: bool = False
) -> Iterator[sqlite3.Connection]:
    """All of it is on disk when the block ends, or else none of it.

    Each has a connection of its own, so no handle is ever shared by threads or across a fork.
    """
    if not create and not path.exists():
        raise ModelError(f"there is no state file {path}", fix="The first `ask` creates it.")
    if path.exists() and not path.is_file():
        raise _foreign(path)
    address = f"{path.absolute().as_uri()}?mode={'rwc' if create else 'rw'}"
    try:
        connection = sqlite3.connect(address, timeout=_PATIENCE, isolation_level=None, uri=True)
        with contextlib.closing(connection):  # closing rolls back what was not committed
            connection.execute("PRAGMA synchronous = EXTRA")
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            _identify(connection, path, create)
            yield connection
            connection.execute("COMMIT")
    except Damaged as error:
        raise _damaged(path, error) from None
    except sqlite3.Error as error:
        raise _explain(path, error) from None


class Blank(ModelError):
    """The file has no content, as after a first `ask` that was cut short."""


def _identify(connection: sqlite3.Connection, path: Path, create: bool) -> None:
    (application,) = connection.execute("PRAGMA application_id").fetchone()
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if application == _APPLICATION:
        if version > FORMAT:
            cause = f"{path} has a newer format ({version}) than this version reads ({FORMAT})"
            raise ModelError(cause, fix="Upgrade scribble_dsl.")
    elif path.stat().st_size:  # under the lock, so not while another process is creating it
        raise _foreign(path)
    elif create:
        for statement in _SCHEMA.split(";"):  # `executescript` would commit first
            connection.execute(statement)
    else:
        raise Blank(f"{path} is empty, not a state file", fix="The first `ask` fills it.")


def _explain(path: Path, error: sqlite3.Error) -> ModelError:
    name = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
    if name == "SQLITE_NOTADB":
        return _foreign(path)
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_ERROR", "SQLITE_CONSTRAINT")):
        return _damaged(path, error)
    fix = "Check that its folder exists, can be written to, and has free space."
    if name.startswith("SQLITE_BUSY"):
        fix = "Close the program that holds it, and try again."
    return ModelError(f"cannot use the state file {path}: {error}", fix=fix)


def _foreign(path: Path) -> ModelError:
    return ModelError(f"{path} is not a state file of scribble_dsl", fix="Check the path.")


def _damaged(path: Path, error: Exception) -> ModelError:
    return ModelError(f"the state file {path} is damaged: {error}", fix="Restore it from a copy.")
