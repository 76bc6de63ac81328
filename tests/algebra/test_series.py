"""Closed forms of sums and products against their terms, one by one."""

import pytest
import sympy

from symchain.algebra.cases import Case, by_cases
from symchain.algebra.conditions import Condition
from symchain.algebra.products import multiplied
from symchain.algebra.regions import Region
from symchain.algebra.series import summed
from symchain.render.printers import as_latex
from tests.countable.points import at, close

k, n, x = sympy.symbols("k n x")
CASE = Case.of(Region().narrowed([Condition(x, ">"), Condition(n, ">=")]), [n])
ONE = sympy.S.One


@pytest.mark.parametrize(
    "term",
    [k**2 * x**k, 1 / (k * (k + 2)), sympy.Min(k, 3) * x**k, k * sympy.harmonic(k), sympy.harmonic(n - k + 1),
     k * sympy.binomial(n, k) * x**k, x**k / sympy.factorial(k), 1 / (k * (n + 1 - k))],
)  # fmt: skip
def test_finite_sums(term):
    total = by_cases(CASE, lambda case: summed(case, term, k, ONE, n))
    for count in (0, 1, 2, 5):
        for value in ("1/2", 1):
            assert at(total, n=count, x=value) == sum(at(term, k=j, n=count, x=value) for j in range(1, count + 1))


@pytest.mark.parametrize(
    "factor", [x * k / (k + 2), (n + 1 - k) / k, (k + x) / k, (k**2 + 1) / 2**k, (6 - k) / (k + 1)]
)
def test_products(factor):
    product = by_cases(CASE.assuming(Condition(5 - n, ">=")), lambda case: multiplied(case, factor, k, ONE, n))
    for count in (0, 1, 4):
        assert at(product, n=count, x="1/2") == sympy.prod(
            at(factor, k=j, n=count, x="1/2") for j in range(1, count + 1)
        )


@pytest.mark.parametrize(
    "term", [k * x**k, x**k / k**2, x**k / sympy.sqrt(k), x**k / sympy.rf(ONE / 3, k), x**k / (k**2 + 1)]
)
def test_series(term):
    total = by_cases(CASE, lambda case: summed(case, term, k, ONE))
    assert close(at(total, x="1/10"), sum(at(term, k=j, x="1/10") for j in range(1, 40)))
    assert (at(total, x=2) is sympy.oo) != term.has(sympy.rf)
    assert (r"\sum" in as_latex(total)) == total.has(sympy.Sum)
