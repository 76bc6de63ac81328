"""The total number of individuals that a branching process ever has."""

import math

import sympy

from symchain.algebra import univariate
from symchain.algebra.cases import Case
from symchain.algebra.fields import Element
from symchain.algebra.fixedpoints import FixedPoint
from symchain.algebra.forms import neat
from symchain.algebra.iterates import composed
from symchain.algebra.powerseries import coefficient, polynomial_coefficients
from symchain.algebra.regions import Region
from symchain.algebra.terms import at, is_rational, raised, varies
from symchain.countable.generations import Family, moment_of_copies
from symchain.errors import NoClosedFormError
from symchain.results import named
from symchain.results.laws import Formulas, Recipe, S


def total_progeny(case: Case, offspring: Recipe, start: sympy.Expr) -> Formulas:
    """By Dwass's theorem, P(T = k) is start/k times the chance that k individuals have k - start children."""
    family = Family.of(case, offspring)
    if case.is_zero(start) or case.is_zero(family.mean):
        return named.constant(case, start)
    if case.is_zero(family.childless):
        return Formulas(lambda _: sympy.S.Zero, start, pgf=sympy.S.Zero, mass=sympy.S.Zero)

    def moment(order: int) -> sympy.Expr:
        found = family.taylor(order, start) if case.holds(family.mean, "<", 1) else None
        return sympy.oo if found is None else _moment(*found, start, order)

    def pgf_at(z: sympy.Expr, _formal: bool) -> sympy.Expr:
        if not (z.is_number and 0 <= z < 1):
            raise NoClosedFormError("No formula is known for this generating function. Ask for it at a number below 1.")
        return raised(FixedPoint([z * family.pgf], [S]) if z else z, start)

    one_family = _pgf(family)
    return Formulas(
        lambda k: start / k * coefficient(case, family.pgf, S, k - start, k),
        start,
        pgf=None if one_family is None else one_family**start,
        pgf_at=pgf_at if one_family is None else None,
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


def _moment(region: Region, taylor: list[Element], start: sympy.Expr, order: int) -> sympy.Expr:
    """E[T**order] below criticality, from the coefficients of the offspring's generating function about 1.

    The moment generating function of one family solves M(t) = exp(t)·G(M(t)). Its terms are found one by one.
    """
    exponential = [region.field.one / math.factorial(j) for j in range(order + 1)]
    excess = [region.field.zero]  # the coefficients of M - 1
    for power in range(1, order + 1):
        known = univariate.multiplied(exponential, composed(univariate.trimmed(taylor), excess, power + 1))[power]
        excess.append(known / (1 - taylor[1]))
    return moment_of_copies(region, excess, start, order)
