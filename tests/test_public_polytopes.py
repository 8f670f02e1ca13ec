"""Public LP and cdd files, against answers that HiGHS and cvxpy gave for them."""

import json
from fractions import Fraction
from pathlib import Path

import highspy
import numpy as np
import pytest
from scipy import sparse

import scribble_dsl as sd

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
REFERENCE = json.loads((DATA / "reference.json").read_text()) if DATA.is_dir() else {}
POLYTOPES = [name for name, facts in REFERENCE.items() if "status" in facts]


def with_status(status):
    return [name for name in POLYTOPES if REFERENCE[name]["status"] == status]


def ine_rows(path):
    words = path.read_text().split()
    begin = words.index("begin")
    shape = int(words[begin + 1]), int(words[begin + 2])

    def numbers(first, count):
        return np.array([float(Fraction(word)) for word in words[first : first + count]])

    rows = numbers(begin + 4, shape[0] * shape[1]).reshape(shape)
    lower, upper = -rows[:, 0], np.full(shape[0], np.inf)
    if "linearity" in words:
        at = words.index("linearity")
        equal = numbers(at + 2, int(words[at + 1])).astype(int) - 1
        upper[equal] = lower[equal]
    cost = numbers(words.index("maximize") + 2, shape[1] - 1) if "maximize" in words else None
    return rows[:, 1:], lower, upper, cost


def own_rows(path):
    """The matrix, its lower and upper sides and the objective, without the readers under test."""
    if path.suffix == ".ine":
        return ine_rows(path)
    highs = highspy.Highs()
    highs.silent()
    highs.readModel(str(path))
    lp = highs.getLp()
    parts = lp.a_matrix_.value_, lp.a_matrix_.index_, lp.a_matrix_.start_
    matrix = sparse.csc_array(parts, shape=(lp.num_row_, lp.num_col_))
    lower, upper = np.r_[lp.row_lower_, lp.col_lower_], np.r_[lp.row_upper_, lp.col_upper_]
    return sparse.vstack([matrix, sparse.eye_array(lp.num_col_)]), lower, upper, lp.col_cost_


def load(name):
    try:
        model = sd.load(DATA / name, relax=True)
    except sd.ModelError as error:
        if name == "ine/kkd18_4.ine" and "condition" in str(error):
            pytest.skip("refused for its conditioning, which float64 may do")
        raise
    assert len(model.names) == REFERENCE[name]["variables"]
    return model


@pytest.fixture(scope="module", params=with_status("bounded"))
def bounded(request):
    return request.param, load(request.param)


@pytest.fixture
def playable(bounded):
    if not REFERENCE[bounded[0]]["affine_dim"]:
        pytest.skip("a single point")
    return bounded


@pytest.mark.parametrize("name", with_status("empty"))
def test_empty(name):
    with pytest.raises(sd.EmptySet, match="In conflict"):
        load(name)


@pytest.mark.parametrize("name", with_status("unbounded"))
def test_unbounded(name):
    model = load(name)
    assert model.dimension == REFERENCE[name]["affine_dim"]
    with pytest.raises(sd.UnboundedSet):
        _ = model.center


def test_bounded(bounded):
    name, model = bounded
    assert model.dimension == REFERENCE[name]["affine_dim"]
    assert model.contains(model.center)


@pytest.mark.parametrize("name", [n for n in with_status("bounded") if "sense" in REFERENCE[n]])
def test_optimum(name):
    cost = np.array(own_rows(DATA / name)[3])
    best = load(name).minimize(-cost if REFERENCE[name]["sense"] == "max" else cost)
    assert cost @ best == pytest.approx(REFERENCE[name]["lp_optimum"], rel=1e-6)


def test_center_validates(playable):
    report = sd.validate(playable[1])
    assert report.ok, report


def test_plays_satisfy_the_files_own_rows(playable):
    name, model = playable
    matrix, lower, upper, _ = own_rows(DATA / name)
    random = np.random.default_rng(0)
    losses = random.normal(random.normal(size=len(model.names)), size=(10_000, len(model.names)))
    points = sd.run(model, losses, seed=0, keep_points=True).points.T
    values, tolerance = matrix @ points, 1e-9 * (1 + abs(matrix) @ abs(points))
    assert (values >= lower[:, None] - tolerance).all()
    assert (values <= upper[:, None] + tolerance).all()
