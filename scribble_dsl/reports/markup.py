"""A self-contained HTML page, built from parts. Text is escaped in one place: `tag`."""

from __future__ import annotations

import html
import io
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from scribble_dsl.reports.style import figure_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LINES, _MOST_CHARACTERS = 200, 20_000  # of a listing
_HEAD = """<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #22303c; background: white;
  max-width: 54rem; margin: 2.5rem auto; padding: 0 1rem; }
h1 { font-size: 1.8rem; margin-bottom: 1rem; }
h2 { font-size: 1.2rem; margin-top: 2.4rem; padding-bottom: .3rem;
  border-bottom: 1px solid #dbe2e9; }
dl { display: flex; flex-wrap: wrap; gap: .7rem; }
dl div { flex: 1 1 auto; background: #f1f5f9; border-radius: 6px; padding: .7rem 1rem; }
dt, figcaption, th { color: #566573; font-size: .85rem; }
dd { margin: 0; font-size: 1.3rem; font-weight: 600; }
figure { margin: 1rem 0; }
svg { display: block; max-width: 100%; height: auto; margin: auto; }
pre { background: #f1f5f9; border-radius: 6px; padding: 1rem; font-size: .82rem;
  white-space: pre-wrap; overflow-wrap: anywhere; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { text-align: right; padding: .3rem .6rem; border-bottom: 1px solid #e6ebf0; }
th:first-child, td:first-child { text-align: left; overflow-wrap: anywhere; }
</style>"""


class Markup(str):
    """HTML, as against text."""


def tag(name: str, *children: str) -> Markup:
    inner = (child if isinstance(child, Markup) else html.escape(child) for child in children)
    return Markup(f"<{name}>{''.join(inner)}</{name}>\n")


def section(title: str, *children: str) -> Markup:
    return tag("section", tag("h2", title), *children)


def cards(facts: dict[str, str]) -> Markup:
    return tag("dl", *(tag("div", tag("dt", name), tag("dd", facts[name])) for name in facts))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Markup:
    body = (tag("tr", *(tag("td", cell) for cell in row)) for row in rows)
    return tag("table", tag("tr", *(tag("th", cell) for cell in header)), *body)


def listing(text: str) -> Markup:
    shown = "".join(text[:_MOST_CHARACTERS].splitlines(keepends=True)[:_MOST_LINES])
    left = len(text) - len(shown)
    return tag("pre", shown, f"\nCut off: {left:,} more characters." if left else "")


def figure(axes: Axes, caption: str) -> Markup:
    """As inline SVG, whose text matplotlib escapes and the browser sets."""
    from matplotlib import rc_context

    image, no_metadata = io.StringIO(), dict.fromkeys(["Creator", "Date", "Format", "Type"])
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": caption}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser has its own fonts
        figure_of(axes).savefig(image, format="svg", bbox_inches="tight", metadata=no_metadata)
    svg = image.getvalue()
    return tag("figure", Markup(svg[svg.index("<svg") :]), tag("figcaption", caption))


def write_page(path: str | Path, title: str, *parts: str) -> None:
    head = tag("head", Markup(_HEAD), tag("title", title))
    body = tag("body", tag("h1", title), *parts)
    page = f'<!DOCTYPE html>\n<html lang="en">\n{head}{body}</html>\n'
    Path(path).write_text(page, encoding="utf-8")
