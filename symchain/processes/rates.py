"""A rate that may vary with time: where it is valid, and the mean number of arrivals that it gives."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import sympy

from symchain.algebra.atoms import numeric_sign
from symchain.algebra.cases import Case, explored
from symchain.algebra.conditions import Condition
from symchain.algebra.decimals import decimal
from symchain.algebra.enclosures import negative_point
from symchain.algebra.exponentials import exponential_terms
from symchain.algebra.forms import neat
from symchain.algebra.integrals import definite, is_finite
from symchain.algebra.regions import Region
from symchain.algebra.signs import Sign
from symchain.algebra.stretches import Stretch, between, pole_in, stretches, zeros
from symchain.algebra.terms import at, is_rational, varies
from symchain.algebra.values import is_undefined
from symchain.errors import ModelError, NoClosedFormError
from symchain.processes.arguments import TIME, Definition
from symchain.processes.base import plainly
from symchain.processes.variances import NoProcessError
from symchain.render.printers import as_text

_PROBES = [sympy.Rational(k, 4) for k in range(1, 29)] + [sympy.Integer(3) ** k for k in range(2, 8)]


def mean_count(case: Case, rate: sympy.Expr, start: sympy.Expr, end: sympy.Expr) -> sympy.Expr:
    """The integral of the rate."""
    if start == end:
        return sympy.S.Zero
    if not varies(rate, TIME) and end is not sympy.oo:
        return rate * neat(case.region, end - start)
    check_no_pole(case, rate, start, end)
    mean = definite(case, rate, TIME, start, end)
    if mean is not sympy.oo and is_undefined(mean):
        span = f"from {as_text(start)} to {as_text(end)}"
        raise ModelError(f"The rate is not defined at all times {span}. End its Piecewise with (0, True), or ask less.")
    if mean is sympy.oo and end is not sympy.oo:
        raise _no_integral(start, end)
    if mean.is_number and not mean.has(sympy.Integral, sympy.oo) and numeric_sign(mean) == Sign.NEGATIVE:
        raise ModelError(f"The rate is negative somewhere from {as_text(start)} to {as_text(end)}. Correct it.")
    return neat(case.region, mean)


def dies_away(case: Case, rate: sympy.Expr, start: sympy.Expr) -> bool:
    """Whether there are finitely many arrivals after the start. An integral with no closed form may be infinite."""
    if (whole := mean_count(case, rate, start, sympy.oo)) is sympy.oo or is_finite(case, whole):
        return whole is not sympy.oo
    if whole.free_symbols:
        raise NoClosedFormError("Cannot tell whether the arrivals ever end. Give the parameters of the rate values.")
    return bool(decimal(whole, 3).is_finite)


def _no_integral(start: sympy.Expr, end: sympy.Expr) -> ModelError:
    return NoProcessError(f"The rate has an infinite integral from {as_text(start)} to {as_text(end)}. Correct it.")


def check_no_pole(case: Case, rate: sympy.Expr, start: sympy.Expr, end: sympy.Expr) -> None:
    if (pole := pole_in(case, rate, TIME, start, end)) is not None:
        raise _no_integral(start, end if end is not sympy.oo else pole + 1)


def assume_not_negative(definition: Definition, rate: sympy.Expr, what: str) -> None:
    """Narrow the region to where the rate is never negative, as far as that can be stated. Refuse one that is."""
    if not varies(rate, TIME):
        definition.positive(rate, what)
        return
    for power in rate.atoms(sympy.Pow):
        if power.base == TIME and power.exp.free_symbols and power in sympy.Mul.make_args(rate):
            definition.positive(power.exp + 1, "1 more than the power of t in the rate", strictly=True)
    for cut in _cuts(rate):
        definition.positive(cut, f"A time at which {what.lower()} changes")
    parts = explored(Case.of(definition.region), lambda case: stretches(case, rate, TIME, sympy.S.Zero, sympy.oo))
    for part, stretch in ((part, stretch) for part, found in parts if isinstance(found, list) for stretch in found):
        # What the cases before have asked for may leave nothing of this one.
        if stretch.formula is sympy.nan or (region := definition.region.where(*part.region.conditions)) is None:
            continue
        for value in _must_be_positive(region, stretch) if _has_parameters(stretch) else ():
            if value.free_symbols and definition.region.where(Condition(value, ">")):
                definition.positive(value, what)
        if (time := _negative_at(definition.region, stretch)) is not None:
            fault = "not real" if at(stretch.formula, TIME, time).is_real is False else "negative"
            raise ModelError(
                f"{what} is {as_text(plainly(stretch.formula))}, which is {fault} at t = {as_text(time)}. "
                "Correct it, or cut it off as in max(0, 1 - t)."
            )


def _cuts(rate: sympy.Expr) -> Iterator[sympy.Expr]:
    """The parameters that a Piecewise compares the time with."""
    for test in rate.atoms(sympy.core.relational.Relational):
        yield from (side for side in test.args if TIME in test.args and side.is_Symbol and side != TIME)


def _has_parameters(stretch: Stretch) -> bool:
    return bool(sympy.Tuple(*stretch).free_symbols - {TIME})


def _sign_on(region: Region, value: sympy.Expr, stretch: Stretch) -> Sign:
    ends = [Condition(TIME - stretch.low, ">")] + [Condition(stretch.high - TIME, ">")] * (stretch.high is not sympy.oo)
    inside = region.where(*ends)
    return Sign.ZERO if inside is None else inside.sign_of(value)


def _dips(region: Region, terms: dict[Any, sympy.Expr]) -> bool:
    """Whether a parabola is meant to fall at first."""
    return terms[1, 1].could_extract_minus_sign() or region.sign_of(terms[1, 1]) == Sign.NEGATIVE


def _must_be_positive(region: Region, stretch: Stretch) -> Iterator[sympy.Expr]:
    low, high, formula = stretch
    if _sign_on(region, formula, stretch) in Sign.NONNEGATIVE:
        return
    front, rest = formula.as_independent(TIME, as_Add=False)
    terms = exponential_terms(formula, TIME) or {}
    waves = list(rest.atoms(sympy.sin, sympy.cos))
    if terms and all(n in (0, 1) and b == 1 for n, b in terms):
        yield from (at(formula, TIME, low), formula.diff(TIME) if high is sympy.oo else at(formula, TIME, high))
    elif front.free_symbols and (direction := _sign_on(region, rest, stretch).direction):
        yield direction * front
    elif (low, high) == (0, sympy.oo) and set(terms) == {(n, 1) for n in range(3)} and _dips(region, terms):
        yield from (terms[2, 1], terms[0, 1], 4 * terms[2, 1] * terms[0, 1] - terms[1, 1] ** 2)
    elif len(waves) == 1 and not varies(at(formula, waves[0], 1), TIME):
        yield from (at(formula, waves[0], extreme) for extreme in (1, -1))
    elif terms and all(c.could_extract_minus_sign() is False for c in terms.values()):
        yield from terms.values()
    elif rest.is_Pow and rest.exp.is_negative:
        yield from (front, *_must_be_positive(region, Stretch(low, high, rest.base)))
    else:
        ends = (at(formula, TIME, end) for end in (low, high) if end is not sympy.oo)
        yield from (value for value in ends if not is_undefined(value) and Sign.NEGATIVE in region.sign_of(value))
        if high is sympy.oo and terms and all(base.is_number for _, base in terms):
            yield terms[max(terms, key=lambda term: term[::-1])]


def _negative_at(region: Region, stretch: Stretch) -> sympy.Expr | None:
    """A time that proves the rate invalid. For a rational function of t alone, one is found if there is one."""
    low, high, formula = stretch
    if not _has_parameters(stretch) and not is_rational(formula, TIME):
        return negative_point(formula, TIME, low, high)
    if _sign_on(region, formula, stretch) in Sign.NONNEGATIVE:
        return None
    steps = _PROBES if high is sympy.oo else [(high - low) * k / 24 for k in range(1, 24)]
    times = [low + step for step in steps]
    if not _has_parameters(stretch):
        roots = sorted(root for root in zeros(Case(region), formula, TIME, low, high) or () if low < root < high)
        times = [between(*ends) for ends in pairwise([low, *roots, high])]
    values = ((time, at(formula, TIME, time)) for time in times)
    return next((t for t, value in values if not is_undefined(value) and region.sign_of(value) == Sign.NEGATIVE), None)
