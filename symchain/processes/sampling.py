"""Random numbers for simulated paths."""

import math
import random
from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import accumulate, pairwise

import sympy

from symchain import limits
from symchain.algebra.cases import Case
from symchain.algebra.enclosures import bounds_on_floats, on_floats
from symchain.algebra.stretches import stretches
from symchain.algebra.terms import varies
from symchain.errors import ModelError
from symchain.processes.arguments import TIME
from symchain.render.plots import as_float
from symchain.results.laws import Law

_CELLS = 4_096  # into which a density is cut; the error in a probability falls with the square
_MOST_WASTED = 8  # points that are thinned out of a part, on average
_COST_OF_A_PART = 20  # in steps of a path
_NEGLIGIBLE = 1e-3  # a mean count between two neighbouring floats
_TOO_MANY = "The mean number of arrivals in the path"


def _inverse(height: Callable[[float], float], low: float, high: float) -> tuple[float, Callable[[float], float]]:
    """The area under a curve, and the function from a part of that area to the point where it is reached."""
    # The cells shrink towards both ends, where the curve may be unbounded.
    grid = [
        low + (high - low) * math.sin(math.pi / 2 * math.sin(math.pi / 2 * i / _CELLS) ** 2) ** 2
        for i in range(_CELLS + 1)
    ]
    areas = list(
        accumulate(
            (max(0.0, height((a + b) / 2)) * (b - a) if low < (a + b) / 2 < high else 0 for a, b in pairwise(grid)),
            initial=0.0,
        )
    )

    def point(area: float) -> float:
        i = min(bisect(areas, area), _CELLS) - 1
        return grid[i] + (grid[i + 1] - grid[i]) * (area - areas[i]) / (areas[i + 1] - areas[i])

    return areas[-1], point


@lru_cache(maxsize=16)
def _ceilings(rate: sympy.Expr, low: float, high: float) -> list[tuple[float, float, float]]:
    """Parts of the range, in order, each with a proved upper bound of the rate that wastes few points."""
    if not varies(rate, TIME):
        return [(low, high, as_float(rate))]
    bounds, pending, found = bounds_on_floats(rate, TIME), [(low, high)], []
    for start, end in pairwise(low + (high - low) * i / 256 for i in range(257)):
        limits.check("path_length", min(max(0, bounds(start, end)[0] * (end - start)), 1e300), _TOO_MANY)
    while pending:
        start, end = pending.pop()
        (least, most), middle = bounds(start, end), (start + end) / 2
        if (most - least) * (end - start) <= _MOST_WASTED:
            found.append((start, end, most))
            limits.check("path_length", _COST_OF_A_PART * len(found), "The work for a path under this rate")
        elif start < middle < end:
            pending += [(middle, end), (start, middle)]
        elif any(bounds(x, x)[0] * (end - start) > _NEGLIGIBLE for x in (start, end)):
            raise ModelError(f"The rate has an infinite integral around the time {start:g}. Correct it.")
    return found


def arrival_times(case: Case, rate: sympy.Expr, end: float, source: random.Random) -> Iterator[float]:
    """Points come at a steady rate above the true one, and are thinned to that."""
    parts = stretches(case, case.applied(rate), TIME, sympy.S.Zero, sympy.Rational(end)) if end else []
    for low, high, formula in parts:
        if formula is sympy.nan:
            raise ModelError(f"The rate is not defined after time {low}. End its Piecewise with (0, True).")
        ceilings = _ceilings(formula, as_float(low), as_float(high))
        height = on_floats(formula, TIME) if varies(formula, TIME) else None
        limits.check("path_length", sum((b - a) * most for a, b, most in ceilings), _TOO_MANY)
        for time, last, most in ceilings:
            while most > 0 and (time := time + source.expovariate(most)) < last:
                if height is None or source.random() * most < height(time):
                    yield time


def sampler(law: Law) -> Callable[[random.Random], float]:
    """A function that draws from the law, by inverting its distribution function."""
    law = law.numeric(12)
    given = law.within(law.case).given
    if given.table is not None:
        values = [int(value) if value.is_Integer else as_float(value) for value in given.table]
        bounds = list(accumulate(map(as_float, given.table.values())))
        return lambda source: source.choices(values, cum_weights=bounds)[0]
    if law.discrete and given.quantile:
        return lambda source: as_float(law.quantile(source.random()))
    if law.discrete:
        below = cache(lambda k: as_float(law.cdf(k)))
        start = int(law.median())
        return lambda source: _stepped(below, start, source.random())
    x = sympy.Dummy("x")
    height = on_floats(law.within(law.case).formula(x), x)
    return _by_density(height, as_float(given.low), as_float(given.high), law)


def _stepped(below: Callable[[int], float], k: int, level: float) -> int:
    while below(k) < level:
        k += 1
    while below(k - 1) > level:
        k -= 1
    return k


def _by_density(
    height: Callable[[float], float], low: float, high: float, law: Law
) -> Callable[[random.Random], float]:
    """An infinite range is folded onto a finite one, by the tangent about the law's mean."""
    centre, scale = (
        x if math.isfinite(x := as_float(value)) else default for value, default in ((law.mean(), 0), (law.std(), 1))
    )
    first, last = (
        side * math.pi / 2 if math.isnan(x) else math.atan((x - centre) / scale) for x, side in ((low, -1), (high, 1))
    )
    total, angle = _inverse(lambda a: height(centre + scale * math.tan(a)) / math.cos(a) ** 2, first, last)
    if abs(total * scale - 1) > 1e-3:
        raise ModelError("A continuous law with an atom, or with mass at infinity, cannot be drawn from. Give another.")
    return lambda source: centre + scale * math.tan(angle(total * source.random()))


def correlated(covariance: Sequence[Sequence[float]]) -> Callable[[random.Random], list[float]]:
    """Draws centred normal variables. Cholesky's method, with the largest variance first, copes with any rank."""
    import numpy  # which is slow to load

    matrix = numpy.array(covariance, dtype=float)
    left, columns, rank = matrix.diagonal().copy(), numpy.zeros_like(matrix), 0
    floor = left.max() * 1e-12
    while left[k := left.argmax()] > floor:
        columns[rank] = (matrix[k] - columns[:rank, k] @ columns[:rank]) / math.sqrt(left[k])
        left, rank = left - columns[rank] ** 2, rank + 1
    if left.min() < -1e6 * floor:
        raise ModelError("The kernel is no covariance at these times: it gives a negative variance. Correct it.")
    return lambda source: (numpy.array([source.gauss() for _ in range(rank)]) @ columns[:rank]).tolist()
