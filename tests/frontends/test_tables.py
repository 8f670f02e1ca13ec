import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scribble_dsl.errors import ModelError
from scribble_dsl.frontends.tables import match_columns, read_table

NAMES = ["spend[search]", "spend[paid mail]"]
VALUES = [[1.5, -2], [3, 4000.25]]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    def read(text):
        path = tmp_path_factory.mktemp("tables") / "losses.csv"
        path.write_bytes(text.encode())
        return read_table(path)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "1.5,-2\n3,4000.25",
        "1,5;-2\n3;4.000,25\n",
        "\ufeffsearch\tpaid mail\r\n1.5\t-2\r\n\r\n3\t4000.25\r\n",
        ' Paid Mail , "SPEND[search]" ,\n −2 , 150%,\n,,\n"4,000.25",3,\n',
        "Losses, by day\n\ndate;search;paid mail\n01.02.2024;1,5;-2\n02.02.2024;3;4000,25\n",
        "Losses,\nsearch,paid mail\n1.5,-2\n3,4000.25\n",
        ",search,paid mail\n0,1.5,-2\n1,3,4000.25\n",
        ",0,1\n0,1.5,-2\n1,3,4000.25\n",
        "2024-02-01,1.5,-2\n2024-02-02,3,4000.25\n",
        "day,search,paid mail\n7,1.5,-2\n8,3,4000.25\n",
    ],
)
def test_files_as_people_save_them(saved, text):
    assert match_columns(saved(text), NAMES).tolist() == VALUES


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=6, max_size=6))
def test_numbers_come_back_exactly(saved, numbers):
    values = np.reshape(numbers, (3, 2))
    text = "\n".join(",".join(map(repr, row)) for row in values.tolist())
    assert (saved(text).values == values).all()


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("search,paid mail\n1,2\n3,\n", "line 3.*row 2, column paid mail is missing"),
        ("search,paid mail\n1,2\nNaN,4\n", "row 2, column search holds `NaN`"),
        ("1,2\n3,four\n", "row 2, column 2 holds `four`"),
        ("search;paid mail\n1,234;2\n", "may be 1234 or 1.234"),
        ("search,paid mail\n1,5,2,5\n", "no name"),
        ("search,video\n1,2\n", r"no column for `spend\[paid mail\]`.*`video`"),
        ("search,Search,paid mail\n1,2,3\n", "two columns"),
        ("5,2,3\n", "3 columns for 2 variables"),
        ("search,paid mail\n", "no rows"),
        ("\n", "empty"),
    ],
)
def test_faults_name_their_cause(saved, text, says):
    with pytest.raises(ModelError, match=says):
        match_columns(saved(text), NAMES)


def test_a_short_name_must_fit_one_variable(saved):
    with pytest.raises(ModelError, match="ambiguous"):
        match_columns(saved("a,y[a]\n1,2\n"), ["x[a]", "y[a]"])


def test_a_variable_may_be_named_like_an_index(saved):
    assert match_columns(saved("t,x\n1,5\n2,6\n"), ["x", "t"]).tolist() == [[5, 1], [6, 2]]


def test_a_frame_follows_the_same_rules():
    frame = pd.DataFrame(VALUES, columns=["Search", "paid mail"]).iloc[:, ::-1]
    frame.insert(0, "when", pd.date_range("2024-01-01", periods=2))
    assert match_columns(frame, NAMES).tolist() == VALUES
    assert match_columns(pd.DataFrame(VALUES), NAMES).tolist() == VALUES
    with pytest.raises(ModelError, match="row 2, column Search"):
        match_columns(frame.assign(Search=[1, None]), NAMES)


def test_punctuation_can_name_a_column(shared):
    path = shared / "data/prices/djia.csv"
    table = read_table(path)
    assert table.columns[-4:] == ["[", "\\", "]", "^"]
    matched = match_columns(table, [f"w[{column}]" for column in table.columns])
    assert (matched == np.loadtxt(path, delimiter=",", skiprows=1)).all()
