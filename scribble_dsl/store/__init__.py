"""Plays, outcomes and a learner's state, kept in one SQLite file or in memory.

The log of plays and outcomes is the truth; the learner's state is a snapshot of it. An epoch is the
stretch of the log that one learner played in one set.
"""

from scribble_dsl.store.journal import Counts, Journal, Migration, Told, settle
from scribble_dsl.store.log import Record
from scribble_dsl.store.snapshot import Outdated

__all__ = ["Counts", "Journal", "Migration", "Outdated", "Record", "Told", "settle"]
