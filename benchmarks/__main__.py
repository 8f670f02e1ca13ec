"""Measures speed and regret, and prints each ratio beside its target."""

import argparse
import importlib
import os
import platform

# Each name is a module of this package, whose `measure(quick)` yields tables.
SECTIONS = {
    "speed": "time a round of scribble against the textbook's",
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
        epilog="sections:\n" + "\n".join(f"  {name:11}{job}" for name, job in SECTIONS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("sections", nargs="*", metavar="SECTION", help="all, if none is named")
    parser.add_argument("--quick", action="store_true", help="short runs, for a first look")
    arguments = parser.parse_args()
    for name in arguments.sections:
        if name not in SECTIONS:
            parser.error(f"there is no section {name!r}; choose from {', '.join(SECTIONS)}")

    # BLAS reads these when it loads, so no section is imported before this line.
    os.environ.update(dict.fromkeys(THREAD_LIMITS, "1"))
    print(f"Python {platform.python_version()} on {platform.platform()}, one thread a run")
    if arguments.quick:
        print("These runs are short; the targets are set for full ones.")
    for name in arguments.sections or SECTIONS:
        for table in importlib.import_module(f"benchmarks.{name}").measure(arguments.quick):
            print(f"\n{table}", flush=True)


if __name__ == "__main__":
    main()
