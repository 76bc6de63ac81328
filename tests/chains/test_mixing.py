import mpmath
import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sympy import Rational, eye

import symchain as sc
from tests.oracles import DIGITS, close, expm, power
from tests.strategies import POINTS, awkward_matrices, matrices, p, q

n, t, x = sympy.symbols("n t x")
FROG = sc.MarkovChain([["1-p", "p"], ["q", "1-q"]])


def other_eigenvalues(M, limit):
    distinct = sympy.Poly(sympy.cancel(M.charpoly(x).as_expr() / (x - limit)), x).sqf_part()
    with mpmath.workdps(DIGITS + 10):
        return distinct.nroots(DIGITS + 5, maxsteps=500) if distinct.degree() > 0 else []


def worst_distance(power_of_chain, law):
    rows = power_of_chain.tolist()
    return max(sum(abs(a - b) for a, b in zip(row, law)) / 2 for row in rows)


@given(matrices() | awkward_matrices() | matrices(symbolic=True, most=4), st.sampled_from(POINTS))
def test_eigenvalues_and_the_gap(P, point):
    there = P.xreplace(point)
    discrete, continuous = sc.MarkovChain(P), sc.ContinuousChain(P - eye(P.rows))
    assert sympy.cancel(discrete.characteristic_polynomial() - P.charpoly(x).as_expr()) == 0
    values = [(value.xreplace(point).evalf(DIGITS), count) for value, count in discrete.eigenvalues().items()]
    for k in range(P.rows + 1):
        assert close(
            sympy.expand(sum(count * value**k if k else count for value, count in values)), power(there, k).trace()
        )
    others = other_eigenvalues(there, 1)
    assert close(discrete.spectral_gap().xreplace(point).evalf(DIGITS), 1 - max(map(abs, others), default=0))
    if others:
        assert close(continuous.spectral_gap().xreplace(point).evalf(DIGITS), 1 - max(map(sympy.re, others)))


@given(matrices(most=4) | awkward_matrices())
def test_distances_mixing_times_and_bounds(P):
    chain = sc.MarkovChain(P)
    assume(len(chain.recurrent_classes()) == 1)
    law, formula = chain.stationary_distribution(), chain.distance_to_stationarity("n")
    distances = [worst_distance(power(P, step), law) for step in range(6)]
    assert [chain.distance_to_stationarity(step) for step in range(6)] == distances
    assert close([formula.subs(n, step).evalf(DIGITS) for step in range(6)], distances)
    assert sc.total_variation(chain.distribution(2, 0), law) == chain.distance_to_stationarity(2, 0)
    assert chain.distance_to_stationarity(3, 0) <= chain.coupling_bound(3, 0)
    assert distances[3] <= chain.coupling_bound(3)
    if chain.is_reversible():
        assert distances[3] <= chain.spectral_bound(3).evalf()
    if len(chain.cyclic_classes()) > 1:
        with pytest.raises(sc.NoAnswerError, match="periodic"):
            chain.mixing_time("1/4")
        return
    for level in {Rational(1, 100), distances[2]} - {0}:
        steps = chain.mixing_time(level)
        assert worst_distance(power(P, steps), law) <= level
        assert steps == 0 or worst_distance(power(P, steps - 1), law) > level


@settings(max_examples=settings().max_examples // 3)
@given(matrices(irreducible=True, most=4))
def test_continuous_distances_and_mixing_times(P):
    assume(P.rows > 1)
    Q = P - eye(P.rows)
    chain = sc.ContinuousChain(Q)
    law = chain.stationary_distribution()
    for found in (chain.distance_to_stationarity(2), chain.distance_to_stationarity("t").subs(t, 2)):
        assert close(found.evalf(DIGITS), worst_distance(expm(2 * Q), law))
    time = chain.numeric(DIGITS).mixing_time("1/10")
    assert close(worst_distance(expm(Q * Rational(time)), law), Rational(1, 10))


def test_two_states_in_closed_form():
    assert FROG.distance_to_stationarity("n", 0) == p * sympy.Abs(1 - p - q, evaluate=False) ** n / (p + q)
    assert sc.MarkovChain(FROG.matrix, assume="p + q < 1").spectral_gap() == p + q
    formula = FROG.mixing_time("epsilon")
    for values in ({"p": "1/10", "q": "1/5"}, {"p": "1/2", "q": "1/2"}, {"p": "9/10", "q": "4/5"}):
        for level in ("1/100", "3/5", "9/10"):
            point = {sympy.Symbol(name): Rational(value) for name, value in (values | {"epsilon": level}).items()}
            assert formula.subs(point) == FROG.subs(values).mixing_time(level)


def test_a_slow_chain_needs_no_huge_powers():
    assert FROG.subs(p="1e-15", q="1e-15").mixing_time("1/4") == 346573590279973


def test_a_joint_rule():
    def step(i, up):
        return min(i + 1, 3) if up else max(i - 1, 0)

    walk = sc.MarkovChain.from_rule(0, lambda i: [(step(i, True), "1/2"), (step(i, False), "1/2")])

    def together(x, y):
        return [((step(x, up), step(y, up)), "1/2") for up in (True, False)]

    # The two meet once the range of a simple walk spans all four states, which takes 1 + 2 + 3 steps on average.
    assert walk.coupling_time(0, 3, together).mean() == 6
    assert walk.distance_to_stationarity(5) <= walk.coupling_bound(5, joint=together) < walk.coupling_bound(5)
    assert walk.coupling_time({0: "1/2", 3: "1/2"}, 3).mean() == walk.mean_meeting_time(0, 3) / 2
    with pytest.raises(sc.ModelError, match="no coupling"):
        walk.coupling_time(0, 3, lambda x, y: {(step(x, True), step(y, False)): 1})


def test_total_variation():
    assert sc.total_variation({"a": 1}, {"a": "1/4", "b": "3/4"}) == Rational(3, 4)
    assert sc.total_variation(["p", "1 - p"], ["q", "1 - q"]).subs({p: Rational(1, 3), q: 1}) == Rational(2, 3)
    assert sc.total_variation(
        FROG.distribution("n", 0), FROG.stationary_distribution()
    ) == FROG.distance_to_stationarity("n", 0)
    with pytest.raises(sc.ModelError, match="sums to"):
        sc.total_variation([0.5, 0.4], [1, 0])


def test_the_spectral_bound_needs_reversibility():
    with pytest.raises(sc.NoAnswerError, match="cannot be undone"):
        sc.MarkovChain([[0, 1, 0], [0, 0, 1], ["1/2", "1/2", 0]]).spectral_bound(3)


def test_with_one_absorbing_state_the_distance_is_the_chance_of_not_being_there():
    stages = sc.ContinuousChain({0: {1: "a"}, 1: {2: "b"}})
    assert stages.distance_to_stationarity("t", 0) == stages.first_passage(2, 0).sf("t")


def test_a_tiny_epsilon_is_reached_with_irrational_entries():
    chain = sc.MarkovChain([[1, 0], ["sqrt(2)/2", "1 - sqrt(2)/2"]])
    steps = sympy.log(10) * 400 / -sympy.log(1 - sympy.sqrt(2) / 2)
    assert chain.mixing_time("1e-400") == sympy.ceiling(steps)


def test_a_symbolic_start_at_the_limit_of_a_periodic_chain_is_refused():
    chain = sc.MarkovChain([[0, 0, 1], [0, 0, 1], ["1/2", "1/2", 0]])
    with pytest.raises(sc.NoAnswerError, match="falls only to 1/2"):
        chain.mixing_time("1/2", ["a", "1 - a", 0])
