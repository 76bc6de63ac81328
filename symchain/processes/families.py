"""Continuous laws whose sums or products stay in a known family. The density tells which one a user's law is."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import sympy

from symchain import limits
from symchain.algebra.cases import Case, Open
from symchain.algebra.forms import neat
from symchain.algebra.generators import PIECEWISE
from symchain.algebra.powerseries import is_polynomial, polynomial_coefficients
from symchain.algebra.terms import at, varies
from symchain.errors import NoClosedFormError
from symchain.processes.normal import exponentiated, normal
from symchain.results import named
from symchain.results.laws import Formulas, InCase, Law, Recipe, S, X

ZERO, ONE = sympy.S.Zero, sympy.S.One
FEW_KNOTS = 12  # up to which a series of uniform sums is worth closing


class Family(NamedTuple):
    law: Formulas
    sum_of: Callable[[Case, sympy.Expr], Formulas] | None = None
    """From n to the law of the sum of n independent copies."""
    product_of: Callable[[sympy.Expr, sympy.Expr], Formulas] | None = None
    """From n and a positive factor to the law of that times the product of n copies."""


def family_of(each: InCase) -> Family:
    """Uniform, gamma, normal or lognormal; else the law as it is."""
    case, given = each.case, each.given
    low, high = given.low, given.high
    if given.density is None or low == high or given.mass != 1 or given.atom != 0:
        return Family(given)
    try:
        density = each.formula(X)
    except (Open, NoClosedFormError):  # it is in pieces, or known only at numbers
        return Family(given)
    if density.has(*PIECEWISE, sympy.Sum, sympy.Integral):
        return Family(given)
    if not varies(density, X) and neat(case.region, density * (high - low)) == 1:
        return Family(given, lambda within, n: _uniform_sum(within, n, low, high - low))
    if high is not sympy.oo or low not in (0, -sympy.oo):
        return Family(given)
    slope = sympy.Add(*(sympy.powsimp(factor.diff(X) / factor) for factor in sympy.Mul.make_args(density)))
    line = sympy.expand_mul(slope * X) if low == 0 else slope
    if logarithmic := low == 0 and line.has(sympy.log(X)) and not at(line, sympy.log(X), S).has(X):
        line = sympy.expand_mul(line + 1).xreplace({sympy.log(X): X})
    if not varies(line, X) or not is_polynomial(line, X) or len(parts := polynomial_coefficients(line, X)) != 2:
        return Family(given)
    if low == 0 and not logarithmic:
        shape, rate = (neat(case.region, x) for x in (parts[0] + 1, -parts[1]))
        return Family(named.gamma(case, shape, rate), lambda within, n: named.gamma(within, n * shape, rate))
    mean, variance = (neat(case.region, x) for x in (-parts[0] / parts[1], -1 / parts[1]))
    if not logarithmic:
        return Family(normal(case, mean, variance), lambda within, n: normal(within, n * mean, n * variance))

    def product_of(n: sympy.Expr, factor: sympy.Expr) -> Formulas:
        return exponentiated(case, Recipe(normal, sympy.log(factor) + n * mean, n * variance))

    return Family(product_of(ONE, ONE), product_of=product_of)


def within(case: Case, law: Law) -> InCase:
    """A user's law in one case, with the formulas of its family."""
    found = law.within(case)
    return found if law.discrete else InCase(case, family_of(found).law, False)


def _uniform_sum(case: Case, n: sympy.Expr, low: sympy.Expr, width: sympy.Expr) -> Formulas:
    """Irwin and Hall's law. For a symbolic n its formulas hold past the upper end too, and so it states none."""

    unknown = "For uniform terms and an unbounded count, give a number, and terms from 0."
    if not n.is_Integer and low != 0:
        raise NoClosedFormError(unknown)

    def spline(x: sympy.Expr, power: sympy.Expr) -> sympy.Expr:
        place = neat(case.region, (x - n * low) / width)
        if not (n.is_Integer or place.is_number):
            raise NoClosedFormError(unknown)
        knots = min(x for x in (n, sympy.floor(place)) if x.is_number)
        limits.check("points", knots * (1 if n.is_Integer else 16), "The work for so many pieces of this law")
        if place.is_Rational and n.is_Integer:  # whole numbers spare a gcd for each term
            steps = (place.p - k * place.q for k in range(knots + 1))
            total = sum((-1) ** k * choose(k) * x ** int(power) for k, x in enumerate(steps) if x > 0 or not k)
            return sympy.Rational(total, place.q ** int(power) * math.factorial(power))
        passed = (k for k in range(knots + 1) if not k or case.holds(place, ">", k))
        return sympy.Add(*((-1) ** k * choose(k) * (place - k) ** power for k in passed)) / sympy.factorial(power)

    def choose(k: int) -> sympy.Expr:
        if n.is_Integer:
            return math.comb(n, k)
        return sympy.binomial(n, k) if k > FEW_KNOTS else sympy.Mul(*(n - j for j in range(k))) / sympy.factorial(k)

    high = n * (low + width) if n.is_Integer else sympy.oo
    return Formulas(lambda x: spline(x, n - 1) / width, n * low, high, lambda x: spline(x, n))
