import itertools

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational

import symchain as sc
from symchain.algebra.conditions import Condition, read_conditions
from symchain.algebra.regions import Region
from symchain.algebra.relations import all_zero, comparison, describe
from symchain.algebra.signs import Sign
from symchain.algebra.textbook import tidy
from symchain.syntax import Scope

p, q = sympy.symbols("p q")
UNIT, SIMPLEX, COIN = "0 < p < 1", "p > 0, q > 0, p + q < 1", "p > 0, q > 0, p + q = 1"


def setting(assume, text="0"):
    scope = Scope([assume, text])
    return Region().narrowed(read_conditions(assume, scope)), scope.value(text)


@pytest.mark.parametrize(
    ("assume", "text", "sign"),
    [
        (UNIT, "1 - 3p + 3p^2", Sign.POSITIVE),
        (UNIT, "(1 - 2p)^2", Sign.NONNEGATIVE),
        (UNIT, "1 - 2p", Sign.ANY),
        (UNIT, "p - sqrt(2)", Sign.NEGATIVE),
        (UNIT, "1 - sqrt(1 - p)", Sign.POSITIVE),
        (UNIT, "sqrt(p) - p", Sign.POSITIVE),
        ("0 < p <= 1/2", "1 - 2p", Sign.NONNEGATIVE),
        ("0 < p < 1, p != 1/2", "(1 - 2p)^2", Sign.POSITIVE),
        ("0 < p < 1/2", "|1 - 2p| + 2p - 1", Sign.ZERO),
        (SIMPLEX, "1 - 4p q", Sign.POSITIVE),
        (SIMPLEX, "(3p - 1)^2 + (3q - 1)^2", Sign.NONNEGATIVE),
        ("p > 0, q > 0, p + q <= 1", "1 - 4p q", Sign.NONNEGATIVE),
        ("p > 0, q > 0, p + q <= 1", "1 - p", Sign.POSITIVE),
        ("0 < lambda < s mu, s > 0", "lambda/(s mu) - 1", Sign.NEGATIVE),
        ("a/(a + b) > 0, b/(a + b) > 0", "a", Sign.NONZERO),
        ("exp(-beta) < 1", "beta", Sign.POSITIVE),
        ("beta > 0", "1 - exp(-2 beta)", Sign.POSITIVE),
        ("beta >= 0", "1 - exp(-beta)", Sign.NONNEGATIVE),
        ("0 < p < 1, n > 0", "1 - p^n", Sign.POSITIVE),
        ("w > 0", "Min(1, w) - w Min(1, 1/w)", Sign.ZERO),
        ("w > 0", "1 - Min(1, w)", Sign.NONNEGATIVE),
        ("w > 0", "sin(2w) - 2 sin(w) cos(w)", Sign.ZERO),
        ("w > 0", "log(6) - log(2) - log(3)", Sign.ZERO),
        ("w > 0", "sqrt(6) - sqrt(2) sqrt(3) + (1 + sqrt(2))^2 - 3 - sqrt(8)", Sign.ZERO),
        ("w > 0", "exp(pi) - pi^e", Sign.POSITIVE),
        ("p >= 1/2, p <= 1/2", "2p - 1", Sign.ZERO),
    ],
)
def test_signs(assume, text, sign):
    region, value = setting(assume, text)
    assert region.sign_of(value) == sign


GRID = [dict(zip((p, q), point)) for point in itertools.product([Rational(k, 6) for k in range(-1, 8)], repeat=2)]
polynomials = st.lists(st.integers(-3, 3), min_size=6, max_size=6).map(
    lambda c: sum(k * m for k, m in zip(c, (sympy.S.One, p, q, p * q, p**2, q**2)))
)
regions = st.sampled_from(
    [SIMPLEX, COIN, "0 <= p <= 1, 0 < q < 1", "0 < p < q", "p > 0, q >= 0, p + q <= 1", "p^2 + q^2 < 1, p != 0"]
)


@settings(max_examples=2 * settings().max_examples)
@given(regions, polynomials, polynomials, st.sampled_from([">", ">=", "==", "!="]))
def test_signs_and_conditions_agree_with_every_point_of_a_grid(assume, f, g, relation):
    region, _ = setting(assume)
    inside = sympy.And(*Scope().conditions(assume))
    for value in (f, f * g, f**2):
        wider = region.including([value])
        sign, condition = region.sign_of(value), comparison(wider, wider.element(value), relation)
        for point in (point for point in GRID if inside.xreplace(point)):
            assert Sign.of(value.xreplace(point)) in sign
            assert bool(sympy.sympify(condition).xreplace(point)) == Sign.of(value.xreplace(point)).satisfies(relation)


@given(regions, polynomials, polynomials)
def test_common_zeros_agree_with_every_point_of_a_grid(assume, f, g):
    region = setting(assume)[0].including([f, g])
    inside = sympy.And(*Scope().conditions(assume))
    for values in ([f * (p - q), g * (3 * p - 1)], [f, g]):
        condition = sympy.sympify(all_zero(region, [region.element(value) for value in values]))
        for point in (point for point in GRID if inside.xreplace(point)):
            assert bool(condition.xreplace(point)) == all(value.xreplace(point) == 0 for value in values)


@given(regions)
def test_the_description_is_the_region(assume):
    given_form, shown = sympy.And(*Scope().conditions(assume)), describe(setting(assume)[0])
    assert [bool(shown.xreplace(point)) for point in GRID] == [bool(given_form.xreplace(point)) for point in GRID]


@pytest.mark.parametrize("assume", ["p > 1, p < 0", "p > 0, q > 0, p + q < 0", "p = 1, p = 2", "p^2 < 0", "exp(p) < 0"])
def test_contradictions_are_errors(assume):
    with pytest.raises(sc.ModelError, match="contradict"):
        sc.MarkovChain([[1]], assume=assume)


@pytest.mark.parametrize(
    ("assume", "text", "shown"),
    [
        ("0 < alpha < 1, 0 < beta < 1", "-beta/(alpha - beta - 1)", "β/(1 - α + β)"),
        (UNIT, "-p(p - 1)", "p(1 - p)"),
        (UNIT, "-(p - 2)(p + 1)/(p^2 - p + 1)", "(2 + p - p²)/(1 - p + p²)"),
        (UNIT, "(2p^2 - p^3)/(p^2 - p + 1)", "p²(2 - p)/(1 - p + p²)"),
        (UNIT, "(p - 1)^3/(2p - 2)", "(1 - p)²/2"),
        (UNIT, "2p^2 - p", "p(2p - 1)"),
        (COIN, "1/(1 - p^2 (1 - p)^2)", "1/(1 - p²q²)"),
        (COIN, "1 - 2p + 2p^2", "p² + q²"),
        ("p > 0, q > 0, r > 0, p + q + r = 1", "p (1 - p - q)", "pr"),
        ("0 < lambda < mu", "lambda/(lambda - mu)^3", "-λ/(μ - λ)³"),
        ("beta > 0", "exp(-beta)/(exp(-beta) + exp(-2 beta))", "1/(1 + e^(-β))"),
        (UNIT, "1/(1 + sqrt(2))", "√2 - 1"),
        ("0 < w < 1", "Min(1, w)/2", "w/2"),
    ],
)
def test_textbook_form(assume, text, shown):
    assert sc.pretty(tidy(*setting(assume, text))) == shown


@given(st.sampled_from([SIMPLEX, COIN]), polynomials, polynomials, polynomials)
def test_textbook_form_keeps_the_value(assume, f, g, h):
    region, value = setting(assume)[0], f * g**2 / (1 + h**2)
    assert sympy.cancel(region.applied(tidy(region, value) - value)) == 0


COINS = [["1 - p", "p"], ["q", "1 - q"]]


@pytest.mark.parametrize("assume", ["(2p - 1)(2q - 1) = 0", "p q = 0", "p^2 = 1/4"])
def test_an_equation_with_alternatives_is_refused(assume):
    with pytest.raises(sc.ModelError, match="one model for each"):
        sc.MarkovChain(COINS, assume=assume)


def test_what_solving_an_equation_leaves_out_cannot_be_substituted():
    law = sc.MarkovChain(COINS, assume="a q = b p").stationary_distribution()
    assert law.subs(a=2, b=1).tolist() == [Rational(1, 3), Rational(2, 3)]
    with pytest.raises(sc.ModelError, match="holds for"):
        law.subs(a=0, b=0, p="1/2", q="1/3")


@pytest.mark.parametrize(
    "assume",
    [
        "min(p, q) >= 1/2",
        "|p - q| <= 1/6",
        "max(p, q) < 1/2",
        "max(p, q) > 1/2, p >= 1/2",
        "min(p, q) <= 1/2, p + q <= 1",
    ],
)
def test_bounds_on_extremes_describe_their_region(assume):
    given_form, shown = sympy.And(*Scope().conditions(assume)), describe(setting(assume)[0])
    assert [bool(shown.xreplace(point)) for point in GRID] == [bool(given_form.xreplace(point)) for point in GRID]


def test_a_value_that_leaves_a_minimum_undefined_is_an_error_of_the_model():
    chain = sc.ContinuousChain({0: {1: "min(1, 1/w)"}, 1: {0: 1}})
    for holder in (chain, chain.stationary_distribution(), sc.PoissonProcess("min(1, 1/w)")):
        with pytest.raises(sc.ModelError, match="w = 0"):
            holder.subs(w=0)


def test_a_move_that_a_later_equation_makes_zero_is_gone():
    chain = sc.MarkovChain([["1 - p", "p"], [1, 0]], assume="p >= 0").lazy(assume="p = 0")
    assert chain.communicating_classes() == [{0}, {1}]


def test_an_integral_to_infinity_may_be_compared():
    value = sympy.Integral(1 / (1 + q**p), (q, 0, sympy.oo))
    assert all(Region().where(Condition(side * (value - 2), ">")) is not None for side in (1, -1))
