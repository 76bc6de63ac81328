"""The compound Poisson process."""

from __future__ import annotations

import random
from collections.abc import Callable
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import sympy

from symchain.algebra.cases import Case, by_cases
from symchain.algebra.integrals import weighted_sum
from symchain.caching import cached_property
from symchain.modelling import query
from symchain.processes.arguments import Definition
from symchain.processes.base import Path, Process
from symchain.processes.families import within
from symchain.processes.sampling import sampler
from symchain.processes.sums import total_of
from symchain.processes.windows import window_count
from symchain.results.given import law_context, law_on, parsed_law
from symchain.results.laws import Law, Recipe

if TYPE_CHECKING:
    from symchain.processes.poisson import PoissonProcess

_WHAT = "The law of a jump"


class CompoundProcess(Process):
    """X(t) = Y₁ + ... + Y_N(t), for a Poisson process N and independent jumps Y. `N.compound(jump)` gives it."""

    def __init__(self, arrivals: PoissonProcess, jump: Any, assume: Any = None) -> None:
        definition = Definition(law_context(jump, _WHAT), assume, [arrivals])
        jump = parsed_law(jump, definition.scope, _WHAT)
        self._arrivals, self._jump = arrivals, law_on(definition.region, jump, _WHAT)
        definition.region, self._whole = self._jump.case.region, self._jump.case.whole
        self._define(definition, arrivals=arrivals, jump=jump)

    def _described(self) -> list[Any]:
        return ["compound Poisson process with rate ", self._arrivals.rate, " and jumps of mean ", self._moment(1)]

    def _moment(self, order: int) -> sympy.Expr:
        return by_cases(self._case, lambda case: within(case, self._jump).moment(order))

    @cached_property
    def _draw(self) -> Callable[[random.Random], float]:
        return sampler(self._jump)

    def _path(self, end: float, source: random.Random) -> Path:
        times = [time for time, _ in self._arrivals._path(end, source)]
        return list(zip(times, accumulate((self._draw(source) for _ in times[1:]), initial=0)))

    @query
    def at(self, t: Any, *, since: Any = 0) -> Law:
        """The law of X(t) - X(since). With continuous jumps it has an atom at 0, which `pdf` leaves out.

        >>> batches = sc.PoissonProcess(2).compound({1: "1/2", 2: "1/2"}).at(1)
        >>> batches.mean(), batches.pmf(2), batches.pgf("z")
        (3, 3*exp(-2)/2, exp(z**2 + z - 2))
        """
        reading = self._reading(t, since)
        window = self._arrivals._window(reading, (since, t))
        return total_of(reading.case, Recipe(window_count, self._arrivals._stream, *window, sympy.Tuple()), self._jump)

    @query
    def covariance(self, s: Any, t: Any) -> sympy.Expr:
        """Cov(X(s), X(t)), which is the variance at the earlier time.

        >>> sc.PoissonProcess(2).compound({1: "1/2", 2: "1/2"}).covariance("s", "t")
        5*Min(s, t)
        """
        reading = self._reading(s, t)
        times = reading.time(s), reading.time(t)
        shared, square = self._arrivals._stream.spread(reading.case, *times), self._moment(2)
        if square.has(sympy.oo):
            return by_cases(reading.case, lambda case: _product(case, shared, square))
        if isinstance(shared, sympy.Piecewise) or isinstance(square, sympy.Piecewise):
            return by_cases(reading.case, lambda _: shared * square)
        return shared * square if shared != 0 else shared


def _product(case: Case, mean_count: sympy.Expr, moment: sympy.Expr) -> sympy.Expr:
    """Where nothing can arrive, an infinite moment of a jump does not matter."""
    count = case.resolved(mean_count)
    return sympy.S.Zero if case.is_zero(count) else weighted_sum([(count, case.resolved(moment))])
