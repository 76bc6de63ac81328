"""The questions that birth-death processes and random walks both answer."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, Self

import sympy

from symchain.algebra.cases import Case, Open
from symchain.algebra.huge import Letters
from symchain.algebra.relations import Truth
from symchain.countable import hitting, longrun
from symchain.countable.arguments import STATE, Definition, inner, outer
from symchain.countable.base import CountableChain, States
from symchain.countable.line import DOWN, UP, Line, eventually
from symchain.countable.validity import with_valid
from symchain.errors import NoAnswerError
from symchain.modelling import query
from symchain.render.printers import as_text
from symchain.results import Distribution
from symchain.results.laws import Recipe


class NeighbourChain(CountableChain):
    """A chain that moves one state up or down at a time."""

    _parts: tuple[sympy.Expr, sympy.Expr, sympy.Expr, sympy.Expr]  # those of a `Line`
    _names = ("birth", "death")

    def _lay_out(self, definition: Definition, up: sympy.Expr, down: sympy.Expr, low: Any, high: Any) -> None:
        self._parts = inner(up), inner(down), sympy.sympify(low), high
        noun = "rate" if self.continuous else "probability"
        spans = (self._parts[2], high - 1), (self._parts[2] + 1, high)
        for formula, span, name in zip(self._parts, spans, self._names):
            definition.case = with_valid(definition.case, formula, span, f"The {name} {noun}")

    @property
    def support(self) -> tuple[sympy.Expr, sympy.Expr]:
        """The lowest and the highest state. Either may be infinite.

        >>> sc.RandomWalk("p", upper=5).support
        (-oo, 5)
        """
        return self._parts[2:]

    @property
    def moves(self) -> list[tuple[sympy.Expr, sympy.Expr]]:
        """Each next state with its rate or probability, as formulas in n. A move through a barrier has 0.

        >>> sc.BirthDeath(1, 2).moves
        [(n + 1, 1), (n - 1, Piecewise((2, n > 0), (0, True)))]
        """
        up, down, low, high = map(outer, self._parts)
        return [
            (STATE + 1, up if high is sympy.oo else sympy.Piecewise((up, STATE < high), (0, True))),  # noqa: SIM300
            (STATE - 1, down if low is -sympy.oo else sympy.Piecewise((down, STATE > low), (0, True))),  # noqa: SIM300
        ]

    def _lettered(self, letters: Letters) -> Self:
        return self._with(_parts=(*self._parts[:2], *(letters.get(end, end) for end in self.support)))

    def _is_finite_and_irreducible(self) -> bool:
        low, high = self.support
        with suppress(Open):
            return bool((high - low).is_Integer and next(longrun.closed_classes(self._line(self._case))) == (low, high))
        return False

    def _line(self, case: Case) -> Line:
        return Line(case, *map(case.applied, self._parts))

    @query
    def classify(self, state: Any = None) -> dict[str, Truth]:
        """Which of "positive recurrent", "null recurrent" and "transient" the chain can be, each with its condition.

        That is the kind of `state`, or by default of the one class in which the chain ends up.

        >>> sc.RandomWalk("p", lower=0).classify()
        {'positive recurrent': p < 1/2, 'null recurrent': Eq(p, 1/2), 'transient': p > 1/2}
        """
        if state is None:
            return self._classified(self._case, lambda case: longrun.kind_of_chain(self._line(case)))
        case, state = self._state(state)
        return self._classified(case, lambda part: longrun.kind_of_state(self._line(part), part.applied(state)))

    @query
    def stationary_distribution(self) -> Distribution:
        """The law π with π(n)·up(n) = π(n + 1)·down(n + 1). Its `condition` says where it exists.

        >>> law = sc.BirthDeath("lambda", "mu").stationary_distribution()
        >>> law.condition, law.subs(mu="2lambda").pmf(1)
        (lambda < mu, 1/4)
        """
        return self._stationary(Recipe(longrun.stationary, *self._parts))

    def _why_unstable(self) -> str:
        rates: tuple[sympy.Expr, ...] = self._parts[:2]
        with suppress(Open):
            rates = tuple(eventually(self._case, rate, sympy.S.Zero) for rate in rates)
        facts = " and ".join(f"{name} = {as_text(outer(rate))}" for name, rate in zip(self._names, rates))
        far = " for large n" * (rates != self._parts[:2])
        return f"With {facts}{far}, the chain does not come back in a finite mean time. Bound the states."

    @query
    def hitting_probability(self, target: Any, start: Any, avoid: Any = None) -> sympy.Expr:
        """The probability of ever reaching `target`, and of doing so before `avoid`. Each may be several states.

        >>> sc.pretty(sc.RandomWalk("p", assume="0 < k < N").hitting_probability("N", "k", avoid=0))
        '{k/N if p = 1/2; (1 - ((1 - p)/p)^k)/(1 - ((1 - p)/p)^N) otherwise}'
        """
        return self._from_start(NeighbourChain._chance, start, target, avoid)

    def _chance(self, case: Case, start: sympy.Expr, targets: States, avoid: States = ()) -> sympy.Expr:
        return hitting.probability(self._line(case), targets, start, avoid)

    @query
    def mean_hitting_time(self, target: Any, start: Any, given_hit: bool = False) -> sympy.Expr:
        """The mean time until `target`, one state or several, is reached; `oo` if it can be missed, unless `given_hit`.

        >>> sc.RandomWalk("1/2", assume="0 < k < N").mean_hitting_time([0, "N"], start="k")
        k*(N - k)
        >>> sc.RandomWalk("2/3").mean_hitting_time(0, start=5, given_hit=True)
        15
        """
        answer = partial(NeighbourChain._time_to, given_hit=given_hit)
        return self._from_start(answer, start, target, weight=NeighbourChain._chance if given_hit else None)

    def _time_to(self, case: Case, start: sympy.Expr, targets: States, given_hit: bool = False) -> sympy.Expr:
        return (hitting.mean_time_given_hit if given_hit else hitting.mean_time)(self._line(case), targets, start)

    def _after_leaving(
        self, state: Any, onward: Callable[[Line, States, sympy.Expr], sympy.Expr], cost: int
    ) -> sympy.Expr:
        """The first-step equation for a return: `cost` for each unit of time, and then `onward` from a neighbour."""

        def answer(model: NeighbourChain, case: Case, here: sympy.Expr) -> sympy.Expr:
            line = model._line(case)
            rates = {side: rate for side in (DOWN, UP) if not case.is_zero(rate := line.rate(side, here))}
            values = [onward(line, [here], here + side) for side in rates]
            if sympy.oo in values:
                return sympy.oo
            total, flow = sympy.Add(*rates.values()), sympy.Add(*map(sympy.Mul, rates.values(), values))
            if not self.continuous:
                return flow + (cost or 1 - total)
            if not rates and cost:
                raise NoAnswerError(f"State {as_text(here)} is absorbing: it is never left, so there is no return.")
            return (cost + flow) / total if rates else sympy.S.One

        case, origin = self._state(state)
        return self._by_cases(case, answer, origin)

    @query
    def return_probability(self, state: Any) -> sympy.Expr:
        """The probability of being at `state` again after one step or more; in continuous time, after leaving it.

        >>> sc.RandomWalk("1/4", "1/2").return_probability(0)
        3/4
        """
        return self._after_leaving(state, hitting.probability, 0)

    @query
    def mean_return_time(self, state: Any) -> sympy.Expr:
        """The mean time of that return; `oo` unless the state is positive recurrent.

        >>> sc.RandomWalk("1/3", lower=0).mean_return_time("k")
        2*2**k
        """
        return self._after_leaving(state, hitting.mean_time, 1)
