"""Naming things in messages: a few of many, and those nearest to a misspelt word."""

import difflib
import itertools
from collections.abc import Iterable, Sized


def nearest(word: str, known: Iterable[str], count: int = 1) -> list[str]:
    """The known words that resemble this one in any letter case, the closest first."""
    folded = {candidate.casefold(): candidate for candidate in known}
    found = difflib.get_close_matches(word.casefold(), folded, n=count, cutoff=0.5)
    return [folded[candidate] for candidate in found]


def suggest(word: str, known: Iterable[str]) -> str | None:
    """A fix that names the nearest known word, if one is near."""
    found = nearest(word, known)
    return f"Did you mean {found[0]}?" if found else None


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listing(words: Iterable[object], most: int = 8) -> str:
    shown = [str(word) for word in itertools.islice(words, most + 1)]
    rest = f" and {len(words) - most:,} more" if isinstance(words, Sized) else ", ..."
    return ", ".join(shown[:most]) + rest * (len(shown) > most)
