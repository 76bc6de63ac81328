"""Places where a formula found in general once went wrong: merging rates, edges, and answers used as arguments."""

import itertools
import pickle

import numpy
import pytest
import sympy
from sympy import Rational

import symchain as sc
from tests.oracles import close, expm, power

a, b, n, p, t, w = sympy.symbols("a b n p t w")
LEAK = sc.MarkovChain("[1/2 1/2; 0 1]")
FORK = sc.MarkovChain([[0, p, 1 - p], [0, 0, 1], [0, 1, 0]])
EVEN = FORK.limiting_distribution(0)  # only where p = 1/2


def test_two_coincidences_with_one_formula_each_have_a_case():
    stages = sc.ContinuousChain({0: {1: 1}, 1: {2: 2}, 2: {3: a}, 3: {4: b}})
    done = stages.transition_matrix(t)[0, 4]
    for x, y in itertools.product((1, 2, 3), repeat=2):
        assert close(done.subs({a: x, b: y, t: 1}), expm(stages.subs(a=x, b=y).matrix.to_sympy())[0, 4])


def test_a_derived_chain_with_another_form_on_an_edge_is_refused():
    with pytest.raises(sc.NoAnswerError, match="a = 0"):
        sc.ContinuousChain({0: {1: a}, 1: {0: 1}}, assume="a >= 0").jump_chain()
    star = sc.MarkovChain([[0, p, 1 - p], [1, 0, 0], [1, 0, 0]], assume="p <= 1")
    with pytest.raises(sc.NoAnswerError, match="p = 1"):
        star.reversed()
    assert sc.MarkovChain([[1 - p, p], [1, 0]], assume="p <= 1").reversed().matrix[0, 1] == p


@pytest.mark.parametrize(("rate", "assume"), [("max(a, b)", None), ("a", "b <= a")])
def test_uniformizing_at_the_top_rate_keeps_the_region(rate, assume):
    rates = sc.ContinuousChain({0: {1: a}, 1: {0: b}}, assume=assume)
    steps = rates.uniformized(rate)
    assert steps.assumptions == rates.assumptions
    assert steps.mean_hitting_time(1).subs(a=2, b=2).tolist() == [1, 0]
    with pytest.raises(sc.NoAnswerError):  # it is periodic at a = b
        steps.is_aperiodic()


def test_a_passage_law_does_not_overlook_an_edge():
    with pytest.raises(sc.NoAnswerError):  # 1 at p = 1, and else oo
        sc.MarkovChain([[1 - p, p], [0, 1]], assume="p <= 1").first_passage(1, 0).quantile(1)
    detour = sc.MarkovChain([[0, p, 1 - p], [0, "0.9", "0.1"], [0, 0, 1]], assume="p >= 0").first_passage(2, 0)
    with pytest.raises(sc.NoAnswerError):  # 2 at p = 0, and else oo
        detour.pgf(2)
    assert (detour.subs(p=0).pgf(2), detour.pgf(1)) == (2, 1)


def test_the_distance_in_n_holds_on_an_edge():
    chain = sc.MarkovChain([[0, p, 1 - p], ["1/2", "1/2", 0], ["1/3", 0, "2/3"]], assume="p >= 0")
    found = chain.distance_to_stationarity(n)
    assert close(found.subs({p: 0, n: 3}), chain.subs(p=0).distance_to_stationarity(3))


def test_entropy_where_a_loop_vanishes():
    chain = sc.metropolis_hastings("[0 1/2 1/2; 1/2 0 1/2; 1/2 1/2 0]", [1, w, 2])
    for value in (Rational(1, 2), 1, 2, 3):
        assert close(chain.entropy_rate().subs(w, value), chain.subs(w=value).entropy_rate())


def test_a_starting_vector_brings_its_region():
    earlier = sc.MarkovChain([[1 - p, p], ["1/2", "1/2"]]).stationary_distribution()
    for start in (earlier, sc.Vector({0: p, 1: 1 - p})):
        assert LEAK.mean_hitting_time(0, start) == sympy.oo
        with pytest.raises(sc.ModelError, match="0 < p < 1"):
            LEAK.distribution(1, start).subs(p=-3)
    with pytest.raises(sc.ModelError, match="negative"):
        LEAK.distribution(1, sc.Vector({0: -1 - p**2, 1: 2 + p**2}))


def test_a_vector_keeps_its_condition_as_an_argument():
    with pytest.raises(sc.NoAnswerError, match="only if p = 1/2"):
        FORK.distribution(1, EVEN)
    distance = sc.total_variation(EVEN, [0, 1, 0])
    assert [distance.subs(p, x) for x in (Rational(1, 2), Rational(1, 3))] == [Rational(1, 2), sympy.nan]
    assert EVEN.subs(p="1/2") != EVEN


def test_the_distance_between_numeric_laws_shows_only_right_digits():
    exact = sc.MarkovChain("[.6 .4; .7 .3]")
    chain = exact.numeric(10)
    found = [str(sc.total_variation(chain.distribution(k, 0), chain.stationary_distribution())) for k in (1, 4, 18)]
    assert found == ["0.03636364", "3.636e-5", "0.e-8"]
    rounded = exact.distribution(18, 0).evalf(5), exact.stationary_distribution().evalf(5)
    assert str(sc.total_variation(*rounded)) == "3.6364e-19"
    with pytest.raises(sc.ModelError, match="sums to 5"):
        sc.total_variation(sc.Vector({0: 2, 1: 3}), [0, 1])


def test_an_array_of_terms_that_nearly_cancel():
    early = sc.ContinuousChain({0: {1: 1}, 1: {2: 2}, 2: {3: 3}}).distribution("1e-60", 0)
    assert early.to_numpy().tolist() == pytest.approx([1, 1e-60, 1e-120, 1e-180], rel=1e-14, abs=0)


def test_one_time_written_in_two_ways():
    assert LEAK.probability({n * (n + 1): 1}, {n**2 + n: 1}, start=0) == 1


def hidden():
    return sc.HiddenMarkovModel(LEAK, [{"x": p, "y": 1 - p}, {"x": 1}], 0)


@pytest.mark.parametrize(
    "make",
    [
        lambda: sc.fit("AABAB"),
        lambda: sc.fit("AABABBBA").test(),
        lambda: sc.fit_counts([[a, 1], [2, b]]),
        lambda: sc.fit_generator([(0, "a"), (2, "b"), (3, "a")]),
        lambda: sc.compare_orders("AABABBBA", 1),
        lambda: sc.models.gamblers_ruin(3, p).first_passage(0, 1),
        lambda: sc.models.ehrenfest(2).coupling_time(0, 2),
        lambda: sc.models.ehrenfest(2).reversibility(),
        lambda: sc.models.gridworld("1 . 2").solve(),
        lambda: sc.metropolis_hastings([[0, 1], [1, 0]], [1, w]),
        hidden,
        lambda: hidden().smooth("xy"),
        lambda: hidden().viterbi("yy"),
    ],
)
def test_what_is_made_alike_is_equal(make):
    assert len({make(), make(), pickle.loads(pickle.dumps(make()))}) == 1


def test_what_is_made_otherwise_is_unequal():
    assert sc.fit("AABAB") not in (sc.fit("AABBB"), sc.fit("AABAB", order=0))
    assert LEAK.first_passage(1, 0) != LEAK.first_passage(1, 1)
    assert LEAK.first_passage(1, 0) == sc.MarkovChain("[0 1/2 1/2; 0 1/2 1/2; 0 0 1]").first_passage(2, 0)


@pytest.mark.parametrize("start", [None, 3])
@pytest.mark.parametrize("level", [Rational(1, 4), Rational(1, 10**15)])
def test_a_mixing_time_found_in_floats_is_the_first(start, level):
    chain = sc.MarkovChain.from_rule(0, lambda i: [(j % 27, "1/3") for j in (0, 2 * i, i + 1)])
    time = chain.mixing_time(level, start)
    before, then = (chain.distance_to_stationarity(k, start) for k in (time - 1, time))
    assert before > level >= then
    assert chain.mixing_time(then, start) == time  # a tie, which no float can decide


def test_a_table_of_laws_goes_on_from_the_last():
    chain = sc.MarkovChain("[1/2 1/2 0; 0 1/3 2/3; 1 0 0]")
    for steps, start in ((3, 0), (4, 0), (4, 1), (6, 1), (5, 1), (30, 1), (0, 1)):
        assert chain.distribution(steps, start).to_sympy() == power(chain.matrix.to_sympy(), steps).row(start)


def test_metropolis_with_a_weight_that_may_be_zero():
    for weights in ([1, w], [w, 1]):
        chain = sc.metropolis_hastings("[1/2 1/2; 1/2 1/2]", weights, "w >= 0")
        for value in (0, "1/2", 3):
            assert chain.matrix.subs(w=value) == chain.subs(w=value).matrix
    with pytest.raises(sc.NoAnswerError, match="w = 0"):  # two states of weight 0 accept each other
        sc.metropolis_hastings("[0 1/2 1/2; 1/2 0 1/2; 1/2 1/2 0]", [w, w**2, 1], "w >= 0")


def test_learning_from_what_an_edge_makes_impossible_is_refused():
    coin = sc.HiddenMarkovModel([[1]], [{"H": p, "T": 1 - p}], 0, "p <= 1")
    assert coin.baum_welch("HH").emissions.tolist() == [[1, 0]]
    with pytest.raises(sc.NoAnswerError, match="p = 1"):
        coin.baum_welch("HT")


BELOW, ZERO, ABOVE = sympy.Interval.open(-sympy.oo, 0), sympy.FiniteSet(0), sympy.Interval.open(0, sympy.oo)


@pytest.mark.parametrize(
    ("waiting", "going", "expected"),
    [
        (a, -1, [(BELOW, "go"), (ZERO, "wait")]),
        (0, a, [(BELOW | ZERO, "wait"), (ZERO | ABOVE, "go")]),
        (a**2, -1, [(ZERO, "wait")]),
        (-(a**2), -1, [(BELOW, "go"), (ZERO, "wait"), (ABOVE, "go")]),
        (-(a**2), 1, [(sympy.Reals, "go")]),
    ],
)
def test_a_policy_that_is_best_at_one_point_only(waiting, going, expected):
    process = sc.MDP({0: {"wait": {0: 1}, "go": {1: 1}}}, {0: {"wait": waiting, "go": going}}, 1)
    assert [(span, policy[0]) for span, policy in process.policy_regions(a)] == expected


def test_a_state_that_is_a_symbol_is_not_substituted():
    chain = sc.MarkovChain([[1 - a, a], [b, 1 - b]], states=[a, b])
    assert chain.split(a, [n, t]).subs(a="1/2") == chain.subs(a="1/2").split(a, [n, t])


def test_results_reverse_by_position_and_map_to_plain_numbers():
    chain = sc.MarkovChain("[.5 .5; .2 .8]", states=[1, 0])
    law = chain.stationary_distribution()
    assert list(reversed(law)) == [Rational(5, 7), Rational(2, 7)]
    assert next(reversed(chain.matrix)) == chain.matrix.row(0)
    assert law.map(lambda x: 1).select(0).evalf(2).text().split() == ["0", "1.0"]


@pytest.mark.parametrize(
    "ask",
    [
        lambda: LEAK.long_run_average(lambda x, y: 1),
        lambda: LEAK.lump(lambda x, y: 1),
        lambda: LEAK.coupling_time(0, 1, joint=5),
        lambda: sc.MDP({0: {"go": {0: 1}}}, 1, "1/2").evaluate(lambda: 1),
    ],
)
def test_a_function_of_other_arguments_is_refused(ask):
    with pytest.raises(sc.ModelError, match="function"):
        ask()


def test_no_time_gathers_nothing():
    assert sc.ContinuousChain({0: {1: 1}, 1: {0: 1, 2: p}}).expected_reward([a, 2, 1], start=1, steps=0) == 0


@pytest.mark.parametrize("value", [Rational(1, 3), Rational(3, 4)])
def test_the_first_steps_where_a_pair_of_eigenvalues_meets_at_zero(value):
    chain = sc.MarkovChain([[0, p, 0, 1 - p], ["3/4", 0, "1/4", 0], [0, "1/3", 0, "2/3"], [p, 0, 1 - p, 0]])
    there, powers, distance = chain.subs(p=value), chain.transition_matrix(n), chain.distance_to_stationarity(n, 0)
    for steps in range(4):
        assert powers.subs(p=value, n=steps).to_sympy() == power(there.matrix.to_sympy(), steps)
        assert distance.subs({p: value, n: steps}) == there.distance_to_stationarity(steps, 0)


def test_a_distance_in_which_alternation_does_not_show():
    oz = sc.MarkovChain("[1/2 1/4 1/4; 1/2 0 1/2; 1/4 1/4 1/2]")
    assert sc.pretty(oz.distance_to_stationarity(n)) == "4/5·(1/4)ⁿ"
    assert [oz.distance_to_stationarity(k) for k in (1, 2)] == [Rational(1, 5), Rational(1, 20)]


@pytest.mark.parametrize("chain", [FORK, LEAK, LEAK.numeric(5), sc.ContinuousChain([[0]])])
def test_the_array_of_a_matrix_has_its_zeros(chain):
    kind = object if chain.parameters else float
    assert chain.matrix.to_numpy().dtype == kind
    assert chain.matrix.to_numpy().tolist() == numpy.array(chain.matrix.tolist(), dtype=kind).tolist()


def test_a_numeric_horizon_needs_no_exact_values():
    process = sc.MDP({0: {"go": {0: 1}}}, 1, "0.999999999999")
    assert close(
        process.numeric(20).evaluate({}, 20_000)[0], (1 - sympy.Float("0.999999999999", 50) ** 20_000) * 10**12, 18
    )


def test_an_exponential_that_would_take_hours_is_refused():
    with pytest.raises(sc.LimitError, match="exponential_work"):
        sc.ContinuousChain({i: {i + 1: 1} for i in range(3000)}).numeric(5).distribution(10**6, 0)


def test_a_repeated_irrational_eigenvalue_is_written_out():
    chain = sc.MarkovChain([[0, 1, 0], [0, "1/2", "1/2"], ["p", 0, "1 - p"]]).subs(p="(3 - 2 sqrt(2))/2")
    entry = chain.transition_matrix("n")[0, 0]
    assert "Σ" not in sc.pretty(entry)
    (steps,) = entry.free_symbols
    for k in range(5):
        assert sympy.expand(entry.subs(steps, k) - (chain.matrix.to_sympy() ** k)[0, 0]) == 0


def test_a_worst_distance_whose_cases_cannot_be_solved_for():
    rows = "[2 1 1 0 0 0; 0 3 0 1 0 0; 0 0 2 1 1 0; 0 0 0 3 0 1; 0 0 1 0 2 1; 0 0 0 1 0 3]"
    chain = sc.MarkovChain(rows, normalize=True)
    formula = chain.distance_to_stationarity("n")
    (steps,) = formula.free_symbols
    assert [formula.subs(steps, k) for k in range(4)] == [chain.distance_to_stationarity(k) for k in range(4)]
