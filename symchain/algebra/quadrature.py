"""Integrals without a closed form, and series of special functions. They are SymPy's own, but never start a search.

Arb proves the error of an integral over each part of its range. Towards an infinite end or a singular one the parts
grow or shrink geometrically, and all that is taken on trust is that what has died away there stays away.
"""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import count, pairwise
from typing import Any

import sympy
from flint import acb, arb

from symchain import limits
from symchain.algebra import balls
from symchain.algebra.enclosures import Function, compiled, is_point, substituted
from symchain.algebra.terms import at, varies
from symchain.algebra.unevaluated import OpenSum, Ranging
from symchain.errors import NoClosedFormError

_MOST_BITS = 2_048
_EXTRA_PRECISION = 3  # times the bits, to tell points from a singular end that they are very near
_MOST_VALUES = 1_500  # of an integrand, for each bit
_SAMPLES = 8
_LEAST_SIZE = arb((1, -(2**40)))  # Arb never meets a tolerance of zero, not even where the integrand is zero
_LEAST_PARTS = 32  # towards an end, each four times as long or as short as the last
_MOST_PARTS = 10  # for each bit
_QUIET_TERMS = 12


class Area(Ranging, sympy.Integral):
    """A definite integral in one variable."""

    @classmethod
    def over(cls, term: sympy.Expr, k: sympy.Symbol, low: sympy.Expr, high: sympy.Expr) -> sympy.Expr:
        taken = {symbol.name for symbol in sympy.Tuple(term, low, high).atoms(sympy.Symbol) - {k}}
        variable = sympy.Symbol(next(name for name in (*"uwyr", "u_1") if name not in taken), real=True)
        return cls(at(term, k, variable), (variable, low, high))

    def __new__(cls, term: sympy.Expr, *ranges: Any) -> Any:
        ((x, low, high),) = (sympy.Tuple(*part) for part in ranges)
        if low == high or term == 0:
            return sympy.S.Zero
        return term * (high - low) if term.is_Number else sympy.Expr.__new__(cls, term, sympy.Tuple(x, low, high))

    def doit(self, **_: Any) -> Any:
        return self

    def ball(self) -> Any:
        bits, failures = balls.working_bits(), _failures(self)
        if earlier := [message for known, message in failures if known <= bits]:
            raise NoClosedFormError(earlier[0])
        try:
            return _area(self, bits)
        except NoClosedFormError as error:
            failures.append((bits, str(error)))
            raise

    def compiled(self, variables: Sequence[sympy.Symbol], analytic: bool) -> Function:
        """As a function of its parameters, inside another integral."""
        ((x, low, high),) = self.limits
        if low.is_infinite or high.is_infinite:
            return partial(substituted, self, variables)
        ends = [compiled(end, variables, analytic) for end in (low, high)]
        rule, bits = _Integrand(self.function, x, variables), balls.working_bits() // _EXTRA_PRECISION
        running = self.function.free_symbols <= {x} and not low.free_symbols
        known: list[tuple[Any, Any]] = []  # of a running integral, each value is found from the nearest

        def value(*point: Any) -> Any:
            if not running:
                rule.renew()
            start, end = (function(*point) for function in ends)
            exact, total, near = all(map(is_point, point)), acb(0), start
            if running and end.is_finite():
                place = bisect(known, end.real.mid(), key=lambda pair: pair[0])
                nearest = known[max(place - 1, 0) : place + 1]
                near, total = min(nearest, key=lambda pair: abs(pair[0] - end).mid(), default=(start, total))
            middle = end.real.mid()
            if 0 not in end - near if exact else running and abs(middle - near) > end.rad() / 4:
                near, total = middle, total + rule.between(near, middle, bits, point)
                if running:
                    known.insert(place, (middle, total))
            return total + (end - near) * rule.functions[analytic](*point, acb(near).union(end))

        return value


class FadingSeries(OpenSum):
    """A series whose terms, after one hump, die away at least geometrically. It is added up until they have."""

    def ball(self) -> Any:
        ((k, low, high),) = self.limits
        if at(self.function, k, low + sympy.Dummy(nonnegative=True)) == 0:  # as 0**k is
            return acb(0)
        term, total, quiet = compiled(self.function, [k]), acb(0), 0
        for place in count(int(low)):
            limits.check("series_terms", 20 * (place - low), "The work for the terms of a sum")
            value = term(acb(place))
            if not (total := total + value).is_finite():
                raise balls.Imprecise
            slight = abs(total).upper() * arb(2) ** (8 - balls.working_bits())
            quiet = quiet + 1 if abs(value).upper() < slight else 0
            if place == high or quiet == _QUIET_TERMS:
                return total + arb(0, 2**16 * slight)


def _too_rough() -> NoClosedFormError:
    return NoClosedFormError(
        "An integral in this answer diverges, or has too many waves or poles to be found. Give it in pieces."
    )


class _Integrand:
    def __init__(self, value: sympy.Expr, x: sympy.Symbol, parameters: Sequence[sympy.Symbol] = ()) -> None:
        # An inner integral may use the letter of an outer one, and then hides it.
        variables = [*(sympy.Dummy() if symbol == x else symbol for symbol in parameters), x]
        self.functions = [compiled(value, variables, analytic) for analytic in (False, True)]
        self._is_nested = any(varies(part, x) for part in value.atoms(Area))
        self.renew()

    def renew(self) -> None:
        """Allow the work of one integral."""
        self._left = _MOST_VALUES * balls.working_bits() // _EXTRA_PRECISION // (1 + 20 * self._is_nested)

    def height(self, parameters: Sequence[Any], x: Any, analytic: bool) -> Any:
        self._left -= 1
        if self._left < 0:
            raise _too_rough()
        return self.functions[analytic](*parameters, x)

    def between(
        self, start: Any, end: Any, bits: int, parameters: Sequence[Any] = (), scale: Any = 0, briefly: bool = False
    ) -> Any:
        """Right to three quarters of the bits, beside the `scale` or the area under the absolute value."""
        height, length, share = partial(self.height, parameters), acb(end) - start, arb(2) ** (-bits * 3 // 4)
        samples = (height(start + length * (i + 0.4) / _SAMPLES, False) for i in range(_SAMPLES))
        size = max([_LEAST_SIZE, arb(scale), *((length * y).abs_lower() for y in samples if y.is_finite())])
        failures: list[BaseException] = []

        def shielded(x: Any, analytic: bool) -> Any:
            """No exception can pass through Arb, not even an interrupt. After one, zeros make it end at once."""
            try:
                return acb(0) if failures else height(x, analytic)
            except BaseException as error:
                failures.append(error)
                return acb(0)

        most = _MOST_VALUES * (1 if briefly else bits)
        found = acb.integral(
            shielded, start, end, rel_tol=share, abs_tol=size * share, eval_limit=most, depth_limit=most, use_heap=True
        )
        if failures:
            raise failures[0]
        return found

    def _towards(self, ends: Iterator[Any], bits: int, scale: Any) -> Any:
        """Over ever more parts, until they no longer matter. A nested integral is too costly to follow further."""
        total, last, share, settled = acb(0), arb(0), arb(2) ** (-bits * 5 // 8), None
        for place, (near, far) in zip(range(_MOST_PARTS * bits), pairwise(ends)):
            part = self.between(near, far, bits, scale=scale, briefly=settled is not None)
            if settled is not None and not part.abs_upper() <= scale * share:
                if 0 in part.real:  # as exp(-exp(x)) is far out, where balls cannot follow it
                    return settled
                part = self.between(near, far, bits, scale=scale)
            if not part.is_finite():
                break
            total, scale, size = total + part, max(scale, part.abs_lower()), part.abs_upper()
            settled = total + arb(0, 64 * (size + last)) if size + last < scale * share else None
            if place >= _LEAST_PARTS and scale == size == 0:
                return total
            if settled is not None and (place >= _LEAST_PARTS or self._is_nested):
                return settled
            if place >= 2 * _LEAST_PARTS and part.abs_lower() > last * 0.99:  # they will not die away in time
                break
            last = size
        raise _too_rough()

    def over(self, low: Any, high: Any, bits: int) -> Any:
        """Either end may be a singular point, and the upper one may be None for infinity."""
        if high is None:
            first = self.over(low, low + 1, bits)
            return first + self._towards((low + arb(4) ** k for k in count()), bits, first.abs_lower())
        gap = (high - low) / 4
        is_singular = [not self.height((), end + arb(0, (1, -2 * bits)), False).is_finite() for end in (low, high)]
        total = self.between(low + gap * is_singular[0], high - gap * is_singular[1], bits)
        if not total.is_finite():
            raise _too_rough()
        for singular, end, side in zip(is_singular, (low, high), (1, -1)):
            if singular:
                ends = (end + side * gap / arb(4) ** k for k in count())
                total -= side * self._towards(ends, bits, total.abs_lower())
        return total


def _poles(value: sympy.Expr, x: sympy.Symbol) -> Iterator[sympy.Expr]:
    """Where a line that the value divides by is zero."""
    for power in value.atoms(sympy.Pow):
        line = power.base.args[0] if isinstance(power.base, sympy.Abs) else power.base
        if power.exp.is_negative and line.free_symbols == {x} and line.is_polynomial(x) and line.diff(x).is_number:
            yield -at(line, x, 0) / line.diff(x)


@lru_cache(maxsize=256)
def _failures(area: Area) -> list[tuple[int, str]]:
    """The precisions at which it was not found, and why. Each such attempt takes seconds, and SymPy makes many."""
    return []


@lru_cache(maxsize=256)
def _area(area: Area, bits: int) -> Any:
    ((x, low, high),), term = area.limits, area.function
    if bits > _MOST_BITS:
        raise NoClosedFormError("An integral in this answer cannot be found to so many digits. Ask for fewer.")
    cuts = {*_poles(term, x), *[sympy.S.Zero] * bool(low.is_infinite)}
    total = acb(0)
    with balls.precision(_EXTRA_PRECISION * bits):
        for start, end in pairwise([low, *sorted(cut for cut in cuts if low < cut < high), high]):
            # Counted from a finite end, points keep their digits however near they come to it.
            moved = at(term, x, end - x if start.is_infinite else start + x)
            length = None if start.is_infinite or end.is_infinite else balls.ball(end - start)
            total += _Integrand(moved, x).over(acb(0), length, bits)
    return acb(total.real)
