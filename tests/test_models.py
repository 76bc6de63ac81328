"""The named chains against classical results."""

import itertools

import networkx
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sympy import Rational

import symchain as sc

p, r = sympy.symbols("p r")
sizes = st.integers(1, 9)


@given(sizes)
def test_gamblers_ruin(N):
    ratio = (1 - p) / p
    for i, chance in sc.models.gamblers_ruin(N, "p").hitting_probability(N).items():
        assert sympy.cancel(chance - (1 - ratio**i) / (1 - ratio**N)) == 0
    assert sc.models.gamblers_ruin(N, "1/4", "1/4").mean_absorption_time() == [2 * i * (N - i) for i in range(1, N)]


@given(sizes)
def test_urns_coupons_and_genes(N):
    assert sc.models.ehrenfest(N).stationary_distribution() == [sympy.binomial(N, k) / 2**N for k in range(N + 1)]
    assert sc.models.coupon_collector(N).mean_absorption_time(0) == N * sympy.harmonic(N)
    drift = sc.models.wright_fisher(N)
    assert drift.hitting_probability(N) == [Rational(i, N) for i in range(N + 1)]
    assert (
        sum(chance * j * (N - j) for j, chance in drift.distribution(3, 1).items())
        == (N - 1) * (1 - Rational(1, N)) ** 3
    )
    assert sympy.cancel(sc.models.moran(N, "r").hitting_probability(N, 1) - (1 - 1 / r) / (1 - r**-N)) == 0


@given(st.text("AB", min_size=1, max_size=6))
def test_the_wait_for_a_word_is_the_sum_over_its_overlaps(word):
    chance = {"A": p, "B": 1 - p}
    overlaps = (word[:k] for k in range(1, len(word) + 1) if word.endswith(word[:k]))
    expected = sum(1 / sympy.prod(chance[letter] for letter in overlap) for overlap in overlaps)
    assert (
        sympy.cancel(sc.models.patterns([word], {"A": "p", "B": "1 - p"}).mean_hitting_time(word, "") - expected) == 0
    )


def test_patterns():
    assert sc.models.patterns(["HHH", "THH"], "HT").hitting_probability("THH", "") == Rational(7, 8)
    assert sc.models.patterns(["HTH", "T"], "HT").hitting_probability("T", "") == 1
    assert sc.models.patterns([(6, 6)], range(1, 7)).mean_absorption_time(()) == 42
    with pytest.raises(sc.ModelError, match="letter 'X'"):
        sc.models.patterns(["HX"], "HT")


@given(st.lists(st.text("ab", min_size=1, max_size=4), min_size=1, max_size=3))
def test_a_state_of_patterns_is_the_longest_match(words):
    matrix = sc.models.patterns(words, {"a": "1/3", "b": "2/3"}).matrix
    prefixes = {word[:length] for word in words for length in range(len(word) + 1)}
    assert set(matrix.rows) == {x for x in prefixes if x in words or not any(word in x for word in words)}
    for state, (letter, chance) in itertools.product(set(matrix.rows) - set(words), {"a": 1, "b": 2}.items()):
        endings = [end for k in range(len(state) + 2) if (end := (state + letter)[k:]) in prefixes]
        assert 3 * matrix[state, next((end for end in endings if end in words), endings[0])] in (chance, 3)


@pytest.mark.parametrize(("words", "letters"), [("ab", "aab"), ((1, 2), [1, 2]), ([(1, 2)], 6), (5, "ab"), ([], "ab")])
def test_unclear_patterns_are_refused(words, letters):
    with pytest.raises(sc.ModelError):
        sc.models.patterns(words, letters)


def test_a_decimal_among_squares_without_spaces_is_refused():
    with pytest.raises(sc.ModelError, match="spaces"):
        sc.models.gridworld("..-0.5")


def test_a_directed_graph_gives_each_bond_once():
    bonds = sc.models.ising([(0, 1, 2), (2, 1, 3)], 1)
    graph = networkx.DiGraph([(0, 1, {"weight": 2}), (1, 0, {"weight": 2}), (2, 1, {"weight": 3})])
    assert sc.models.ising(graph, 1) == bonds
    graph.add_edge(1, 2, weight=5)
    with pytest.raises(sc.ModelError, match="two directions"):
        sc.models.ising(graph, 1)
