"""Points of the real line that are roots of integer polynomials, and the stretches between them, all exact."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import total_ordering
from itertools import count
from typing import Any

import sympy
from flint import fmpq, fmpq_poly, fmpz_poly

from symchain.algebra import numbers
from symchain.algebra.balls import precision
from symchain.algebra.cells import bounds, restriction
from symchain.algebra.functions import Polynomial


@total_ordering
@dataclass(eq=False)
class Point:
    """The real root of an irreducible polynomial with this index, counted upwards. It lies from `low` to `high`."""

    polynomial: fmpz_poly
    index: int
    low: fmpq
    high: fmpq

    @staticmethod
    def at(value: fmpq) -> Point:
        return Point(fmpz_poly([-value.p, value.q]), 0, value, value)

    @property
    def is_rational(self) -> bool:
        return self.polynomial.degree() == 1

    def narrow(self) -> None:
        if not self.is_rational:
            middle = (self.low + self.high) / 2
            beyond = (self.polynomial(middle) > 0) == (self.polynomial(self.low) > 0)
            self.low, self.high = (middle, self.high) if beyond else (self.low, middle)

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, Point) and (self.polynomial, self.index) == (other.polynomial, other.index)

    def __lt__(self, other: Point) -> bool:
        while self != other and self.low <= other.high and other.low <= self.high:
            self.narrow()
            other.narrow()
        return self != other and self.high < other.low

    def to_sympy(self) -> sympy.Expr:
        if self.is_rational:
            return numbers.to_sympy(self.low)
        return sympy.rootof(sympy.Poly(list(map(int, self.polynomial.coeffs()))[::-1], sympy.Symbol("x")), self.index)


def _roots(factor: fmpz_poly) -> list[Point]:
    if factor.degree() == 1:
        return [Point.at(fmpq(-factor[0], factor[1]))]
    with precision(64):
        spans = sorted(bounds(root.real) for root, _ in factor.complex_roots() if root.imag.is_zero())
    return [Point(factor, index, *span) for index, span in enumerate(spans)]


@dataclass(frozen=True)
class Stretch:
    """An open interval. An end that is None is infinite."""

    low: Point | None = None
    high: Point | None = None

    def samples(self) -> Iterator[fmpq]:
        """Short fractions inside, without end."""
        low, high = self.low, self.high
        assert low is None or high is None or low < high  # which also parts their bounds
        left: Any = low.high if low else min(high.low, 0) - 2 if high else fmpq(-1)
        right: Any = high.low if high else max(left, 0) + 2
        for parts in count(int((2 / (right - left)).ceil())):
            yield fmpq(((left + right) / 2 * parts).floor(), parts) + fmpq(1, 2 * parts)

    def _may_hold_root(self, polynomial: fmpz_poly) -> bool:
        """By Descartes' rule of signs, which costs far less than finding the roots."""
        if self.low is None or self.high is None:
            return True
        scale = 2**20
        left, right = fmpq((self.low.low * scale).floor(), scale), fmpq((self.high.high * scale).ceil(), scale)
        moved = fmpq_poly(polynomial)(fmpq_poly([left, right - left])).numer()
        coefficients = fmpz_poly(moved.coeffs()[::-1])(fmpz_poly([1, 1])).coeffs()
        return len({c > 0 for c in coefficients if c}) > 1

    def roots(self, polynomial: Polynomial, crossing: bool = False) -> list[Point]:
        """Those inside, of a polynomial in one variable. With `crossing`, only where it changes sign."""
        line = restriction(polynomial, 0, {})
        if line.degree() < 1 or not self._may_hold_root(line):
            return []
        factors = (factor for factor, times in line.factor()[1] if times % 2 or not crossing)
        return [
            root
            for factor in factors
            for root in _roots(factor)
            if (self.low is None or self.low < root) and (self.high is None or root < self.high)
        ]

    def cut(self, polynomials: Iterable[Polynomial]) -> list[Stretch]:
        """The stretches between all the roots."""
        product = math.prod(polynomials)
        ends = [self.low, *sorted([] if isinstance(product, int) else self.roots(product)), self.high]
        return [Stretch(*pair) for pair in zip(ends, ends[1:])]  # noqa: RUF007

    def around(self, value: fmpq, polynomials: Iterable[Polynomial], crossing: bool = False) -> Stretch:
        """The part that holds `value`, up to the nearest roots."""
        stretch, here = self, Point.at(value)
        for polynomial in polynomials:
            roots = stretch.roots(polynomial, crossing)
            below, above = [x for x in roots if x < here], [x for x in roots if here < x]
            stretch = Stretch(max(below, default=stretch.low), min(above, default=stretch.high))
        return stretch
