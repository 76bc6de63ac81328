"""A chain that moves between neighbours, in one case of its parameters. It is the same for both clocks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import sympy

from symchain.algebra.cases import Case
from symchain.algebra.forms import neat
from symchain.algebra.products import multiplied
from symchain.algebra.signs import Sign
from symchain.algebra.terms import Piece, at, converges, pieces
from symchain.caching import cached_property
from symchain.countable.rates import Run, rate_at, zero_runs
from symchain.results.laws import X

UP, DOWN = 1, -1


@dataclass(frozen=True)
class Line:
    """`up` and `down` are formulas in `X`. A move past `low` or `high` is ignored."""

    case: Case
    up: sympy.Expr
    down: sympy.Expr
    low: sympy.Expr
    high: sympy.Expr

    def formula(self, side: int) -> sympy.Expr:
        return self.up if side == UP else self.down

    def rate(self, side: int, state: sympy.Expr) -> sympy.Expr:
        blocked = self.case.holds(state, "==", self.high if side == UP else self.low)
        return sympy.S.Zero if blocked else rate_at(self.case, self.formula(side), state)

    @cached_property
    def _blocked(self) -> dict[int, list[Run]]:
        low, high = self.low, self.high
        return {
            UP: [*zero_runs(self.case, self.up, (low, high - 1)), *[(high, high)] * (high is not sympy.oo)],
            DOWN: [*[(low, low)] * (low is not -sympy.oo), *zero_runs(self.case, self.down, (low + 1, high))],
        }

    def blocked(self, side: int, start: sympy.Expr, way: int) -> Iterator[Run]:
        """The runs of states without a move to `side`, as they are met going `way` from `start`, near end first."""
        for run in self._blocked[side][::way]:
            near, far = run[::way]
            if not self.precedes(way, far, start):
                yield self.later(way, near, start), far

    def stop(self, side: int, start: sympy.Expr, way: int | None = None) -> sympy.Expr:
        """The first state from `start` on, going `way` or else to `side`, that has no move to `side`."""
        way = way or side
        return next((near for near, _ in self.blocked(side, start, way)), way * sympy.oo)

    def precedes(self, way: int, a: sympy.Expr, b: sympy.Expr) -> bool:
        return self.case.holds(way * a, "<", way * b)

    def earlier(self, way: int, *states: sympy.Expr) -> sympy.Expr:
        return way * self.case.least(*(way * state for state in states))

    def later(self, way: int, *states: sympy.Expr) -> sympy.Expr:
        return self.earlier(-way, *states)

    @property
    def weight_ratio(self) -> sympy.Expr:
        """w(X + 1)/w(X), for the weights that satisfy detailed balance."""
        return self.up / at(self.down, X, X + 1)

    @property
    def gap_ratio(self) -> sympy.Expr:
        """γ(X + 1)/γ(X), where γ(X) = h(X + 1) - h(X) for a harmonic function h."""
        return at(self.down / self.up, X, X + 1)

    def is_summable(self, ratio: sympy.Expr, side: int, start: sympy.Expr) -> bool:
        """Whether a sequence with this ratio has a finite sum from `start` to the open end on that side."""
        outward = ratio if side == UP else 1 / at(ratio, X, -X - 1)
        return converges(self.case, eventually(self.case, outward, side * start), X)


def eventually(case: Case, formula: sympy.Expr, start: sympy.Expr) -> sympy.Expr:
    """The formula for all large states."""
    return list(pieces(case, formula, X, start, sympy.oo))[-1].formula


def running_products(case: Case, ratio: sympy.Expr, low: sympy.Expr, high: sympy.Expr) -> list[Piece]:
    """w on a range, where w(X + 1) = ratio·w(X). It is 1 at the first finite one of `low`, `high` and 0."""
    if low is -sympy.oo:
        anchor = sympy.S.Zero if high is sympy.oo else high
        mirrored = running_products(case, 1 / at(ratio, X, -X - 1), -anchor, sympy.oo)
        below = [Piece(-end, -start, at(formula, X, -X)) for start, end, formula in reversed(mirrored)]
        if high is not sympy.oo:
            return below
        return [*below[:-1], below[-1]._replace(high=-sympy.S.One), *running_products(case, ratio, anchor, high)]
    found: list[Piece] = []
    carried, k = sympy.S.One, sympy.Dummy("k")
    for start, end, step in pieces(case, ratio, X, low, high - 1):
        may_vanish = any(
            Sign.ZERO in case.signs(part) for part in (at(side, X, start) for side in sympy.fraction(step))
        )
        if may_vanish and not case.holds(start, "<=", end):  # an empty piece, whose formula means nothing
            continue
        if found:  # from the piece's own first state, as in a**c/c!·ρ**(n - c)
            carried, start = carried * at(step, X, start), start + 1
        formula = neat(case.region, carried * multiplied(case, at(step, X, k), k, start, X - 1))
        found.append(Piece(start, end + 1, formula))
        carried = formula if end is sympy.oo else neat(case.region, at(formula, X, end + 1))
    return found or [Piece(low, high, carried)]


def joined(parts: Sequence[Piece]) -> sympy.Expr:
    """One formula for the whole range of the pieces."""
    *first, last = parts
    return sympy.Piecewise(*((formula, high >= X) for _, high, formula in first), (last.formula, True))
