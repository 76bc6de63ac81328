"""Integrals without a closed form, and series of special functions. They are SymPy's own, but never start a search."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import count
from typing import Any, NamedTuple

import mpmath
import sympy
from flint import acb, arb

from symchain import limits
from symchain.algebra import balls
from symchain.algebra.terms import at
from symchain.algebra.unevaluated import OpenSum, Ranging
from symchain.errors import NoClosedFormError

_FLOAT_BITS = 80
_MOST_BITS = 2_048
_MOST_HALVINGS = 60
_QUIET_TERMS = 12


def compiled(value: sympy.Expr, variables: Sequence[sympy.Symbol]) -> Callable[..., Any]:
    """The value as a function of complex balls, at the working precision. It is far quicker than substitution."""
    if not value.free_symbols:
        constant = balls.ball(value)
        return lambda *_: constant
    if value.is_Symbol:
        place = variables.index(value)
        return lambda *point: point[place]
    if value.is_Pow and value.exp.is_Integer:
        base, power = compiled(value.base, variables), int(value.exp)
        return lambda *point: base(*point) ** power
    if isinstance(value, Area) and not value.func(value.function, (*value.limits[0][:2], sympy.oo)).free_symbols:
        return _running(value, variables)
    if operation := pow if value.is_Pow else balls._FUNCTIONS.get(value.func):
        parts = [compiled(part, variables) for part in value.args]
        return lambda *point: operation(*[part(*point) for part in parts])
    return lambda *point: balls.ball(value.xreplace({x: _middle(place) for x, place in zip(variables, point)}))


def on_floats(value: sympy.Expr, x: sympy.Symbol) -> Callable[[float], float]:
    with balls.precision(_FLOAT_BITS):
        function = compiled(value, [x])

    def evaluated(point: float) -> float:
        with balls.precision(_FLOAT_BITS):
            return float(function(acb(point)).real)

    return evaluated


def _middle(value: Any) -> sympy.Rational:
    mantissa, exponent = map(int, value.real.mid().man_exp())
    return mantissa * sympy.Integer(2) ** exponent


class Area(Ranging, sympy.Integral):
    """A definite integral in one variable."""

    @classmethod
    def over(cls, term: sympy.Expr, k: sympy.Symbol, low: sympy.Expr, high: sympy.Expr) -> sympy.Expr:
        taken = {symbol.name for symbol in sympy.Tuple(term, low, high).atoms(sympy.Symbol) - {k}}
        variable = sympy.Symbol(next(name for name in (*"uwyr", "u_1") if name not in taken), real=True)
        return cls(at(term, k, variable), (variable, low, high))

    def __new__(cls, term: sympy.Expr, *ranges: Any) -> Any:
        ((x, low, high),) = (sympy.Tuple(*part) for part in ranges)
        return sympy.S.Zero if low == high or term == 0 else sympy.Expr.__new__(cls, term, sympy.Tuple(x, low, high))

    def doit(self, **_: Any) -> Any:
        return self

    def ball(self) -> Any:
        return _area(self, balls.working_bits())


class FadingSeries(OpenSum):
    """A series whose terms, after one hump, die away at least geometrically. It is added up until they have."""

    def ball(self) -> Any:
        ((k, low, high),) = self.limits
        term, total, quiet = compiled(self.function, [k]), acb(0), 0
        for place in count(int(low)):
            limits.check("series_terms", 20 * (place - low), "The work for the terms of a sum")
            value = term(acb(place))
            total += value
            slight = abs(total).upper() * arb(2) ** (8 - balls.working_bits())
            quiet = quiet + 1 if abs(value).upper() < slight else 0
            if place == high or quiet == _QUIET_TERMS:
                return total + arb(0, 2**16 * slight)


@lru_cache(maxsize=256)
def _area(area: Area, bits: int) -> Any:
    ((x, low, high),) = area.limits
    if bits > _MOST_BITS:
        raise NoClosedFormError("An integral in this answer cannot be found to so many digits. Ask for fewer.")
    with balls.precision(2 * bits):
        first, last = (float(end) if end.is_infinite else balls.ball(end) for end in (low, high))
        return _Quadrature(compiled(area.function, [x]), bits).over(first, last)


def _running(area: Area, variables: Sequence[sympy.Symbol]) -> Callable[..., Any]:
    """An integral as a function of its upper end. Each value is found from the nearest one that is known."""
    ((x, low, high),) = area.limits
    rule, end = _Quadrature(compiled(area.function, [x]), balls.working_bits() // 2), compiled(high, variables)
    known = [(balls.ball(low).real.mid(), acb(0))]

    def value(*point: Any) -> Any:
        there = end(*point).real.mid()
        place = bisect(known, there, key=lambda pair: pair[0])
        near, total = min(known[max(place - 1, 0) : place + 1], key=lambda pair: abs(pair[0] - there).mid())
        known.insert(place, (there, total + rule.over(acb(near), acb(there), "gauss-legendre")))
        return known[place][1]

    return value


@lru_cache(maxsize=8)
def _context(bits: int) -> Any:
    """It keeps its nodes, and is used only under the lock of `balls.precision`."""
    context = mpmath.mp.clone()
    context.prec = bits
    return context


class _Part(NamedTuple):
    error: Any
    value: Any
    start: Any
    end: Any


class _Quadrature:
    def __init__(self, function: Callable[[Any], Any], bits: int) -> None:
        self._function, self._bits, self._context = function, bits, _context(bits)
        self._tolerance = self._context.ldexp(1, -bits * 5 // 8)

    def _number(self, value: Any) -> Any:
        if isinstance(value, float):
            return self._context.mpf(value)
        return self._context.mpf(tuple(map(int, value.real.mid().man_exp())) if value.is_finite() else 0)

    def _ball(self, value: Any) -> Any:
        return arb((-int(value.man) if value < 0 else int(value.man), int(value.exp)))

    def _height(self, x: Any) -> Any:
        return self._number(self._function(acb(self._ball(x))))

    def _part(self, start: Any, end: Any, method: str) -> _Part:
        """mpmath stops at an absolute error, so the integrand is first brought near 1."""
        quad = partial(self._context.quad, method=method)
        scale = abs(quad(self._height, [start, end], maxdegree=1)) or self._context.one
        value, error = quad(lambda x: self._height(x) / scale, [start, end], error=True)
        return _Part(error * scale, value * scale, start, end)

    def _outward(self, start: Any, direction: int, method: str) -> list[_Part]:
        """A half line in ever longer parts, as far as they matter."""
        parts, near = [], start
        for power in range(-4, 12):
            far = start + direction * self._context.mpf(4) ** power
            parts.append(self._part(min(near, far), max(near, far), method))
            near, size = far, sum(abs(part.value) for part in parts)
            if sum(abs(part.value) for part in parts[-2:]) < size * self._tolerance:
                return parts
        far = direction * self._context.inf
        return [*parts, self._part(min(near, far), max(near, far), method)]

    def over(self, low: Any, high: Any, method: str = "tanh-sinh") -> Any:
        """The worst part of the range is halved until mpmath's estimates of the error are small beside the whole."""
        context, low, high = self._context, self._number(low), self._number(high)
        turn = next((end for end in (low, high) if not context.isinf(end)), context.zero)
        parts = [
            part
            for end in (low, high)
            if context.isinf(end)
            for part in self._outward(turn, 1 if end > 0 else -1, method)
        ]
        parts = parts or [self._part(low, high, method)]
        for _ in range(_MOST_HALVINGS):
            error, size = sum(part.error for part in parts), sum(abs(part.value) for part in parts)
            if error <= size * self._tolerance:
                margin = self._ball(error + size * context.ldexp(1, -self._bits * 7 // 8))
                return acb(self._ball(sum(part.value for part in parts)) + arb(0, margin))
            *parts, (_, _, start, end) = sorted(parts)
            middle = start * 2**16 if context.isinf(end) else end * 2**16 if context.isinf(start) else (start + end) / 2
            parts += [self._part(start, middle, method), self._part(middle, end, method)]
        raise NoClosedFormError("An integral in this answer diverges, or is too rough to be found. Give it in pieces.")
