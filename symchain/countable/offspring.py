"""An offspring law as users give it, and what makes it valid."""

from collections.abc import Sequence
from typing import Any

import sympy

from symchain import limits
from symchain.algebra.cases import Case, explored
from symchain.algebra.conditions import Condition
from symchain.algebra.forms import neat
from symchain.algebra.generating import limit_at, singular_parts
from symchain.algebra.iterates import first_negative
from symchain.algebra.powerseries import expansion, is_polynomial, open_powers, polynomial_coefficients
from symchain.algebra.regions import Region
from symchain.algebra.signs import Sign
from symchain.algebra.terms import at, factors_in, is_rational, polynomial, varies
from symchain.algebra.values import is_undefined
from symchain.errors import ModelError, NoAnswerError
from symchain.render.printers import as_text
from symchain.results import named
from symchain.results.given import law_on, positivity, with_positive
from symchain.results.laws import Formulas, Law, Recipe, S

WHAT = "The offspring law"
_COEFFICIENTS_CHECKED = 40
_COEFFICIENTS_ENCLOSED = 1_000
_COEFFICIENTS_ASSUMED = 4
_POINTS_CHECKED = 16


def offspring_law(region: Region, parsed: Any) -> Law:
    law = law_on(region, parsed, WHAT)
    if not law.discrete:
        raise ModelError(f"{WHAT} is continuous. Give a law on 0, 1, 2, ....")
    for case, formulas in explored(law.case, law.recipe.formulas):
        assert isinstance(formulas, Formulas)
        for value in formulas.table or [formulas.low]:
            if not case.is_whole(value) or Sign.NEGATIVE in case.signs(value):
                raise ModelError(f"{WHAT} has the value {as_text(value)}. A number of children is one of 0, 1, 2, ....")
        if case.signs(formulas.mass - 1) != Sign.ZERO:
            raise ModelError(f"{WHAT} has the total mass {as_text(formulas.mass)}, not 1. Correct it.")
    return law


def law_of_pgf(region: Region, pgf: sympy.Expr) -> Law:
    """The pgf is in `S`."""
    case = with_pgf(Case.of(region), pgf, S, "The generating function")
    if pgf.is_Pow and pgf.exp.free_symbols and case.is_whole(pgf.exp) and not varies(pgf.base.diff(S), S):
        return Law(case, Recipe(named.binomial, pgf.exp, pgf.base.diff(S)))
    return Law(case, Recipe(named.from_pgf, pgf))


def with_pgf(case: Case, pgf: sympy.Expr, s: sympy.Symbol, what: str) -> Case:
    """The case in which this generates a law. Where its parts do not show that, the first coefficients are checked."""
    if pgf.is_Pow and pgf.exp.free_symbols and not varies(pgf.exp, s) and neat(case.region, at(pgf.base, s, 1)) == 1:
        inverse = is_polynomial(pgf.base, s) and pgf.exp.could_extract_minus_sign()
        base, power = (1 / pgf.base, -pgf.exp) if inverse else pgf.args
        case = with_pgf(case, base, s, what)
        whole = case.whole | (power.free_symbols if is_polynomial(base, s) else set())
        return Case.of(with_positive(case.region, power, "The power in the generating function"), whole)
    case = Case.of(case.region.including(pgf.free_symbols - {s}), case.whole)
    for power in sorted(open_powers(pgf, s), key=str):
        case = Case.of(with_positive(case.region, power, "A power of s"), case.whole | power.free_symbols)
    if is_polynomial(pgf, s):
        parts: Sequence[sympy.Expr] = polynomial_coefficients(pgf, s) if varies(pgf, s) else [pgf]
    else:
        case = _without_singularity(case, pgf, s, what)
        case, count = _by_structure(case, pgf, s, what)
        parts = [] if open_powers(pgf, s) else expansion(pgf, s, count)
    region = case.region
    for power, part in enumerate(parts):
        if part.has(sympy.I):
            raise ModelError(f"{what} is not a real power series in s. Correct it.")
        region = with_positive(region, _plain(region, part), f"{what} is no pgf: its coefficient of s^{power}")
    case = Case.of(region, case.whole)
    totals = explored(case, lambda part: limit_at(part, pgf, s, sympy.S.One))
    good = [part for part, total in totals if not isinstance(total, NoAnswerError) and _is_one(part, total)]
    if len(good) == len(totals):
        return case
    if len(good) == 1 and len(good[0].region.solved) == len(case.region.solved):  # as 1 - p(1 - s)**b needs b > 0
        return Case.of(good[0].region, case.whole)
    total = next(total for part, total in totals if part not in good)
    raise ModelError(f"{what} is {as_text(total)} at s = 1, where a pgf is 1. Correct it.")


def _is_one(case: Case, total: sympy.Expr) -> bool:
    return not is_undefined(total) and case.signs(total - 1) == Sign.ZERO


def _by_structure(case: Case, pgf: sympy.Expr, s: sympy.Symbol, what: str) -> tuple[Case, int]:
    """The case in which the formula's parts have no negative coefficient, and how many of its own to check."""
    degree = sum(int(abs(power.exp)) for power in pgf.atoms(sympy.Pow) if power.base == s and power.exp.is_Integer)
    limits.check("series_terms", 50 * degree, "Fifty times the degrees in a generating function")
    symbolic = bool(pgf.free_symbols - {s})
    if is_rational(pgf, s) and [(len(f), count) for f, count in factors_in(pgf, s)[1] if count < 0] == [(2, -1)]:
        # Past the degree of its polynomial part it is geometric, so a few more coefficients settle the rest.
        return case, _COEFFICIENTS_ASSUMED + sum((len(f) - 1) * count for f, count in factors_in(pgf, s)[1])
    needs = _needs(pgf, s)
    region = None if needs is None else case.region.where(*(c for x in needs for c in positivity(case.region, x)))
    if region is not None:
        return Case.of(region, case.whole), _COEFFICIENTS_ASSUMED
    if not symbolic and (place := first_negative(pgf, s, degree + _COEFFICIENTS_ENCLOSED)) is not None:
        raise ModelError(f"{what} is no pgf: its coefficient of s^{place} is negative. Correct it.")
    return case, degree + (_COEFFICIENTS_ASSUMED if symbolic else _COEFFICIENTS_CHECKED)


def _needs(value: sympy.Expr, s: sympy.Symbol) -> list[sympy.Expr] | None:
    """Values that, if positive, keep every coefficient of the series from being negative. None if none are known."""
    if is_polynomial(value, s):
        parts = polynomial_coefficients(value, s) if varies(value, s) else [value]
        return [part for part in parts if part != 0 and not isinstance(part, sympy.exp)]
    if isinstance(value, sympy.exp) or (value.is_Pow and not varies(value.base, s)):
        return _needs(value.exp.diff(s) * sympy.log(value.base), s)
    if value.is_Pow and value.base == s:
        return [] if value.exp.free_symbols else None
    if value.is_Pow and not varies(value.exp, s):
        if value.exp.is_Integer and value.exp > 0:
            return _needs(value.base, s)
        falls = value.exp.could_extract_minus_sign() or at(value.base, s, 1) == 0
        rest = _needs(-value.base.diff(s), s) if falls else None
        return None if rest is None else [at(value.base, s, 0), -value.exp, *rest]
    if not (value.is_Add or value.is_Mul):
        return None
    constant, moving = value.as_independent(s, as_Add=value.is_Add)
    core = moving.as_independent(s, as_Add=False)[1]
    if isinstance(core, sympy.log) or (value.is_Add and core.is_Pow and at(core.base, s, 1) == 0):
        terms = [
            at(value, s, 0),
            sympy.powsimp(value.diff(s)),
        ]  # as for 1 - sqrt(1 - s), whose slope is a negative power
    else:
        terms = [constant, *value.make_args(moving)]
    found = [_needs(term, s) for term in terms]
    return None if None in found else [x for needs in found for x in needs or ()]


def _plain(region: Region, value: sympy.Expr) -> sympy.Expr:
    """Without its exponential factors, which are positive."""
    factors = sympy.Mul.make_args(neat(region, value))
    return value if not value.free_symbols else sympy.Mul(*(f for f in factors if not isinstance(f, sympy.exp)))


def _without_singularity(case: Case, pgf: sympy.Expr, s: sympy.Symbol, what: str) -> Case:
    """1/(1 - 2s)**2 has positive coefficients and is 1 at s = 1, but they add up to more."""
    fault = ModelError(f"{what} is singular between s = 0 and s = 1, so it generates no law. Correct it.")
    for base in singular_parts(neat(case.region, pgf) if is_rational(pgf, s) else pgf, s).values():
        factors = [polynomial(parts, s) for parts, _ in factors_in(base, s)[1]] if is_rational(base, s) else [base]
        for factor in (factor for factor in factors if factor != s):
            count = 1 if factor.free_symbols - {s} else _POINTS_CHECKED
            values = [at(factor, s, sympy.Rational(k, count)) for k in range(count + 1)]
            values = [x for x in values if not is_undefined(x) and neat(case.region, x) != 0]
            if any(x.has(sympy.I) for x in values):
                raise fault
            region = case.region.where(*(Condition(values[0] * x, ">") for x in values[1:]))
            if region is None:
                raise fault
            case = Case.of(region, case.whole) if factor.free_symbols - {s} else case
    return case
