"""The roots of the irreducible factors of a characteristic polynomial, exactly, and the slowest among them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import sympy

from symchain.algebra import balls, univariate
from symchain.algebra.extremes import absolute, largest
from symchain.algebra.functions import Polynomial, RationalFunction
from symchain.algebra.resolvents import Workspace
from symchain.algebra.roots import Root
from symchain.algebra.signs import Sign
from symchain.algebra.surds import Surd, square_part
from symchain.algebra.textbook import textbook

_COMPARISON_BITS = 512


def roots_of(space: Workspace, factor: Polynomial) -> list[sympy.Expr]:
    """Radicals for a quadratic, also in the square of a shifted variable; else `CRootOf` if real, and `Root`."""
    parts = space.coefficients(factor)
    if len(parts) <= 3:
        return _radicals(space, parts)
    centre = -parts[-2] / (parts[-1] * (len(parts) - 1))
    if len(parts) == 5 and not (shifted := univariate.taylor(parts, centre, 5))[1]:
        even = [space.field.fraction(c, space.field.one.numerator) for c in space.field.integral(shifted[::2])[0]]
        middle = textbook(space.region, centre)
        return [middle + sign * sympy.sqrt(square) for square in _radicals(space, even) for sign in (1, -1)]
    coefficients = tuple(textbook(space.region, part) for part in parts)
    found: list[sympy.Expr] = [Root(coefficients, place) for place in range(len(parts) - 1)]
    if all(coefficient.is_Rational for coefficient in coefficients):
        with balls.precision(_COMPARISON_BITS):
            real = [place for place, root in enumerate(balls.roots(coefficients)) if root.imag.is_zero()]
        polynomial = sympy.PurePoly(coefficients[::-1], sympy.Symbol("x"))
        for rank, place in enumerate(reversed(real)):
            found[place] = sympy.CRootOf._new(polynomial, rank)  # the public constructor factors it all over again
    return found


def _radicals(space: Workspace, parts: Sequence[RationalFunction]) -> list[sympy.Expr]:
    if len(parts) == 2:
        return [textbook(space.region, -parts[0] / parts[1])]
    root = Surd.root_of(*parts)
    middle, half = textbook(space.region, root.a), textbook(space.region, root.b) * _square_root(space, root.u)
    return [middle + half, middle - half]


def _square_root(space: Workspace, element: RationalFunction) -> sympy.Expr:
    if space.region.sign(element).direction < 0:
        return sympy.I * _square_root(space, -element)
    outside, inside = square_part(element)
    return absolute(space.base, textbook(space.region, outside)) * sympy.sqrt(textbook(space.region, inside))


def slowest(space: Workspace, factors: Sequence[Polynomial], discrete: bool) -> sympy.Expr:
    """The largest modulus among the roots or, in continuous time, the largest real part."""
    return largest(space.base, [value for factor in factors for value in _paces(space, factor, discrete)])


def _paces(space: Workspace, factor: Polynomial, discrete: bool) -> Iterator[sympy.Expr]:
    region, parts = space.region, space.coefficients(factor)
    if len(parts) == 3:
        root = Surd.root_of(*parts)
        sign, middle = region.sign(root.u), textbook(region, root.a)
        spread = root.b * root.b * root.u
        if Sign.POSITIVE in sign:
            half = _square_root(space, spread) if sign.direction else sympy.sqrt(sympy.Max(0, textbook(region, spread)))
            yield (absolute(space.base, middle) if discrete else middle) + half
        if Sign.POSITIVE not in sign:
            yield _square_root(space, root.norm) if discrete else middle
        elif Sign.NEGATIVE in sign and discrete:
            yield sympy.sqrt(sympy.Abs(textbook(region, root.norm)))
        return
    for value in roots_of(space, factor):
        if len(parts) == 2 or (value.is_number and not isinstance(value, Root) and not value.has(sympy.I)):
            yield absolute(space.base, value) if discrete else value
        elif not value.is_number or not _is_below_the_axis(value):  # a conjugate says nothing new
            yield (sympy.Abs if discrete else sympy.re)(value, evaluate=not isinstance(value, Root))


def _is_below_the_axis(value: sympy.Expr) -> bool:
    with balls.precision(_COMPARISON_BITS):
        return bool(balls.ball(value).imag < 0)
