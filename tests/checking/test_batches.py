import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import symchain as sc
from symchain.checking import batches
from tests.checking.obstacles import Obstacle


def test_an_answer_that_never_ends_or_crashes_costs_only_itself(monkeypatch):
    monkeypatch.setattr(sc.limits, "answer_seconds", 2)
    answers = ["1/3", Obstacle(time.sleep, 600), "0.33", Obstacle(os._exit, 1), "9^9^9^9", "1/3", "1/2"]
    kinds = [verdict.kind for verdict in sc.check_all(answers, "1/3")]
    assert kinds == ["exact", "undecided", "rounded", "undecided", "unreadable", "exact", "wrong"]


def assert_same_verdicts(executor):
    key = sc.explain(sc.MarkovChain("[1-p p; 1 0]").stationary_distribution)
    answers = ["(1, p)/(1 + p)", "(1, p)", "(1/2, 1/2)", "(1/3, 2/3)", "", "(1, p)"]
    assert sc.check_all(answers, key, executor=executor, hint=True) == [sc.check(x, key, hint=True) for x in answers]


def test_any_executor_will_do():
    with ThreadPoolExecutor(2) as executor:
        assert_same_verdicts(executor)


def test_dasks_executor_works():
    distributed = pytest.importorskip("distributed")
    with distributed.Client(processes=False, n_workers=1, protocol="inproc://", dashboard_address=None) as client:
        assert_same_verdicts(client.get_executor())


def test_a_fault_of_the_key_is_raised_before_any_work():
    with pytest.raises(sc.ParseError):
        sc.check_all(["1"], "1 +")


def test_an_interrupt_ends_every_worker(monkeypatch):
    started, start = [], subprocess.Popen

    def interrupted(_tasks):
        while not started:
            time.sleep(0.01)
        raise KeyboardInterrupt

    monkeypatch.setattr(subprocess, "Popen", lambda *a, **options: started.append(x := start(*a, **options)) or x)
    monkeypatch.setattr(batches, "as_completed", interrupted)
    with pytest.raises(KeyboardInterrupt):
        sc.check_all([Obstacle(time.sleep, 600)] * 3, "1/3")
    assert len(started) == 1 and started[0].returncode is not None
