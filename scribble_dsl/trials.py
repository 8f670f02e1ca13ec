"""Many runs on the same losses: in this process, on all cores, or on a Dask cluster."""

import contextlib
import math
import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import joblib
import numpy as np
from threadpoolctl import threadpool_limits

from scribble_dsl.learners import methods
from scribble_dsl.model import Model
from scribble_dsl.record import Progress
from scribble_dsl.result import Result
from scribble_dsl.runner import run

_REHEARSAL = 0.01  # seconds of play from which a method's pace is judged
_BATCH = 0.5  # seconds of work that make a task worth sending
_WORTH_WORKERS = 5.0  # seconds of work; with less, starting workers costs more than it saves


class Trial(NamedTuple):
    regret: float
    seconds: float
    bound: float | None


class Batch(NamedTuple):
    method: str
    horizon: int
    seeds: range
    seconds: float  # a guess


class _Enough(Exception):
    """Ends a rehearsal."""


@dataclass(frozen=True)
class Contest:
    """All that the runs share but the losses, which joblib shares as an argument of their own."""

    model: Model
    side: str  # "losses" or "rewards"
    loss_bound: float | None
    tuning: dict[str, float | None]  # for the methods that take any

    def play(
        self, source: Any, method: str, horizon: int, seed: int, progress: Progress | None = None
    ) -> Result:
        options: dict[str, Any] = dict(self.tuning) if methods.find(method).is_tunable else {}
        options[self.side] = source[:horizon] if isinstance(source, np.ndarray) else source
        options |= {"rounds": horizon, "loss_bound": self.loss_bound, "progress": progress}
        return run(self.model, method=method, seed=seed, **options)

    def rehearse(self, source: Any, method: str, horizon: int, seconds: float) -> float:
        """Plays for about `seconds`, and guesses how long the whole run would take.

        That compiles the method, and raises whatever starting the run would.
        """
        marks: list[tuple[float, int]] = []

        def progress(done: int, rounds: int) -> None:
            marks.append((time.perf_counter(), done))
            if marks[-1][0] - marks[0][0] >= seconds:
                raise _Enough

        with contextlib.suppress(_Enough):
            self.play(source, method, horizon, 0, progress)
        (began, first), (ended, last) = marks[0], marks[-1]
        return seconds + horizon * (ended - began) / max(last - first, 1)


def play_all(
    contest: Contest,
    source: Any,
    cases: Sequence[tuple[str, int]],
    seeds: range,
    jobs: int | None,
    scheduler: str | None,
    progress: Progress,
) -> dict[tuple[str, int], list[Trial]]:
    """A trial for each seed of each (method, horizon). `progress` counts rounds."""
    # Rehearsing here fills the cache of machine code, so that workers only have to read it.
    batches = [
        batch
        for case in cases
        for batch in _batches(*case, seeds, contest.rehearse(source, *case, _REHEARSAL))
    ]
    batches.sort(key=lambda batch: -batch.seconds)  # so that no worker ends on a long one
    if jobs is None:
        jobs = -1 if scheduler or sum(batch.seconds for batch in batches) > _WORTH_WORKERS else 1
    packed, task = pickle.dumps(contest), joblib.delayed(_play_batch)
    found: dict[tuple[str, int, int], Trial] = {}
    done, total = 0, len(seeds) * sum(horizon for _, horizon in cases)
    progress(done, total)
    with _workers(jobs, len(batches), scheduler) as parallel:
        for batch, trials in parallel(task(packed, source, batch) for batch in batches):
            for seed, trial in zip(batch.seeds, trials, strict=True):
                found[batch.method, batch.horizon, seed] = trial
            done += batch.horizon * len(trials)
            progress(done, total)
    return {case: [found[*case, seed] for seed in seeds] for case in cases}


def _batches(method: str, horizon: int, seeds: range, seconds: float) -> list[Batch]:
    size = math.ceil(_BATCH / seconds)
    parts = [seeds[first : first + size] for first in range(0, len(seeds), size)]
    return [Batch(method, horizon, part, seconds * len(part)) for part in parts]


def _play_batch(packed: bytes, source: Any, batch: Batch) -> tuple[Batch, list[Trial]]:
    """Each run has a fresh model and one BLAS thread, so that not even its rounding depends on
    where it runs, or after what."""
    # A new worker loads its kernels here, so that the first run's time does not include that.
    pickle.loads(packed).rehearse(source, batch.method, batch.horizon, 0.0)
    trials = []
    with threadpool_limits(1):
        for seed in batch.seeds:
            contest, began = pickle.loads(packed), time.perf_counter()
            result = contest.play(source, batch.method, batch.horizon, seed)
            seconds = time.perf_counter() - began
            trials.append(Trial(result.regret, seconds, result.bound))
    return batch, trials


@contextlib.contextmanager
def _workers(jobs: int, tasks: int, scheduler: str | None) -> Iterator[Callable[..., Any]]:
    with contextlib.ExitStack() as stack:
        if scheduler:
            client = stack.enter_context(_connect(scheduler))
            stack.enter_context(joblib.parallel_config("dask", client=client))
        else:
            jobs = min(joblib.effective_n_jobs(jobs), tasks)
        yield joblib.Parallel(jobs, batch_size=1, return_as="generator_unordered")


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise ValueError("a scheduler needs Dask: pip install 'scribble-dsl[dask]'") from None
    return Client(scheduler, set_as_default=False)
