"""The choice of method for one block of equations. docs/performance.md has the timings behind the thresholds."""

import math
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import Literal

from flint import fmpz_poly

from symchain.algebra import elimination
from symchain.algebra.fields import RATIONALS, Field, Integral, RationalFunctions, Ring
from symchain.algebra.functions import Polynomial, variables
from symchain.algebra.plans import Plan
from symchain.algebra.systems import Row, Solution
from symchain.caching import cached_property

Method = Literal["auto", "sparse", "dense", "minors", "lifting", "interpolation"]

# Below these, elimination ends before NumPy is imported.
_DENSE_TO_LIFT = 150
_SPARSE_TO_LIFT = 500
_SECONDS_BEFORE_PLANNING = 0.02
_SECONDS_TO_START_INTERPOLATING = 0.05
_MOST_FOR_MINORS = 16
_FEWEST_FOR_ONE_VARIABLE = 20


def solve_block(
    field: Field, rows: list[Row], wanted: Collection[int] | None = None, method: Method = "auto"
) -> Solution:
    """At least the `wanted` unknowns (all by default). `rows` is used up. An unfit method is passed over."""
    if method == "minors":
        return elimination.by_minors(rows)
    size, length = len(rows), sum(map(len, rows)) / len(rows)
    if isinstance(field, RationalFunctions):
        return _polynomial(field, rows, wanted, method, is_dense=size > 2 and length > 0.7 * size)
    if method == "sparse":
        return elimination.sparse(field, rows, wanted)
    is_dense = method == "dense" or size < 12 or length * length > 4 * size
    is_large = size >= (_DENSE_TO_LIFT if is_dense else _SPARSE_TO_LIFT) and not _is_thin(rows)
    if field is RATIONALS and (method == "lifting" or (method == "auto" and is_large)):
        from symchain.algebra.lifting import lifted

        if (solution := lifted(rows, is_dense)) is not None:
            return solution
    elif field is not RATIONALS and (method == "lifting" or (method == "auto" and is_large and not is_dense)):
        from symchain.algebra.refinement import refined

        if (solution := refined(rows)) is not None:
            return solution
    return elimination.with_dense_core(field, rows, wanted, at_once=is_dense)


def _is_thin(rows: Sequence[Row]) -> bool:
    """Whether the graph is little more than a tree or a ring, so that elimination hardly fills in."""
    if max(map(len, rows)) > _SPARSE_TO_LIFT:  # a hub's row would be rescaled for each of its neighbours
        return False
    links = (j > i or i not in rows[j] for i, row in enumerate(rows) for j in row if j >= 0)
    return sum(map(len, rows)) < 4.2 * len(rows) and sum(links) < 1.1 * len(rows)


def _polynomial(
    field: RationalFunctions, rows: list[Row], wanted: Collection[int] | None, method: Method, is_dense: bool
) -> Solution:
    if (
        method == "auto"
        and 2 < len(rows) <= min(_MOST_FOR_MINORS, _symbols_in(rows))
        and (is_dense or not _is_thin(rows))
    ):
        return elimination.by_minors(rows)
    eliminate = (
        elimination.fraction_free if method == "dense" or (method == "auto" and is_dense) else elimination.sparse
    )
    race = _Race(rows, wanted)
    if method != "interpolation":
        with suppress(_Overtaken):
            pace: elimination.Pace = race.pace if method == "auto" else lambda _: None
            if len(field.generators) == 1 and len(rows) >= _FEWEST_FOR_ONE_VARIABLE:
                return _InOneVariable(field, rows, lambda ring, own: eliminate(ring, own, wanted, pace))
            return eliminate(field, [dict(row) for row in rows], wanted, pace)
    from symchain.algebra.interpolation import Interpolated

    return Interpolated(race.plan)


def _symbols_in(rows: Sequence[Row]) -> int:
    entries = (entry for row in rows[:_MOST_FOR_MINORS] for j, entry in row.items() if j >= 0)
    return len(set().union(*map(variables, entries)))


class _Overtaken(Exception):
    pass


class _Race:
    """Elimination is quick if much cancels, which shows only on the way. The time of interpolation is known."""

    def __init__(self, rows: list[Row], wanted: Collection[int] | None) -> None:
        self._rows, self._wanted = rows, wanted
        self._began = self._last = time.thread_time()
        self._recent = 0.0

    @cached_property
    def plan(self) -> Plan:
        return Plan(self._rows, self._wanted)

    @cached_property
    def _rival(self) -> float:
        return self.plan.seconds + _SECONDS_TO_START_INTERPOLATING

    def pace(self, left: int) -> None:
        """Later pivots cost more, so the recent ones give a low estimate of what is left."""
        now = time.thread_time()
        self._recent += (now - self._last - self._recent) / max(2, math.sqrt(left))
        self._last = now
        if now - self._began > _SECONDS_BEFORE_PLANNING and self._recent * left > self._rival:
            raise _Overtaken
        self._last = time.thread_time()


class _Dense(Ring):
    """FLINT's polynomials in one variable, whose quotients and gcds take nearly linear time."""

    light = 16
    weight = staticmethod(len)  # type: ignore[assignment]


class _InOneVariable(Solution):
    def __init__(self, field: RationalFunctions, rows: list[Row], solve: Callable[[Ring, list[Row]], Solution]) -> None:
        self._ring = field.ring
        distinct = {id(entry): entry for row in rows for entry in row.values()}
        dense = {key: _dense(entry) for key, entry in distinct.items()}
        self._inner = solve(_Dense(), [{j: dense[id(entry)] for j, entry in row.items()} for row in rows])
        super().__init__(
            lambda i: {side: self._sparse(value) for side, value in self._inner.numerators(i).items()},
            self._sparse(self._inner.denominator),
        )

    def _sparse(self, polynomial: fmpz_poly) -> Polynomial:
        return self._ring.from_dict({(power,): c for power, c in enumerate(polynomial.coeffs()) if c})

    def total(self, side: int, weights: Sequence[Integral]) -> Integral:
        return self._sparse(self._inner.total(side, list(map(_dense, weights))))


def _dense(polynomial: Polynomial) -> fmpz_poly:
    result = fmpz_poly()
    for (power,), coefficient in polynomial.terms():
        result[power] = coefficient
    return result
