"""The code in README.md and docs/ runs, and their links lead somewhere.

Each page starts in a fresh folder that holds a copy of examples/. Its fenced blocks run in order:

- `python` is executed. The blocks of one page share their names.
- `sh`: each line that starts with `scribble` is run and must exit with 0, or with N if its comment
  starts with `exits N`. A backslash continues a line. (`.ci/run` runs the set-up lines.)
- `kset` must parse. If its first line is a comment such as `# ads.kset`, it is also saved as that
  file, for later blocks.

Any other block, such as `text`, is only shown. docs/language.md has a test of its own.
"""

import re
import shlex
import shutil
import textwrap
from pathlib import Path

import pytest

import scribble_dsl as sd
from scribble_dsl.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def run_commands(block):
    for line in block.replace("\\\n", " ").splitlines():
        if line.startswith("scribble "):
            stated = re.search(r"# exits (\d+)", line)
            try:
                status = main(shlex.split(line, comments=True)[1:])
            except SystemExit as stop:  # argparse ends `--help` and usage errors this way
                status = stop.code
            assert status == (int(stated[1]) if stated else 0), line


def read_model(block):
    if named := re.match(r"# (\S+\.kset)\n", block):
        Path(named[1]).write_text(block, encoding="utf-8")
    assert sd.parse(block).names


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page.name != "language.md"], ids=lambda page: page.name
)
def test_code_runs(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for language, indented in FENCE.findall(page.read_text(encoding="utf-8")):
        block = textwrap.dedent(indented)
        if language == "python":
            exec(block, names)
        elif language == "sh":
            run_commands(block)
        elif language == "kset":
            read_model(block)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"`[^`]*`", "", FENCE.sub("", page.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
