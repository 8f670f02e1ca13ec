"""Params from the caller and from tables, matched by name."""

import numpy as np
import pandas as pd
import pytest

from scribble_dsl.errors import ModelError
from scribble_dsl.frontends.kset import read
from tests.frontends.kset.reading import evaluate, names

MODEL = "set C = {a, b}; param c[C]; var x[C]; c @ x"


@pytest.mark.parametrize(
    "value",
    [
        [1, 2],
        np.array([1.0, 2.0]),
        {"b": 2, "a": 1},
        pd.Series([1, 2]),
        pd.Series({"B": 2, "A": 1}),
        pd.DataFrame({"b": [2], "a": [1]}),
    ],
)
def test_overrides(value):
    assert evaluate(MODEL, [1, 10], params={"c": value}) == 21


def test_an_override_replaces_the_default_unread():
    text = 'param n = csv("absent.csv"); var x[n]'
    assert names(read(text, params={"n": 2})) == ["x[1]", "x[2]"]


def test_numbered_keys_go_by_number():
    assert evaluate("param c; var x[2]; c @ x", [1, 10], params={"c": {2: 2, 1: 1}}) == 21


@pytest.mark.parametrize(
    ("params", "says"),
    [
        ({}, "c has no value"),
        ({"c": 1, "cc": 2}, "no param cc\nDid you mean c"),
        ({"c": [1, 2, 3]}, "length 2.*length 3"),
        ({"c": {"a": 1, "z": 2}}, "lacks b and has z"),
        ({"c": [1, np.nan]}, "NaN"),
        ({"c": None}, "missing"),
        ({"c": "12"}, "not a number"),
        ({"c": [[1], [2, 3]]}, "rectangular"),
        ({"c": [1j, 2]}, "not a number"),
    ],
)
def test_bad_overrides(params, says):
    with pytest.raises(ModelError, match=says):
        read(MODEL + " <= 1", params=params)


@pytest.mark.parametrize(
    ("table", "text", "expected"),
    [
        ("b,a\n2,1\n4,3", "param P = T; P[2] @ x", 43),
        ("b,a\n2,1\n4,3", "param P = T; dot(x, P[2])", 43),
        ("b,a\n2,1\n4,3", "param P = T; sum(P[2] * x)", 43),
        ("b,a\n2,1\n4,3", "param P = T; sum(P[1, c] * x[c] for c in C)", 21),
        ("b,a\n2,1\n4,3", "param P = T; mean(P, axis=0) @ x", 32),
        ("b,a\n2,1\n4,3", "param P = T; abs(P[1]) @ x", 21),
        ("b,a\n2,1\n4,3", "param P[C, C] = T; P[a, b]", 4),
        ("b,a\n2,1\n1,3", "param S = T; x' @ S @ x", 223),
        ("b,a\n2,1\n1,3", "param S = T; quad_form(x, S)", 223),
        ("b,a\n2,1\n1,3", "param S = T; diag(S) @ x", 23),
        ("name,cap\nb,2\na,1", "param c[C] = T; c @ x", 21),
        ("day,b,a\n2030-01-01,2,1\n2030-01-02,4,3", "param P[2, C] = T; P[2] @ x", 43),
        ("B,A\n2,1\n4,3", "param P = T; P[2] @ x", 43),
        ("B,A\n2,1\n4,3", "param P = T; P[2, b]", 4),
        ("B,A\n2,1\n4,3", "param P = T; P[2, C] @ x", 43),
        ("B,A,Z\n2,1,0\n4,3,0", "param P = T; sum(P[1, c] * x[c] for c in C)", 21),
        ("B,A\n2,1", 'sum(x[c] for c in columns("t.csv"))', 11),
        ("a,A\n2,1", "param P = T; P[1, A]", 1),
        ("1\n2", "param c = T; sum(c * x)", 21),
    ],
)
def test_tables_go_by_name(tmp_path, table, text, expected):
    (tmp_path / "t.csv").write_text(table)
    model = "set C = {a, b}; var x[C]; " + text.replace("T", 'csv("t.csv")')
    assert evaluate(model, [1, 10], folder=tmp_path) == pytest.approx(expected)


def test_a_name_that_fits_two_columns_is_refused(tmp_path):
    (tmp_path / "t.csv").write_text("Oil,OIL\n1,2\n")
    with pytest.raises(ModelError, match="oil could be any of Oil, OIL"):
        read('param P = csv("t.csv"); x <= P[1, oil]', folder=tmp_path)


def test_other_names_are_not_paired_by_position():
    text = "param c[{a, z}] = [1, 2]; var x[{a, b}]; c"
    with pytest.raises(ModelError, match="members do not match"):
        read(text + " @ x <= 1")
    assert evaluate(text + "[1..2] @ x", [1, 10]) == 21


def test_stock_prices(shared):
    text = """param P = csv("djia.csv"); set S = columns("djia.csv"); var w[S] >= 0
        maximize (P[round + 1] / P[round] - 1) @ w"""
    assert len(names(read(text, folder=shared / "data" / "prices"))) == 30


@pytest.mark.parametrize("text", ['set S = columns("t.csv")', 'param P = csv("t.csv")'])
def test_a_column_of_text_among_the_numbers_is_refused(tmp_path, text):
    (tmp_path / "t.csv").write_text("oil,gold,tin\n1,low,2\n3,high,4\n")
    with pytest.raises(ModelError, match="row 1, column gold holds `low`"):
        read(text + "; var x", folder=tmp_path)


def test_leading_labels_and_notes_are_not_data(tmp_path):
    (tmp_path / "t.csv").write_text("date,weekday,oil,Notes\n2026-01-05,mon,1,calm\n")
    assert names(read('var x[columns("t.csv")]', folder=tmp_path)) == ["x[oil]"]
