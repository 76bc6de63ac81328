"""Success runs: a chain that climbs one state at a time, and falls back to 0."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import sympy

from symchain.algebra.cases import Case, by_cases
from symchain.algebra.forms import neat
from symchain.algebra.periods import period_of, phases
from symchain.algebra.products import multiplied
from symchain.algebra.relations import Truth
from symchain.algebra.series import summed
from symchain.algebra.terms import Piece, at, converges, growth_of, is_rational, ratio_of, varies
from symchain.caching import cached_property
from symchain.countable.arguments import STATE, Definition, inner
from symchain.countable.base import CountableChain, States
from symchain.countable.hitting import out_of_reach
from symchain.countable.line import eventually, joined, running_products
from symchain.countable.longrun import NULL, POSITIVE, TRANSIENT, normalised, total_of
from symchain.countable.rates import zero_runs
from symchain.countable.validity import with_valid
from symchain.errors import NoAnswerError
from symchain.modelling import query
from symchain.render.printers import as_text
from symchain.results import Distribution
from symchain.results.laws import Formulas, Recipe, X

_ZERO, _ONE = sympy.S.Zero, sympy.S.One


@dataclass(frozen=True)
class Ladder:
    """The chain in one case. `advance` is a formula in `X`."""

    case: Case
    advance: sympy.Expr

    def top(self, start: sympy.Expr = _ZERO) -> sympy.Expr:
        """The highest state that a run from `start` can reach."""
        runs = zero_runs(self.case, self.advance, (_ZERO, sympy.oo))
        return next((self.case.greatest(a, start) for a, b in runs if self.case.holds(b, ">=", start)), sympy.oo)

    def survival(self, start: sympy.Expr = _ZERO, end: sympy.Expr = sympy.oo) -> list[Piece]:
        """The chance that a run from `start` reaches each state up to `end`."""
        return running_products(self.case, self.advance, start, self.case.least(self.top(start), end))

    def reaches(self, end: sympy.Expr, start: sympy.Expr = _ZERO) -> sympy.Expr:
        """The chance that a run from `start` gets to `end`, or for `oo` goes on for ever."""
        if self.case.holds(self.top(start), "<", end) or (end is sympy.oo and not self.can_escape):
            return _ZERO
        return neat(self.case.region, multiplied(self.case, self.advance, X, start, end - 1))

    @cached_property
    def _far_kind(self) -> str:
        """The kind if no advance is 0. Failures like n**-d make it positive for d < 1, and transient for d > 1."""
        case, advance = self.case, eventually(self.case, self.advance, _ZERO)
        if period_of(advance, X) > 1:
            if all(Ladder(case, each).can_escape for each, _, _ in phases(advance, X, _ZERO, sympy.oo)):
                return TRANSIENT
            return POSITIVE if converges(case, advance, X) else NULL
        failure = neat(case.region, 1 - advance)
        if not varies(failure, X):
            return TRANSIENT if case.is_zero(failure) else POSITIVE
        if is_rational(failure, X) or failure.is_Add:
            limit, decay = growth_of(case, advance, X)
            if case.holds(limit, "<", 1) or case.holds(decay, ">"):
                return POSITIVE if converges(case, advance, X) else NULL
        if converges(case, ratio_of(failure, X), X):
            return TRANSIENT
        slowly = case.holds(growth_of(case, ratio_of(failure, X), X).decay, "<", 1)
        return POSITIVE if slowly or converges(case, advance, X) else NULL

    @property
    def can_escape(self) -> bool:
        return self._far_kind == TRANSIENT

    def is_brief(self, start: sympy.Expr = _ZERO) -> bool:
        """Whether a run has a finite mean length."""
        return self.top(start) is not sympy.oo or self._far_kind == POSITIVE

    def kind(self, state: sympy.Expr = _ZERO) -> str:
        if self.case.holds(state, ">", self.top()) or (self.top() is sympy.oo and self.can_escape):
            return TRANSIENT
        return POSITIVE if self.is_brief() else NULL

    def ahead(self, states: States, start: sympy.Expr) -> sympy.Expr:
        """The first of the states from `start` on; `oo` if there is none."""
        return self.case.least(sympy.oo, *(state for state in states if self.case.holds(start, "<=", state)))

    def chance(self, targets: States, start: sympy.Expr, avoid: States = ()) -> sympy.Expr:
        """The first run gets to the next state that ends the game, or else a later one gets to the lowest."""
        near, lowest = (self.ahead([*targets, *avoid], state) for state in (start, _ZERO))
        later = sympy.Integer(lowest in targets and self.case.holds(lowest, "<=", self.top()))
        now = sympy.Integer(near in targets)
        return now if now == later else later + (now - later) * self.reaches(near, start)

    def climb(self, target: sympy.Expr) -> sympy.Expr:
        """The mean time from 0: the mean length of an attempt, over the chance that it succeeds."""
        return _ZERO if target == 0 else total_of(self.case, self.survival(_ZERO, target - 1)) / self.reaches(target)

    def mean_time(self, targets: States, start: sympy.Expr) -> sympy.Expr:
        case, (near, lowest) = self.case, (self.ahead(targets, state) for state in (start, _ZERO))
        if case.holds(start, "==", near):
            return _ZERO
        if case.holds(lowest, ">", self.top()):
            sure = near is not sympy.oo and case.holds(self.reaches(near, start), "==", 1)
            return near - start if sure else sympy.oo
        if near == lowest:
            return self.climb(near) - (_ZERO if case.is_zero(start) else self.climb(start))
        if near is sympy.oo and not self.is_brief(start):
            return sympy.oo
        again = _ZERO if case.is_zero(lowest) else self.climb(lowest)
        return total_of(case, self.survival(start, near - 1)) + (1 - self.reaches(near, start)) * again

    def mean_time_given_hit(self, targets: States, start: sympy.Expr) -> sympy.Expr:
        case, (near, lowest) = self.case, (self.ahead(targets, state) for state in (start, _ZERO))
        if case.holds(start, "!=", near) and case.holds(lowest, ">", self.top()):
            if near is sympy.oo or case.holds(self.top(start), "<", near):
                raise out_of_reach(start)
            return near - start
        if near is not sympy.oo or (escape := self.reaches(sympy.oo, start)) == 0:
            return self.mean_time(targets, start)
        if escape == 1:
            raise out_of_reach(start)
        length = summed(case, (X - start + 1) * joined(self.survival(start)) * (1 - self.advance), X, start)
        return length if length is sympy.oo else length / (1 - escape) + self.mean_time(targets, _ZERO)


def stationary(case: Case, advance: sympy.Expr) -> Formulas:
    ladder = Ladder(case, advance)
    if (kind := ladder.kind()) != POSITIVE:
        raise NoAnswerError(f"There is no stationary distribution: the chain is {kind}.")
    return normalised(case, ladder.survival())


def current_run(case: Case, p: sympy.Expr, steps: sympy.Expr, start: sympy.Expr) -> Formulas:
    """With one chance throughout: k successes since the last failure, or no failure at all."""

    def density(k: sympy.Expr) -> sympy.Expr:
        return sympy.Piecewise(((1 - p) * p**k, k < steps), (p**steps, sympy.Eq(k, start + steps)), (0, True))

    return Formulas(density, high=start + steps)


class SuccessRuns(CountableChain):
    """A run that goes on from n to n + 1 with probability `advance`, a formula in n, and else falls back to 0.

    >>> SuccessRuns("1/(n + 2)").mean_return_time(0)
    -1 + E
    """

    _falls_far = True

    def __init__(self, advance: Any, assume: Any = None) -> None:
        definition = Definition([advance], assume)
        chance = definition.formula(advance, "The advance probability")
        for formula, name in ((chance, "advance"), (1 - chance, "failure")):
            definition.case = with_valid(definition.case, inner(formula), self.support, f"The {name} probability")
        self._define(definition, advance=chance)

    @property
    def advance(self) -> sympy.Expr:
        """The probability of going from n to n + 1.

        >>> sc.SuccessRuns("p").advance
        p
        """
        return self._given["advance"]

    @property
    def support(self) -> tuple[sympy.Expr, sympy.Expr]:
        """The lowest and the highest state.

        >>> sc.SuccessRuns("p").support
        (0, oo)
        """
        return _ZERO, sympy.oo

    @property
    def moves(self) -> list[tuple[sympy.Expr, sympy.Expr]]:
        """Each next state with its probability, as formulas in n.

        >>> sc.SuccessRuns("p").moves
        [(n + 1, p), (0, 1 - p)]
        """
        return [(STATE + 1, self.advance), (_ZERO, 1 - self.advance)]

    def _facts(self) -> Mapping[str, sympy.Expr]:
        return self._given

    def _ladder(self, case: Case) -> Ladder:
        return Ladder(case, case.applied(inner(self.advance)))

    @query
    def classify(self, state: Any = None) -> dict[str, Truth]:
        """Which of "positive recurrent", "null recurrent" and "transient" the chain can be, each with its condition.

        That is the kind of `state`, or by default of 0.

        >>> sc.SuccessRuns("(n + 1)/(n + 1 + a)").classify()
        {'positive recurrent': a > 1, 'null recurrent': a <= 1}
        """
        case, state = self._state(0 if state is None else state)
        return self._classified(case, lambda part: self._ladder(part).kind(part.applied(state)))

    @query
    def stationary_distribution(self) -> Distribution:
        """The long-run law, proportional to the chance that a run reaches each state.

        >>> sc.SuccessRuns("p").stationary_distribution().pmf("n")
        p**n*(1 - p)
        """
        return self._stationary(Recipe(stationary, inner(self.advance)))

    def _why_unstable(self) -> str:
        return f"With advance = {as_text(self.advance)}, the mean length of a run is infinite."

    @query
    def hitting_probability(self, target: Any, start: Any, avoid: Any = None) -> sympy.Expr:
        """The probability of ever reaching `target`, and of doing so before `avoid`. Each may be several states.

        >>> sc.SuccessRuns("1 - 1/(n + 2)^2").hitting_probability(0, start="k")
        Piecewise((1, Eq(k, 0)), (1/(k + 2), True))
        """
        return self._from_start(SuccessRuns._chance, start, target, avoid)

    def _chance(self, case: Case, start: sympy.Expr, targets: States, avoid: States = ()) -> sympy.Expr:
        return self._ladder(case).chance(targets, start, avoid)

    @query
    def mean_hitting_time(self, target: Any, start: Any, given_hit: bool = False) -> sympy.Expr:
        """The mean time until `target`, one state or several, is reached; `oo` if it can be missed, unless `given_hit`.

        >>> sc.SuccessRuns("p").mean_hitting_time("k", start=0)
        (1 - p**k)/(p**k*(1 - p))
        """
        answer = partial(SuccessRuns._time_to, given_hit=given_hit)
        return self._from_start(answer, start, target, weight=SuccessRuns._chance if given_hit else None)

    def _time_to(self, case: Case, start: sympy.Expr, targets: States, given_hit: bool = False) -> sympy.Expr:
        return (Ladder.mean_time_given_hit if given_hit else Ladder.mean_time)(self._ladder(case), targets, start)

    @query
    def return_probability(self, state: Any) -> sympy.Expr:
        """The probability of ever being at `state` again.

        >>> sc.SuccessRuns("1 - 1/(n + 2)^2").return_probability(0)
        1/2
        """

        def answer(part: Case) -> sympy.Expr:
            ladder, here = self._ladder(part), part.applied(origin)
            return _ZERO if part.holds(here, ">", ladder.top()) else 1 - ladder.reaches(sympy.oo, here)

        case, origin = self._state(state)
        return by_cases(case, answer)

    @query
    def mean_return_time(self, state: Any) -> sympy.Expr:
        """The mean time of that return, 1/π(state); `oo` unless the state is positive recurrent.

        >>> sc.pretty(sc.SuccessRuns("p").mean_return_time(3))
        '1/(p³(1 - p))'
        """

        def answer(part: Case) -> sympy.Expr:
            ladder, here = self._ladder(part), part.applied(origin)
            if ladder.kind(here) != POSITIVE:
                return sympy.oo
            weights = ladder.survival()
            return total_of(part, weights) / at(joined(weights), X, here)

        case, origin = self._state(state)
        return by_cases(case, answer)

    @query
    def at(self, n: Any, start: Any = 0) -> Distribution:
        """The law after n steps. If the advance probability varies, n and the start must be numbers.

        >>> sc.SuccessRuns("p").at(3, start=0).pmf(2)
        p**2*(1 - p)
        """
        return self._law_at(n, start)

    def _recipe_at(self, case: Case, time: sympy.Expr, start: sympy.Expr) -> Recipe:
        if varies(self.advance, STATE) or self.advance in (0, 1):
            return self._finite_law(time, start, (_ZERO, start + time))
        return Recipe(current_run, self.advance, time, start)
