import pickle

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sympy.utilities.iterables import multiset_partitions

import symchain as sc
from tests.strategies import POINTS, at, matrices

M, C = sc.MarkovChain, sc.ContinuousChain


def both_clocks(P):
    return [M(P), C(2 * (P - sympy.eye(P.rows)))]


def indicator(blocks, size):
    return sympy.Matrix(size, len(blocks), lambda i, b: int(i in blocks[b]))


def lumps(P, blocks):
    totals = P * indicator(blocks, P.rows)
    return all(totals.row(i) == totals.row(min(block)) for block in blocks for i in block)


@given(matrices(most=3), st.data())
def test_a_split_chain_lumps_and_merges_back(P, data):
    state = data.draw(st.integers(0, P.rows - 1))
    for chain in both_clocks(P):
        parted = chain.split(state, "xy")
        assert parted.merge({"x", "y"}, state) == chain
        assert parted.lump(lambda s: state if s in ("x", "y") else s) == chain


@given(matrices(most=5), st.data())
def test_the_coarsest_lumping_is_that_among_all_partitions(P, data):
    marked = data.draw(st.sets(st.integers(0, P.rows - 1)))
    refining = [
        blocks
        for blocks in multiset_partitions(list(range(P.rows)))
        if all(set(block) <= marked or marked.isdisjoint(block) for block in blocks)
    ]
    fewest = min((blocks for blocks in refining if lumps(P, blocks)), key=len)
    for chain in both_clocks(P):
        assert chain.coarsest_lumping(marked.__contains__) == list(map(frozenset, fewest))
        assert all(chain.is_lumpable(blocks) == lumps(P, blocks) for blocks in refining[:8])
        V = indicator(fewest, P.rows)
        assert chain.matrix.to_sympy() * V == V * chain.lump(fewest).matrix.to_sympy()


@given(matrices(irreducible=True, most=5), st.data())
def test_censoring_is_a_schur_complement_and_merging_keeps_the_law(P, data):
    kept = sorted(data.draw(st.sets(st.integers(0, P.rows - 1), min_size=1)))
    rest = [i for i in range(P.rows) if i not in kept]
    for chain, unit in zip(both_clocks(P), (1, 0)):
        A = sympy.Matrix(chain.matrix.tolist())
        through = A[kept, rest] * (unit * sympy.eye(len(rest)) - A[rest, rest]).inv() * A[rest, kept]
        assert chain.censored(kept).matrix.to_sympy() == A[kept, kept] + through
        law = chain.stationary_distribution()
        merged = {"z": sum(law[i] for i in kept)} | {i: law[i] for i in rest}
        assert chain.merge(kept, "z").stationary_distribution().to_dict() == merged


@given(matrices(most=3), matrices(most=3))
def test_products_and_lazy_chains_are_their_matrix_formulas(P, R):
    kron, left, right = sympy.kronecker_product, sympy.eye(P.rows), sympy.eye(R.rows)
    (A, F), (B, G) = both_clocks(P), both_clocks(R)
    assert A.product(B).matrix.to_sympy() == kron(P, R)
    assert A.product(B, weights=["1/4", "3/4"]).matrix.to_sympy() == (kron(P, right) + 3 * kron(left, R)) / 4
    assert F.product(G).matrix.to_sympy() == kron(F.matrix.to_sympy(), right) + kron(left, G.matrix.to_sympy())
    assert A.lazy("1/3").matrix.to_sympy() == (left + 2 * P) / 3


@given(matrices(symbolic=True, irreducible=True, most=4))
def test_a_symbolic_transform_is_that_of_the_chain_at_a_point(P):
    chain, point = M(P), POINTS[0]
    values = {symbol: point[symbol] for symbol in chain.parameters}
    ends = {0, P.rows - 1}
    for change in (lambda c: c.censored(ends), lambda c: c.merge(ends, "z"), lambda c: c.lazy().product(c)):
        derived, expected = change(chain), change(M(P.xreplace(point))).matrix.tolist()
        assert at(derived.matrix, point) == expected
        assert pickle.loads(pickle.dumps(derived)).subs(values).matrix.tolist() == expected


def test_a_lazy_chain_is_built_anew_where_it_never_moves():
    assert sc.models.ehrenfest(2).lazy("a").subs(a=1).absorbing_states() == [0, 1, 2]


@pytest.mark.parametrize(
    ("ask", "kind", "words"),
    [
        (lambda c: c.lump({"a": [0], "b": [1, 2, 3]}), sc.ModelError, "1/3 from 1, but 0 from 2"),
        (lambda c: c.lump([[0], [1, 2]]), sc.ModelError, "leaves out 3"),
        (lambda c: c.lump({"a": [0, 1], "b": [1, 2, 3]}), sc.ModelError, "in both"),
        (lambda c: c.make_absorbing({0, 3}).censored({1, 2}), sc.NoAnswerError, "never be seen again"),
        (lambda c: c.make_absorbing({0, 3}).merge({1, 2}, "z"), sc.NoAnswerError, "transient"),
        (lambda c: c.split(0, [1, "x"]), sc.ModelError, "more than once"),
        (lambda c: c.lazy(2), sc.ModelError, "between 0 and 1"),
        (lambda c: c.product(*[c] * 16), sc.LimitError, "number of states"),
    ],
)
def test_bad_input_names_its_cause(ask, kind, words):
    with pytest.raises(kind, match=words):
        ask(sc.models.ehrenfest(3))


@pytest.mark.parametrize("weights", [{0: "1/3", 1: "2/3"}, {"1/3", "2/3"}])
def test_the_weights_of_a_product_come_in_order(weights):
    flip = sc.MarkovChain([[0, 1], [1, 0]])
    with pytest.raises(sc.ModelError, match="list of 2 weights"):
        flip.product(flip, weights=weights)
