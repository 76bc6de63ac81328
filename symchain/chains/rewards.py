"""Rewards paid by the state: their long-run average, their total, and the spread of that total."""

from collections import defaultdict
from collections.abc import Collection, Hashable
from typing import Any

import sympy

from symchain.algebra.fields import Element
from symchain.algebra.linear import NOTHING, transpose
from symchain.algebra.powers import advanced
from symchain.algebra.resolvents import Resolvent
from symchain.algebra.spectral import closed_form
from symchain.chains.absorption import final_classes
from symchain.chains.arguments import mixed, read_reward, read_start
from symchain.chains.base import ChainBase
from symchain.chains.deviation import roots
from symchain.chains.evolution import domain_in_time, is_direct, read_time
from symchain.chains.hitting import from_start, gathered
from symchain.chains.kernel import Kernel, Law
from symchain.chains.longrun import closed_classes_text, only_law
from symchain.errors import NoAnswerError
from symchain.formats.table import Table
from symchain.modelling import heavy_query
from symchain.results import Vector
from symchain.results.rounding import NeedsExact


def _within(
    kernel: Kernel, reward: Law, target: Collection[int], horizon: sympy.Expr, law: Law | None
) -> sympy.Expr | Vector:
    """The total over a horizon. With the reward as one more column, and a last state that stays put, it is a power."""
    last, one = kernel.size, kernel.field.one
    rows = [
        NOTHING if i in target else row | ({last: reward[i]} if i in reward else {})
        for i, row in enumerate(kernel.rows)
    ]
    columns = transpose([*rows, {last: one} if kernel.discrete else {}], last + 1)
    if (kernel.discrete or horizon == 0) and is_direct(kernel, horizon):
        (totals,) = advanced([{last: one}], columns, int(horizon), kernel.field)
        total = defaultdict(lambda: kernel.field.zero, totals).__getitem__
        return kernel.vector(total) if law is None else kernel.value(mixed(kernel, law, total))
    if kernel is not kernel.exact:
        raise NeedsExact
    source = Resolvent(kernel.region, columns, kernel.discrete).source({last: one})
    if law is not None:
        return closed_form(source.transform(law), horizon)
    domain = domain_in_time(kernel, horizon)
    return Vector.lazy(kernel.states, lambda i: closed_form(source.transform({i: one}), horizon), domain)


class Rewards(ChainBase):
    @property
    def rewards(self) -> dict[str, dict[Hashable, sympy.Expr]]:
        """The reward models that the chain's file gave it, by name, each ready for `expected_reward`.

        What a state's action pays is included; in continuous time, times the rate at which it is taken.

        >>> MarkovChain([[1]]).rewards
        {}
        """
        given, states = self._source.rewards if isinstance(self._source, Table) else {}, self._kernel.states.labels
        return {name: {states[i]: amount for i, amount in paid.items()} for name, paid in given.items()}

    @heavy_query
    def long_run_average(self, reward: Any, start: Any = None) -> sympy.Expr:
        """The mean reward per unit of time. `reward` is a list, a mapping or a function of the state.

        A start is needed only if the recurrent classes have different averages.

        >>> sc.models.ehrenfest(6).long_run_average(lambda balls: balls)
        3
        """
        kernel, law = (self._kernel, None) if start is None else read_start(self._kernel, start)
        source = kernel.field
        kernel, values = read_reward(kernel, reward)
        if law is not None:
            ends = final_classes(kernel, {i: kernel.field.embed(weight, source) for i, weight in law.items()})
            return kernel.value(kernel.field.sum(chance * kernel.law(c).mean(values) for c, chance in ends.items()))
        first, *others = (kernel.law(place).mean(values) for place in range(len(kernel.closed)))
        if not all(kernel.region.is_zero(other - first) for other in others):
            raise NoAnswerError(
                f"The average differs between the recurrent classes {closed_classes_text(kernel)}. Give a start."
            )
        return kernel.value(first)

    @heavy_query
    def expected_reward(
        self, reward: Any, until: Any = None, start: Any = None, steps: Any = None
    ) -> sympy.Expr | Vector:
        """The mean total reward before the target `until`, or within the time `steps`, whichever comes first.

        Each state is paid before it is left, and the target never. With neither, the total is over all time. In
        continuous time a reward is a rate.

        >>> retry = MarkovChain({"try": {"try": "1 - p", "done": "p"}, "done": {"done": 1}})
        >>> retry.expected_reward({"try": "c"}, until="done", start="try")
        c/p
        """
        target = set() if until is None else self._kernel.states.positions(until)

        priced, amounts = read_reward(self._kernel, reward)

        def paid(kernel: Kernel) -> Law:
            return {i: kernel.field.embed(value, priced.field) for i, value in amounts.items()}

        if steps is not None:
            kernel, law = (priced, None) if start is None else read_start(priced, start)
            return _within(kernel, paid(kernel), target, read_time(kernel, steps), law)
        total = from_start(priced, start, lambda kernel, wanted: gathered(kernel, paid(kernel), target, wanted))
        if total is sympy.nan:
            raise NoAnswerError(
                "The total has no mean: the chain may go on for ever, with gains and losses that never settle. "
                "Give steps, or add the recurrent states to until."
            )
        return total

    @heavy_query
    def asymptotic_variance(self, reward: Any) -> sympy.Expr:
        """The limit of Var(total reward up to time n) / n: the variance in the chain's central limit theorem.

        >>> MarkovChain([["1/2", "1/2"], ["1/2", "1/2"]]).asymptotic_variance([0, 1])
        1/4
        """
        kernel, values = read_reward(self._kernel, reward)
        law = only_law(kernel, "The asymptotic variance depends on the start", "Build the chain of one class")
        zero: Element = kernel.field.zero
        mean = law.mean(values)
        excess: Law = {i: values.get(i, zero) - mean for i in kernel.closed[0]}
        potential: Any = kernel.laplacian.solve(roots(kernel), {i: {0: x} for i, x in excess.items()}, excess.keys())
        own_step = int(kernel.discrete)
        return kernel.value(
            law.mean({i: x * (2 * potential[i].get(0, zero) - own_step * x) for i, x in excess.items()})
        )
