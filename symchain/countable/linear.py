"""The law at time t of a population whose members live independently of each other, or that only grows."""

from dataclasses import replace
from functools import partial

import sympy

from symchain.algebra.cases import Case
from symchain.algebra.forms import neat
from symchain.algebra.powerseries import is_polynomial, polynomial_coefficients
from symchain.algebra.series import summed
from symchain.algebra.terms import at, varies
from symchain.algebra.unevaluated import OpenSum
from symchain.results import named
from symchain.results.laws import Formulas, S, X

_MOST_TERMS = 12


def linear_parts(
    case: Case, birth: sympy.Expr, death: sympy.Expr, capacity: sympy.Expr
) -> tuple[sympy.Expr, sympy.Expr, sympy.Expr] | None:
    """θ, λ and μ, if the rates are θ + λn and μn, and a capacity is where the first is zero."""
    if not all(is_polynomial(rate, X) and not varies(rate.diff(X), X) for rate in (birth, death)):
        return None
    (immigration, growth, *_), (rest, loss, *_) = (
        (*(polynomial_coefficients(rate, X) if varies(rate, X) else [rate]), sympy.S.Zero) for rate in (birth, death)
    )
    full = capacity is sympy.oo or neat(case.region, at(birth, X, capacity)) == 0
    return (immigration, growth, loss) if rest == 0 and full else None


def linear_law(
    case: Case,
    immigration: sympy.Expr,
    birth: sympy.Expr,
    death: sympy.Expr,
    capacity: sympy.Expr,
    time: sympy.Expr,
    start: sympy.Expr,
) -> Formulas:
    """Each first member leaves a family of its own, and the immigrants one more."""
    if time == 0:
        return named.constant(case, start)
    if case.is_zero(birth):
        alive = sympy.exp(-death * time)
        arrived = immigration * (time if case.is_zero(death) else (1 - alive) / death)
        return named.added(case, named.binomial(case, start, alive), named.poisson(case, neat(case.region, arrived)))
    if capacity is not sympy.oo:  # each place is filled at rate -λ and emptied at rate μ
        fading, share = sympy.exp((birth - death) * time), neat(case.region, birth / (birth - death))
        filled, kept = (neat(case.region, share + (now - share) * fading) for now in (0, 1))
        return named.added(case, named.binomial(case, start, kept), named.binomial(case, capacity - start, filled))
    if case.holds(birth, "==", death):
        lost = spread = birth * time / (1 + birth * time)
        mean, variance = start + immigration * time, 2 * start * birth * time + immigration * time * (1 + birth * time)
    else:
        growth, drift = sympy.exp((birth - death) * time), birth - death
        side = case.signs(drift).direction or 1  # so that both are positive
        above, below = side * (growth - 1), side * (birth * growth - death)
        lost, spread = (neat(case.region, rate * (above / below)) for rate in (death, birth))
        mean = start * growth + immigration * (growth - 1) / drift
        own, immigrants = start * (birth + death) * growth / drift, immigration * (birth * growth - death) / drift**2
        variance = (own + immigrants) * (growth - 1)
    law = geometric_families(case, start, lost, spread, neat(case.region, immigration / birth))
    return replace(law, mean=mean, variance=variance)


def geometric_families(
    case: Case, count: sympy.Expr, lost: sympy.Expr, spread: sympy.Expr, extra: sympy.Expr = sympy.S.Zero
) -> Formulas:
    """The size of `count` families, each empty with chance `lost` and else geometric from 1 with ratio `spread`.

    To them is added a negative binomial number with that ratio and the index `extra`.
    """
    kept, ends = neat(case.region, 1 - lost), neat(case.region, 1 - spread)
    if 0 in (lost, count):
        return named.shifted(case, named.negative_binomial(case, count + extra, ends), count)
    if spread == 0:
        return named.binomial(case, count, kept)

    def given_survivors(j: sympy.Expr, k: sympy.Expr) -> sympy.Expr:
        ways = sympy.binomial(k + extra - 1, k - j) if extra != 0 else sympy.binomial(k - 1, j - 1)
        return sympy.binomial(count, j) * kept**j * lost ** (count - j) * ways * ends ** (j + extra) * spread ** (k - j)

    def density(k: sympy.Expr) -> sympy.Expr:
        j, first = sympy.Dummy("j"), sympy.Integer(extra == 0)
        last = min((bound for bound in (k, count) if bound.is_Integer), default=sympy.oo)
        if last <= _MOST_TERMS:
            counts = map(sympy.Integer, range(first, last + 1))
            terms = [sympy.Piecewise((given_survivors(i, k), k >= i), (0, True)) for i in counts]
        else:
            add = partial(summed, case) if lost.is_Rational and spread.is_Rational else OpenSum.over
            terms = [add(given_survivors(j, k), j, first, case.least(k, count))]
        return sympy.Piecewise((lost**count, k < first), (sympy.Add(*terms), True))

    family = neat(case.region, lost + kept * ends * S / (1 - spread * S))
    pgf = family**count * (ends / (1 - spread * S)) ** extra

    def mgf(s: sympy.Expr) -> sympy.Expr:
        if case.is_zero(count + extra):
            return sympy.S.One
        return at(pgf, S, sympy.exp(s)) if case.holds(spread * sympy.exp(s), "<", 1) else sympy.oo

    above = (lambda k: kept * spread**k) if (count, extra) == (1, 0) else None
    return Formulas(density, above=above, pgf=pgf, mgf=mgf)
