import pickle
from collections import Counter
from itertools import pairwise

import networkx
import numpy
import pandas
import pytest
import scipy.sparse
import sympy
import sympy.stats
from sympy import Rational

import symchain as sc

ROWS = [[1 / 3, 2 / 3], [1.0, 0.0]]
DAYS = ["dry", "rainy"]
WEATHER = sc.MarkovChain([["1/3", "2/3"], [1, 0]], DAYS)


@pytest.mark.parametrize(
    "matrix",
    [
        ROWS,
        tuple(map(tuple, ROWS)),
        numpy.array(ROWS),
        numpy.array(ROWS, dtype="float32"),
        scipy.sparse.csr_array(ROWS),
        scipy.sparse.coo_matrix(ROWS),
        sympy.Matrix(ROWS),
        pandas.DataFrame(ROWS),
        pandas.DataFrame(ROWS, DAYS, DAYS)[DAYS[::-1]].iloc[::-1],
        {"rainy": {"dry": 1}, "dry": {"dry": "1/3", "rainy": "2/3"}},
        "[1/3 2/3; 1 0]",
        r"\begin{pmatrix} \frac13 & \frac{2}{3} \\ 1 & 0 \end{pmatrix}",
        [["0.333333333333333", "6.666666666666666297e-01"], ["100%", "0"]],
        WEATHER.matrix,
    ],
)
def test_every_form_gives_the_same_chain(matrix):
    assert sc.MarkovChain(matrix, DAYS) == WEATHER


def test_columns_counts_and_pickles():
    assert sc.MarkovChain(numpy.array(ROWS).T, DAYS, by_column=True) == WEATHER
    assert sc.MarkovChain([[5, 10], [7, 0]], DAYS, normalize=True) == WEATHER
    assert pickle.loads(pickle.dumps(WEATHER)) == WEATHER


def test_full_precision_floats_are_rescaled():
    counts = numpy.random.default_rng(1).random((8, 8))
    P = counts / counts.sum(axis=1, keepdims=True)
    matrix = sc.MarkovChain(P).matrix
    assert {sum(row) for row in matrix} == {1}
    assert numpy.allclose(matrix.to_numpy(), P, rtol=1e-13, atol=0)


def test_a_tiny_entry_beside_nearly_one_is_kept_exactly():
    assert sc.MarkovChain([[1 - 1e-15, 1e-15], [0, 1]]).mean_absorption_time(0) == 10**15


def test_a_rule_keeps_the_order_met_and_skips_what_has_probability_zero():
    chain = sc.MarkovChain.from_rule(2, lambda i: [(i - 1, f"p*{i}/2"), (i, f"1 - p*{i}/2 - 1/2"), (i, "1/2")])
    assert chain.states == [2, 1, 0]
    assert chain.matrix[1, 1] == 1 - sympy.Symbol("p") / 2


def test_graphs():
    assert sc.MarkovChain.from_graph(networkx.star_graph(3)).stationary_distribution()[0] == Rational(1, 2)
    directed = networkx.DiGraph([(0, 1, {"weight": 3}), (0, 2), (1, 0), (2, 0)])
    assert sc.MarkovChain.from_graph(directed).matrix.row(0).tolist() == [0, Rational(3, 4), Rational(1, 4)]
    assert sc.MarkovChain.from_graph([(0, 1), (1, 0), (0, 0)]).matrix[0, 1] == Rational(2, 3)


def test_higher_order():
    table = {(a, b): {a ^ b: "3/4", 1 - (a ^ b): "1/4"} for a in (0, 1) for b in (0, 1)}
    chain = sc.MarkovChain.from_higher_order(table)
    assert (chain.matrix[(1, 0), (0, 1)], chain.matrix[(1, 0), (1, 0)]) == (Rational(3, 4), 0)


@pytest.mark.parametrize(
    ("matrix", "words"),
    [
        ([[0.5, 0.5], [0.5, 0.4]], ["'rainy'", "0.9", "normalize=True"]),
        ([[0.333, 0.666], [0.5, 0.5]], ["'dry'", "0.999", "normalize=True"]),
        ([[0.5, 0.5], [-0.25, 1.25]], ["from 'rainy' to 'dry'", "-1/4", "negative"]),
        ([[1, 0], ["1 + p^2", "-p^2"]], ["from 'rainy' to 'rainy'", "-p²", "cannot be positive"]),
        ([["p", "1-p"], ["2-p", "p-1"]], ["from 'rainy' to 'rainy'", "0 < p < 1"]),
        ([["p", "q"], [0, 1]], ["'dry'", 'assume="p + q = 1"']),
        ([[0.5, 0.25], [0.5, 0.75]], ["column", "by_column=True"]),
        ([[-1, 1], [2, -2]], ["generator"]),
        ([[1, 0], [1]], ["'rainy'", "1 entries", "square"]),
        ([[1, 0], [float("nan"), 1]], ["from 'rainy' to 'dry'", "nan"]),
        ([[1, None], [0, 1]], ["from 'dry' to 'rainy'", "None"]),
        ([[1, 0], ["1/2p", "1/2"]], ["from 'rainy' to 'dry'", "1/2p", "1/(2p)"]),
        ({"dry": {"rainy": 1}}, ["'rainy'", "absorbing"]),
        ({"dry": {"Rainy": 1}}, ["'Rainy'", "Did you mean 'rainy'"]),
        ([[1]], ["2 state names for 1 rows"]),
        ([0.5, 0.5], ["'dry'", "list"]),
    ],
)
def test_bad_input_names_the_place_the_value_and_the_mend(matrix, words):
    with pytest.raises(sc.SymchainError) as caught:
        sc.MarkovChain(matrix, DAYS)
    assert [word for word in words if word not in str(caught.value)] == []


@pytest.mark.parametrize(
    ("question", "words"),
    [
        (lambda: sc.MarkovChain(ROWS, ["a", "a"]), "'a' is listed more than once"),
        (lambda: sc.MarkovChain([]), "empty"),
        (lambda: WEATHER.hitting_probability("snowy"), "no state 'snowy'"),
        (lambda: WEATHER.hitting_probability("dry", avoid="dry"), "both"),
        (lambda: WEATHER.distribution(1, [0.5, 0.4]), "sums to 9/10"),
        (lambda: WEATHER.distribution(1, [1.5, -0.5]), "negative"),
        (lambda: WEATHER.distribution(1.5, "dry"), "whole number"),
        (lambda: WEATHER.long_run_average([1]), "1 values"),
        (lambda: sc.models.gamblers_ruin(3, "p").simulate(5, 1), "subs"),
    ],
)
def test_bad_arguments(question, words):
    with pytest.raises(sc.ModelError, match=words):
        question()


@pytest.mark.parametrize(
    "build",
    [
        lambda: sc.MarkovChain.from_rule(0, lambda i: {i + 1: 1}),
        lambda: sc.MarkovChain.from_rule("", lambda word: {word + "x": 1}),
        lambda: sc.models.ehrenfest(10**10),
        lambda: WEATHER.transition_matrix(10**12),
        lambda: sc.MarkovChain([["(1+p+q+r)^5000"]]),
    ],
)
def test_what_never_ends_is_refused(build):
    with pytest.raises(sc.LimitError):
        build()


def test_a_random_variable_is_a_starting_law():
    assert sc.models.gamblers_ruin(7, "1/2").hitting_probability(7, sympy.stats.Die("D")) == Rational(1, 2)


def test_simulation_follows_the_law_and_its_seed():
    path = WEATHER.simulate(20_000, "rainy", seed=1)
    assert (len(path), path[:2]) == (20_000, ["rainy", "dry"])
    assert path == WEATHER.simulate(20_000, "rainy", seed=1) != WEATHER.simulate(20_000, "rainy", seed=2)
    pairs = Counter(pairwise(path))
    assert pairs["rainy", "rainy"] == 0
    assert pairs["dry", "rainy"] / path.count("dry") == pytest.approx(2 / 3, abs=0.02)
