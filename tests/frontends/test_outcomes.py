import pytest

from scribble_dsl import ModelError
from scribble_dsl.frontends.outcomes import read_outcomes


@pytest.fixture
def read(tmp_path):
    def call(text):
        (tmp_path / "told.csv").write_bytes(text.encode())
        return read_outcomes(tmp_path / "told.csv")

    return call


@pytest.mark.parametrize(
    "text",
    [
        "id,reward\n007,1234.5\n1e3,-2\n",
        "\ufeffReward ;note; ID\r\n1.234,5;fine;007\r\n\r\n-2;;1e3",
        'March\nid,reward\n007,"1,234.50"\n1e3,−2\n',
        "id,status,reward\n007,told,1234.5\n8,pending,\n1e3,pending,-2\n",
    ],
)
def test_ids_stay_text_however_the_table_is_saved(read, text):
    assert list(read(text).values()) == [("007", "reward", 1234.5), ("1e3", "reward", -2.0)]


@pytest.mark.parametrize("row", ["b,", "b,NaN", "b,inf", "b,1e999", "b,n/a", ",3", "b,1,234.50"])
def test_a_bad_row_is_named(read, row):
    with pytest.raises(ModelError) as caught:
        read(f"id,loss\na,1\n\n{row}\nc,2\n")
    assert caught.value.line == 4


@pytest.mark.parametrize("header", ["day,loss,note", "id,revenue,note", "id,loss,reward"])
def test_columns_have_to_be_clear(read, header):
    with pytest.raises(ModelError, match="needs one column named"):
        read(f"{header}\na,1,2\n")
