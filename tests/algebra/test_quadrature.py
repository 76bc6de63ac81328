import mpmath
import pytest
import sympy
from sympy import cos, exp, oo, sin, sqrt

import symchain as sc
from symchain.algebra.decimals import decimal
from symchain.algebra.quadrature import Area

R, pi = sympy.Rational, sympy.pi
x, y = sympy.symbols("x y", real=True)


@pytest.mark.parametrize(
    ("term", "low", "high", "exact"),
    [
        (1 + exp(-(10**8) * (x - R(7, 3)) ** 2), 0, 10, 10 + sqrt(pi) / 10**4),
        (exp(-(x**2)) + exp(-((x - 500) ** 2)), 0, oo, 3 * sqrt(pi) / 2),
        (exp(sin(40 * x)), 0, 2 * pi, 2 * pi * sympy.besseli(0, 1)),
        (x ** R(-9, 10) * exp(-x), 0, oo, sympy.gamma(R(1, 10))),
        (1 / sqrt(1 - x**2), -1, 1, pi),
        (1 / sqrt(abs(x - 1)), 0, 5, 6),
        (sin(x - 1) / (x - 1), 0, 3, sympy.Si(1) + sympy.Si(2)),
        (sympy.log(x) ** 2, 0, 1, 2),
        (abs(sin(x)), 0, 4, 3 + cos(4)),
        (sympy.Piecewise((1, sin(x) > 0), (3, True)), 1, 4, 11 - 2 * pi),
        (1 / (1 + x**2), -oo, oo, pi),
        (exp(x - exp(x)), -oo, oo, 1),
        (exp(-x) * Area.over(cos(y), y, 0, x), 0, oo, R(1, 2)),
        (Area.over(exp(x * y) * x, y, 0, 1), 0, 1, sympy.E - 2),
    ],
)
def test_every_digit_of_peaked_waving_and_singular_integrals(term, low, high, exact):
    found = decimal(Area.over(term, x, *map(sympy.sympify, (low, high))), 20)
    assert abs(found / sympy.N(exact, 30) - 1) < 1e-19


@pytest.mark.parametrize(("term", "high"), [(1 / x, 1), (1 / (1 + x), oo), (1 / (x**2 - 2) ** 2, 2)])
def test_a_divergent_integral_has_no_digits(term, high):
    with pytest.raises(sc.NoClosedFormError, match="diverges"):
        decimal(Area.over(term, x, sympy.S.Zero, sympy.sympify(high)), 5)


def test_an_integrand_that_is_zero_throughout():
    assert sc.PoissonProcess("max(0, sin(t))").numeric(10).count(4, 6).pmf(0) == sympy.Float(1, 10)


def test_a_narrow_rush_in_a_rate_is_counted():
    rush = sc.PoissonProcess("exp(sin(t) + 20 exp(-10^6 (t - 2)^2))").numeric(12)
    cuts = [0, 1.99, 1.999, 2, 2.001, 2.01, 10]
    expected = mpmath.quad(lambda t: mpmath.exp(mpmath.sin(t) + 20 * mpmath.exp(-(10**6) * (t - 2) ** 2)), cuts)
    assert abs(rush.at(10).mean() / expected - 1) < 1e-10
