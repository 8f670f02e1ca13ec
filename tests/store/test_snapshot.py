import itertools
import json

import numpy as np
import pytest

import scribble_dsl as sd
from scribble_dsl.compiled.states import outline, type_of
from scribble_dsl.learners import methods
from scribble_dsl.learners.choice import choose, start
from scribble_dsl.store import snapshot
from scribble_dsl.store.checksums import Damaged
from tests import sets

OTHERS = {
    "sparse": "var x[600] >= 0; sum(x) == 1",
    "own barrier": "var x, y; x^2 + y^2 <= 1; barrier -log(1 - x^2 - y^2); theta 1",
    "matrix": "var X[2, 2] symmetric; X >> 0; trace(X) == 1",
}


@pytest.mark.parametrize(
    ("text", "method"),
    [
        *((text, "scribble") for text in OTHERS.values()),
        *((sets.TEXTS["simplex"], method) for method in methods.METHODS),
    ],
)
def test_a_state_comes_back_with_its_types_and_its_sharing(text, method):
    model = sd.parse(text)
    state = start(model, *choose(model, method, rounds=100, loss_bound=1))
    loaded = snapshot.load(snapshot.dump(state))
    assert type_of(outline(loaded)) == type_of(outline(state))
    arrays, copies = snapshot.arrays_of(state), snapshot.arrays_of(loaded)
    assert [a.tobytes() for a in arrays.values()] == [a.tobytes() for a in copies.values()]
    # Views of one array would come back as separate arrays.
    pairs = itertools.combinations(arrays.values(), 2)
    assert not any(itertools.starmap(np.shares_memory, pairs))


def test_only_a_learners_own_classes_are_looked_up():
    tree = json.dumps({"class": "pathlib.Path", "of": []}).encode()
    with pytest.raises(Damaged, match="no part of a learner"):
        snapshot.load(snapshot.pack({"tree": np.frombuffer(tree, np.uint8)}))
