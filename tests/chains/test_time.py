"""Closed forms in time against powers and mpmath's exponential, on chains built to have awkward eigenvalues."""

import pickle

import mpmath
import numpy
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sympy import Rational, eye

import symchain as sc
from tests.oracles import DIGITS, close, expm, power
from tests.strategies import POINTS, awkward_matrices, matrices, p, q

n, t, a, b = sympy.symbols("n t a b")
CHAINS = matrices(most=5) | awkward_matrices()


@given(CHAINS)
def test_powers_start_at_the_identity_and_each_is_the_last_times_p(P):
    closed = sc.MarkovChain(P).transition_matrix("n")
    assert not closed.to_sympy().has(sympy.I, sympy.Float)
    assert closed.subs(n=0).to_sympy() == eye(P.rows)
    for steps in (0, 1, 2, 3, 6):
        assert close(closed.subs(n=steps + 1).evalf(DIGITS), power(P, steps) * P)


@given(CHAINS)
def test_the_exponential_solves_kolmogorovs_equation_and_agrees_with_mpmath(P):
    Q = 3 * (P - eye(P.rows))
    chain, time = sc.ContinuousChain(Q), Rational(2, 3)
    closed = chain.transition_matrix("t")
    assert not closed.to_sympy().has(sympy.I, sympy.Float)
    assert closed.subs(t=0).to_sympy() == eye(P.rows)
    expected = expm(Q * time)
    assert close(closed.subs(t=time).evalf(DIGITS), expected)
    assert close(closed.to_sympy().applyfunc(lambda x: x.diff(t).subs(t, time).evalf(DIGITS)), expected * Q)
    assert close(chain.numeric(DIGITS).transition_matrix(time), expected)
    assert close(chain.distribution(time, 0).evalf(DIGITS), expected[0, :])


SPECIAL = [*POINTS, {p: Rational(1, 2), q: Rational(1, 3)}, {p: Rational(1, 4), q: Rational(1, 2)}]


@given(matrices(symbolic=True, most=4), st.data())
def test_symbolic_closed_forms_are_right_where_eigenvalues_merge(P, data):
    i, j = (data.draw(st.integers(0, P.rows - 1)) for _ in range(2))
    discrete = sc.MarkovChain(P).transition_matrix("n")[i, j]
    continuous = sc.ContinuousChain(P - eye(P.rows)).transition_matrix("t")[i, j]
    for point in SPECIAL:
        there = P.xreplace(point)
        for steps in (0, 1, 2, 5):
            assert close(discrete.subs(point | {n: steps}).evalf(DIGITS), power(there, steps)[i, j])
        assert close(continuous.subs(point | {t: 2}).evalf(DIGITS), expm(2 * (there - eye(P.rows)))[i, j])


@pytest.mark.parametrize("stages", [2, 3, 4, 5])
def test_stages_with_every_coincidence_of_rates(stages):
    rates = sympy.symbols(f"r:{stages}")
    chain = sc.ContinuousChain({i: {i + 1: rate} for i, rate in enumerate(rates)})
    formula = chain.transition_matrix("t")[0, stages]
    for values in ([1] * 5, [1, 2, 1, 2, 3], [2, 1, 1, 1, 2], [1, 2, 3, 4, 5]):
        point = dict(zip(rates, map(sympy.Integer, values)))
        assert close(
            formula.subs(point | {t: 1}).evalf(DIGITS), expm(chain.matrix.to_sympy().xreplace(point))[0, stages]
        )


@pytest.mark.parametrize("rate", ["sqrt(2)", "exp(-1)", "2 + sqrt(8)"])
def test_irrational_entries_even_where_they_hide_a_double_root(rate):
    chain = sc.ContinuousChain({0: {1: rate}, 1: {2: "2/sqrt(2)"}, 2: {0: 1, 3: 1}})
    assert close(chain.transition_matrix("t").subs(t=1).evalf(DIGITS), expm(chain.matrix.to_sympy()))
    cycle = sc.ContinuousChain({0: {1: "3 + sqrt(8)"}, 1: {2: 1}, 2: {0: 2}})
    assert close(cycle.transition_matrix(1).evalf(DIGITS), expm(cycle.matrix.to_sympy()))


@pytest.mark.parametrize(
    ("chain", "shown"),
    [
        (sc.ContinuousChain([["-lambda", "lambda"], ["mu", "-mu"]]), "μ/(λ + μ) + λ/(λ + μ)·e^(-(λ + μ)t)"),
        (sc.ContinuousChain([[-1, 1, 0], [0, -1, 1], [1, 0, -1]]), "1/3 + 2/3·e^(-3t/2)·cos(√3·t/2)"),
        (sc.MarkovChain("[.5 .5 0; 0 .5 .5; .5 0 .5]"), "1/3 + 2/3·(1/2)^t·cos(πt/3)"),
        (sc.MarkovChain("[.5 .5; .5 .5]"), "{1 if t = 0; 1/2 otherwise}"),
    ],
)
def test_the_form_is_the_limit_plus_decaying_terms(chain, shown):
    assert sc.pretty(chain.transition_matrix("t")[0, 0]) == shown


RUN = sc.models.patterns(["HHHHH"], {"H": "p", "T": "1 - p"})


def test_a_sum_over_roots_substitutes_differentiates_and_compiles():
    formula = RUN.transition_matrix("n")["", "HHHHH"]
    polynomial = RUN.transition_matrix(20)["", "HHHHH"]
    third = Rational(1, 3)
    assert sympy.expand(formula.subs(n, 20) - polynomial) == 0
    assert formula.subs(p, third).subs(n, 20) == polynomial.subs(p, third)
    assert formula.diff(p).subs(p, third).subs(n, 20) == polynomial.diff(p).subs(p, third)
    assert pickle.loads(pickle.dumps(formula)) == formula
    assert r"\sum_{x:" in sc.latex(formula)
    expected = [0, float(third**5), float(polynomial.subs(p, third))]
    assert sympy.lambdify((n, p), formula)(numpy.array([5, 20]), 1 / 3) == pytest.approx(expected[1:], rel=1e-12)
    assert sympy.lambdify((n, p), formula, "math")(0, 1 / 3) == pytest.approx(0, abs=1e-15)
    with mpmath.workdps(40):
        value = sympy.lambdify((n, p), formula, "mpmath")(20, mpmath.mpf(1) / 3)
        assert close(sympy.Float(value, 40), polynomial.subs(p, third))
    own = formula.subs(p, third).rewrite(sympy.RootSum)
    written_out = own.replace(lambda x: isinstance(x, sympy.RootSum), lambda x: sum(map(x.fun, x.poly.nroots(DIGITS))))
    assert close(written_out.subs(n, 5).evalf(DIGITS), third**5)


def test_a_sum_over_roots_in_floats():
    formula = RUN.subs(p="1/2").numeric(25).transition_matrix("n")["", "HHHHH"]
    assert abs(formula.subs(n, 30) - Rational(395386763, 2**30)) < 1e-22


def test_probabilities_and_rewards_at_symbolic_times():
    machine = sc.ContinuousChain([["-a", "a"], ["b", "-b"]], assume="0 < s < t")
    point = {a: 1, b: 3, sympy.Symbol("s"): Rational(1, 2), t: 2}
    Q = sympy.Matrix([[-1, 1], [3, -3]])
    bridge = expm(Q / 2)[0, 1] * expm(3 * Q / 2)[1, 0] / expm(2 * Q)[0, 0]
    assert close(machine.probability({"s": 1}, given={"t": 0}, start=0).subs(point).evalf(DIGITS), bridge)
    assert close(machine.probability({"s": 1}, given={"t": 0})[0].subs(point).evalf(DIGITS), bridge)
    uptime = machine.expected_reward([1, 0], steps="t", start=0)
    assert (
        sympy.simplify(uptime.diff(t) - machine.transition_matrix("t")[0, 0]) == 0 == sympy.simplify(uptime.subs(t, 0))
    )
    frog = sc.MarkovChain([["1-p", "p"], ["q", "1-q"]])
    assert frog.expected_reward([1, 5], steps="n").subs(n=4) == frog.expected_reward([1, 5], steps=4)
    assert (
        sympy.cancel(
            frog.probability({"n": 1, "n + 1": 0}, start=0).subs(n, 2) - frog.probability({2: 1, 3: 0}, start=0)
        )
        == 0
    )


FROG, MACHINE = sc.MarkovChain([["1-p", "p"], ["1/3", "2/3"]]), sc.ContinuousChain([[-1, 1], [2, -2]])


@pytest.mark.parametrize(
    ("question", "error", "words"),
    [
        (lambda: FROG.transition_matrix("p"), sc.ModelError, "parameter"),
        (lambda: FROG.transition_matrix(-1), sc.ModelError, "negative"),
        (lambda: FROG.transition_matrix(sympy.Symbol("n", negative=True)), sc.ModelError, "negative"),
        (lambda: FROG.transition_matrix("n/2"), sc.ModelError, "whole"),
        (lambda: FROG.transition_matrix("n").subs(n=1.5), sc.ModelError, "whole"),
        (lambda: FROG.transition_matrix("n").subs(p="1/7", n=10**12)[0, 0], sc.LimitError, "numeric"),
        (lambda: FROG.subs(p="1/7").transition_matrix(10**12), sc.LimitError, "numeric"),
        (lambda: MACHINE.transition_matrix(-0.5), sc.ModelError, "negative"),
        (lambda: MACHINE.transition_matrix("-t"), sc.ModelError, "negative"),
        (lambda: MACHINE.distribution("t", 0).subs(t=-1), sc.ModelError, "0 or more"),
        (lambda: MACHINE.probability({"s": 0, "t": 1}, start=0), sc.ModelError, "assume"),
    ],
)
def test_bad_times(question, error, words):
    with pytest.raises(error, match=words):
        question()
