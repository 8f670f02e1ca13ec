import csv
import html
import os
import shutil
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import scribble_dsl as sd
from scribble_dsl.cli import main
from scribble_dsl.reports.page import write_comparison, write_run

EXAMPLES = Path(__file__).parents[2] / "examples"
NAMES = ["<script>", "=1+1", "_</svg><img/src=a>"]


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    """A folder with both reports on a model whose names look like code."""
    folder = tmp_path_factory.mktemp("pages")
    columns = "".join(f" {name} total 1\n" for name in NAMES)
    source = folder / "odd.mps"
    source.write_text(f"NAME\nROWS\n N c\n L total\nCOLUMNS\n{columns}RHS\n r total 1\nENDATA\n")
    (folder / "losses.csv").write_text("1,-2,3\n2,-1,1\n" * 100)
    common = [str(source), "--losses", str(folder / "losses.csv"), "--report"]
    plays = ["--plays", str(folder / "plays.csv")]
    assert main(["run", *common, str(folder / "run.html"), *plays]) == 0
    options = ["--seeds", "2", "--jobs", "1", "--horizons", "50,200"]
    assert main(["compare", *common, str(folder / "compare.html"), *options]) == 0
    return folder


def test_names_stay_text_in_a_spreadsheet(pages):
    with open(pages / "plays.csv", newline="") as file:
        assert next(csv.reader(file))[1:3] == ["<script>", "'=1+1"]


def open_in_chromium(folder, name, profile):
    """The page's DOM, the console's lines, and every path that was asked of its server."""
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync --dump-dom"
    flags += " --disable-background-networking --disable-component-update --enable-logging=stderr"
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags += " --no-sandbox"
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/{name}"
        command = ["chromium", *flags.split(), f"--user-data-dir={profile}", address]
        try:
            done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
        finally:
            server.shutdown()
    return done.stdout, [line for line in done.stderr.splitlines() if ":CONSOLE" in line], requests


needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="no chromium on PATH")


@needs_chromium
@pytest.mark.parametrize("name", ["run.html", "compare.html"])
def test_a_browser_shows_the_page_quietly(name, pages, tmp_path):
    dom, console, requests = open_in_chromium(pages, name, tmp_path)
    assert (console, requests) == ([], [f"/{name}"])
    assert "<script" not in dom and "<img" not in dom
    assert "&lt;script&gt;" in dom and "=1+1" in dom
    for title in ("Regret", "Model", "Barrier", "Verification"):
        assert f"<h2>{title}</h2>" in dom


@needs_chromium
def test_a_request_would_show_on_the_console(pages, tmp_path):
    """The page's policy turns a request to anywhere into an error that the test above sees."""
    page = (pages / "run.html").read_text(encoding="utf-8")
    (tmp_path / "a.html").write_text(page.replace("<h1>", '<img src="a.png"><h1>'), "utf-8")
    _, console, requests = open_in_chromium(tmp_path, "a.html", tmp_path / "profile")
    assert "Content Security Policy" in console[0] and requests == ["/a.html"]


def test_a_report_overwrites_neither_the_input_nor_the_plays(pages, capsys):
    source, other = str(pages / "odd.mps"), str(pages / "other")
    assert main(["run", source, "--report", source]) == 2
    assert "would overwrite" in capsys.readouterr().err
    assert main(["run", source, "--report", other, "--plays", other]) == 2
    assert "the same file" in capsys.readouterr().err


def report(result, folder):
    write_run(folder / "a.html", result)
    return html.unescape((folder / "a.html").read_text(encoding="utf-8"))


def test_a_long_run_of_a_large_model_makes_a_small_page(tmp_path):
    result = sd.run(sd.parse("var x[2500] in [0, 1]; minimize sum(x); rounds 2000"))
    page = report(result, tmp_path)
    assert len(page) < 300_000 and f"{result.regret:,.0f}" in page
    assert "2,450 more variables" in page and "10 of 2,500" in page and "too large to draw" in page


def test_routes_show_their_network(tmp_path):
    page = report(sd.run(sd.load(EXAMPLES / "routing.kset"), rounds=50), tmp_path)
    assert "Use of each link in 50 rounds" in page and "Recommended" in page


def test_a_function_leaves_no_regret_to_draw(tmp_path):
    page = report(sd.run(sd.parse("var x in [0, 1]"), lambda t, x: x[0], rounds=3), tmp_path)
    assert "regret is not known" in page and "keep_points=True" in page


def test_one_horizon_and_one_seed(tmp_path):
    comparison = sd.compare(sd.parse("var x in [0, 1]; minimize x; rounds 90"), seeds=1, jobs=1)
    write_comparison(tmp_path / "a.html", comparison)
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert "mean regret after 90 rounds" in page and "<td>45</td>" in page
