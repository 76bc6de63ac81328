"""Whether linear inequalities have a common solution, by Fourier-Motzkin elimination.

Regions that order times or levels are linear, and have far more cells and faces than inequalities.
"""

import math
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from flint import fmpq

from symchain.algebra.cells import TooHard
from symchain.algebra.functions import Polynomial

_MOST_COMBINATIONS = 2_000


class Inequality(NamedTuple):
    """The constant plus each variable times its slope is positive or, if `is_weak`, may be zero."""

    slopes: dict[int, int]
    constant: fmpq
    is_weak: bool


def inequality(polynomial: Polynomial, is_weak: bool = False) -> Inequality:
    """For a polynomial of degree one."""
    slopes = {monomial.index(1) if 1 in monomial else -1: int(c) for monomial, c in polynomial.terms()}
    constant = fmpq(slopes.pop(-1, 0))
    return Inequality(slopes, constant, is_weak)


def have_solution(inequalities: Iterable[Inequality]) -> bool:
    """Raises `TooHard` if they multiply too far."""
    while (left := _tightest(inequalities)) is not None:
        if not left:
            return True
        counts = Counter((variable, slope > 0) for row in left for variable, slope in row.slopes.items())
        pairs, variable = min((counts[v, True] * counts[v, False], v) for v, _ in counts)
        if pairs > _MOST_COMBINATIONS:
            raise TooHard
        lower, upper = ([row for row in left if sign * row.slopes.get(variable, 0) > 0] for sign in (1, -1))
        inequalities = [row for row in left if variable not in row.slopes]
        inequalities += [_without(variable, a, b) for a in lower for b in upper]
    return False


def _tightest(inequalities: Iterable[Inequality]) -> list[Inequality] | None:
    """One for each direction; None if one without variables is false."""
    best: dict[frozenset[tuple[int, int]], tuple[fmpq, bool]] = {}
    for slopes, constant, is_weak in inequalities:
        if shared := math.gcd(*slopes.values()):
            direction = frozenset((variable, slope // shared) for variable, slope in slopes.items())
            bound = constant / shared, is_weak
            best[direction] = min(bound, best.get(direction, bound))
        elif not (constant >= 0 if is_weak else constant > 0):
            return None
    return [Inequality(dict(direction), *bound) for direction, bound in best.items()]


def _without(variable: int, lower: Inequality, upper: Inequality) -> Inequality:
    a, b = -upper.slopes[variable], lower.slopes[variable]
    sums = {v: a * lower.slopes.get(v, 0) + b * upper.slopes.get(v, 0) for v in lower.slopes | upper.slopes}
    slopes = {v: slope for v, slope in sums.items() if slope}
    return Inequality(slopes, a * lower.constant + b * upper.constant, lower.is_weak and upper.is_weak)
