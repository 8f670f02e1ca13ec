"""The TextMate grammar colours the examples as the parser reads them.

Its rules are single patterns, in the syntax that Oniguruma and Python share.
"""

import json
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
RULES = json.loads((ROOT / "grammar/kset.tmLanguage.json").read_text(encoding="utf-8"))["patterns"]
EXAMPLES = sorted((ROOT / "examples").glob("*.kset"))


def coloured(line):
    """Each piece of the line with its scope. The earliest match wins, then the first rule."""
    pieces, place = [], 0
    while found := [
        (match, rule) for rule in RULES if (match := re.compile(rule["match"]).search(line, place))
    ]:
        match, rule = min(found, key=lambda pair: pair[0].start())
        text, named = (match[1], rule["captures"]["1"]) if "captures" in rule else (match[0], rule)
        pieces.append((text, named["name"].removesuffix(".kset")))
        place = match.end()
    return pieces


@pytest.mark.parametrize("file", EXAMPLES, ids=lambda file: file.stem)
def test_all_but_punctuation_is_coloured_in_the_examples(file):
    for line in file.read_text(encoding="utf-8").splitlines():
        pieces = coloured(line)
        bare = re.compile(r"[\s()\[\]{},;:.]")
        assert bare.sub("", "".join(text for text, _ in pieces)) == bare.sub("", line)
        if re.match(r"(set|param|var|let|graph|path|m..imize|barrier|theta|rounds) ", line):
            assert pieces[0][1] in ("storage.type", "keyword.other")


@pytest.mark.parametrize(
    ("line", "text", "scope"),
    [
        ("x <= 1  # var y", "# var y", "comment.line.number-sign"),
        ('x["3->4#2"] == 0', '"3->4#2"', "string.quoted"),
        ("x' @ S @ x' <= 1", "S", "variable.other"),
        ("VAR α", "VAR", "storage.type"),
        ("caps: x <= 1", "caps", "entity.name.tag"),
        ("x <= 40% * 10_000", "40%", "constant.numeric"),
        ("set I = 1..5", "..", "keyword.operator"),
        ("x2 <= 1", "x2", "variable.other"),
        ("rounds 5; seed 1", "seed", "keyword.other"),
        ("theta <= 1", "theta", "variable.other"),
        ("path x in G from 1 to 15", "to", "keyword.other"),
        ("norm(x) <= 1", "norm", "support.function"),
        ("minimize P[round] @ x", "round", "variable.language"),
    ],
)
def test_scopes(line, text, scope):
    assert (text, scope) in coloured(line)
