"""Several methods on the same losses: mean regret, its band, its growth, and the time it took."""

import json
import math
import numbers
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import stdtrit

from scribble_dsl import result, runner
from scribble_dsl.arrays import Floats
from scribble_dsl.checked import whole
from scribble_dsl.environments.adversary import Duel
from scribble_dsl.environments.declared import DeclaredEnvironment
from scribble_dsl.environments.sources import TableEnvironment
from scribble_dsl.learners.choice import choose
from scribble_dsl.learners.methods import find
from scribble_dsl.model import Model
from scribble_dsl.record import Progress
from scribble_dsl.spreadsheet import print_csv, write_csv
from scribble_dsl.trials import Contest, Trial, play_all

DEFAULT_METHODS = ("scribble", "pgd", "center")
MOST_RUNS = 1_000_000
_LINE = "{:<8} {:>11} {:>14} {:>12} {:>11} {:>9}"
_COLUMNS = ("method", "horizon", "regret", "low", "high", "seconds_per_round", "bound", "exponent")


@dataclass(frozen=True)
class Row:
    """One method at one horizon."""

    method: str
    horizon: int
    regret: float  # the mean over the seeds
    low: float  # its 95% Student-t band, which is NaN with a single seed
    high: float
    seconds_per_round: float
    regrets: tuple[float, ...]  # one a seed
    bound: float | None  # Theorem 5.3's on `paper`, where its conditions held in every run

    @classmethod
    def of(cls, method: str, horizon: int, trials: Sequence[Trial]) -> "Row":
        regrets, seconds, bounds = zip(*trials, strict=True)
        count, mean, margin = len(regrets), float(np.mean(regrets)), math.nan
        if count > 1:
            margin = float(stdtrit(count - 1, 0.975) * np.std(regrets, ddof=1) / math.sqrt(count))
        pace = float(np.mean(seconds)) / horizon
        bound = None if None in bounds else max(bounds)
        return cls(method, horizon, mean, mean - margin, mean + margin, pace, regrets, bound)


@dataclass(frozen=True, repr=False)
class Comparison:
    model: Model
    methods: list[str]
    horizons: list[int]  # rising
    seeds: list[int]
    loss_bound: float | None  # L
    rows: list[Row]  # by method, then horizon

    def rows_of(self, method: str) -> list[Row]:
        return [row for row in self.rows if row.method == method]

    @property
    def bounds(self) -> dict[int, float]:
        """Theorem 5.3's bound on the expected regret of `paper`, at the horizons that have one."""
        return dict(sorted((row.horizon, row.bound) for row in self.rows if row.bound is not None))

    @property
    def exponents(self) -> dict[str, float | None]:
        """For each method, p in regret = c T^p, by least squares on the logarithms.

        None with a single horizon, or where a mean regret is not positive.
        """
        fitted: dict[str, float | None] = dict.fromkeys(self.methods)
        for method in self.methods:
            regrets = [row.regret for row in self.rows_of(method)]
            if len(regrets) > 1 and min(regrets) > 0:
                fitted[method] = float(np.polyfit(np.log(self.horizons), np.log(regrets), 1)[0])
        return fitted

    def to_frame(self) -> Any:
        """A pandas DataFrame, with a row for each method and horizon."""
        import pandas

        return pandas.DataFrame(self._records(), columns=_COLUMNS)

    def to_csv(self, path: str | Path | None = None) -> None:
        """Without a path, it is printed."""
        rows = ([record[name] for name in _COLUMNS] for record in self._records())
        if path is None:
            print_csv(_COLUMNS, rows)
        else:
            write_csv(path, _COLUMNS, rows)

    def to_json(self) -> str:
        facts = {
            "methods": self.methods,
            "horizons": self.horizons,
            "seeds": self.seeds,
            "loss_bound": self.loss_bound,
            "exponents": self.exponents,
            "rows": self._records(),
        }
        return json.dumps(facts, indent=2)

    def table(self) -> list[list[str]]:
        """For people: a header, then the cells of each row. An exponent ends its method's rows."""
        exponents = self.exponents
        table = [["method", "rounds", "regret", "95% band", "µs a round", "exponent"]]
        for row in self.rows:
            band = "-" if math.isnan(row.high) else f"±{brief(row.high - row.regret)}"
            pace = f"{1e6 * row.seconds_per_round:,.2f}"
            exponent = exponents[row.method] if row.horizon == self.horizons[-1] else None
            growth = "-" if exponent is None else f"{exponent:.2f}"
            table.append([row.method, f"{row.horizon:,}", brief(row.regret), band, pace, growth])
        return table

    def __repr__(self) -> str:
        return "\n".join(_LINE.format(*cells) for cells in self.table())

    def _records(self) -> list[dict[str, Any]]:
        """The rows, with None for whatever is missing."""
        exponents = self.exponents
        missing = {"low": None, "high": None} if len(self.seeds) == 1 else {}
        return [asdict(row) | missing | {"exponent": exponents[row.method]} for row in self.rows]


def compare(
    model: Model,
    losses: Any = None,
    methods: Iterable[str] = DEFAULT_METHODS,
    *,
    horizons: Iterable[float] | float | None = None,
    seeds: int = 10,
    rewards: Any = None,
    loss_bound: float | None = None,
    exploration: float | None = None,
    forget: float | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Runs each method afresh for each horizon and each of `seeds` seeds, as `run` would.

    The horizon is by default that of `run`. `jobs` is a number of processes: by default all cores,
    unless the work is short. `scheduler` is the address of a Dask cluster to use instead.
    `progress(done, total)` counts the rounds of all runs.
    """
    names = list(dict.fromkeys([methods] if isinstance(methods, str) else methods))
    if not names:
        raise ValueError("there is no method to compare")
    tunable = [name for name in names if find(name).is_tunable]
    _, options = choose(model, (tunable or names)[0], None, None, loss_bound, exploration, forget)
    count = whole(seeds, "the number of seeds", least=1)
    if jobs not in (None, -1):  # joblib's -1 means all cores
        jobs = whole(jobs, "the number of jobs", least=1)
    model.body.require_bounded()

    environment = runner.environment_of(model, losses, rewards, options.seed)
    if callable(environment):
        raise ValueError(
            "a function hides the loss vectors, so there is no regret to compare: "
            "give a table, or an `Adversary`"
        )
    side, source = ("losses", losses) if rewards is None else ("rewards", rewards)
    default = options.rounds if source is None else None
    lengths = _horizons(horizons, default, environment.limit)
    cases = [(name, horizon) for name in names for horizon in lengths]
    if len(cases) * count > MOST_RUNS:
        raise ValueError(f"a comparison may have {MOST_RUNS:,} runs, not {len(cases) * count:,}")
    if isinstance(environment, TableEnvironment):
        # A file or a DataFrame is read once, into an array that joblib can share.
        blocks = environment.blocks(lengths[-1])
        side, source = "losses", np.concatenate([vectors for vectors, _ in blocks])
    drawn = range(options.seed, options.seed + count)
    if isinstance(environment, DeclaredEnvironment):
        environment = _EverySeed(model, drawn, environment.limit)
    if loss_bound is None and not isinstance(environment, Duel):
        loss_bound = result.loss_bound(model, environment, lengths[-1]) or 1.0

    contest = Contest(model, side, loss_bound, {"exploration": exploration, "forget": forget})
    trials = play_all(contest, source, cases, drawn, jobs, scheduler, progress or (lambda *_: None))
    rows = [Row.of(*case, trials[case]) for case in cases]
    return Comparison(model, names, lengths, list(drawn), loss_bound, rows)


@dataclass(frozen=True)
class _EverySeed:
    """The file's losses under each seed in turn, since one L has to hold for them all."""

    model: Model
    seeds: range
    limit: int | None

    def blocks(self, rounds: int) -> Iterator[tuple[Floats, Floats]]:
        for seed in self.seeds:
            yield from DeclaredEnvironment(self.model.description, seed).blocks(rounds)


def brief(value: float) -> str:
    """Four digits, or the whole number if it fits a table's column."""
    return f"{value:,.0f}" if 1e3 <= abs(value) < 1e11 else f"{value + 0.0:.4g}"


def _horizons(given: Any, default: int | None, limit: int | None) -> list[int]:
    if given is None:
        return [runner.horizon_of(default, limit)]
    listed = [given] if isinstance(given, numbers.Real | str) else list(given)
    if not listed:
        raise ValueError("there is no horizon to compare at")
    return sorted({runner.horizon_of(whole(h, "a horizon", least=1), limit) for h in listed})
