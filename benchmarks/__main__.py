"""Measures speed and regret, and prints each ratio beside its target."""

import argparse
import importlib
import os
import platform

# Each name is a module of this package, whose `measure(quick)` yields tables.
SECTIONS = {
    "speed.rounds": "a round of scribble and of paper, against the textbook's",
    "speed.doors": "ask and tell against cmaes; environments, tables and routes",
    "speed.centre": "from a parsed model to x1, against cvxpy",
    "speed.startup": "commands, warm and with compiling, against the import of cvxpy",
    "speed.scaling": "time and memory for ten times the rounds and the nonzeros",
    "regret": "regret of scribble against the textbook's",
    "paper": "regret of newton against the textbook's, and of paper against Theorem 5.3",
    "large": "time and memory of sparse sets with up to 10,000 variables",
    "live": "learning from late, lost and wild outcomes, and the time of ask and tell",
    "routes": "the routes kept on public networks, regret on Sioux Falls, and time on Chicago",
    "hybrid": "regret of hybrid on steady, changing and hostile losses, and its speed",
    "peers": "regret of hybrid against pycma, Nevergrad and bayesianbandits",
    "comparing": "growth exponents on the unit disc, and the time of a large comparison",
}
THREAD_LIMITS = (
    "MKL_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description=__doc__,
        epilog="sections:\n" + "\n".join(f"  {name:15}{job}" for name, job in SECTIONS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "sections", nargs="*", metavar="SECTION", help="`speed` is all five of its own"
    )
    parser.add_argument("--quick", action="store_true", help="short runs, for a first look")
    arguments = parser.parse_args()
    chosen = []
    for word in arguments.sections:
        if not (named := [name for name in SECTIONS if word in (name, name.partition(".")[0])]):
            parser.error(f"there is no section {word!r}; choose from {', '.join(SECTIONS)}")
        chosen += named

    # BLAS reads these when it loads, so no section is imported before this line.
    os.environ.update(dict.fromkeys(THREAD_LIMITS, "1"))
    print(f"Python {platform.python_version()} on {platform.platform()}, one thread a run")
    if arguments.quick:
        print("These runs are short; the targets are set for full ones.")
    for name in chosen or SECTIONS:
        for table in importlib.import_module(f"benchmarks.{name}").measure(arguments.quick):
            print(f"\n{table}", flush=True)


if __name__ == "__main__":
    main()
