"""Exact answers as decimals in which every digit is right."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import mpmath
import sympy
from mpmath.libmp import dps_to_prec

from symchain import limits
from symchain.algebra.balls import Imprecise, ball, bits_for, precision, rising_precisions, to_float
from symchain.algebra.cells import bounds
from symchain.algebra.floats import binary_float
from symchain.algebra.numbers import Rational, to_sympy
from symchain.algebra.regions import Region
from symchain.algebra.signs import Sign
from symchain.errors import LimitError


def too_imprecise(digits: int) -> LimitError:
    return LimitError(
        f"{digits:,} right digits need more than {limits.precision_bits:,} bits of working precision. "
        "Ask for fewer, or raise symchain.limits.precision_bits."
    )


def decimal(value: sympy.Expr, digits: int) -> sympy.Expr:
    """The value in floats. In a formula, each number but the whole exponents and the conditions becomes one."""
    if value.is_Float:
        sign, mantissa, exponent, _ = value._mpf_
        is_longer = value._prec > dps_to_prec(digits)
        return binary_float((-1) ** sign * int(mantissa), exponent, digits) if is_longer else value
    if value in (sympy.oo, -sympy.oo, sympy.nan):
        return value
    if isinstance(value, sympy.Piecewise):
        return sympy.Piecewise(*((decimal(formula, digits), condition) for formula, condition in value.args))
    if value.free_symbols:
        return _formula(value, digits)
    for attempt, bits in enumerate(rising_precisions(digits)):
        with precision(bits), suppress(Imprecise):
            return to_float(ball(value), digits)
        if attempt == 2 and _may_cancel(value) and Region().sign_of(value) == Sign.ZERO:
            return sympy.Float(0)
    raise too_imprecise(digits)


def _may_cancel(value: sympy.Expr) -> bool:
    """Whether it is worth trying to prove the value zero. No algebra applies to a number that can only be rounded."""
    return not any(part is sympy.I or getattr(part, "is_opaque", False) for part in sympy.preorder_traversal(value))


def _formula(value: sympy.Expr, digits: int) -> sympy.Expr:
    if hasattr(value, "decimal"):
        return value.decimal(digits)
    if value.is_Add or value.is_Mul:
        constant, rest = value.as_independent(*value.free_symbols, as_Add=value.is_Add)
        plain = constant in (value.func.identity, -1) and not (value.is_Add and constant == -1)
        parts = (decimal(part, digits) for part in value.func.make_args(rest))
        return value.func(constant if plain else decimal(constant, digits), *parts)
    if value.is_Pow:
        return decimal(value.base, digits) ** value.exp
    if isinstance(value, sympy.exp | sympy.sin | sympy.cos | sympy.Abs | sympy.log | sympy.Max | sympy.Min):
        return value.func(*(decimal(argument, digits) for argument in value.args))
    return value


def crossing(excess: Callable[[Any], Any], digits: int) -> sympy.Float:
    """The time t > 0 at which a falling function reaches zero. It takes a fraction and gives a ball."""
    for bits in rising_precisions(digits):
        with precision(bits), suppress(Imprecise):
            return _crossing(excess, digits)
    raise too_imprecise(digits)


def _crossing(excess: Callable[[Any], Any], digits: int) -> sympy.Float:
    def before(time: Any) -> bool:
        value = excess(time)
        if value > 0 or value < 0:
            return bool(value > 0)
        raise Imprecise

    # The odd factor keeps the search off the round numbers at which a tie is likely.
    low = high = Rational(1_000_003, 1_048_576)
    stride = 2
    while before(high):
        low, high, stride = high, high * stride, stride * stride
    while not before(low):
        low, high, stride = low / stride, low, stride * stride
    while high > 2 * low:
        middle = low * 2 ** max(1, (high / low).floor().bit_length() // 2)
        low, high = (middle, high) if before(middle) else (low, middle)

    context = mpmath.mp.clone()
    context.prec = bits_for(digits) + 32

    def number(fraction: Any) -> Any:
        return context.mpf(int(fraction.p)) / int(fraction.q)

    def fraction(value: Any) -> Any:
        return Rational(2) ** value.exp * int(value.man)

    # mpmath's estimate is kept only if the signs on its two sides prove it; halving finishes in any case.
    margin = Rational(1, 2 ** bits_for(digits))
    with suppress(ArithmeticError, ValueError):
        guess = fraction(
            context.findroot(
                lambda time: number(sum(bounds(excess(fraction(time))))),
                (number(low), number(high)),
                solver="anderson",
                verify=False,
            )
        )
        if low < guess < high and before(guess * (1 - margin / 4)) and not before(guess * (1 + margin / 4)):
            low = high = guess
    while high - low > margin * low:
        middle = (low + high) / 2
        low, high = (middle, high) if before(middle) else (low, middle)
    return decimal(to_sympy(low), digits)
