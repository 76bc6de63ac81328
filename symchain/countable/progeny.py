"""The total number of individuals that a branching process ever has."""

import math
from collections.abc import Sequence

import sympy

from symchain.algebra import univariate
from symchain.algebra.cases import Case
from symchain.algebra.forms import neat
from symchain.algebra.generating import derivative_at
from symchain.algebra.iterates import composed
from symchain.algebra.powerseries import coefficient, polynomial_coefficients
from symchain.algebra.terms import at, is_rational, varies
from symchain.algebra.textbook import textbook
from symchain.countable.generations import Family
from symchain.results import named
from symchain.results.laws import Formulas, Recipe, S


def total_progeny(case: Case, offspring: Recipe, start: sympy.Expr) -> Formulas:
    """By Dwass's theorem, P(T = k) is start/k times the chance that k individuals have k - start children."""
    family = Family.of(case, offspring)
    if start == 0 or case.is_zero(family.mean):
        return named.constant(case, start)
    if case.is_zero(family.childless):
        return Formulas(lambda _: sympy.S.Zero, start, pgf=sympy.S.Zero, mass=sympy.S.Zero)

    def moment(order: int) -> sympy.Expr:
        if not case.holds(family.mean, "<", 1):
            return sympy.oo
        falling = [derivative_at(case, family.pgf, S, j) for j in range(1, order + 1)]
        return sympy.oo if sympy.oo in falling else progeny_moments(case, falling, start, order)

    one_family = _pgf(family)
    return Formulas(
        lambda k: start / k * coefficient(case, family.pgf, S, k - start, k),
        start,
        pgf=None if one_family is None else one_family**start,
        moment=moment,
        mass=family.extinction() ** start,
    )


def _pgf(family: Family) -> sympy.Expr | None:
    """The solution of H = s·G(H) that is 0 at 0, where that is quadratic or Poisson's."""
    case, g = family.case, family.pgf
    if isinstance(g, sympy.exp) and not varies(rate := g.exp.diff(S), S):
        return -sympy.LambertW(-rate * S * sympy.exp(-rate)) / rate
    if not is_rational(g, S):
        return None
    top, bottom = (
        [*(polynomial_coefficients(part, S) if varies(part, S) else [part])]
        for part in neat(case.region, g).as_numer_denom()
    )
    parts = [x / bottom[0] for x in univariate.added([S * part for part in top], [0, *bottom], -1)]
    if len(parts) == 2 or (len(parts) == 3 and case.is_zero(at(parts[2], S, 1))):
        return -parts[0] / parts[1]
    if len(parts) > 3:
        return None
    c, b, a = parts
    return (-b - sympy.sqrt(1 + neat(case.region, b * b - 4 * a * c - 1))) / (2 * a)


def progeny_moments(case: Case, falling: Sequence[sympy.Expr], start: sympy.Expr, order: int) -> sympy.Expr:
    """E[T**order] below criticality, from the offspring's factorial moments of order 1, 2, ....

    The moment generating function of one family solves M(t) = exp(t)·G(M(t)). Its terms are found one by one.
    """
    region = case.region.including([*falling[:order], start])
    zero, one = region.field.zero, region.field.one
    taylor = [one, *(region.element(x) / math.factorial(j) for j, x in enumerate(falling[:order], 1))]
    exponential = [one / math.factorial(j) for j in range(order + 1)]
    excess, choices = [zero], [one]  # the coefficients of M - 1, and of (1 + x)**start
    for power in range(1, order + 1):
        known = univariate.multiplied(exponential, composed(taylor, excess, power + 1))[power]
        excess.append(known / (1 - taylor[1]))
        choices.append(choices[-1] * (region.element(start) - power + 1) / power)
    return textbook(region, (zero + composed(choices, excess, order + 1)[order]) * math.factorial(order))
