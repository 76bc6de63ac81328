"""Generating functions: how they are read, expanded, and evaluated beyond 1."""

import mpmath
import pytest
import sympy
from sympy import Rational, oo

import symchain as sc
from tests.countable.points import at, close

s = sympy.Symbol("s")


@pytest.mark.parametrize(
    "pgf",
    [
        8 ** (s - 1),
        (2 - s) ** -Rational(3, 2),
        (1 - sympy.sqrt(1 - 3 * s**2 / 4)) * 2 / s,
        sympy.cosh(2 * s) / sympy.cosh(2),
        sympy.log(1 - s / 3) / sympy.log(Rational(2, 3)),
        ((sympy.exp(s) - 1) / (sympy.E - 1)) ** 2,
        sympy.exp(1 / (2 - s) - 1),
    ],
    ids=str,
)
def test_probabilities_and_moments_are_taylor_coefficients(pgf):
    law, function = sc.BranchingProcess(pgf=pgf).offspring, sympy.lambdify(s, pgf, "mpmath")
    with mpmath.workdps(30):
        circle = [mpmath.expjpi(mpmath.mpf(j) / 32) / 3 for j in range(64)]
        fifth = mpmath.fsum(function(z) / z**5 for z in circle).real / 64
        third = mpmath.diff(lambda t: function(mpmath.exp(t)), 0, 3)
    assert close(law.pmf(5), sympy.Float(fifth, 30), 12)
    assert close(law.moment(3), sympy.Float(third, 30), 12)


def test_a_power_that_is_not_binomial():
    q = sc.BranchingProcess(pgf="8^(s - 1)").extinction_probability()
    assert q < 1
    assert close(8 ** (q - 1), q)
    assert at(sc.BranchingProcess(pgf="(2 - s)^(-r)").offspring.pmf(2), r=3) == Rational(3, 16)


def test_a_symbol_for_the_number_of_children():
    law = sc.BranchingProcess(pgf="1 - p + p*s^k").offspring
    assert [at(law.pmf(1), p="1/3", k=k) for k in (1, 2)] == [Rational(1, 3), 0]


def test_a_negative_coefficient_far_out():
    with pytest.raises(sc.ModelError, match=r"s\^170"):
        sc.BranchingProcess(pgf="1/(2 - s) - (1/(20 - 11s) - 1/9)/10^6")


def test_values_at_and_beyond_the_radius_of_convergence():
    assert sc.BranchingProcess(pgf="(1 - s^6)/(6(1 - s))").pgf(2) == Rational(63, 6)
    passage = sc.RandomWalk("1/5").first_passage(1, start=0)
    assert [passage.pgf(z) for z in ("5/4", "13/10")] == [Rational(1, 2), oo]
    assert sc.BranchingProcess(pgf="1/(2 - s)^2").numeric(10).generation(2).pgf("3/2") is oo
    with pytest.raises(sc.NoAnswerError, match="diverges"):
        sc.Queue(1, 2).stationary_distribution().pgf(-3)
    with pytest.raises(sc.ModelError, match="converge"):
        sc.MultiTypeBranchingProcess(pgf=["1/(2 - s2)", "1/(2 - s1)"]).pgf([3, 3])


def test_a_law_without_a_lowest_value():
    law = sc.RandomWalk("2/3 if n < 0 else 1/3").stationary_distribution()
    total = sum(law.pmf(k) * Rational(9, 10) ** k for k in range(-60, 60))
    assert close(at(law.pgf("z"), z="9/10"), total, 12)
    assert at(law.pgf("z"), z="1/3") is oo


@pytest.mark.parametrize("pgf", ["(1 + s^2)/2", "s/(2 - s)", "1 - sqrt(1 - s)/2"])
def test_no_ancestors(pgf):
    model = sc.BranchingProcess(pgf=pgf)
    for law in (model.total_progeny("k"), model.generation(2, "k")):
        assert [at(x, k=0) for x in (law.mean(), law.moment(3), law.pmf(0), law.cdf(oo))] == [0, 0, 1, 1]
    assert at(model.generation(1, "k").mgf(3), k=0) == 1


def test_moments_of_a_generation_and_the_progeny_s_pgf():
    model = sc.BranchingProcess(["1/4"] * 4)
    law = model.generation(3, start=2)
    assert law.moment(4) == sum(k**4 * law.pmf(k) for k in range(55))
    value = model.total_progeny().pgf("1/2")
    assert close(value, sum(value**k for k in range(4)) / 8)


def test_long_sums_and_quantiles_agree_with_the_terms():
    for law in (sc.RandomWalk("1/3", "1/2").at(20, 3), sc.RandomWalk("1/3", "1/2").first_passage(-2, 0)):
        values = range(law.quantile(0), law.quantile(0) + 36)
        total = sum(map(law.pmf, values))
        assert law.cdf(values[-1]) == total
        assert close(law.numeric(25).sf(values[-1]), 1 - total)
        assert law.quantile(total) == values[-1]


def test_the_mgf_of_linear_growth_ends_where_the_series_does():
    formula = sc.BirthDeath("2n", "n").at("t", "k").mgf("u")
    for k, u in ((0, 1), (2, "1/10"), (2, 1)):
        assert close(at(formula, t=1, k=k, u=u), sc.BirthDeath("2n", "n").at(1, k).pgf(sympy.exp(Rational(u))))


def test_other_spellings():
    queue = sc.Queue(1, 3)
    law = queue.stationary_distribution()
    assert (law.var(), law.ppf("95%"), queue.utilization()) == (Rational(3, 4), 2, Rational(1, 3))
