"""A generating function composed with itself: exactly, or in balls where the exact answer is too long."""

from __future__ import annotations

import math
from contextlib import suppress
from functools import lru_cache, reduce
from typing import Any

import flint
import sympy
from flint import arb, arb_series, fmpq_poly

from symchain import limits
from symchain.algebra import balls, numbers, pointwise, univariate
from symchain.algebra.fields import field_of
from symchain.algebra.powerseries import truncated_product, without_pole
from symchain.algebra.roots import Evaluated
from symchain.errors import NoClosedFormError


class Bound(Evaluated):
    """The first argument is a formula or several, in the variables that the second lists."""

    is_opaque = True

    def __new__(cls, formulas: Any, unknowns: Any, *rest: Any, **_: Any) -> Any:
        """The variables are renamed, so that no substitution can reach them."""
        own = {s: sympy.Dummy("s", dummy_index=-10 - place) for place, s in enumerate(unknowns)}
        parts = (formulas if isinstance(formulas, sympy.Basic) else sympy.Tuple(*formulas), sympy.Tuple(*unknowns))
        return super().__new__(cls, *(part.xreplace(own) for part in parts), *map(sympy.sympify, rest))

    @property
    def free_symbols(self) -> set[sympy.Symbol]:
        return {symbol for part in self.args for symbol in _symbols(part)} - set(self.args[1])

    def coordinate(self, place: int) -> sympy.Expr:
        """The same with this for its last argument."""
        return sympy.Expr.__new__(type(self), *self.args[:-1], sympy.Integer(place))


@lru_cache(maxsize=64)
def _symbols(formulas: sympy.Basic) -> frozenset[sympy.Symbol]:
    return frozenset(formulas.free_symbols)


class Iterate(Bound):
    """Iterate(g, (s,), n, power, point, k): the coefficient of (s - point)**k in (the n-th iterate of g)**power."""

    def ball(self) -> Any:
        g, (s,), count, power, point, order = self.args
        found = _iterated_balls(g, s, int(count), int(power), point, 1 << int(order).bit_length(), balls.working_bits())
        return flint.acb(found[order] if order < len(found) else 0)


@lru_cache(maxsize=16)
def _iterated_balls(
    g: sympy.Expr, s: sympy.Symbol, count: int, power: int, point: sympy.Expr, length: int, _bits: int
) -> list[Any]:
    limits.check("iterations", count * length // 10, "A tenth of the generations times the coefficients")
    outer, flint.ctx.cap = flint.ctx.cap, length  # the caller holds the lock on FLINT's settings
    try:
        x = balls.ball(point).real
        x = x if length == 1 else arb_series([x, 1], prec=length)
        function = pointwise.compiled(g, [s])
        for _ in range(count):
            x = function([x])
        x = pointwise.power(x, power) if power else arb(1)
        return [x] if type(x) is arb else x.coeffs()
    except (ValueError, ZeroDivisionError):
        raise balls.Imprecise from None
    finally:
        flint.ctx.cap = outer


def series_term(g: sympy.Expr, s: sympy.Symbol, k: int) -> sympy.Expr:
    """The coefficient of s**k in g, which has no other symbol, as a number that can only be rounded."""
    g, shift = without_pole(g, s)
    return Iterate(g, [s], 1, 1, 0, k + shift)


def first_negative(g: sympy.Expr, s: sympy.Symbol, count: int) -> int | None:
    """The place of the first of so many coefficients that balls show to be negative. g has no other symbol."""
    g, shift = without_pole(g, s)
    with balls.precision(2 * count), suppress(balls.Imprecise, NoClosedFormError):
        found = _iterated_balls(g, s, 1, 1, sympy.S.Zero, count, 2 * count)
        return next((place - shift for place, part in enumerate(found) if part < 0), None)
    return None


@lru_cache(maxsize=16)
def iterated_polynomial(parts: tuple[sympy.Expr, ...], count: int, power: int, length: int) -> list[sympy.Expr]:
    """The first `length` coefficients of a power of an iterate of the polynomial with these rising coefficients."""
    if all(part.is_Rational for part in parts):
        g, x = fmpq_poly(list(map(numbers.rational, parts))), fmpq_poly([0, 1])
        for _ in range(count):
            x = reduce(lambda total, c: total.mul_low(x, length) + c, g.coeffs()[::-1], fmpq_poly())
        x = x.pow_trunc(power, length)
        return [numbers.to_sympy(x[k]) for k in range(length)]
    field = field_of(parts)
    outer, series = [field.element(part) for part in parts], [field.zero, field.one]
    for _ in range(count):
        series = composed(outer, series, length)
    series = composed([*[field.zero] * power, field.one], series, length)
    return [field.expression(field.zero + part) for part in [*series, *[0] * length][:length]]


def composed(outer: list[Any], inner: list[Any], length: int) -> list[Any]:
    """The first coefficients of outer(inner(s)), for polynomials over any field."""
    found: list[Any] = []
    for coefficient in reversed(outer):
        found = univariate.added(truncated_product(found, inner, length), [coefficient])
    return found


def growth_of_iterates(degree: int, count: int) -> float:
    """degree**count, without working out a huge one."""
    return math.inf if count * math.log2(max(degree, 1)) > 1000 else float(degree**count)


class IteratedPoint(Bound):
    """IteratedPoint((G₁, ...), (s₁, ...), point, n, i): coordinate i of G(G(...G(point))), with G taken n times."""

    def ball(self) -> Any:
        return flint.acb(_iterated_point(*self.args[:-1], balls.working_bits())[self.args[-1]])


@lru_cache(maxsize=16)
def _iterated_point(functions: Any, unknowns: Any, point: Any, count: sympy.Integer, _bits: int) -> list[Any]:
    limits.check("iterations", count, "The number of generations")
    values = [balls.ball(x).real for x in point]
    steps = [pointwise.compiled(g, unknowns) for g in functions]
    for _ in range(count):
        values = [g(values) for g in steps]
    return values


def iterated_point(functions: Any, unknowns: Any, point: Any, count: int) -> list[sympy.Expr]:
    first = IteratedPoint(functions, unknowns, sympy.Tuple(*point), count, 0)
    return [first.coordinate(place) for place in range(len(functions))]
