"""Confidence intervals from the normal approximation, for a probability and for a rate."""

from typing import Any, NamedTuple

import mpmath
import sympy

from symchain.algebra.decimals import decimal
from symchain.algebra.values import read_values
from symchain.errors import ModelError
from symchain.results import Matrix


class Intervals(NamedTuple):
    """The ends of a confidence interval for each entry."""

    lower: Matrix
    upper: Matrix


def normal_quantile(level: Any, digits: int) -> sympy.Float:
    """The z for which a normal variable lies within z standard deviations with probability `level`."""
    (share,) = read_values([level])
    if not share.is_Rational or not 0 < share < 1:
        raise ModelError(f"The level is {level}. Give one between 0 and 1, such as 0.95.")
    context = mpmath.mp.clone()
    context.dps = 2 * digits + 30 + share.q.bit_length() // 3
    return sympy.Float(str(context.sqrt(2) * context.erfinv(context.mpf(share.p) / share.q)), context.dps)


def probability_end(z: sympy.Float, wilson: bool, digits: int, side: int, count: int, total: int) -> sympy.Expr:
    """`side` is -1 for the lower end, and 1 for the upper."""
    if not total or count == total * (side > 0):
        return sympy.Float(int(side > 0), digits)
    extra = z**2 * int(wilson)
    spread = z * (sympy.Rational(count * (total - count), total) + extra / 4) ** sympy.S.Half
    return decimal(sympy.S(min(max((count + extra / 2 + side * spread) / (total + extra), 0), 1)), digits)


def rate_end(z: sympy.Float, digits: int, side: int, count: int, time: sympy.Expr) -> sympy.Expr:
    """Of the score interval."""
    if not time or (not count and side < 0):
        return sympy.oo if side > 0 else sympy.Float(0)
    return decimal((count + z**2 / 2 + side * z * (count + z**2 / 4) ** sympy.S.Half) / time, digits)
