"""What is known about generators that are not plain parameters: their bounds, and when a sum of them is zero."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

import sympy

from symchain.algebra import balls, numbers
from symchain.algebra.equalities import Unsolved
from symchain.algebra.fields import RationalFunctions
from symchain.algebra.functions import Polynomial, RationalFunction, whole
from symchain.algebra.generators import PIECEWISE, Generator, find_generators
from symchain.algebra.opensets import guesses
from symchain.algebra.signs import Sign
from symchain.algebra.values import put_in
from symchain.caching import cached_property
from symchain.errors import NoClosedFormError

if TYPE_CHECKING:
    from symchain.algebra.regions import Region

_MOST_BITS = 4_000
_MOST_OPERATIONS_TO_SIMPLIFY = 150


def numeric_sign(constant: sympy.Expr) -> Sign:
    """The sign of a real number; ANY if a thousand digits cannot tell it from zero."""
    if constant.is_Rational:
        return Sign.of(constant) if constant else Sign.ANY
    for bits in balls.rising_precisions(10, _MOST_BITS):
        with balls.precision(bits), suppress(balls.Imprecise):
            value = balls.ball(constant)
            if 0 in value.imag and (value.real > 0 or value.real < 0):
                return Sign.of(value.real)
    return Sign.ANY


def _is_plain(value: sympy.Expr) -> bool:
    return all(generator.expression.is_Symbol for generator in find_generators([value]))


class Atoms:
    def __init__(self, region: Region, field: RationalFunctions) -> None:
        self._region = region
        self._field = field

    @cached_property
    def core(self) -> Region:
        """The region as far as rational conditions describe it."""
        return type(self._region)().narrowed(c for c in self._region.remaining if _is_plain(c.left))

    def facts(self) -> Iterator[Polynomial]:
        """Polynomials that are positive at the true values of the generators, off the `seams`."""
        for x, generator in zip(self._field.ring.gens(), self._field.generators):
            if generator.is_constant:
                if (approximate := generator.expression.evalf(30)).is_Float:
                    middle = sympy.Rational(approximate)
                    low, high = (middle + sign * abs(middle) / 10**25 for sign in (-1, 1))
                    yield from (x * low.q - low.p, high.p - x * high.q)
            elif generator.is_root:
                yield x
            elif generator.unit != 1 and self.core.sign_of(generator.base) == Sign.POSITIVE:
                yield x
                yield from self._side_of_one(x, generator)
            elif isinstance(generator.expression, sympy.sin | sympy.cos | sympy.tanh | sympy.erf):
                yield from (1 - x, 1 + x)

    def _side_of_one(self, x: Polynomial, power: Generator) -> Iterator[Polynomial]:
        """A power is above 1 just where its logarithm is positive."""
        if direction := self.core.sign_of((power.base - 1) * power.unit * power.step).direction:
            yield (x - 1) * direction
        elif power.base.is_number and _is_plain(power.unit):
            if set(find_generators([power.unit])) <= set(self._field.generators):
                exponent = self._field.element(power.unit * power.step * (1 if power.base > 1 else -1))
                yield (x - 1) * exponent.numerator * exponent.denominator

    def seams(self, generators: Iterable[Generator]) -> Iterator[sympy.Expr | None]:
        """What is zero where a fact about these may be an equality; None if that is not known."""
        for generator in generators:
            if generator.is_constant:
                continue
            if generator.is_root:
                yield generator.base
            elif generator.unit != 1:
                yield from (generator.unit, generator.base - 1)
            elif isinstance(generator.expression, sympy.sin | sympy.cos):
                yield None

    def is_zero(self, element: RationalFunction) -> bool:
        if self._field.is_in_symbols:
            return not element
        element = self._field.reduced(element)
        if not element or all(generator.is_independent for generator in self._field.used(whole(element.numerator))):
            return not element
        value = self._field.polynomial(element.numerator)
        points = self._true_points() if value.free_symbols else [{}]
        if any(numeric_sign(put_in(value, point)) != Sign.ANY for point in points):
            return False
        if value.has(*PIECEWISE):
            with suppress(Unsolved):
                regions = [(region.including([formula]), formula) for region, formula in self._region.branches(value)]
                return all(region.is_zero(region.element(formula)) for region, formula in regions)
        if sympy.count_ops(value) <= _MOST_OPERATIONS_TO_SIMPLIFY and self._simplifies_to_zero(value):
            return True
        if value.atoms(sympy.core.function.AppliedUndef):
            return False
        raise NoClosedFormError(
            f"Cannot tell whether {value} is zero. Write it more simply, or give its parameters values."
        )

    def _simplifies_to_zero(self, value: sympy.Expr) -> bool:
        signed = {s: sympy.Dummy(positive=True) for s in value.free_symbols if self.core.sign_of(s) == Sign.POSITIVE}
        return bool(sympy.simplify(value.xreplace(signed)) == 0)

    def _true_points(self) -> Iterator[dict[sympy.Symbol, sympy.Expr]]:
        """Values of the parameters that are checked to lie in the region."""
        core = self.core.including(symbol for symbol in self._region.symbols if symbol not in self._region.solved)
        symbols = {i: g.expression for i, g in enumerate(core.field.generators) if g.expression.is_Symbol}
        for guess in (core.oracle.point, *guesses(list(symbols))) if symbols else ({},):
            point = {symbol: numbers.to_sympy(guess[i]) for i, symbol in symbols.items()}
            conditions = (c for c in self._region.remaining if c.symbols)
            if all(numeric_sign(put_in(c.left, point)).satisfies(c.relation) for c in conditions):
                yield point
