"""However a worker ends, its parent goes on."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading

import pytest

from kernproof.engine.workers import spread
from kernproof.errors import DomainError, KernproofError

# Far more than a pipe holds, so that a worker is mostly in the middle of an answer.
LONG_ANSWER = bytes(3_000_000)


def test_every_task_of_every_lane_is_answered_by_a_worker():
    answers = dict(spread(lambda task: (task, os.getpid()), [range(20), range(20, 30)], 2))
    assert sorted(answers) == list(range(30))
    assert os.getpid() not in answers.values()
    assert {answers[task] for task in range(20)}.isdisjoint(answers[task] for task in range(20, 30))


def test_workers_can_be_stopped_in_the_middle_of_an_answer():
    others = set(multiprocessing.active_children())
    for _ in range(20):
        answers = spread(lambda _: LONG_ANSWER, [range(100)], 2)
        assert next(answers) == LONG_ANSWER
        answers.close()
    assert set(multiprocessing.active_children()) <= others


def test_a_worker_that_is_killed_in_the_middle_of_an_answer_is_an_error():
    def work(_):
        threading.Timer(0.005, os.kill, (os.getpid(), signal.SIGKILL)).start()
        return LONG_ANSWER

    for _ in range(10):
        with pytest.raises(KernproofError, match="A worker process was killed"):
            list(spread(work, [range(1000)], 2))


def test_an_error_comes_back_with_the_place_where_it_was_raised():
    def refuse(_):
        raise DomainError("filter", "is too large")

    with pytest.raises(DomainError) as caught:
        list(spread(refuse, [range(4)], 2))
    assert str(caught.value) == "filter: is too large"
    assert "in refuse" in caught.value.__notes__[0]


def test_a_program_that_drops_its_answers_still_ends():
    program = "from kernproof.engine.workers import spread; answers = spread(abs, [range(99)], 2); next(answers)"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60, check=False)
    assert (done.returncode, done.stderr) == (0, b"")
