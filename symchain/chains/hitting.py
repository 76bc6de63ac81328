"""Whether and when a set of states is reached, and what is gathered on the way."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import sympy

from symchain.algebra.fields import Element
from symchain.algebra.linear import NOTHING
from symchain.algebra.signs import Sign
from symchain.chains.arguments import mixed, read_start
from symchain.chains.base import ChainBase
from symchain.chains.kernel import Kernel
from symchain.errors import ModelError, NoAnswerError
from symchain.modelling import heavy_query
from symchain.render.labels import listing, quoted
from symchain.render.printers import as_text
from symchain.results import Vector

Wanted = Collection[int] | None
ByState = Callable[[int], Element]


def from_start(
    kernel: Kernel, start: Any, solve: Callable[[Kernel, Wanted], ByState], over: Sequence[int] | None = None
) -> sympy.Expr | Vector:
    """A mean over the starting law, solving only what that needs; without a start, its value from every state."""
    if start is None:
        return kernel.vector(solve(kernel, None), over)
    kernel, law = read_start(kernel, start)
    return kernel.value(mixed(kernel, law, solve(kernel, law.keys())))


def probabilities(
    kernel: Kernel, target: Collection[int], avoid: Collection[int] = (), wanted: Wanted = None
) -> ByState:
    boundary = dict.fromkeys(avoid, NOTHING) | dict.fromkeys(target, {0: kernel.field.one})  # noqa: RUF024
    values = kernel.laplacian.solve(boundary, {}, wanted)
    return lambda i: values[i].get(0, kernel.field.zero)


def gathered(kernel: Kernel, reward: Mapping[int, Element], target: Collection[int], wanted: Wanted = None) -> ByState:
    """The mean total of `reward` before `target`. It is infinite or undefined if a paying class may come first."""
    graph = kernel.laplacian.graph
    paying = {kernel.home[i] for i in kernel.home.keys() & reward.keys()}
    paying -= {kernel.home[i] for i in target if i in kernel.home}
    if paying and wanted is not None:
        paying &= {kernel.home.get(i) for i in graph.descendants(wanted, target)}
    ends: dict[sympy.Expr, list[int]] = {}
    for place in paying:
        ends.setdefault(_endless_total(kernel, place, reward), []).append(kernel.closed[place][0])
    endless: dict[int, sympy.Expr] = {}
    for total, members in ends.items():
        endless |= {i: endless[i] + total if i in endless else total for i in graph.ancestors(members, target)}
    shared = {id(amount): {0: amount} for amount in reward.values()}
    sources = {i: shared[id(amount)] for i, amount in reward.items()}
    values = kernel.laplacian.solve(dict.fromkeys((*target, *endless), NOTHING), sources, wanted)
    return lambda i: endless[i] if i in endless else values[i].get(0, kernel.field.zero)


def _endless_total(kernel: Kernel, place: int, reward: Mapping[int, Element]) -> sympy.Expr:
    signs = {kernel.region.sign(reward[i]) for i in kernel.closed[place] if i in reward}
    sign = signs.pop() if len(signs) == 1 else Sign.ANY
    if sign not in (Sign.POSITIVE, Sign.NEGATIVE):
        average = kernel.law(place).mean(reward)
        sign = kernel.region.sign(average)
        if sign not in (Sign.POSITIVE, Sign.NEGATIVE, Sign.ZERO):
            raise NoAnswerError(
                f"The chain may stay for ever in {{{listing(kernel.labels(kernel.closed[place]))}}}, gathering "
                f"{as_text(kernel.value(average))} per unit of time. Assume its sign, or add those states to until."
            )
    return sign.direction * sympy.oo


def mean_times(kernel: Kernel, target: Collection[int], wanted: Wanted = None) -> ByState:
    return gathered(kernel, dict.fromkeys(range(kernel.size), kernel.field.one), target, wanted)


def escape(kernel: Kernel, i: int) -> Element:
    """The probability that the step from i is never followed by a return."""
    if i in kernel.home:
        return kernel.field.zero
    back = probabilities(kernel, {i}, wanted=kernel.moves[i].keys())
    return kernel.field.sum(weight * (1 - back(j)) for j, weight in kernel.moves[i].items()) / kernel.step_rate(i)


def return_time(kernel: Kernel, i: int) -> Element:
    """Kac's formula. In continuous time an absorbing state is never left, so no return is defined."""
    if i not in kernel.home:
        return sympy.oo
    return (
        1 / (kernel.law(kernel.home[i])[i] * kernel.step_rate(i)) if kernel.discrete or kernel.moves[i] else sympy.nan
    )


def _times_given_hit(kernel: Kernel, target: set[int], start: Any) -> sympy.Expr | Vector:
    """E[T; T finite] solves the same system as E[T], with the hitting probabilities in place of the ones."""
    law = None
    if start is not None:
        kernel, law = read_start(kernel, start)
    reached = kernel.laplacian.graph.descendants(range(kernel.size) if law is None else law, target)
    hopeful = reached & kernel.laplacian.graph.ancestors(target)
    chance = probabilities(kernel, target, wanted=reached)
    partial = gathered(kernel, {i: chance(i) for i in hopeful}, target, reached)
    if law is None:
        return kernel.vector(lambda i: partial(i) / chance(i) if i in hopeful or i in target else sympy.nan)
    if not any(i in hopeful or i in target for i in law):
        raise NoAnswerError("The target cannot be reached from this start, so there is no time given that it is.")
    return kernel.value(mixed(kernel, law, partial) / mixed(kernel, law, chance))


class Hitting(ChainBase):
    @heavy_query
    def hitting_probability(self, target: Any, start: Any = None, avoid: Any = None) -> sympy.Expr | Vector:
        """The probability of ever reaching `target`, and of doing so before `avoid`. Time 0 counts.

        >>> sc.models.gamblers_ruin(8, 0.4).hitting_probability(8, start=3)
        608/6305
        """
        states = self._kernel.states
        goal, taboo = states.positions(target), set() if avoid is None else states.positions(avoid)
        if both := goal & taboo:
            raise ModelError(f"{quoted(states.labels[min(both)])} is both a target and to be avoided. Keep it in one.")
        return from_start(self._kernel, start, lambda kernel, wanted: probabilities(kernel, goal, taboo, wanted))

    @heavy_query
    def mean_hitting_time(self, target: Any, start: Any = None, given_hit: bool = False) -> sympy.Expr | Vector:
        """The mean time until `target`: 0 from inside it, and `oo` if it can be missed, unless `given_hit`.

        >>> walk = sc.models.gamblers_ruin(3, "1/2")
        >>> walk.mean_hitting_time(3, start=1), walk.mean_hitting_time(3, start=1, given_hit=True)
        (oo, 8/3)
        """
        goal = self._kernel.states.positions(target)
        if given_hit:
            return _times_given_hit(self._kernel, goal, start)
        return from_start(self._kernel, start, lambda kernel, wanted: mean_times(kernel, goal, wanted))

    @heavy_query
    def return_probability(self, state: Any) -> sympy.Expr:
        """The probability of being at `state` again after the first step or jump; 1 for a recurrent state.

        >>> sc.models.gamblers_ruin(3, "p").return_probability(1)
        p*(1 - p)
        """
        return self._kernel.value(1 - escape(self._kernel, self._kernel.states.position(state)))

    @heavy_query
    def mean_return_time(self, state: Any) -> sympy.Expr:
        """The mean time from `state` until it is next entered; `oo` for a transient state.

        >>> sc.models.ehrenfest(4).mean_return_time(0)
        16
        """
        time = return_time(self._kernel, self._kernel.states.position(state))
        if time is sympy.nan:
            raise NoAnswerError(f"{quoted(state)} is never left, so it has no return time.")
        return self._kernel.value(time)
