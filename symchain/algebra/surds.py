"""Numbers a + b√u over a field: the roots of a quadratic, and what is computed from them."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from symchain.algebra import numbers
from symchain.algebra.functions import RationalFunction, whole
from symchain.algebra.generators import prime_powers


@dataclass(frozen=True)
class Surd:
    a: RationalFunction
    b: RationalFunction
    u: RationalFunction

    @classmethod
    def root_of(cls, constant: RationalFunction, linear: RationalFunction, square: RationalFunction) -> Surd:
        """A root of the quadratic with these polynomial coefficients, with all squares taken out of the radicand."""
        outside, inside = square_part(linear * linear - 4 * square * constant)
        return cls(-linear / (2 * square), outside / (2 * square), inside)

    def _lift(self, other: Any) -> Surd:
        return other if isinstance(other, Surd) else Surd(self.b * 0 + other, self.b * 0, self.u)

    def __add__(self, other: Any) -> Surd:
        other = self._lift(other)
        return Surd(self.a + other.a, self.b + other.b, self.u)

    def __sub__(self, other: Any) -> Surd:
        return self + self._lift(other) * -1

    def __mul__(self, other: Any) -> Surd:
        if not isinstance(other, Surd):
            return Surd(self.a * other, self.b * other, self.u)
        return Surd(self.a * other.a + self.b * other.b * self.u, self.a * other.b + self.b * other.a, self.u)

    def __truediv__(self, other: Surd) -> Surd:
        return self * other.conjugate * other.norm**-1

    def __pow__(self, exponent: int) -> Surd:
        one = self._lift(1)
        return math.prod([self if exponent >= 0 else one / self] * abs(exponent), start=one)

    @property
    def conjugate(self) -> Surd:
        return Surd(self.a, -self.b, self.u)

    @property
    def norm(self) -> RationalFunction:
        return self.a * self.a - self.b * self.b * self.u


def square_part(element: RationalFunction) -> tuple[RationalFunction, RationalFunction]:
    """(s, u) with element = s**2 u, where u is a polynomial without square factors."""
    scale, factors = (element.numerator * element.denominator).factor_squarefree()
    outside, inside = whole(element.denominator) ** -1, whole(element.denominator) ** 0 * (1 if scale > 0 else -1)
    primes = [(int(prime), count) for prime, count in prime_powers(numbers.to_sympy(abs(scale)))] if scale else [(0, 1)]
    part: Any
    for part, count in (*primes, *((whole(factor), int(count)) for factor, count in factors)):
        outside, inside = outside * part ** (count // 2), inside * part ** (count % 2)
    return outside, inside
