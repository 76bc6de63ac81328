"""Recipes for the common laws, and ways to combine them. See `laws` for what a recipe is."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import sympy

from symchain.algebra.cases import Case
from symchain.algebra.forms import neat
from symchain.algebra.integrals import weighted_sum
from symchain.algebra.powerseries import is_polynomial, polynomial_coefficients
from symchain.algebra.series import summed
from symchain.algebra.terms import at
from symchain.algebra.unevaluated import OpenSum
from symchain.results.laws import Formulas, InCase, S, X

_FEW_TERMS = 12


def listed(case: Case, pairs: sympy.Tuple) -> Formulas:
    """Finitely many numbers, as (value, probability) pairs."""
    return from_table(dict(iter(pairs)))


def from_table(table: Mapping[sympy.Expr, sympy.Expr]) -> Formulas:
    table = {value: chance for value, chance in table.items() if chance != 0}
    return Formulas(
        density=lambda k: sympy.Piecewise(
            *((chance, sympy.Eq(k, value)) for value, chance in table.items()), (0, True)
        ),
        low=min(table),
        high=max(table),
        pgf=sympy.Add(*(chance * S**value for value, chance in table.items())),
        table=table,
    )


def constant(case: Case, value: sympy.Expr) -> Formulas:
    one = sympy.S.One
    return Formulas(lambda _: one, value, value, pgf=S**value, moment=lambda k: value**k, variance=sympy.S.Zero)


def poisson(case: Case, mean: sympy.Expr) -> Formulas:
    if mean == 0:
        return constant(case, mean)
    return Formulas(
        density=lambda k: sympy.exp(-mean) * mean**k / sympy.factorial(k),
        pgf=sympy.exp(mean * (S - 1)),
        mean=mean,
        variance=mean,
    )


def binomial(case: Case, trials: sympy.Expr, p: sympy.Expr) -> Formulas:
    q = neat(case.region, 1 - p)
    if 0 in (trials, p, q):
        return constant(case, trials * p)
    return Formulas(
        density=lambda k: sympy.binomial(trials, k) * p**k * q ** (trials - k),
        high=trials,
        pgf=(q + p * S) ** trials,
        mgf=lambda s: (q + p * sympy.exp(s)) ** trials,
        mean=trials * p,
        variance=trials * p * q,
    )


def negative_binomial(case: Case, successes: sympy.Expr, p: sympy.Expr) -> Formulas:
    """The failures before so many successes, which need not be a whole number. With one it is geometric, from 0."""
    q = neat(case.region, 1 - p)
    if q == 0 or case.is_zero(successes):  # SymPy takes binomial(-1, k) to be infinite
        return constant(case, sympy.S.Zero)
    return Formulas(
        density=lambda k: (1 if successes == 1 else sympy.binomial(k + successes - 1, k)) * p**successes * q**k,
        above=(lambda k: q ** (k + 1)) if successes == 1 else None,
        pgf=(p / (1 - q * S)) ** successes,
        mean=successes * q / p,
        variance=successes * q / p**2,
    )


def gamma(case: Case, shape: sympy.Expr, rate: sympy.Expr) -> Formulas:
    """Continuous. With a whole shape it is the sum of so many exponential times."""

    def above(t: sympy.Expr) -> sympy.Expr:
        if not case.is_whole(shape):
            return sympy.uppergamma(shape, rate * t) / sympy.gamma(shape)
        return InCase(case, poisson(case, rate * t), True).below(shape - 1)

    def density(t: sympy.Expr) -> sympy.Expr:
        scale = sympy.factorial(shape - 1) if case.is_whole(shape) else sympy.gamma(shape)
        return rate**shape * t ** (shape - 1) * sympy.exp(-rate * t) / scale

    return Formulas(
        density=density,
        above=above,
        mgf=lambda s: (rate / (rate - s)) ** shape if case.holds(s, "<", rate) else sympy.oo,
        moment=lambda order: sympy.rf(shape, order) / rate**order,
        variance=shape / rate**2,
        quantile=(lambda level: -sympy.log(1 - level) / rate) if shape == 1 else None,
    )


def from_pgf(case: Case, pgf: sympy.Expr) -> Formulas:
    """The law on 0, 1, ... with this generating function in `S`."""
    if is_polynomial(pgf, S):
        return from_table({sympy.Integer(k): c for k, c in enumerate(polynomial_coefficients(pgf, S))})
    return Formulas(pgf=pgf)


def from_density(case: Case, density: sympy.Expr, low: sympy.Expr, high: sympy.Expr) -> Formulas:
    """The law with this mass function or density in `X`."""
    return Formulas(lambda x: at(density, X, x), low, high)


def shifted(case: Case, law: Formulas, shift: sympy.Expr) -> Formulas:
    """The law of X + shift, for a discrete X."""
    if shift == 0:
        return law
    if law.table is not None and shift.is_number:
        return from_table({value + shift: chance for value, chance in law.table.items()})
    own = InCase(case, law, True)
    return Formulas(
        density=lambda k: own.formula(k - shift),
        low=law.low + shift,
        high=law.high + shift,
        above=(lambda k: own.above(k - shift)) if law.above else None,
        pgf=None if law.pgf is None else S**shift * law.pgf,
        mean=None if law.mean is None else law.mean + shift,
        variance=law.variance,
        mass=law.mass,
    )


def added(case: Case, first: Formulas, second: Formulas) -> Formulas:
    """The law of the sum of two independent counts, which have generating functions, means and variances."""
    for one, other in ((first, second), (second, first)):
        if one.low == one.high:
            return shifted(case, other, one.low)
    a, b = (InCase(case, law, True) for law in (first, second))

    def density(k: sympy.Expr) -> sympy.Expr:
        j = sympy.Dummy("j")
        if first.high.is_Integer and first.high <= _FEW_TERMS and not k.is_Integer:
            terms = ((a.formula(sympy.Integer(i)), k - i) for i in range(first.low, first.high + 1))
            return sympy.Add(*(chance * on_support(second, rest) for chance, rest in terms))
        low, high = case.greatest(first.low, k - second.high), case.least(first.high, k - second.low)
        if not (high - low).is_Integer:
            return summed(case, a.formula(j) * b.formula(k - j), j, low, high)
        if high - low < 2 * _FEW_TERMS:
            return sympy.Add(*(a.density(low + i) * b.density(k - low - i) for i in range(high - low + 1)))
        return OpenSum.over(a.formula(j) * b.formula(k - j), j, low, high)

    return replace(
        Formulas(density, first.low + second.low, first.high + second.high, pgf=a.pgf(S) * b.pgf(S)),
        mean=a.moment(1) + b.moment(1),
        variance=a.variance() + b.variance(),
    )


def mixed(case: Case, parts: sympy.Tuple) -> Formulas:
    """One of some discrete laws, drawn from (probability, recipe) pairs."""
    laws = [(p, InCase(case, recipe.formulas(case), True)) for p, recipe in parts if not case.is_zero(p)]

    def mean(question: Callable[..., sympy.Expr], *arguments: Any) -> sympy.Expr:
        return weighted_sum([(p, question(law, *arguments)) for p, law in laws])

    low, high = case.least(*(law.given.low for _, law in laws)), case.greatest(*(law.given.high for _, law in laws))
    if low.is_Integer and high.is_Integer and high - low < 10 * _FEW_TERMS:
        return from_table({k: case.resolved(mean(InCase.density, k)) for k in sympy.Range(low, high + 1)})
    return Formulas(
        partial(mean, InCase.density),
        low,
        high,
        below=partial(mean, InCase.below),
        pgf_at=partial(mean, InCase.pgf),
        moment=partial(mean, InCase.moment),
    )


def on_support(law: Formulas, k: sympy.Expr) -> sympy.Expr:
    """The mass function at any integer, as a Piecewise in it."""
    assert law.density
    inside = sympy.And(k >= law.low, *([] if law.high is sympy.oo else [k <= law.high]))
    return sympy.S.Zero if inside is sympy.false else sympy.Piecewise((law.density(k), inside), (0, True))
