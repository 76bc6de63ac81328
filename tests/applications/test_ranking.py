import random

import networkx
import numpy
import pandas
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import symchain as sc

webs = st.integers(1, 6).flatmap(
    lambda n: st.lists(st.lists(st.integers(0, n - 1), max_size=3), min_size=n, max_size=n)
)


def google_matrix(links, d, liked):
    v = [sympy.Rational(x, sum(liked)) for x in liked]
    S = [[sympy.Rational(row.count(j), len(row)) if row else v[j] for j in links] for row in links.values()]
    return d * sympy.Matrix(S) + (1 - d) * sympy.Matrix([v] * len(v))


@given(webs, st.data())
def test_the_ranks_are_stationary_for_the_dense_matrix_at_every_damping(rows, data):
    links = dict(enumerate(rows))
    liked = data.draw(st.lists(st.integers(0, 2), min_size=len(links), max_size=len(links)).filter(any))
    formula = sc.pagerank(links, "d", liked)
    for d in map(sympy.Rational, ("0", "1/2", "17/20", "1")):
        G = google_matrix(links, d, liked)
        if len((G.T - sympy.eye(G.rows)).nullspace()) > 1:
            with pytest.raises(sc.NoAnswerError, match="not unique"):
                sc.pagerank(links, d, liked)
            continue
        ranks = sc.pagerank(links, d, liked)
        assert (ranks.to_sympy() * G, sum(ranks)) == (ranks.to_sympy(), 1)
        assert d in (0, 1) or formula.subs(d=d) == ranks


@pytest.mark.parametrize(("seed", "digits"), list(enumerate([3, 8, 15, 40, 6, 25])))
def test_every_digit_of_the_power_method_is_right(seed, digits):
    source, size = random.Random(seed), 70 + seed
    weights = [[1], [1, 2, "1/3", 0, 0.1]][seed % 2]
    links = {
        i: {source.randrange(size): source.choice(weights) for _ in range(source.randrange(4))} for i in range(size)
    }
    liked, damping = [None, None, {0: 1, 5: "1/7"}][seed % 3], ["0.85", "0.99", "1/3", "0"][seed % 4]
    for rough, exact in zip(sc.pagerank(links, damping, liked, digits), sc.pagerank(links, damping, liked)):
        assert rough.is_Float
        assert abs(sympy.Rational(rough) - exact) <= exact / 10**digits


def test_a_rank_far_below_the_range_of_a_float_keeps_its_digits():
    ranks = sc.pagerank({i: [i + 1] for i in range(400)}, "0.1", personalization={0}, digits=10)
    assert abs(ranks[399] * sympy.Integer(10) ** 400 - 9) < 1e-8


def test_many_float_weights_agree_with_networkx():
    graph, source = networkx.gnm_random_graph(500, 12_000, seed=1, directed=True), random.Random(1)
    for _, _, edge in graph.edges(data=True):
        edge["weight"] = source.random()
    expected = networkx.pagerank(graph, tol=1e-14)
    assert all(abs(rank / expected[page] - 1) < 1e-8 for page, rank in sc.pagerank(graph, digits=9).items())


def test_every_form_of_the_links_gives_the_same_ranks():
    edges, A = [(0, 1), (0, 2), (0, 2), (1, 2), (3, 0)], [[0, 1, 2, 0], [0, 0, 1, 0], [0, 0, 0, 0], [1, 0, 0, 0]]
    weighted = [(0, 1), (0, 2, 2), (1, 2), (3, 0, "1/2")]
    forms = [edges, list(map(list, edges)), numpy.array(edges), weighted, networkx.MultiDiGraph(edges)]
    forms += [pandas.DataFrame(edges, columns=["from", "to"]), pandas.DataFrame(A)]
    forms += [A, numpy.array(A), sparse.csr_array(A), {0: {1: 1, 2: 2}, 1: {2}, 3: (0,)}]
    expected = sc.pagerank({0: [1, 2, 2], 1: [2], 2: [], 3: [0]}).to_dict()
    assert [sc.pagerank(form).to_dict() for form in forms] == [expected] * len(forms)


def test_a_formula_is_refused_if_it_fails_on_an_admitted_edge():
    with pytest.raises(sc.NoAnswerError, match="d = 1"):
        sc.pagerank({0: [0], 1: [1]}, "d", assume="d <= 1")


RING = {i: [(i + 1) % 3000] for i in range(3000)}


@pytest.mark.parametrize(
    ("arguments", "kind", "words"),
    [
        (({},), sc.ModelError, "no pages"),
        (({"a": "b"},), sc.ModelError, "Give a list"),
        (({"a": {"b": -1}},), sc.ModelError, "from 'a' to 'b'"),
        (({"a": []}, 1.5), sc.ModelError, "between 0 and 1"),
        (({"a": []}, 0.5, {"z": 1}), sc.ModelError, "'z'"),
        (({"a": []}, 0.5, {"a": 0}), sc.ModelError, "positive weight"),
        ((RING,), sc.LimitError, "Give digits"),
        ((RING | {0: {1: -1}}, 0.5, None, 6), sc.ModelError, "negative"),
    ],
)
def test_bad_input_names_its_cause(arguments, kind, words):
    with pytest.raises(kind, match=words):
        sc.pagerank(*arguments)


def test_pandas_objects_and_lists_of_pages_mean_what_they_say():
    links = {"a": {"a": 1, "b": 3}, "b": {"a": 1}}
    assert sc.pagerank(pandas.Series({page: pandas.Series(row) for page, row in links.items()})) == sc.pagerank(links)
    assert sc.pagerank({"a": sc.Vector(links["a"]), "b": ["a"]}) == sc.pagerank(links)
    assert sc.pagerank(links, personalization=["a", "b"]) == sc.pagerank(links)
    assert sc.pagerank(links, personalization=["b"]) == sc.pagerank(links, personalization=[0, 1])
    with pytest.raises(sc.ModelError, match="may list links"):
        sc.pagerank(pandas.DataFrame({"from": [0, 1], "to": [1, 2]}))
