import numpy as np
import pandas as pd
import pytest

from scribble_dsl import ModelError
from scribble_dsl.frontends.tables import match_columns, read_table

NAMES = ["spend[search]", "spend[paid mail]"]
CLEAN = [[1.5, -2.0], [0.25, 1000.5]]


@pytest.fixture
def read(tmp_path):
    def call(text):
        (tmp_path / "table.csv").write_bytes(text.encode())
        return match_columns(read_table(tmp_path / "table.csv"), NAMES)

    return call


@pytest.mark.parametrize(
    "text",
    [
        "1.5,-2\n0.25,1000.5\n",
        "search,paid mail\n1.5,-2\n0.25,1000.5",
        "PAID MAIL,spend[search]\n-2,1.5\n1000.5,0.25\n",
        "\ufeffsearch;paid mail\r\n1,5;-2\r\n0,25;1.000,5\r\n",
        "search\tpaid mail\n 1.5 \t-2\n\n25%\t1000.5\n\t\n",
        'Returns by day\n\ndate,search,paid mail\n2026-01-01,1.5,-2\n2 Jan 2026,0.25,"1,000.5"\n',
        "day,search,,paid mail\nmon,1.5,,-2\ntue,0.25,,1000.5\nTotal,1.75,,998.5\n",
        "search,date,paid mail,remark\n1.5,2026-01-01,-2,fine\n0.25,2026-01-02,1000.5,\n",
        ",0,1\n0,1.5,-2\n1,0.25,1000.5\n",
        ",search,paid mail\n0,1.5,-2\n1,0.25,1000.5\n",
    ],
)
def test_every_way_of_saving_gives_the_same_table(read, text):
    np.testing.assert_array_equal(read(text), CLEAN)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("search,paid mail\n1,2\n3,\n", "line 3.*paid mail is missing"),
        ("search,paid mail\n1,2\nn/a,4\n", "line 3.*search holds `n/a`"),
        ("search,email\n1,2\n", "no column for `spend.paid mail.`.*`email`"),
        ("search;paid mail\n1,234;2\n", "may be 1234 or 1.234"),
        ("1,2,3\n7,5,6\n", "3 columns for 2"),
        ("search,paid mail\n$1.50,2\n", "search holds `.1.50`"),
        ("search,Search,paid mail\n1,2,3\n", "two columns"),
        ("search,paid mail\n1,low\n2,high\n", "line 2, column 2.*paid mail holds `low`"),
        ("search,paid mail\nlow,1\nhigh,2\n", "line 2, column 1.*search holds `low`"),
        ("", "empty"),
    ],
)
def test_a_doubtful_table_is_refused(read, text, says):
    with pytest.raises(ModelError, match=says):
        read(text)


def test_a_dataframe_follows_the_same_rules():
    frame = pd.DataFrame({"day": ["mon", "tue"], "Paid Mail": [-2, 1000.5], "search": [1.5, 0.25]})
    np.testing.assert_array_equal(match_columns(frame, NAMES), CLEAN)
    frame.loc[1, "search"] = np.nan
    with pytest.raises(ModelError, match="row 2, column search"):
        match_columns(frame, NAMES)


def test_a_dataframe_with_text_for_a_variable_is_refused():
    frame = pd.DataFrame({"search": [1, 2], "paid mail": ["low", "high"]})
    with pytest.raises(ModelError, match="row 1, column paid mail holds `low`"):
        match_columns(frame, NAMES)
