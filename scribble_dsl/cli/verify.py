"""The `verify` command."""

from argparse import Namespace
from dataclasses import asdict

import scribble_dsl as sd
from scribble_dsl.cli.common import read_model
from scribble_dsl.cli.output import emit


def verify(arguments: Namespace) -> int:
    report = sd.verify(read_model(arguments), seed=arguments.seed)
    emit(arguments, {"ok": report.ok, "proved": report.proved, **asdict(report)}, [str(report)])
    return 0 if report.ok else 1
