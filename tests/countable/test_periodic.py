"""Rates that turn on a remainder of the state, against finite chains."""

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import symchain as sc
from tests.countable.points import at, close

n = sympy.Symbol("n")
cycles = st.lists(st.sampled_from([1, 2, 3, 2 / (n + 1), (n + 2) / (n + 1)]), min_size=2, max_size=3)


def cyclic(values):
    return sympy.Piecewise(*((x, sympy.Eq(n % len(values), r)) for r, x in enumerate(values[:-1])), (values[-1], True))


@settings(max_examples=settings().max_examples // 12)
@given(cycles, st.integers(1, 5))
def test_against_a_long_truncation(births, start):
    model = sc.BirthDeath(cyclic(births), "8 + (-1)^n")
    rows = {i: {i + 1: sympy.sympify(births[i % len(births)]).subs(n, i), i - 1: 8 + (-1) ** i} for i in range(61)}
    chain = sc.ContinuousChain({i: {j: x for j, x in row.items() if 0 <= j <= 60} for i, row in rows.items()})
    law, vector = model.stationary_distribution(), chain.stationary_distribution()
    assert close(at(law.pmf("k"), k=start), vector[start], 15)
    assert close(law.mean(), sum(i * x for i, x in vector.items()), 15)
    assert close(model.mean_hitting_time(0, start), chain.mean_hitting_time(0, start), 15)
    assert model.mean_hitting_time(start + 11, start) == chain.mean_hitting_time(start + 11, start)
    assert model.hitting_probability(40, start, 0) == chain.hitting_probability(40, start, 0)


def test_symbolic_states():
    walk = sc.RandomWalk("1/3 if (-1)^n == 1 else 1/2", lower=0, assume="0 < k < N")
    chain = walk.subs(k=1, N=2).truncated(90)
    ruin, time = walk.hitting_probability("N", "k", avoid=0), walk.mean_hitting_time(0, "k")
    for k, N in ((1, 2), (2, 5), (3, 6), (4, 8)):
        assert at(ruin, k=k, N=N) == chain.hitting_probability(N, k, avoid=0)
        assert close(at(time, k=k, N=N), chain.mean_hitting_time(0, k), 10)


def test_the_product_over_a_period_decides_the_kind():
    kinds = sc.RandomWalk(cyclic(sympy.symbols("p q")), lower=0).classify()
    for q, kind in (("1/2", "positive recurrent"), ("2/3", "null recurrent"), ("3/4", "transient")):
        assert [name for name, where in kinds.items() if at(where, p="1/3", q=q)] == [kind]
    assert sc.SuccessRuns(cyclic([1, 1 - 1 / (n + 1) ** 2])).classify() == {"transient": True}
    assert sc.SuccessRuns(cyclic([1, 1 - 1 / (n + 1)])).classify() == {"null recurrent": True}
    assert sc.SuccessRuns(cyclic([1, sympy.S.Half])).mean_return_time(0) == 4


def test_a_negative_rate_at_odd_states():
    with pytest.raises(sc.ModelError, match="negative at n = 1"):
        sc.BirthDeath("1 + 2(-1)^n", 3)
