"""Laws at a time, and passages, against long finite chains."""

import pickle

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import symchain as sc
from tests.countable.points import at, close
from tests.countable.test_truncations import outcome


@pytest.mark.parametrize(("arrival", "start"), [(1, 2), (2, 4), (3, 0)])
def test_one_server(arrival, start):
    queue = sc.Queue(arrival, 2).numeric(25)
    law, masses = queue.at(1, start), queue.truncated(45).distribution(1, start).tolist()
    assert close(law.pmf(1), masses[1])
    assert close(law.sf(3), sum(masses[4:]))
    assert close(law.moment(2), sum(k**2 * p for k, p in enumerate(masses)))
    assert close(law.pgf("1/2"), sum(p / 2**k for k, p in enumerate(masses)))


def test_one_server_in_symbols():
    formula = sc.Queue("lambda", "mu").at("t", "i").pmf("k")
    assert close(
        at(formula, lam=2, mu=3, t=1, i=2, k=1), sc.Queue(2, 3).numeric(25).truncated(40).distribution(1, 2)[1]
    )
    assert [at(formula, lam=2, mu=3, t=0, i=2, k=k).evalf() for k in (1, 3)] == [0, 0]


@pytest.mark.parametrize("model", [sc.Queue(3, 2, servers=2), sc.BirthDeath("1 + mod(n, 2)", 2, capacity=45)], ids=str)
def test_any_rates_in_numbers(model):
    law = pickle.loads(pickle.dumps(model.numeric(12).at(1, 1)))
    masses = model.numeric(20).truncated(45).distribution(1, 1).tolist()
    assert close(law.pmf(2), masses[2], 11)
    assert close(law.sf(9), sum(masses[10:]), 11)


def test_extinction_by_a_time_stops_at_zero():
    passage = sc.Queue(1, 2, capacity=3).first_passage(0, start=1)
    assert close(sc.Queue(1, 2, capacity=3).extinction_probability(1, by=2), passage.cdf(2))


def test_nobody_waits_without_room():
    assert at(sc.Queue("lambda", "mu", capacity="K").waiting_time().pdf(0), lam=1, mu=2, K=1) == 0


def test_terms_that_fall_and_rise_again():
    law = sc.BirthDeath("sqrt(n + 1)*(9999/10000)^n/30", 1).numeric(10).stationary_distribution()
    assert law.pmf(0) < sympy.Rational(1, 10**1000)


states = st.integers(0, 6)


@settings(max_examples=settings().max_examples // 2)
@given(st.tuples(*[st.sampled_from(["0", "1/2", "2/3", "1"])] * 3), st.sets(states, min_size=1), states, states)
def test_runs_with_several_targets(chances, targets, start, avoid):
    model = sc.SuccessRuns("{} if n < 2 else {} if n == 2 else {} if n < 7 else 0".format(*chances))
    chain, taboo = model.truncated(7), {avoid} - targets
    assert model.hitting_probability(targets, start, taboo) == chain.hitting_probability(targets, start, taboo or None)
    for given_hit in (False, True):
        assert len({outcome(x.mean_hitting_time, targets, start, given_hit) for x in (model, chain)}) == 1
    if start <= max(targets):
        assert model.first_passage(targets, start).cdf(5) == chain.first_passage(targets, start).cdf(5)


@pytest.mark.parametrize(
    "model", [sc.BirthDeath("3 - n", "2n", 3), sc.RandomWalk("1/3", lower=0), sc.SuccessRuns("1/3")]
)
def test_a_law_for_the_start(model):
    start = {0: "1/4", 3: "3/4"}
    law, masses = model.at(2, start), model.truncated(9).distribution(2, start).tolist()
    assert close(law.pmf(2), masses[2])
    assert close(law.sf(1), sum(masses[2:]))
    assert close(law.moment(2), sum(k**2 * p for k, p in enumerate(masses)))
    assert close(law.pgf(3), sum(3**k * p for k, p in enumerate(masses)))


def test_steps_in_the_ratio_of_a_power():
    walk = sc.RandomWalk("(n + 1)^a/(n^a + (n + 1)^a)", lower=0)
    assert at(walk.hitting_probability(0, 1), a=2).equals(1 - 6 / sympy.pi**2)
    assert at(walk.hitting_probability(0, 1), a=1) == 1


def test_the_wait_of_discouraged_arrivals():
    endless, long = (sc.Queue("1/(n + 1)", 1, capacity=top).numeric(25).waiting_time().sf(1) for top in (None, 40))
    assert close(endless, long)


def test_queues_in_which_nobody_waits():
    assert sc.Queue(1, 2, "oo").waiting_time().quantile(1) == 0
    with pytest.raises(sc.NoAnswerError, match="nobody is admitted"):
        sc.Queue("n", 2).mean_wait()
