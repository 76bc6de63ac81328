import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st

import symchain as sc
from symchain.algebra.decimals import decimal
from symchain.display import as_data
from tests.checking.table import COIN, CYCLE, DYING, KINDS, LAZY, MACHINE, RETRY, RUIN, SPLIT, THREE, TWO, WEATHER
from tests.checking.test_other_models import EVEN, HIDDEN
from tests.syntax.texts import texts

p, q, n, t = sympy.symbols("p q n t")
fractions = st.builds(sympy.Rational, st.integers(1, 9), st.integers(1, 9))
growths = st.one_of(
    st.builds(lambda base: base**n, fractions | st.sampled_from([p, 1 - p, -p / 2, p / (1 + q)])),
    st.builds(lambda rate: sympy.exp(-rate * t), fractions | st.sampled_from([p, p + q])),
    st.builds(lambda k: sympy.cos(sympy.pi * n / k), st.integers(2, 4)),
    st.builds(sympy.sqrt, st.sampled_from([2, 3, 5, 1 + p])),
)
# Sums, products and quotients of these are positive, so nothing divides by zero.
positive = st.recursive(
    fractions | st.sampled_from([p, q, 1 - p, 1 - p * q]),
    lambda inner: st.builds(lambda a, b, how: [a + b, a * b, a / b][how], inner, inner, st.integers(0, 2)),
    max_leaves=4,
)
formulas = st.builds(lambda a, b, growth: a + b * growth, positive, positive, growths | st.just(1))
REWRITINGS = [
    sympy.expand,
    sympy.together,
    sympy.factor_terms,
    lambda x: x.rewrite(sympy.cos, sympy.exp),
    lambda x: sympy.expand(x * (1 + p)) / (1 + p),
    lambda x: 1 - sympy.together(1 - x),
]
PRINTERS = [str, sympy.latex, sc.pretty, sc.latex]
written = st.builds(lambda how, show: lambda x: show(how(x)), st.sampled_from(REWRITINGS), st.sampled_from(PRINTERS))
RANGE = ["0 < p < 1", "0 < q < 1", "t >= 0"]


@given(formulas, written)
def test_any_rewriting_of_a_right_answer_passes(key, write):
    assert sc.check(write(key), key, RANGE).kind == "exact"


errors = st.builds(
    lambda size, shape: shape / sympy.Integer(10) ** size,
    st.sampled_from([0, 3, 40]),
    st.sampled_from([1, p, p - q, (3 * p - 1) * (2 * p - 1) * (4 * p - 1), sympy.exp(-40 * p), sympy.sqrt(2)]),
)


@given(formulas, errors, written)
def test_any_perturbation_fails_with_a_true_witness(key, error, write):
    verdict = sc.check(write(key + error), key, RANGE)
    assert verdict.kind == "wrong"
    assert sympy.sympify(error).xreplace(verdict.counterexample) != 0


@given(st.integers(1, 10**6), st.integers(1, 10**6), st.integers(-30, 3), st.integers(2, 12), st.sampled_from([-1, 1]))
def test_a_decimal_passes_just_if_it_is_rightly_rounded(top, bottom, scale, digits, step):
    key = sympy.Rational(top, bottom) * sympy.Integer(10) ** scale
    exponent = int(sympy.floor(sympy.log(decimal(key, 30), 10).evalf(25))) + 1 - digits
    scaled = key / sympy.Integer(10) ** exponent
    assume(scaled.q > 2 and 10 ** (digits - 1) < scaled < 10**digits - 1)
    nearest = int(sympy.floor(scaled + sympy.S.Half))
    assert sc.check(f"{nearest}e{exponent}", key).kind == "rounded"
    assert sc.check(f"{nearest + step}e{exponent}", key).kind == "wrong"
    assert sc.check(f"{nearest * 10 ** max(exponent, 0)}/{10 ** max(-exponent, 0)}", key).kind == "wrong"


a, b = sympy.symbols("a b")
DENSE = sc.MarkovChain("[1 2 0 1; 0 1 3 1; 2 0 1 1; 1 1 0 3]", normalize=True)
TIED = sc.MarkovChain([["q", "p", 0], ["q", 0, "p"], [0, "q", "p"]], assume="p + q = 1")
RESULTS = {
    "vector": lambda: COIN.hitting_probability("HH"),
    "tied": TIED.stationary_distribution,
    "infinite": lambda: SPLIT.mean_hitting_time(4),
    "matrix": COIN.fundamental_matrix,
    "by class": SPLIT.absorption_probabilities,
    "powers": lambda: TWO.transition_matrix("n"),
    "surds": lambda: THREE.distribution("n", 1),
    "waves": lambda: LAZY.distribution("n", 0),
    "cycle": lambda: CYCLE.transition_matrix("n"),
    "first steps": lambda: SPLIT.distribution("n", 3),
    "root sum": lambda: DENSE.distribution("n", 0)[1],
    "exponentials": lambda: MACHINE.transition_matrix("t"),
    "eigenvalues": DENSE.eigenvalues,
    "gap": TWO.spectral_gap,
    "entropy": WEATHER.entropy_rate,
    "condition": TWO.is_doubly_stochastic,
    "classes": SPLIT.communicating_classes,
    "set of classes": lambda: set(SPLIT.communicating_classes()),
    "conditions": lambda: [(a < 1) & (a > b), (a < b) | (2 * b < 1)],
    "laws": SPLIT.stationary_distributions,
    "tuples": lambda: sc.MarkovChain("[1/2 1/2; 1 0]", [(0, 1), (1, 0)]).stationary_distribution(),
    "law": lambda: RETRY.first_passage("done", "try"),
    "mass": lambda: COIN.subs(p="1/2").first_passage("HH", "").pmf("k"),
    "chain": lambda: MACHINE,
    "cases in a table": lambda: sc.ContinuousChain({0: {1: "a"}, 1: {2: "b"}}).distribution("t", 0),
    "long sum": lambda: sc.PoissonProcess("lambda").arrival_time(10).sf(20),
    "open sum": lambda: sc.Queue("lambda", "mu", servers="c", capacity="c").blocking_probability(),
    "normal": lambda: sc.BrownianMotion("mu").maximum("t").sf(1),
    "quantile": lambda: sc.BrownianMotion().at("t").quantile("19/20"),
    "integral": lambda: sc.PoissonProcess("exp(sin(t))").at(3).mean(),
    "Bessel": lambda: sc.PoissonProcess("lambda").compound({1: "p", -1: "1 - p"}).at("t").pmf("k"),
    "Lambert": lambda: sc.BranchingProcess(pgf="exp(2(s - 1))").extinction_probability(),
    "special case": lambda: RUIN,
    "cases": lambda: DYING,
    "kinds": lambda: KINDS,
    "path": lambda: HIDDEN.viterbi("aab"),
    "policy": EVEN.solve,
    "stopping": lambda: sc.optional_stopping(sc.RandomWalk("1/2"), "x^2 - n", 0, [-2, 3]),
    "reversibility": THREE.reversibility,
}


@pytest.mark.parametrize("name", RESULTS)
def test_whatever_symchain_prints_reads_back_as_exact(name):
    result = RESULTS[name]()
    forms = [sc.pretty(result), sc.latex(result), str(result)]
    for text in [*forms, as_data(result)] if isinstance(result, sympy.Basic) else forms:
        verdict = sc.check(text, result)
        assert verdict.kind == "exact", (text, verdict)


KEYS = [
    "1/3",
    "p/(1 + p)",
    "p < 1/2",
    DYING,
    KINDS,
    WEATHER,
    LAZY.eigenvalues(),
    RETRY.first_passage("done", "try"),
    sc.explain(WEATHER.stationary_distribution),
    sc.explain(SPLIT.stationary_distribution),
    sc.explain(SPLIT.communicating_classes),
    sc.explain(SPLIT.transient_states),
]


@given(texts)
def test_any_text_gets_a_verdict(text):
    for verdict in [sc.check_steps(text, KEYS[8]), *(sc.check(text, key) for key in KEYS)]:
        assert verdict.kind in ("exact", "rounded", "wrong", "unreadable", "undecided")
        assert verdict.message
