"""Conditioning on many observations, in balls: for `numeric()`, plots and simulations."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import sympy

from symchain.algebra import balls, schur
from symchain.algebra.cases import Case
from symchain.algebra.enclosures import compiled
from symchain.algebra.regions import Region
from symchain.processes.arguments import EARLIER, TIME
from symchain.processes.conditioning import Pairs, Posterior, Prior, conditioned
from symchain.processes.variances import NoProcessError, no_covariance
from symchain.render.plots import as_float

_MOST_BITS = 8_192


def on_balls(prior: Prior, times: Sequence[sympy.Expr], given: Pairs) -> Posterior:
    """`conditioned`, at the working precision. Raises `Imprecise` unless that proves the observations independent."""
    mean, kernel = compiled(prior.mean_formula, [TIME]), compiled(prior.kernel_formula, [EARLIER, TIME])
    points = [balls.ball(time) for time in (*(time for time, _ in given), *times)]
    upper = [[kernel(s, t).real for t in points[i:]] for i, s in enumerate(points)]
    rows = [[upper[j][i - j] for j in range(i)] + row for i, row in enumerate(upper)]
    for row, point, value in zip(rows, points, [*(value for _, value in given), *[sympy.S.Zero] * len(times)]):
        row.append((balls.ball(value) - mean(point)).real)
    noise = balls.ball(prior.noise).real
    for i in range(len(given)):
        rows[i][i] += noise
    try:
        left = schur.complement(rows, len(given))
    except schur.NegativePivot:
        raise no_covariance([time for time, _ in given]) from None
    if any(row[i] < 0 for i, row in enumerate(left)):
        raise no_covariance([*times, *(time for time, _ in given)])
    return Posterior([-row[-1] for row in left], [row[:-1] for row in left])


def approximately(prior: Prior, times: Sequence[sympy.Expr], given: Pairs, digits: int, pick: Any) -> list[Any] | None:
    """What `pick` takes from the posterior, as fractions right to the digits; None if only exact work can tell.

    A number is taken for zero if it stays within its error of that while the precision doubles twice, from one that is
    far finer than the data.
    """
    if _has_low_rank(prior):
        return None
    fractions = sympy.Tuple(prior, *times, *given).atoms(sympy.Rational)
    patience, finest = 2, 8 * max(x.q.bit_length() for x in fractions)
    for bits in balls.rising_precisions(digits, _MOST_BITS + 8 * balls.bits_for(digits)):
        with balls.precision(bits), suppress(balls.Imprecise):
            values = pick(on_balls(prior, times, given))
            negligible = [0 in x and x.rad() * 2 ** (bits // 2) < 1 for x in values]
            found = [
                sympy.S.Zero if zero else sympy.Rational(balls.to_float(x, digits))
                for x, zero in zip(values, negligible)
            ]
            patience -= bits > finest
            if patience < 0 or all(x.is_exact() for x, zero in zip(values, negligible) if zero):
                return found
    return None


def in_floats(prior: Prior, times: Sequence[sympy.Expr], given: Pairs) -> Posterior:
    """For plots and simulations, where an error far below the largest value does no harm."""
    for bits in () if _has_low_rank(prior) and given else balls.rising_precisions(10, _MOST_BITS):
        with balls.precision(bits), suppress(balls.Imprecise):
            means, covariance = on_balls(prior, times, given)
            parts = means, [row[i] for i, row in enumerate(covariance)]
            if all(
                x.rad() * 10**14 <= size for part in parts for size in [max(abs(y.mid()) for y in part)] for x in part
            ):
                return Posterior(list(map(float, means)), [list(map(float, row)) for row in covariance])
    means, covariance = conditioned(Case(Region()), prior, times, given)
    return Posterior(list(map(as_float, means)), [list(map(as_float, row)) for row in covariance])


def is_refuted(prior: Prior, times: Sequence[sympy.Expr]) -> bool:
    """Whether balls prove that a kernel without parameters is no covariance at these times."""
    try:
        with balls.precision(256), suppress(balls.Imprecise):
            on_balls(prior, [], [(time, sympy.S.Zero) for time in times])
    except NoProcessError:
        return True
    return False


def _has_low_rank(prior: Prior) -> bool:
    return prior.noise == 0 and bool(prior.kernel_formula.is_polynomial(EARLIER, TIME))
