"""The signs that a formula takes at a few points of a region. One point can spare a long search for a proof."""

import random
from contextlib import suppress
from weakref import WeakKeyDictionary

import sympy

from symchain.algebra import balls
from symchain.algebra.regions import Region
from symchain.algebra.signs import Sign

Point = dict[sympy.Symbol, sympy.Expr]
_VALUES = [sympy.Rational(k, 23) for k in (1, 3, 6, 9, 13, 17, 22)] + list(map(sympy.Integer, (2, 7)))
_TRIES, _MOST_POINTS = 60, 8
_KNOWN: WeakKeyDictionary[Region, list[Point]] = WeakKeyDictionary()


def sign_at(value: sympy.Expr, point: Point) -> int:
    """0 if it is not plainly real and of one sign."""
    with balls.precision(128), suppress(balls.Imprecise, ArithmeticError, TypeError, ValueError):
        if (found := balls.ball(value.xreplace(point))).imag.is_zero():
            return int(found.real > 0) - int(found.real < 0)
    return 0


def _points(region: Region) -> list[Point]:
    if region not in _KNOWN:
        source, free = random.Random(0), [symbol for symbol in region.symbols if symbol not in region.solved]
        found: list[Point] = []
        for _ in range(_TRIES):
            point = {symbol: source.choice(_VALUES) for symbol in free}
            if (
                len(found) < _MOST_POINTS
                and point not in found
                and all(sign_at(c.left, point) > 0 for c in region.remaining)
            ):
                found.append(point)
        _KNOWN[region] = found
    return _KNOWN[region]


def seen_signs(region: Region, value: sympy.Expr) -> Sign:
    """Some of the signs that the value takes on the region; perhaps none."""
    seen, value = Sign(0), region.applied(value)
    for point in _points(region) if value.free_symbols <= set(region.symbols) else ():
        seen |= {1: Sign.POSITIVE, -1: Sign.NEGATIVE, 0: Sign(0)}[sign_at(value, point)]
    return seen
