import multiprocessing
import os
import signal
import time

import numpy as np
import pytest

import scribble_dsl as sd
from scribble_dsl.store import Journal

resource = pytest.importorskip("resource", reason="these tests fork")
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


@pytest.fixture(scope="module")
def model():
    """With its kernels loaded, so that forked processes start at once."""
    model = sd.parse("var x[3]; x >= 0; sum(x) == 1")
    sd.Learner(model)
    return model


def fork(target, *arguments):
    process = multiprocessing.get_context("fork").Process(target=target, args=arguments)
    process.start()
    return process


def outcomes(path):
    return {each.id: each.outcome for each in Journal(path).history() if each.outcome is not None}


def test_eight_processes_create_ask_and_tell_at_once(model, tmp_path):
    def work():
        gate.wait()
        learner = sd.Learner(model, state=path)
        learner.tell(learner.ask("shared").id, loss=0.5)
        for _ in range(15):
            play = learner.ask()
            learner.tell(play.id, loss=play.x[0])

    path, gate = tmp_path / "a.db", multiprocessing.get_context("fork").Barrier(8)
    for process in [fork(work) for _ in range(8)]:
        process.join()
        assert process.exitcode == 0
    records = list(Journal(path).history())
    assert Journal(path).counts() == (121, 121, 0)
    assert [each.id for each in records] == ["shared", *range(1, 121)]
    assert all(each.outcome == each.values["x[1]"] for each in records[1:])
    # Learning the log again gives the same learner, so it took each outcome exactly once.
    before = Journal(path).recommend()
    for value in (9.0, 0.5):
        Journal(path).tell([("shared", "loss", value)], amend=True)
    assert Journal(path).recommend() == pytest.approx(before, abs=2e-3)


def test_200_kills_lose_no_acknowledged_outcome(model, tmp_path):
    def work(ready):
        ready.send_bytes(b"")
        while True:
            id = learner.ask().id
            learner.tell(id, loss=id % 7)
            os.write(receipts.fileno(), b"%d\n" % id)

    path, rng = tmp_path / "a.db", np.random.default_rng(0)
    learner = sd.Learner(model, state=path)
    with (tmp_path / "receipts").open("ab") as receipts:
        for _ in range(200):
            waiting, ready = multiprocessing.Pipe(duplex=False)
            process = fork(work, ready)
            waiting.recv_bytes()
            time.sleep(rng.uniform(0, 0.04))
            process.kill()
            process.join()
            assert process.exitcode == -signal.SIGKILL
            assert model.contains(learner.recommend())
    acknowledged, held = list(map(int, (tmp_path / "receipts").read_text().split())), outcomes(path)
    assert acknowledged
    assert all(held[id] == id % 7 for id in acknowledged)
    assert Journal(path).counts().told == len(held)


def test_a_full_disk_is_an_error_after_which_learning_goes_on(model, tmp_path):
    def both(call):
        on_disk = call(learner)
        return on_disk, call(twin)

    def rounds():
        for id in range(1, 200):
            play, expected = both(lambda each, id=id: each.ask(id))
            assert play.values == expected.values
            both(lambda each, play=play: each.tell(play.id, loss=play.x[0]))

    def work():
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size + 4096, limits[1]))
        with pytest.raises(sd.ModelError, match="free space"):
            rounds()
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        rounds()

    path = tmp_path / "a.db"
    learner, twin = sd.Learner(model, state=path), sd.Learner(model)
    process = fork(work)
    process.join()
    assert process.exitcode == 0
    assert len(outcomes(path)) == 199
