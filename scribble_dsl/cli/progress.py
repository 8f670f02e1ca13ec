"""The progress bar of a long run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    """Takes the rounds done and their total. It shows after a second, and only on a terminal."""
    with tqdm(unit=" rounds", unit_scale=True, delay=1.0, leave=False, disable=None) as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield progress
