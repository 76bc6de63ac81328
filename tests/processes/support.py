"""Comparisons that the tests of processes share."""

import statistics

import mpmath
import sympy

from symchain.algebra.decimals import decimal


def number(value, **point):
    value = sympy.sympify(value)
    value = value.subs({x: sympy.Rational(point[x.name]) for x in value.free_symbols if x.name in point})
    return float(value if value.is_Number else decimal(value, 17))


def close(value, expected, tolerance=1e-10):
    a, b = number(value), number(expected)
    return a == b or abs(a - b) <= tolerance * max(abs(b), 1e-4)


def agrees(samples, expected):
    """Within four standard errors."""
    samples = list(samples)
    return abs(statistics.fmean(samples) - number(expected)) <= 4 * statistics.pstdev(samples) / len(samples) ** 0.5


def assert_consistent(law, cuts, point, s=None):
    """The moments, distribution function and generating function are integrals of the density."""
    x = sympy.Symbol("w")
    density = sympy.lambdify(x, law.pdf(x), "mpmath")

    def integral(weight, ends=cuts):
        return mpmath.quad(lambda u: weight(u) * density(u), ends)

    assert close(law.cdf(sympy.oo), integral(lambda _: 1), 1e-8)
    assert close(law.cdf(point), integral(lambda _: 1, [*(cut for cut in cuts if cut < point), point]), 1e-8)
    assert close(law.cdf(point) + law.sf(point), 1)
    for order in (1, 2, 3):
        if (moment := law.moment(order)) is not sympy.oo:
            assert close(moment, integral(lambda u, order=order: u**order), 1e-8)
    if law.variance() is not sympy.oo:
        assert close(law.variance(), law.moment(2) - law.mean() ** 2)
    if s is not None:
        assert close(law.mgf(s), integral(lambda u: mpmath.exp(s * u)), 1e-8)
