"""Across all models: a formula, evaluated at a point, is what the model built at that point answers.

The points are those where cases meet (p = 1/2, equal rates, ρ = 1, mean offspring 1, n = 0, t = 0), and some between.
"""

import inspect
import itertools
import pickle
from collections.abc import Mapping

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import symchain as sc
from symchain.algebra.decimals import decimal

R = sympy.Rational
TIMES = {"n": [0, 1, 2, 5], "k": [1, 3], "t": [0, R(3, 4)], "u": [R(1, 2), 2]}
HALVES = ["1/2", "1/3", "3/4"]
RATES = [(1, 1), (1, 2), (2, 1), ("3/2", 5)]


def hidden(p):
    chain = sc.MarkovChain([[1 - p, p], ["1/4", "3/4"]], states="ab")
    return sc.HiddenMarkovModel(chain, {"a": {"x": p, "y": 1 - p}, "b": {"x": "1/2", "y": "1/2"}}, [p, 1 - p])


def decisions(p):
    moves = {0: {"go": {1: p, 0: 1 - p}, "stop": {2: 1}}, 1: {"go": {0: "1/2", 2: "1/2"}}}
    return sc.MDP(moves, {0: {"go": 1, "stop": 2}, 1: {"go": -1}}, "9/10")


# For each model: how to build it, points inside its region, points outside, and questions.
MODELS = {
    "two states": (
        lambda p, q: sc.MarkovChain([[1 - p, p], [q, 1 - q]]),
        [("1/2", "1/2"), ("1/3", "2/3"), ("3/4", "2/3"), ("1/5", "1/5")],
        [(0, "1/2"), (1, 1), (0, 0), (2, "1/2")],
        [
            lambda m: m.limiting_matrix(),
            lambda m: m.stationary_distribution(),
            lambda m: m.spectral_gap(),
            lambda m: m.asymptotic_variance([1, 0]),
            lambda m: m.first_passage(1, 0),
            lambda m: m.coupling_time(0, 1),
            lambda m, n: m.transition_matrix(n),
            lambda m, n: m.distance_to_stationarity(n),
        ],
    ),
    "triangle": (
        lambda p: sc.MarkovChain([[0, p, 1 - p], [1 - p, 0, p], [p, 1 - p, 0]]),
        HALVES,
        [0, 1],
        [
            lambda m: m.is_reversible(),
            lambda m: m.mean_first_passage_times(),
            lambda m: m.mean_cover_time(0),
            lambda m: m.first_passage(2, 0),
            lambda m, n: m.distribution(n, 0),
        ],
    ),
    "ruin": (
        lambda p: sc.models.gamblers_ruin(4, p),
        HALVES,
        [0, 1],
        [
            lambda m: m.expected_visits(),
            lambda m: m.mean_hitting_time(4, 1, given_hit=True),
            lambda m: m.first_passage(4, 2),
            lambda m, n: m.distribution(n, 2),
        ],
    ),
    "stages": (
        lambda a, b: sc.ContinuousChain({0: {1: a}, 1: {2: b}}),
        RATES,
        [(0, 1), (1, 0), (-1, 1)],
        [
            lambda m: m.first_passage(2, 0),
            lambda m: m.absorption_probabilities(),
            lambda m, t: m.transition_matrix(t),
            lambda m, t: m.expected_reward([1, 2, 0], start=0, steps=t),
        ],
    ),
    "linear growth": (
        lambda a, b: sc.BirthDeath(a * sympy.Symbol("n"), b * sympy.Symbol("n")),
        RATES,
        [(0, 1), (1, 0)],
        [
            lambda m, k: m.extinction_probability(k),
            lambda m: m.mean_hitting_time(0, 1),
            lambda m, t: m.at(t, 1),
        ],
    ),
    "immigration": (
        lambda a, b: sc.BirthDeath(a * sympy.Symbol("n") + 1, b * sympy.Symbol("n")),
        RATES,
        [(0, 1)],
        [lambda m: m.classify(), lambda m: m.stationary_distribution(), lambda m, t: m.at(t, 0)],
    ),
    "two servers": (
        lambda a, b: sc.Queue(a, b, servers=2),
        [*RATES, (3, 1)],
        [(0, 1), (1, 0)],
        [
            lambda m: m.classify(),
            lambda m: m.stationary_distribution(),
            lambda m: m.mean_wait(),
            lambda m: m.waiting_probability(),
            lambda m: m.time_in_system(),
        ],
    ),
    "finite room": (
        lambda a, b, K: sc.Queue(a, b, capacity=K),
        [(1, 1, 3), (1, 2, 1), (2, 1, 4)],
        [(0, 1, 2), (1, 2, "1/2")],
        [
            lambda m: m.stationary_distribution(),
            lambda m: m.blocking_probability(),
            lambda m: m.mean_number(),
            lambda m: m.mean_wait(),
        ],
    ),
    "walk": (
        lambda p: sc.RandomWalk(p),
        HALVES,
        [0, 1],
        [
            lambda m: m.classify(),
            lambda m: m.return_probability(0),
            lambda m: m.first_passage(1, 0),
            lambda m, k: m.hitting_probability(0, k),
            lambda m, k: m.mean_hitting_time(0, k),
            lambda m, k: m.hitting_probability(4, k, avoid=0),
            lambda m, k: m.mean_hitting_time({0, 4}, k),
            lambda m, n: m.at(n, 0),
        ],
    ),
    "barrier": (
        lambda p: sc.RandomWalk(p, lower=0),
        HALVES,
        [0, 1],
        [lambda m: m.stationary_distribution(), lambda m, k: m.mean_hitting_time(k, 0)],
    ),
    "runs": (
        lambda p: sc.SuccessRuns(p),
        HALVES,
        [0, 1],
        [lambda m: m.stationary_distribution(), lambda m, n: m.mean_return_time(n)],
    ),
    "binary branching": (
        lambda p: sc.BranchingProcess([1 - p, 0, p]),
        HALVES,
        [0, 1],
        [
            lambda m: m.classify(),
            lambda m: m.total_progeny(),
            lambda m: m.generation(2),
            lambda m, k: m.extinction_probability(k),
            lambda m, n: m.variance(n),
        ],
    ),
    "geometric branching": (
        lambda p: sc.BranchingProcess(pgf=(1 - p) / (1 - p * sympy.Symbol("s"))),
        HALVES,
        [0],
        [lambda m, n: m.extinction_probability(by=n), lambda m, n: m.generation(n), lambda m, n: m.pgf("1/3", n)],
    ),
    "poisson": (
        lambda a: sc.PoissonProcess(a),
        [1, "5/2"],
        [0, -1],
        [
            lambda m, t: m.count(0, t),
            lambda m, k: m.arrival_time(k),
            lambda m, t, u: m.covariance(t, u),
            lambda m, u: m.probability({(0, u): 1}, given={(0, 1): 2}),
            lambda m, k: m.race(sc.PoissonProcess(1), k, 2),
            lambda m, t: m.compound({1: "1/2", 2: "1/2"}).at(t),
        ],
    ),
    "clocks": (
        lambda a, b: sc.ExponentialClocks([a, b]),
        RATES,
        [(0, 1)],
        [lambda m: m.sum(), lambda m: m.maximum(), lambda m: m.winner()],
    ),
    "brownian": (
        lambda a, b: sc.BrownianMotion(drift=a, variance=b),
        [(0, 1), (1, 2), ("-1/2", 1)],
        [(1, 0), (1, -1)],
        [
            lambda m: m.first_passage(1),
            lambda m, u: m.hitting_probability(u),
            lambda m, u: m.hitting_probability(u, avoid=-1),
            lambda m, u: m.mean_hitting_time({-1, u}),
            lambda m, u: m.at(u, given={1: 2}),
            lambda m, u: m.maximum(u).cdf(1),
            lambda m, t, u: m.integrated().covariance(t, u),
            lambda m, t, u: m.geometric().covariance(t, u),
        ],
    ),
    "hidden": (
        hidden,
        HALVES,
        [0, 1],
        [lambda m: m.likelihood("xyx"), lambda m: m.smooth("xyx")[0], lambda m: m.long_run_emissions()],
    ),
    "decisions": (decisions, HALVES, [0, 1], [lambda m: m.evaluate({0: "go", 1: "go"})]),
    "metropolis": (
        lambda w: sc.metropolis_hastings(sc.MarkovChain("[0 1/2 1/2; 1/2 0 1/2; 1/2 1/2 0]"), {0: 1, 1: w, 2: 2}),
        [1, 2, "3/2", 5],
        [0],
        [lambda m: m.matrix, lambda m: m.mean_hitting_time(2), lambda m: m.stationary_distribution()],
    ),
}
CASES = [pytest.param(name, ask, id=f"{name} {k}") for name, row in MODELS.items() for k, ask in enumerate(row[3])]
REFUSED = object()


def attempt(ask, *arguments, errors=sc.NoAnswerError):
    try:
        return ask(*arguments)
    except errors:
        return REFUSED


def numbers(answer):
    """What an answer of any kind is compared by."""
    if isinstance(answer, sc.Distribution):
        density = answer.pmf if answer.discrete else answer.pdf
        asked = [(density, 3), (answer.cdf, 0), (answer.sf, 2), (answer.mean,), (answer.variance,)]
        return [attempt(*question) for question in asked]
    if isinstance(answer, Mapping):
        kinds = ("positive recurrent", "null recurrent", "transient", "subcritical", "critical", "supercritical")
        return [answer.get(kind, False) for kind in kinds]
    return list(answer.to_sympy()) if isinstance(answer, sc.Vector | sc.Matrix) else [answer]


def same(found, expected):
    if expected is REFUSED or found is REFUSED:  # a formula has `nan` where there is no answer, and `oo` for a mean
        return found in (REFUSED, sympy.nan, sympy.oo) and expected in (REFUSED, sympy.nan)
    found, expected = sympy.sympify(found), sympy.sympify(expected)
    if found == expected or not all(isinstance(x, sympy.Expr) and x.is_finite is not False for x in (found, expected)):
        return found == expected
    shifted = [decimal(x + 1000, 25) if not x.has(sympy.Float) else x + 1000 for x in (found, expected)]
    return abs(shifted[0] - shifted[1]) < 1e-13


def assert_same(found, expected, where):
    expected = [REFUSED] * len(found) if expected is REFUSED else numbers(expected)
    assert len(found) == len(expected), where
    assert all(map(same, found, expected)), (where, found, expected)


def at_points(names, points):
    return [dict(zip(names, map(R, point if isinstance(point, tuple) else [point]))) for point in points]


def formulas(name, ask, **kind):
    make = MODELS[name][0]
    parameters, times = (list(inspect.signature(f).parameters) for f in (make, ask))
    symbols = {x: sympy.Symbol(x, **kind) for x in (*parameters, *times[1:])}
    model = make(*(symbols[x] for x in parameters))
    return make, model, ask(model, *(symbols[x] for x in times[1:])), symbols, parameters, times[1:]


def substituted(values, symbols, point):
    given = {symbols[x]: value for x, value in point.items()}
    return [x if x is REFUSED else sympy.sympify(x).subs(given) for x in values]


@pytest.mark.parametrize(("name", "ask"), CASES)
def test_a_formula_agrees_with_the_model_at_each_point(name, ask):
    make, model, answer, symbols, parameters, times = formulas(name, ask)
    values = numbers(pickle.loads(pickle.dumps(answer)))
    for point in at_points(parameters, MODELS[name][1]):
        there = make(*point.values())
        for moment in at_points(times, itertools.product(*map(TIMES.get, times))):
            expected, whole = attempt(ask, there, *moment.values()), point | moment
            if hasattr(answer, "condition"):
                if (specific := attempt(answer.subs, whole)) is REFUSED:
                    assert expected is REFUSED, whole
                    continue
                assert_same(numbers(specific), expected, ("subs", whole))
            assert_same(substituted(values, symbols, whole), expected, whole)
        if expected is not REFUSED:
            assert_same(numbers(ask(model.subs(point).numeric(18), *moment.values())), expected, ("numeric", whole))


@pytest.mark.parametrize(("name", "ask"), CASES)
def test_symbols_with_assumptions_of_their_own_change_nothing(name, ask):
    make, _, answer, symbols, parameters, times = formulas(name, ask, real=True)
    point = at_points(parameters, MODELS[name][1])[-1]
    moment = {x: R(TIMES[x][-1]) for x in times}
    if (expected := attempt(ask, make(*point.values()), *moment.values())) is REFUSED:
        point = at_points(parameters, MODELS[name][1])[1]
        expected = ask(make(*point.values()), *moment.values())
    assert_same(substituted(numbers(answer), symbols, point | moment), expected, point)


@pytest.mark.parametrize("name", MODELS)
def test_outside_the_region_a_result_is_right_or_refused(name):
    tried = 0
    for ask in MODELS[name][3]:
        make, _, answer, _, parameters, times = formulas(name, ask)
        moment = {x: R(TIMES[x][-1]) for x in times}
        for point in at_points(parameters, MODELS[name][2]) if hasattr(answer, "condition") else ():
            tried += 1
            if (found := attempt(answer.subs, point | moment, errors=sc.SymchainError)) is not REFUSED:
                assert_same(numbers(found), ask(make(*point.values()), *moment.values()), point)
    assert tried


def by_label(answer, rename):
    """An answer with its labels mapped, in a form that does not depend on their order."""

    def label(x):
        return frozenset(map(rename, x)) if isinstance(x, frozenset) else rename(x)

    if isinstance(answer, sc.MarkovChain | sc.ContinuousChain):
        answer = answer.matrix
    if isinstance(answer, sc.Matrix):
        return {(label(i), label(j)): answer[i, j] for i in answer.rows for j in answer.columns}
    if isinstance(answer, sc.Vector):
        return {label(i): value for i, value in answer.items()}
    return set(map(label, answer)) if isinstance(answer, list) else answer


@given(st.data(), st.sampled_from([sc.MarkovChain, sc.ContinuousChain]), st.integers(2, 5))
def test_relabelling_and_reordering_change_nothing_but_names(data, kind, size):
    weights = st.lists(st.sampled_from([0, 0, 1, 2, "p"]), min_size=size, max_size=size).filter(any)
    rows = data.draw(st.lists(weights, min_size=size, max_size=size))
    names = data.draw(st.permutations([1, 0, "a", (0, 1), ""]))[:size]  # among them, numbers that are not positions
    order = data.draw(st.permutations(range(size)))
    plain = kind(rows, normalize=True)
    entries = [[plain.matrix[i, j] for j in order] for i in order]
    other = kind(entries, states=[names[i] for i in order], assume=plain.assumptions)
    questions = [
        lambda chain, at: chain.communicating_classes(),
        lambda chain, at: chain.stationary_distribution(),
        lambda chain, at: chain.limiting_distribution(at(0)),
        lambda chain, at: chain.time_average_matrix(),
        lambda chain, at: chain.absorption_probabilities(),
        lambda chain, at: chain.expected_visits(),
        lambda chain, at: chain.hitting_probability(at(1), avoid=at(0)),
        lambda chain, at: chain.mean_hitting_time({at(0), at(size - 1)}),
        lambda chain, at: chain.mean_first_passage_times(),
        lambda chain, at: chain.first_passage(at(1), at(0)).variance(),
        lambda chain, at: chain.expected_reward({at(0): 2}, until=at(1)),
        lambda chain, at: chain.make_absorbing(at(0)),
        lambda chain, at: chain.reversed(),
        lambda chain, at: chain.kemeny_constant(),
    ]
    for ask in questions:
        expected = by_label(attempt(ask, plain, int), names.__getitem__)
        assert by_label(attempt(ask, other, names.__getitem__), lambda x: x) == expected
