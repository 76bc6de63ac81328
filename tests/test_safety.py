"""Limits refuse quickly and within little memory, threads do not interfere, and no global setting is left changed."""

import random
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import flint
import mpmath
import pytest
import sympy
from sympy.core.parameters import global_parameters

import symchain as sc

TOO_LARGE = [
    'sc.MarkovChain([["9^9^9^9"]])',
    'sc.MarkovChain([["(1+p+q+r)^100000"]])',
    'sc.pretty("100000000!")',
    'sc.pretty("1e999999999")',
    'sc.pretty("(" * 10**4 + "1" + ")" * 10**4)',
    "sc.models.gamblers_ruin(10**10, 'p')",
    "sc.models.wright_fisher(10**5)",
    "sc.models.ising([(k, k + 1) for k in range(40)], 'beta')",
    "sc.MarkovChain('[1/3 2/3; 3/7 4/7]').transition_matrix(10**12)",
    "sc.MarkovChain('[1/3 2/3; 3/7 4/7]').transition_matrix('n').subs(n=10**12).tolist()",
    "sc.MarkovChain([['1 - p', 'p'], ['q', '1 - q']]).transition_matrix(10**7)",
    "sc.MarkovChain('[1/3 2/3; 3/7 4/7]').simulate(10**12, 0)",
    "sc.BranchingProcess(['1/4', '1/4', '1/2']).generation(200).pmf(1)",
    "sc.BranchingProcess(['1/4', '1/4', '1/2']).extinction_probability(by=200)",
    "sc.BranchingProcess(['1/4', '1/4', '1/2']).mean(10**12)",
    "sc.Queue(1, 2).truncated(10**10)",
    "sc.Queue(1, 2).stationary_distribution().pmf(10**12)",
    "sc.Queue(1, 2, servers=10**9).mean_wait()",
    "sc.RandomWalk('1/3').at(10**12, 0).pmf(0)",
    "sc.PoissonProcess(1).count(0, 1).pmf(10**10)",
    "sc.PoissonProcess(1).simulate(10**12)",
]
UNDER_A_CAP = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
import symchain as sc
for line in sys.argv[1:]:
    try:
        eval(line)
    except sc.LimitError:
        print(line, flush=True)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")
def test_what_is_too_large_is_refused_within_two_gigabytes():
    run = subprocess.run([sys.executable, "-c", UNDER_A_CAP, *TOO_LARGE], capture_output=True, text=True, timeout=120)
    assert run.stdout.splitlines() == TOO_LARGE, run.stderr


def test_the_manual_states_every_limit():
    page = (Path(__file__).parent.parent / "docs" / "limits.md").read_text(encoding="utf-8")
    stated = {name: int(size.replace(",", "")) for name, size in re.findall(r"\| `(\w+)` \| ([\d,]+) \|", page)}
    assert stated == {name: size for name, size in vars(sc.limits).items() if isinstance(size, int)}


def test_a_limit_can_be_changed(monkeypatch):
    monkeypatch.setattr(sc.limits, "states", 5)
    with pytest.raises(sc.LimitError, match=r"symchain\.limits\.states"):
        sc.models.ehrenfest(5)


SHARED = sc.MarkovChain([[(i * j) % 5 + 1 for j in range(5)] for i in range(5)], normalize=True)
TASKS = [
    lambda k: sc.ContinuousChain([[-k, k, 0], [1, -3, 2], [0, 5, -5]]).numeric(10 * k).distribution(1, 0).tolist(),
    lambda k: SHARED.numeric(7 * k).transition_matrix("n").subs(n=k).tolist(),
    lambda k: SHARED.mean_first_passage_times().tolist(),
    lambda k: sc.explain(sc.models.gamblers_ruin(k + 2, "p").hitting_probability, 0, 1).html(),
    lambda k: sc.check(f"{k}/({k} + p)", f"1 - p/(p + {k})").kind,
    lambda k: sc.BranchingProcess(pgf=f"exp({k + 1}(s - 1))").numeric(9 * k).extinction_probability(),
    lambda k: sc.BirthDeath(f"1/(n^2 + {k})", 1).numeric(8 * k).stationary_distribution().mean(),
    lambda k: sc.BrownianMotion(drift=k).numeric(11 * k).maximum(1).cdf(2),
    lambda k: sc.PoissonProcess(f"exp(-t^3)*{k}").numeric(6 * k).count(0, 1).pmf(1),
    lambda k: sc.Queue(1, k).simulate(5, 0, seed=k),
]


def global_settings():
    return (
        mpmath.mp.prec,
        mpmath.iv.prec,
        (flint.ctx.prec, flint.ctx.cap, flint.ctx.threads),
        (global_parameters.evaluate, global_parameters.distribute),
        set(sympy.assumptions.global_assumptions),
        (sys.getrecursionlimit(), sys.get_int_max_str_digits(), sys.getprofile()),
        random.getstate(),
    )


def test_threads_get_the_answers_of_one_and_leave_no_setting_changed():
    jobs = [(task, k) for k in (1, 2, 3) for task in TASKS]
    before, interval = global_settings(), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(6) as pool:
            together = list(pool.map(lambda job: job[0](job[1]), jobs))
    finally:
        sys.setswitchinterval(interval)
    assert global_settings() == before
    assert together == [task(k) for task, k in jobs]
    assert global_settings() == before
