"""Sums and products without a closed form. They are SymPy's own, but evaluate with every digit right and never hang."""

from __future__ import annotations

import math
import operator
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate, count, islice
from typing import Any

import sympy
from flint import arb

from symchain import limits
from symchain.algebra import balls
from symchain.algebra.cases import Case
from symchain.algebra.pointwise import compiled
from symchain.algebra.regions import Region
from symchain.algebra.terms import at, factors_in, growth_of, is_rational, ratio_of
from symchain.errors import NoClosedFormError

_MOST_WRITTEN_OUT = 2_000
_OCTAVES = 48
_BLOCK = 256


class Ranging:
    function: sympy.Expr
    limits: tuple[sympy.Tuple, ...]
    free_symbols: set[sympy.Symbol]
    _join: Any

    @classmethod
    def over(cls, term: sympy.Expr, k: sympy.Symbol, low: sympy.Expr, high: sympy.Expr) -> sympy.Expr:
        """With an index that prints as a free letter, and that no symbol of a user can be equal to."""
        taken = {symbol.name for symbol in sympy.Tuple(term, low, high).atoms(sympy.Symbol) - {k}}
        index = sympy.Symbol(next(name for name in (*"jimlrhuvw", "j_1") if name not in taken), integer=True)
        return cls.unwritten(at(term, k, index), index, low, high)

    @classmethod
    def unwritten(cls, term: sympy.Expr, k: sympy.Symbol, low: sympy.Expr, high: sympy.Expr) -> sympy.Expr:
        return sympy.Expr.__new__(cls, term, sympy.Tuple(k, low, high))

    def __new__(cls, term: sympy.Expr, *ranges: Any) -> Any:
        """SymPy's constructors would merge nested sums and move cases out. A few terms are written out."""
        ((k, low, high),) = (sympy.Tuple(*part) for part in ranges)
        if (high - low).is_Integer and -1 <= high - low < 30:
            return cls._join(*(at(term, k, low + step) for step in range(high - low + 1)))
        return sympy.Expr.__new__(cls, term, sympy.Tuple(k, low, high))

    is_commutative = True

    def __reduce_ex__(self, _: object) -> tuple[Any, ...]:
        return self.unwritten, (self.function, *self.limits[0])

    def doit(self, **_: Any) -> Any:
        ((k, low, high),) = self.limits
        if (high - low).is_Integer and high - low < _MOST_WRITTEN_OUT:
            return self._join(*(at(self.function, k, low + step).doit() for step in range(high - low + 1)))
        return self

    def _eval_evalf(self, bits: int) -> Any:
        digits = math.ceil(bits * math.log10(2)) + 1
        with suppress(NoClosedFormError):  # SymPy also evaluates the cases of a Piecewise that do not hold
            for working in () if self.free_symbols else balls.rising_precisions(digits, 16 * bits + 2_000):
                with balls.precision(working), suppress(balls.Imprecise):
                    return balls.to_float(self.ball(), digits)
        return None

    def _eval_simplify(self, **_: Any) -> Any:
        return self

    def _eval_is_zero(self) -> None:
        return None

    _eval_is_finite = _eval_is_positive = _eval_is_negative = _eval_is_zero

    def _range(self) -> tuple[sympy.Symbol, sympy.Expr, sympy.Expr]:
        """A sample point may put a fraction for a count, and there it has no value."""
        ((k, low, high),) = self.limits
        if any(end.is_Rational and not end.is_Integer for end in (low, high)):
            raise balls.Imprecise
        return k, low, high

    def ball(self) -> Any:
        raise NotImplementedError


class OpenSum(Ranging, sympy.Sum):
    _join = sympy.Add

    def ball(self) -> Any:
        return _added(self, balls.working_bits())


class OpenProduct(Ranging, sympy.Product):
    _join = sympy.Mul

    def _sympystr(self, printer: Any) -> str:
        return f"Product({printer._print(self.function)}, {printer._print(self.limits[0])})"

    def ball(self) -> Any:
        k, low, high = self._range()
        if high is sympy.oo:
            bits = balls.working_bits()
            with balls.precision(3 * bits):  # the logarithm of a factor near 1 loses as many bits as it has zeros
                return _added(OpenSum(sympy.log(self.function), (k, low, high)), bits).exp()
        limits.check("series_terms", high - low, "The number of factors in a product")
        factors = (balls.ball(at(self.function, k, place)) for place in range(low, high + 1))
        return math.prod(factors, start=balls.ball(sympy.S.One))


def _terms(term: sympy.Expr, k: sympy.Symbol, low: int) -> Iterator[Any]:
    """Each from the one before where that is cheaper."""
    for call in sympy.Mul.make_args(term):
        if isinstance(call, sympy.besseli) and call.order == k and not call.argument.has(k) and call.argument != 0:
            yield from map(operator.mul, _terms(term / call, k, low), _bessels(call.argument, low))
    ratio = ratio_of(term, k)
    step = value = None
    with suppress(NoClosedFormError):
        step = compiled(ratio, [k])
    for place in count(low):
        limits.check("series_terms", place - low, "The number of terms in a sum")
        value = value * step([arb(place - 1)]) if step and value is not None and 0 not in value else None
        if value is None or not value.is_finite():
            value = balls.ball(at(term, k, place)).real
        yield value


def _bessels(argument: sympy.Expr, low: int) -> Iterator[Any]:
    """I(low), I(low + 1), ... in blocks, each from its top down: that way the recurrence loses nothing."""
    x = balls.ball(argument).real
    limits.check("series_terms", float(x), "The argument of a series of Bessel functions", "Ask about an earlier time")
    for first in count(low, _BLOCK):
        block = [x.bessel_i(abs(first + _BLOCK)), x.bessel_i(abs(first + _BLOCK - 1))]
        for order in range(first + _BLOCK - 1, first, -1):
            block.append(block[-2] + 2 * order / x * block[-1] if order > 0 else x.bessel_i(1 - order))
        yield from block[:0:-1]


@lru_cache(maxsize=256)
def _added(series: OpenSum, bits: int) -> Any:
    k, low, high = series._range()
    one = balls.ball(sympy.S.One)
    if high is not sympy.oo:
        limits.check("series_terms", high - low, "The number of terms in a sum")
        return one * sum(islice(_terms(series.function, k, int(low)), max(int(high - low) + 1, 0)), arb(0))
    if any(call.has(k) for call in series.function.atoms(sympy.besseli)):  # they fall like 1/k!, after one hump
        return one * _geometric(series, arb(0), 0, bits)
    ratio = ratio_of(series.function, k)
    limit = abs(growth_of(Case(Region()), ratio, k).limit)
    if limit > 1:
        raise NoClosedFormError(f"The series {series} diverges, and has no value.")
    if limit == 1:
        return one * _extrapolated(series, max(_past_the_roots(ratio, k) - int(low), 0), bits)
    bound, settled = balls.ball(limit).real, _past_the_roots(ratio, k, positive=True)
    try:
        step = compiled(ratio, [k])
    except NoClosedFormError:
        settled = _past_the_roots(ratio, k)
    else:  # terms that have become tiny may grow again, so the ratio is followed all the way out
        for place in reversed([max(settled, int(low)) + int(2 ** (j / 4)) for j in range(4 * _OCTAVES)]):
            if (size := abs(step([arb(place)]))) >= 1:
                settled = place + place // 4
                break
            bound = size if size > bound and size < 1 else bound
    limits.check("series_terms", settled - low, "The number of terms in a sum")
    return one * _geometric(series, bound, settled - int(low), bits)


def _geometric(series: OpenSum, bound: Any, settled: int, bits: int) -> Any:
    """After `settled` terms their ratio is at most `bound` or falls, so that a geometric series bounds the tail.

    They are judged in pairs, as a factor such as (-1)**k - 1 takes out every other one.
    """
    ((k, low, _),) = series.limits
    total, sizes = arb(0), deque([arb(0)] * 4, maxlen=4)
    for place, term in enumerate(_terms(series.function, k, int(low))):
        total += term
        sizes.append(abs(term))
        if place > max(settled, -low) and (pair := sizes[2] + sizes[3]) <= abs(total) * arb(2) ** -bits:
            worst = bound**2 if pair.is_zero() else (pair / (sizes[0] + sizes[1])).max(bound**2)
            if worst < 1:
                return total + arb(0, (pair * worst / (1 - worst)).upper())
        if not total.is_finite() or (place > settled + bits and 0 in total):
            break
    raise balls.Imprecise


def _past_the_roots(ratio: sympy.Expr, k: sympy.Symbol, positive: bool = False) -> int:
    """An index beyond the roots of the ratio's rational factors; if `positive`, of those whose terms differ in sign."""
    rational = sympy.Mul(*(factor for factor in sympy.Mul.make_args(ratio) if is_rational(factor, k)))
    sizes = (
        abs(size) ** (1 / (len(parts) - 1 - power))
        for parts, _ in factors_in(rational, k)[1]
        for power, size in enumerate(float(part / parts[-1]) for part in parts[:-1])
        if size < 0 or not positive
    )
    return 20 + math.ceil(3 * max(sizes, default=0))


def _extrapolated(series: OpenSum, settled: int, bits: int) -> Any:
    """Levin's u-transform, for terms that fall like a power. Its error is estimated from two orders."""
    ((k, low, _),) = series.limits
    order = bits // 3
    with balls.precision(4 * bits + order * settled.bit_length()):
        terms = list(islice(_terms(series.function, k, int(low)), settled + order + 1))
        sums = list(accumulate(terms))

        def estimate(order: int) -> Any:
            weights = [
                (-1) ** j * math.comb(order, j) * arb(settled + j + 1) ** (order - 2) / terms[settled + j]
                for j in range(order + 1)
            ]
            return sum(weight * partial for weight, partial in zip(weights, sums[settled:])) / sum(weights)

        value = estimate(order)
        error = abs(value - estimate(order * 3 // 4))
    if not error < abs(value) * arb(2) ** (-bits // 8):
        raise NoClosedFormError(f"The series {series} converges too slowly to be added up. Cut the model off instead.")
    return value + arb(0, error.upper())
