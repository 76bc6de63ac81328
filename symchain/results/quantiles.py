"""Quantiles of a law given by formulas."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import sympy

from symchain import limits
from symchain.algebra.atoms import numeric_sign
from symchain.algebra.balls import ball
from symchain.algebra.decimals import crossing
from symchain.algebra.numbers import to_sympy
from symchain.algebra.signs import Sign
from symchain.errors import NoClosedFormError

if TYPE_CHECKING:
    from symchain.results.laws import InCase


def quantile_of(law: InCase, level: sympy.Expr, digits: int | None) -> sympy.Expr:
    """The least x with P(X ≤ x) ≥ level."""
    case, given = law.case, law.given
    if level == 0:
        return given.low
    if given.table is not None:
        values = sorted(given.table)
        return next(value for value in values if case.holds(law.below(value), ">=", level))
    if level.is_number and case.holds(level, ">=", given.mass):
        return given.high if case.holds(level, "==", given.mass) else sympy.oo
    if given.quantile:
        return given.quantile(level)

    def shortfall(x: sympy.Expr) -> sympy.Expr:
        value = level - case.resolved(law.below(x))
        if value.free_symbols:
            raise NoClosedFormError("This quantile has no formula. Call subs to give the parameters values.")
        return value

    if law.discrete:
        return _first_reached(lambda x: numeric_sign(shortfall(sympy.Integer(x))) != Sign.POSITIVE)
    if digits is None:
        raise NoClosedFormError("This quantile has no closed form. Call numeric() first.")
    if (side := numeric_sign(shortfall(sympy.S.Zero)).direction) == 0 or (side < 0 and given.low == 0):
        return sympy.S.Zero
    return side * crossing(lambda x: side * ball(shortfall(side * to_sympy(x))).real, digits)


def _first_reached(reached: Callable[[int], bool]) -> sympy.Expr:
    low, high = -1, 0
    while reached(low):
        low, high = 2 * low, low
    while not reached(high):
        low, high = high, 2 * high + 1
        limits.check("number_bits", high, "The quantile")
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if reached(middle) else (middle, high)
    return sympy.Integer(high)
