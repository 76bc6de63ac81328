"""Quantiles of a law given by formulas."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import sympy

from symchain import limits
from symchain.algebra.atoms import numeric_sign
from symchain.algebra.balls import Imprecise, ball, precision, rising_precisions
from symchain.algebra.decimals import crossing
from symchain.algebra.numbers import to_sympy
from symchain.algebra.signs import Sign
from symchain.errors import NoClosedFormError

if TYPE_CHECKING:
    from symchain.results.laws import InCase

_MOST_BITS = 2_048


def quantile_of(law: InCase, level: sympy.Expr, digits: int | None) -> sympy.Expr:
    """The least x with P(X ≤ x) ≥ level."""
    case, given = law.case, law.given
    if level == 0:
        return given.low
    if given.table is not None:
        values = sorted(given.table)
        if sympy.Tuple(*given.table.values()).free_symbols or level.free_symbols:
            return next(value for value in values if case.holds(law.below(value), ">=", level))
        return values[bisect_left(values[:-1], True, key=lambda value: _reaches(law, value, level))]
    if level.is_number and case.holds(level, ">=", given.mass):
        return given.high if case.holds(level, "==", given.mass) else sympy.oo
    if given.quantile:
        return given.quantile(level)

    if law.discrete:
        return _first_reached(lambda x: _reaches(law, sympy.Integer(x), level))
    shortfall = partial(_shortfall, law, level=level)
    if digits is None:
        raise NoClosedFormError("This quantile has no closed form. Call numeric() first.")
    side = numeric_sign(gap := shortfall(sympy.S.Zero)).direction
    if side == 0 or (side < 0 and (given.low == 0 or numeric_sign(gap + given.atom) == Sign.POSITIVE)):
        return sympy.S.Zero
    return side * crossing(lambda x: side * ball(shortfall(side * to_sympy(x))).real, digits)


def _shortfall(law: InCase, x: sympy.Expr, level: sympy.Expr) -> sympy.Expr:
    value = level - law.case.resolved(law.below(x))
    if value.free_symbols:
        raise NoClosedFormError("This quantile has no formula. Call subs to give the parameters values.")
    return value


def _reaches(law: InCase, x: sympy.Expr, level: sympy.Expr) -> bool:
    """Only a tie needs the exact probability."""
    gap = _shortfall(replace(law, numeric=True), x, level)
    for bits in rising_precisions(20, _MOST_BITS):
        with precision(bits), suppress(Imprecise):
            if 0 not in (enclosed := ball(gap).real):
                return bool(enclosed < 0)
    return numeric_sign(_shortfall(replace(law, numeric=False), x, level)) != Sign.POSITIVE


def _first_reached(reached: Callable[[int], bool]) -> sympy.Expr:
    low, high = -1, 0
    while reached(low):
        low, high = 2 * low, low
    while not reached(high):
        low, high = high, 2 * high + 1
        limits.check("exponent", high.bit_length(), "The size in bits of the quantile")
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if reached(middle) else (middle, high)
    return sympy.Integer(high)
