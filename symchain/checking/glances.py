"""An elementary formula at a point, in FLINT's fractions and balls alone. That settles most wrong answers at once."""

import math
from typing import Any

import sympy

from symchain.algebra import balls, numbers
from symchain.checking.points import QUICK_BITS, Point, at, estimate, is_undefined

_METHODS = {sympy.exp: "exp", sympy.cos: "cos", sympy.sin: "sin", sympy.log: "log", sympy.erf: "erf"}
_MOST_EXACT_BITS = 20_000


class _Other(Exception):
    """The formula is of another sort, or has a symbol without a value."""


def glance(value: sympy.Expr, point: Point) -> Any:
    """A fraction, or a finite real ball; None if it takes a closer look."""
    with balls.precision(QUICK_BITS):
        try:
            found = _value(value, point, balls.ball(sympy.S.One))
        except (_Other, ZeroDivisionError):
            return None
    if type(found) is numbers.Rational:
        return found
    return found.real if found.is_finite() and found.imag.is_zero() else None


def _value(value: Any, point: Point, one: Any) -> Any:
    if value.is_Symbol:
        value = point.get(value, value)
    if value.is_Rational:
        return numbers.Rational(value.p, value.q)
    if value.is_NumberSymbol:
        return estimate(value)
    if not (value.is_Add or value.is_Mul or value.is_Pow or type(value) in _METHODS):
        raise _Other
    first, *rest = (_value(part, point, one) for part in value.args)
    if value.is_Add or value.is_Mul:
        return sum(rest, first) if value.is_Add else math.prod(rest, start=first)
    if not value.is_Pow:
        return getattr(one * first, _METHODS[type(value)])()
    (exponent,) = rest
    if type(exponent) is not numbers.Rational or exponent.q != 1:
        return (one * first) ** (one * exponent)
    if abs(exponent.p) * (first.height_bits() if type(first) is numbers.Rational else 1) > _MOST_EXACT_BITS:
        raise _Other
    return first ** int(exponent.p)


def roughly(value: sympy.Expr, point: Point) -> complex | None:
    """Any formula at a point, if it has a finite value there."""
    if (seen := as_float(glance(value, point))) is not None:
        return seen
    with balls.precision(64):
        ball = None if (there := at(value, point)).free_symbols or is_undefined(there) else estimate(there)
        return None if ball is None else complex(ball)


def as_float(found: Any) -> float | None:
    """None unless a double holds it to its full precision."""
    if found is None or not (found == 0 or 1e-300 < abs(found) * balls.BALLS.one < 1e300):
        return None
    return float(found) if type(found) is numbers.Rational or found.rel_accuracy_bits() > 60 else None
