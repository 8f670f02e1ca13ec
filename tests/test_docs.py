"""The code in README.md, docs/ and the docstrings runs, and what their prose names exists.

Each page starts in a fresh folder that holds a copy of examples/. Its fenced blocks run in order,
each by the method of `Reader` that its language names. A block in any other language fails.
"""

import contextlib
import doctest
import importlib
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import textwrap
from operator import attrgetter
from pathlib import Path
from unittest import mock

import pytest

import scribble_dsl as sd
from benchmarks.__main__ import SECTIONS
from scribble_dsl.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


class Reader:
    """Does what a page shows, in the working directory."""

    def __init__(self):
        self.names = {"__name__": "__main__"}

    def python(self, block):
        """The blocks of one page share their names."""
        exec(block, self.names)

    def kset(self, block):
        """With a first line such as `# ads.kset`, it is also saved as that file."""
        if named := re.match(r"# (\S+\.kset)\n", block):
            Path(named[1]).write_text(block, encoding="utf-8")
        assert sd.parse(block).names

    def ine(self, block):
        Path("shown.ine").write_text(block, encoding="utf-8")
        assert sd.load("shown.ine").dimension

    def sh(self, block):
        """A line must exit with 0, or with N if its comment starts with `exits N`."""
        for line in block.replace("\\\n", " ").splitlines():
            if line.startswith("python3 -m venv "):  # `.ci/run` runs these two lines of the README
                assert re.search(r"\.venv/bin/(scribble|pytest) ", line)
                continue
            stated = re.search(r"# exits (\d+)", line)
            with cluster() if "$SCHEDULER" in line else contextlib.nullcontext():
                status = run(shlex.split(os.path.expandvars(line), comments=True))
            assert status == (int(stated[1]) if stated else 0), line

    def crontab(self, block):
        """Its command runs in a shell, with this folder as `~/ads`."""
        script = Path(".venv/bin/scribble")
        script.parent.mkdir(parents=True)
        script.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m scribble_dsl "$@"\n')
        script.chmod(0o755)
        Path("ads").symlink_to(".")
        command = block.split(maxsplit=5)[5]
        assert not re.search(r"(?<!\\)%", command), "cron ends a command at a bare %"
        environment = os.environ | {"HOME": os.getcwd(), "PYTHONPATH": str(ROOT)}
        subprocess.run(command.replace(r"\%", "%"), shell=True, env=environment, check=True)

    def text(self, block):
        """Only shown, so it may hold no command."""
        assert not re.search(r"^(scribble|python3?|pip) ", block, re.MULTILINE)


def run(words):
    """The exit status of `scribble ...` or `python SCRIPT ...`, run in this process."""
    try:
        match words:
            case ["scribble", *arguments]:
                return main(arguments)
            case ["python", script, *arguments]:
                with mock.patch.object(sys, "argv", [script, *arguments]):
                    runpy.run_path(script, run_name="__main__")
                return 0
    except SystemExit as stop:  # argparse ends `--help` and usage errors this way
        return stop.code
    pytest.fail(f"no test runs {words}")


@contextlib.contextmanager
def cluster():
    """A Dask cluster in this process, with its address in $SCHEDULER."""
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None}
    local["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **local) as up,
        mock.patch.dict(os.environ, SCHEDULER=up.scheduler_address),
    ):
        yield


def prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def inline_code(page):
    return [" ".join(code.split()) for code in re.findall(r"`([^`]+)`", prose(page))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


# tests/frontends/kset/test_reference.py reads the models of language.md, with the data they need.
@pytest.mark.parametrize(
    "page", [page for page in PAGES if page.name != "language.md"], ids=lambda page: page.name
)
def test_code_runs(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    reader = Reader()
    for language, block in FENCE.findall(page.read_text(encoding="utf-8")):
        getattr(reader, language)(textwrap.dedent(block))


def test_the_language_page_shows_only_models():
    text = (ROOT / "docs" / "language.md").read_text(encoding="utf-8")
    assert {language for language, _ in FENCE.findall(text)} == {"kset"}


@pytest.mark.parametrize(
    "module",
    [
        ".".join(path.relative_to(ROOT).with_suffix("").parts)
        for path in sorted((ROOT / "scribble_dsl").rglob("*.py"))
        if ">>> " in path.read_text(encoding="utf-8")
    ],
)
def test_docstring_examples_print_what_they_show(module):
    failed, attempted = doctest.testmod(importlib.import_module(module))
    assert attempted and not failed


@every_page
def test_commands_and_options_in_prose_exist(page, capsys):
    def help_of(*command):
        assert run(["scribble", *command, "--help"]) == 0
        return capsys.readouterr().out

    commands = re.findall(r"^    (\w+) ", help_of(), re.MULTILINE)
    options = {name: set(re.findall(r"--[\w-]+", help_of(name))) for name in commands}
    for code in inline_code(page):
        used = set(re.findall(r"--[\w-]+", code))
        if named := re.match(r"scribble ([a-z]+)", code):
            assert used <= options[named[1]], code
        elif code.startswith("--"):
            assert used <= {"--quick"}.union(*options.values()), code  # the scripts' own option


@every_page
def test_python_names_in_prose_exist(page):
    sections = {*SECTIONS, *(name.partition(".")[0] for name in SECTIONS)}
    for code in inline_code(page):
        for name in re.findall(r"\bsd\.([\w.]+)", code):
            assert attrgetter(name)(sd)
        if named := re.match(r"python -m ([\w.]+)((?: [a-z.]+)*)", code):
            assert importlib.util.find_spec(named[1]), code
            assert set(named[2].split()) <= sections, code


@every_page
def test_links_lead_to_files_and_headings(page):
    links = re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`]*`", "", prose(page)))
    for file, anchor in links:
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
