"""Each `.kset` file in refused/ gives the whole message in the `.txt` file beside it."""

from pathlib import Path

import pytest

import scribble_dsl as sd

FOLDER = Path(__file__).parent / "refused"


@pytest.mark.parametrize("file", sorted(FOLDER.glob("*.kset")), ids=lambda file: file.stem)
def test_the_message_is_the_recorded_one(file, monkeypatch):
    monkeypatch.chdir(FOLDER)
    with pytest.raises(sd.ModelError) as caught:
        sd.load(file.name)
    assert f"{caught.value}\n" == file.with_suffix(".txt").read_text(encoding="utf-8")
    assert caught.value.line and caught.value.fix
