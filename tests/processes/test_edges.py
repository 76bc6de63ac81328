"""Atoms, poles and vanishing parameters, at which a general formula stops being true."""

import math

import mpmath
import pytest
import sympy
from sympy import stats

import symchain as sc
from symchain.algebra.quadrature import Area
from tests.processes.support import close, number

R, oo = sympy.Rational, sympy.oo
t = sympy.Symbol("t")
COUNT = stats.Poisson("N", 2)


def sometimes(term):
    return sc.random_sum({0: "1/2", 1: "1/2"}, term)


def test_terms_keep_their_atom():
    twice = sc.random_sum({2: 1}, sometimes(stats.Normal("Y", 1, 1)))
    assert (twice.mean(), twice.variance()) == (1, R(3, 2))
    assert sc.random_sum({2: 1}, sometimes(stats.Exponential("Y", 1))).cdf(0) == R(1, 4)


def test_only_a_few_terms_above_zero_fit_under_a_bound():
    law = sc.random_sum(COUNT, stats.Uniform("Y", 1, 2))
    # No term or one is surely below 3, and two are with probability 1/2, where their density is 1.
    assert (law.cdf(3), law.pdf(3)) == ((1 + 2 + 1) * sympy.exp(-2), 2 * sympy.exp(-2))
    with pytest.raises(sc.NoClosedFormError):
        law.cdf("x")


@pytest.mark.parametrize(
    ("count", "shape", "expected"),
    [(COUNT, R(1, 2), oo), (COUNT, R(3, 2), 0), ({0: "1/2", 2: "1/2"}, R(1, 2), R(1, 2))],
)
def test_density_of_gamma_sums_at_zero(count, shape, expected):
    assert sc.random_sum(count, stats.Gamma("Y", shape, 1)).pdf(0) == expected


def test_uniform_sums_with_many_pieces():
    def below(n):
        pieces = ((-1) ** k * math.comb(n, k) * (14 - k) ** n for k in range(15))
        return sum(pieces) / math.factorial(n)

    law = sc.PoissonProcess(30).compound(stats.Uniform("Y", 0, 1)).at(1)
    assert close(law.cdf(14), sum(30**n / math.factorial(n) * below(n) for n in range(120)) * math.exp(-30))
    with pytest.raises(sc.LimitError):
        law.cdf(1500)


@pytest.mark.parametrize(("test", "expected"), [(sympy.tan(t), 6 - sympy.pi / 2), (sympy.exp(t) / (t - 1), 4)])
def test_a_condition_may_change_at_a_pole(test, expected):
    assert sc.PoissonProcess(sympy.Piecewise((1, test > 0), (2, True))).count(3).mean() == expected


def test_no_integral_steps_over_a_pole():
    mean = sc.PoissonProcess("1/(t - 1)^2").count("t").mean()
    assert (mean.subs(t, R(1, 2)), mean.subs(t, 2)) == (1, sympy.nan)
    assert isinstance(sc.PoissonProcess("1/cos(t)^2").count("t").mean(), sympy.Integral)
    area = sc.GaussianProcess("1/(t - 1)^2", "min(s, t)").integrated()
    assert area.at("1/2").mean() == 1
    with pytest.raises(sc.ModelError, match="no real value"):
        area.at(2)
    for rate in ("1/t", "1/t^2", "1/(t - 1)^2"):
        with pytest.raises(sc.ModelError, match="infinite integral"):
            sc.PoissonProcess(rate).arrival_time().mean()


@pytest.mark.parametrize(
    ("rate", "at_zero"), [("a/(1 + t)", 0), ("(a*t + 1)/(1 + t)^2", 1), ("sin(a*t)^2", 0), ("a/sqrt(1 + t)", 0)]
)
def test_arrivals_end_where_a_parameter_vanishes(rate, at_zero):
    mean = sc.PoissonProcess(rate, assume="a >= 0").count(0, oo).mean()
    assert [mean.subs(sympy.Symbol("a"), a) for a in (0, 1)] == [at_zero, oo]


def test_an_arrival_that_may_never_come_has_no_mean():
    assert sc.PoissonProcess("sin(t)^2/(1 + t)^2").arrival_time().mean() is oo
    with pytest.raises(sc.NoClosedFormError, match="ever end"):  # they do just if a > 1
        sc.PoissonProcess("exp(sin(t^2))/(1 + t)^a").arrival_time().mean()


def test_a_divergent_integral_is_refused():
    with pytest.raises(sc.NoClosedFormError, match="diverges"):
        number(Area.over(sympy.lowergamma(R(1, 3), 1 + t) / (1 + t), t, R(0), oo))


def test_race_against_a_symbolic_count():
    chance = sc.PoissonProcess(1).race(sc.PoissonProcess("t"), theirs="m")
    assert chance.free_symbols == {sympy.Symbol("m")}
    expected = mpmath.quad(lambda u: mpmath.exp(-u - u**2 / 2) * (1 + u**2 / 2), [0, 5, 20])
    assert close(number(chance, m=2), expected)


def test_geometric_motion_at_the_ends_of_its_range():
    assert sc.BrownianMotion(assume="a < 0").geometric().probability({1: "> a"}) == 1
    price = sc.BrownianMotion(drift=1).geometric()
    with pytest.raises(sc.ModelError, match="never takes the value 0"):
        price.probability({1: "> 1"}, given={2: 0})
    with pytest.raises(sc.ModelError, match="call probability"):
        price.at(1, given={2: "> 3"})
    with pytest.raises(sc.LimitError):
        price.simulate(1000, seed=1)


def test_a_table_counts_up_to_its_horizon():
    ruin = sc.models.gamblers_ruin(3, "1/2")
    forecast = sc.doob_martingale(ruin, [0, 0, 0, 1], horizon=2)
    assert sc.martingale_drift(ruin, forecast).tolist() == [0] * 4
    frozen = sc.doob_martingale(sc.MarkovChain(sympy.eye(4)), [0, 0, 0, 1], horizon=2)
    assert (sc.is_martingale(ruin, frozen, horizon=0), sc.is_martingale(ruin, frozen)) == (True, False)
    for f, horizon in ((forecast, 3), (lambda x, n: x, -1)):
        with pytest.raises(sc.ModelError, match="horizon"):
            sc.is_martingale(ruin, f, horizon=horizon)


def test_a_function_is_tried_at_the_numbers_that_it_names():
    goal, walk = 100, sc.RandomWalk("1/2")
    for f in (lambda x, n: 0 if x == goal else x, lambda x, n: x + (n in {7, 9})):
        with pytest.raises(sc.ModelError, match="must take symbols"):
            sc.is_martingale(walk, f)
    assert sc.is_martingale(sc.RandomWalk("2/3"), lambda x, n: 5000 * 0.5**x) is True


def test_a_corner_has_no_drift():
    with pytest.raises(sc.NoAnswerError, match="corner") as caught:
        sc.martingale_drift(sc.BrownianMotion(), "abs(x)")
    assert caught.type is sc.NoAnswerError


def test_compound_process_where_nothing_or_one_kind_arrives():
    shared = sc.PoissonProcess("max(0, t - 1)").compound(stats.Pareto("Y", 1, 1)).covariance("t", 3)
    assert [shared.subs(t, time) for time in (R(1, 2), 2)] == [0, oo]
    steps, p = sc.PoissonProcess(1, assume="0 <= p <= 1").compound({1: "p", -1: "1 - p"}), sympy.Symbol("p")
    assert steps.at(1).pmf(1).subs(p, 1) == sympy.exp(-1)
    assert sc.PoissonProcess(1).compound({1: "1/2", -1: "1/2"}).at("t").cdf(-1).subs(t, 0) == 0
