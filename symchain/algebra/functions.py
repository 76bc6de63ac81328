"""Rational functions, as pairs of FLINT polynomials: FLINT's Python interface has no such type."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpz_mpoly

Polynomial: TypeAlias = fmpz_mpoly


class RationalFunction:
    """In lowest terms, with a positive leading coefficient in the denominator. Mixes with ints and fractions."""

    __slots__ = ("denominator", "numerator")

    def __init__(self, numerator: Polynomial, denominator: Polynomial) -> None:
        """Both must already be in that normal form; `quotient` puts them in it."""
        self.numerator = numerator
        self.denominator = denominator

    def _lift(self, other: Any) -> RationalFunction:
        if type(other) is RationalFunction:
            return other
        constant = self.numerator.context().constant
        return RationalFunction(constant(other.numerator), constant(other.denominator))

    def __add__(self, other: Any) -> RationalFunction:
        other = self._lift(other)
        a, b, c, d = self.numerator, self.denominator, other.numerator, other.denominator
        if b == d:
            return quotient(a + c, b)
        shared = b.gcd(d)
        if shared.is_one():
            return RationalFunction(a * d + c * b, b * d)
        b, d = b / shared, d / shared
        total = quotient(a * d + c * b, shared)  # only a shared factor can cancel
        return RationalFunction(total.numerator, total.denominator * b * d)

    def __mul__(self, other: Any) -> RationalFunction:
        other = self._lift(other)
        if self.denominator.is_one() and other.denominator.is_one():
            return RationalFunction(self.numerator * other.numerator, self.denominator)
        left, right = quotient(self.numerator, other.denominator), quotient(other.numerator, self.denominator)
        if not left or not right:
            return right if left else left
        return RationalFunction(left.numerator * right.numerator, left.denominator * right.denominator)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> RationalFunction:
        return RationalFunction(-self.numerator, self.denominator)

    def __sub__(self, other: Any) -> RationalFunction:
        return self + -other

    def __rsub__(self, other: Any) -> RationalFunction:
        return -self + other

    def __truediv__(self, other: Any) -> RationalFunction:
        return self * self._lift(other) ** -1

    def __rtruediv__(self, other: Any) -> RationalFunction:
        return self**-1 * other

    def __pow__(self, exponent: int) -> RationalFunction:
        top, bottom = self.numerator, self.denominator
        if exponent < 0:
            if not top:
                raise ZeroDivisionError("the zero function has no inverse")
            top, bottom = (bottom, top) if top.leading_coefficient() > 0 else (-bottom, -top)
        return RationalFunction(top ** abs(exponent), bottom ** abs(exponent))

    def __bool__(self) -> bool:
        return not self.numerator.is_zero()

    def __eq__(self, other: Any) -> bool:
        return self.numerator == other.numerator and self.denominator == other.denominator

    def __repr__(self) -> str:
        return f"({self.numerator})/({self.denominator})"

    def constant(self) -> fmpq | None:
        """The value, if it is a fraction."""
        if self.numerator.is_constant() and self.denominator.is_constant():
            return fmpq(self.numerator.leading_coefficient(), self.denominator.leading_coefficient())
        return None


def quotient(numerator: Polynomial, denominator: Polynomial) -> RationalFunction:
    if denominator.is_one():
        return RationalFunction(numerator, denominator)
    if not denominator:
        raise ZeroDivisionError("division by the zero polynomial")
    shared = numerator.gcd(denominator)
    if denominator.leading_coefficient() < 0:
        shared = -shared
    if shared.is_one():
        return RationalFunction(numerator, denominator)
    return RationalFunction(numerator / shared, denominator / shared)


def whole(polynomial: Polynomial) -> RationalFunction:
    return RationalFunction(polynomial, polynomial.context().constant(1))


def variables(polynomial: Polynomial) -> list[int]:
    return [index for index, degree in enumerate(polynomial.degrees()) if degree > 0]


def over_rationals(polynomial: Polynomial) -> fmpq_mpoly:
    return fmpq_mpoly(polynomial, _rational_ring(polynomial.context()))


_rational_ring = cache(fmpq_mpoly_ctx.from_context)


def factored(polynomial: Polynomial) -> tuple[Any, list[tuple[Polynomial, int]]]:
    """An integer, and the irreducible factors with their multiplicities."""
    try:
        return polynomial.factor()
    except OverflowError:  # python-flint 0.9 sorts integer factors by a key that large coefficients overflow
        scale, factors = over_rationals(polynomial).factor()
        ring = polynomial.context()
        return scale.p, [(ring.from_dict({m: c.p for m, c in f.terms()}), count) for f, count in factors]


def irreducible_factors(polynomial: Polynomial) -> list[Polynomial]:
    return [factor for factor, _ in factored(polynomial)[1]]


def coefficients(polynomial: Polynomial, variable: int) -> list[Polynomial]:
    """The coefficients of the rising powers of one variable."""
    parts: list[dict[tuple[int, ...], Any]] = [{} for _ in range(max(polynomial.degrees()[variable], 0) + 1)]
    for monomial, coefficient in polynomial.terms():
        parts[monomial[variable]][(*monomial[:variable], 0, *monomial[variable + 1 :])] = coefficient
    return [polynomial.context().from_dict(part) for part in parts]


def homogeneous_value(parts: Sequence[Polynomial], top: Polynomial, bottom: Polynomial) -> Polynomial:
    """The polynomial with rising coefficients `parts` at top/bottom, times the power of bottom that clears it."""
    total, scale = parts[-1], bottom
    for part in reversed(parts[:-1]):
        total = total * top + part * scale
        scale = scale * bottom
    return total
