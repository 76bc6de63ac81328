"""Regions, edges and entries that are not rational functions."""

import pickle

import pytest
import sympy
from sympy import Rational

import symchain as sc

p, q = sympy.symbols("p q")
FROG = [["1-p", "p"], ["q", "1-q"]]
QUEUE = [["1-p", "p", 0], ["q", "1-p-q", "p"], [0, "q", "1-q"]]


def test_the_region_is_inferred_and_narrowed():
    assert sc.pretty(sc.MarkovChain(QUEUE).assumptions) == "p > 0 and p + q < 1 and q > 0"
    assert sc.pretty(sc.models.gamblers_ruin(3, "p", assume="p < 1/2").assumptions) == "0 < p < 1/2"
    assert sc.MarkovChain([[1]]).assumptions is sympy.true


def test_an_equation_applies_before_entries_are_taken_as_positive():
    chain = sc.MarkovChain(QUEUE, assume="p + q = 1")
    assert chain.matrix[1, 1] == 0
    assert sc.MarkovChain(FROG, assume="p = 0").absorbing_states() == [0]


def test_answers_keep_q_where_that_is_shorter():
    bold = sc.MarkovChain.from_rule(
        1, lambda x: {x: 1} if x in (0, 5) else {min(2 * x, 5): "p", max(2 * x - 5, 0): "q"}, assume="p + q = 1"
    )
    assert bold.fundamental_matrix()[1, 1] == 1 / (1 - p**2 * q**2)
    assert bold.subs(q="1/3").hitting_probability(5, 1) == bold.hitting_probability(5, 1).subs(
        {p: Rational(2, 3), q: Rational(1, 3)}
    )


def test_on_an_admitted_edge_an_answer_is_right_or_refused():
    frog = sc.MarkovChain(FROG, assume="p <= 1, q <= 1")
    assert frog.stationary_distribution().subs(p=1, q=1).tolist() == [Rational(1, 2)] * 2
    for question in (frog.period, frog.limiting_distribution, frog.reversed().is_regular):
        with pytest.raises(sc.NoAnswerError, match="subs"):
            question()
    ruin = sc.models.gamblers_ruin(3, "p", assume="0 <= p <= 1")
    assert ruin.hitting_probability(3).subs(p=0).tolist() == [0, 0, 0, 1]
    for question in (ruin.communicating_classes, lambda: ruin.mean_hitting_time(0, 1)):
        with pytest.raises(sc.NoAnswerError, match="subs"):
            question()
    assert sc.MarkovChain(QUEUE, assume="p + q <= 1").is_aperiodic()


def test_subs_builds_anew_even_for_a_derived_chain():
    stopped = sc.MarkovChain(QUEUE).make_absorbing(2)
    assert stopped.assumptions == sc.MarkovChain(QUEUE).assumptions
    assert stopped.subs(p=0).absorbing_states() == [0, 2]
    assert pickle.loads(pickle.dumps(stopped)) == stopped
    assert not sc.MarkovChain.from_graph([(0, 1, "w"), (1, 2), (0, 0)]).subs(w=0).is_irreducible()
    with pytest.raises(sc.ModelError, match="p < 1/2"):
        sc.MarkovChain(FROG, assume="p < 1/2").subs(p="3/4")
    with pytest.raises(sc.ModelError, match="negative"):
        sc.MarkovChain(FROG).subs(p=2)


@pytest.mark.parametrize(
    ("a", "b", "point"),
    [
        ("exp(-beta)", "exp(-2 beta)", {"beta": "1/2"}),
        ("sqrt(2)/2", "sqrt(3)/2", {}),
        ("1/sqrt(2)", "2^(1/3)/2", {}),
        ("Min(1, w)/2", "Min(1, 1/w)/2", {"w": 3}),
        ("cos(t)^2", "sin(t)^2", {"t": 1}),
        ("sqrt(p)", "p^k", {"p": "1/4", "k": 2}),
        ("1/e", "1/pi", {}),
    ],
)
def test_entries_beyond_rational_functions(a, b, point):
    chain = sc.MarkovChain([[0, a, f"1 - {a}"], [b, 0, f"1 - {b}"], [f"({a})/2", "1/2", f"(1 - {a})/2"]])
    law, P = (result.subs(point).to_sympy().evalf(40) for result in (chain.stationary_distribution(), chain.matrix))
    assert (law * P - law).norm() < 1e-35
    assert abs(sum(law) - 1) < 1e-35
    assert (chain.subs(point).stationary_distribution().to_sympy().evalf(40) - law).norm() < 1e-35


def test_zero_is_found_whatever_its_shape():
    chain = sc.MarkovChain([["cos(t)^2 + sin(t)^2", "(1 + sqrt(2))^2 - 3 - sqrt(8)"], ["a/(a+b)", "b/(a+b)"]])
    assert chain.absorbing_states() == [0]
    metropolis = sc.MarkovChain(
        [["1 - Min(1, w)/2", "Min(1, w)/2"], ["Min(1, 1/w)/2", "1 - Min(1, 1/w)/2"]], assume="w > 0"
    )
    assert metropolis.stationary_distribution().subs(w=4)[1] == Rational(4, 5)


def test_conditions_as_answers():
    assert sc.MarkovChain(FROG).is_doubly_stochastic() == sympy.Eq(p, q)
    triangle = [[0, "p", "1-p"], ["1-p", 0, "p"], ["p", "1-p", 0]]
    assert sc.MarkovChain(triangle).reversibility().law.condition == sympy.Eq(p, Rational(1, 2))
    assert sc.MarkovChain(triangle, assume="p < 1/2").is_reversible() is False
    limit = sc.MarkovChain([[0, "p", "1-p"], [0, 0, 1], [0, 1, 0]]).limiting_distribution(0)
    assert limit.condition == sympy.Eq(p, Rational(1, 2))
    assert limit.subs(p="1/2").tolist() == [0, Rational(1, 2), Rational(1, 2)]
    with pytest.raises(sc.NoAnswerError):
        limit.subs(p="1/3")


def test_arguments_may_bring_parameters():
    a, c = sympy.symbols("a c")
    chain = sc.MarkovChain([["1/2", "1/2"], [0, 1]])
    assert chain.mean_absorption_time({0: "a", 1: "1 - a"}) == 2 * a
    assert chain.expected_reward(["c", 0], start=["a", "1 - a"]) == 2 * a * c
    assert chain.expected_reward([0, -1], start=0) == -sympy.oo
    with pytest.raises(sc.NoAnswerError, match="sign"):
        chain.expected_reward([0, "c"], start=0)
    with pytest.raises(sc.NoAnswerError, match="never settle"):
        sc.MarkovChain([[0, 1], [1, 0]]).expected_reward([1, -1], start=0)


def test_solve_for():
    frog = sc.MarkovChain(FROG)
    assert frog.solve_for("p", stationary=["2/3", "1/3"]) == [q / 2]
    (steep,) = frog.solve_for("p", stationary=["1/5", "4/5"])
    assert [steep.subs(q, x) for x in (Rational(1, 8), Rational(1, 2))] == [Rational(1, 2), sympy.nan]
    assert frog.subs(q="1/2").solve_for(p, stationary={0: "1/4"}) == []
    hump = sc.MarkovChain([["1 - p(1-p)", "p(1-p)"], ["1/8", "7/8"]])
    assert hump.solve_for("p", [0.5, 0.5]) == [Rational(1, 2) - sympy.sqrt(2) / 4, Rational(1, 2) + sympy.sqrt(2) / 4]
    line = sc.MarkovChain([["1-p", "p", 0], ["1/4", "1/2", "1/4"], [0, "q", "1-q"]])
    assert line.solve_for("q", ["1/4", "1/4", "1/2"]) == [Rational(1, 8)]
    with pytest.raises(sc.NoAnswerError, match="every value"):
        frog.subs(q="p").solve_for("p", [0.5, 0.5])


def test_a_factor_that_only_a_surd_reveals_is_cancelled():
    a, root = sympy.Symbol("a"), sympy.sqrt(2)
    assert sc.ContinuousChain({0: {1: a * root + 2}, 1: {0: a + root}}).stationary_distribution()[0] == root - 1
    assert sc.ContinuousChain({0: {1: a**2 - 2}, 1: {0: a + root}}).stationary_distribution()[0] == 1 / (1 + a - root)


def test_one_state_has_a_limit_exactly_where_its_own_class_is_entered_evenly():
    chain = sc.MarkovChain({0: {1: "p/2", 2: "(1 - p)/2", 3: "1/2"}, 1: {2: 1}, 2: {1: 1}, 3: {3: 1}})
    half, p = sympy.Rational(1, 2), sympy.Symbol("p")
    assert [chain.limiting_probability(state, 0) for state in (0, 3)] == [0, half]
    assert [chain.limiting_probability(1, 0).subs(p, value) for value in (half, half / 2)] == [half / 2, sympy.nan]
    assert chain.limiting_probability(1, 3) == 0
    assert abs(chain.subs(p="1/2").numeric(5).limiting_probability(2, 0) - half / 2) < 1e-5
    with pytest.raises(sc.NoAnswerError, match="period 2"):
        chain.subs(p="1/3").limiting_probability(1, 0)
