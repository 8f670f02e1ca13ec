"""How every job is timed."""

import subprocess
import sys
import timeit
from collections.abc import Callable
from pathlib import Path

Job = Callable[[], object]

REPEATS = 5


def seconds(*jobs: Job, repeats: int = REPEATS) -> list[float]:
    """The best time of each job. They take turns, so that a busy moment does not hit one alone."""
    turns = [[timeit.timeit(job, number=1) for job in jobs] for _ in range(repeats)]
    return [min(times) for times in zip(*turns, strict=True)]


def python(*words: str | Path, env: dict[str, str] | None = None) -> Job:
    """The job of running Python with these arguments."""
    command = [sys.executable, *words]
    return lambda: subprocess.run(command, check=True, capture_output=True, env=env)
