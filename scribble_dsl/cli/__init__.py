"""The `scribble` command. Exit status: 0 done, 1 a check failed, 2 bad input, 130 interrupted."""

import gc
import importlib
import os
import sys
from collections.abc import Sequence

from scribble_dsl.cli.arguments import parser, with_outcomes_attached
from scribble_dsl.errors import RefutedBarrier


def console() -> int:
    """`main` in a process of its own, where collecting garbage took a quarter of a short run."""
    gc.set_threshold(500_000)
    try:
        return main()
    finally:
        gc.freeze()


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args(with_outcomes_attached(sys.argv[1:] if argv is None else argv))
    module, _, function = arguments.handler.partition(":")
    try:
        status: int = getattr(importlib.import_module(f"{__name__}.{module}"), function)(arguments)
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # as under `| head`; Python would try to flush again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ValueError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1 if isinstance(error, RefutedBarrier) else 2
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
