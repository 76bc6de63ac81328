import pickle
from itertools import pairwise

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sympy import Rational, eye, ones, oo

import symchain as sc
from tests.oracles import DIGITS, close, expm, power
from tests.strategies import awkward_matrices, matrices, subsets

k, s, t, z, p, a, b = sympy.symbols("k s t z p a b")


@st.composite
def passages(draw):
    """A matrix, a target, a starting law, and the matrix stopped at the target."""
    P = draw(matrices(most=5) | awkward_matrices())
    target, starts = draw(subsets(P.rows)), draw(subsets(P.rows))
    law = sympy.Matrix([[Rational(1, len(starts)) if i in starts else 0 for i in range(P.rows)]])
    return P, target, law, sympy.Matrix(P.rows, P.rows, lambda i, j: int(i == j) if i in target else P[i, j])


@given(passages())
def test_discrete_laws(passage):
    P, target, law, stopped = passage
    chain = sc.MarkovChain(P)
    T = chain.first_passage(target, law)
    below = [0, *(sum((law * power(stopped, step))[j] for j in target) for step in range(8))]
    masses = [later - earlier for earlier, later in pairwise(below)]
    assert [T.pmf(step) for step in range(8)] == masses
    assert (T.pmf(-1), T.pmf(1.5), T.cdf(-1), T.sf(-1), T.cdf(2.5)) == (0, 0, 0, 1, below[3])
    for formula, values in ((T.pmf("k"), masses), (T.cdf("k"), below[1:]), (1 - T.sf("k - 1"), below[:-1])):
        assert close([formula.subs(k, step).evalf(DIGITS) for step in range(8)], values)
    G = T.pgf("z")
    assert [G.diff(z, step).subs(z, 0) / sympy.factorial(step) for step in range(4)] == masses[:4]
    assert T.cdf(oo) == T.pgf(1) == chain.hitting_probability(target, law) == 1 - T.sf(oo)
    assert T.mean() == chain.mean_hitting_time(target, law)
    if T.mean() != oo:
        moments = [G.subs(z, sympy.exp(s)).diff(s, order).subs(s, 0) for order in range(4)]
        assert [T.moment(order) for order in range(4)] == moments
        assert T.variance() == moments[2] - moments[1] ** 2
    for level in (Rational(1, 2), Rational(9, 10), 1):
        if (x := T.quantile(level)) == oo:
            assert T.cdf(200) < level
        else:
            assert T.cdf(x - 1) < level <= T.cdf(x)


@given(passages())
def test_continuous_laws(passage):
    P, target, law, stopped = passage
    T, Q = sc.ContinuousChain(P - eye(P.rows)).first_passage(target, law), stopped - eye(P.rows)
    inside = sympy.Matrix([int(j in target) for j in range(P.rows)])
    for version in (T, T.numeric(DIGITS)):
        assert close(version.cdf(2).evalf(DIGITS), law * expm(2 * Q) * inside)
        assert close(version.sf(2).evalf(DIGITS), law * expm(2 * Q) * (ones(P.rows, 1) - inside))
        assert close(version.pdf(2).evalf(DIGITS), law * expm(2 * Q) * Q * inside)
    assert close(T.pdf("t").subs(t, 2).evalf(DIGITS), T.pdf(2).evalf(DIGITS))
    assert T.mgf(-3) == 3 * (law * (3 * eye(P.rows) - Q).inv() * inside)[0]
    if T.mean() != oo:
        assert T.moment(2) == T.mgf("s").diff(s, 2).subs(s, 0)
        if T.cdf(0) < Rational(3, 4):
            assert close(T.numeric(DIGITS).cdf(Rational(T.numeric(DIGITS).quantile(0.75))), Rational(3, 4))


def test_generating_functions_diverge_where_they_should():
    stages = sc.ContinuousChain({0: {1: "a"}, 1: {2: "b"}}).first_passage(2, 0)
    assert stages.mgf("s") == sympy.Piecewise((a * b / ((a - s) * (b - s)), s < sympy.Min(a, b)), (oo, True))
    coin = sc.MarkovChain([["1/2", "1/2"], [0, 1]]).first_passage(1, 0)
    assert (coin.pgf("3/2"), coin.pgf(2), coin.pgf(3), coin.mgf(1), coin.mgf("log(3/2)"), coin.pgf(0)) == (
        3,
        oo,
        oo,
        oo,
        3,
        0,
    )


def test_quantiles_in_closed_form():
    assert sc.ContinuousChain({0: {1: "a"}}).first_passage(1, 0).median() == sympy.log(2) / a
    both = sc.ContinuousChain({0: {1: 2}, 1: {2: 1}}).first_passage(2, 0)
    assert close(both.cdf(both.median()).evalf(DIGITS), Rational(1, 2))
    wait = sc.MarkovChain([["1 - p", "p"], [0, 1]]).first_passage(1, 0)
    assert wait.quantile("9/10").subs(p, Rational(1, 6)) == wait.subs(p="1/6").quantile("9/10") == 13
    assert wait.subs(p="1e-12").median() == 693147180560
    with pytest.raises(sc.NoClosedFormError, match="numeric"):
        sc.ContinuousChain({0: {1: 1}, 1: {2: 1}}).first_passage(2, 0).median()


def test_a_law_substitutes_pickles_and_prints():
    T = sc.models.gamblers_ruin(4, "p").first_passage({0, 4}, 2)
    assert T.subs(p="1/2").mean() == pickle.loads(pickle.dumps(T)).mean().subs(p, Rational(1, 2)) == 4
    assert "mean 2/(1 - 2p + 2p²)" in repr(T)
    assert sc.latex(T).startswith("P(X = k) = ")
    for question, words in (
        (lambda: T.subs(p=0), "subs on the model"),
        (lambda: T.pmf("p"), "parameter"),
        (lambda: T.pdf(1), "pmf"),
    ):
        with pytest.raises(sc.SymchainError, match=words):
            question()
