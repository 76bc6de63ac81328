"""Rewards paid by the state: their long-run average, their total, and the spread of that total."""

from collections.abc import Collection
from typing import Any

import sympy

from symchain.algebra.linear import NOTHING, transpose
from symchain.algebra.powers import advanced
from symchain.chains.absorption import final_classes
from symchain.chains.arguments import read_reward, read_start, read_steps
from symchain.chains.base import ChainBase, query
from symchain.chains.deviation import roots
from symchain.chains.hitting import ByState, Wanted, from_start, gathered
from symchain.chains.kernel import Kernel, Law
from symchain.chains.longrun import closed_classes_text, only_law
from symchain.errors import NoAnswerError
from symchain.results import Vector


def _within(kernel: Kernel, reward: Law, target: Collection[int], steps: int) -> ByState:
    """The total over a horizon: a power of P, with the reward as one more column and a last state that stays put."""
    last = kernel.size
    rows = [
        NOTHING if i in target else row | ({last: reward[i]} if i in reward else {})
        for i, row in enumerate(kernel.rows)
    ]
    columns = transpose([*rows, {last: kernel.field.one}], last + 1)
    (totals,) = advanced([{last: kernel.field.one}], columns, steps, kernel.field)
    return lambda i: totals.get(i, kernel.field.zero)


class Rewards(ChainBase):
    @query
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

    @query
    def expected_reward(
        self, reward: Any, until: Any = None, start: Any = None, steps: Any = None
    ) -> sympy.Expr | Vector:
        """The mean total reward before the target `until`, or within `steps`, whichever comes first.

        Each state is paid before it is left, and the target never. With neither, the total is over all time.

        >>> retry = MarkovChain({"try": {"try": "1 - p", "done": "p"}, "done": {"done": 1}})
        >>> retry.expected_reward({"try": "c"}, until="done", start="try")
        c/p
        """
        target = set() if until is None else self._kernel.states.positions(until)

        def solve(kernel: Kernel, wanted: Wanted) -> ByState:
            values = {i: kernel.field.embed(value, priced.field) for i, value in amounts.items()}
            if steps is None:
                return gathered(kernel, values, target, wanted)
            return _within(kernel, values, target, read_steps(steps))

        priced, amounts = read_reward(self._kernel, reward)
        total = from_start(priced, start, solve)
        if total is sympy.nan:
            raise NoAnswerError(
                "The total has no mean: the chain may go on for ever, with gains and losses that never settle. "
                "Give steps, or add the recurrent states to until."
            )
        return total

    @query
    def asymptotic_variance(self, reward: Any) -> sympy.Expr:
        """The limit of Var(total reward up to time n) / n: the variance in the chain's central limit theorem.

        >>> MarkovChain([["1/2", "1/2"], ["1/2", "1/2"]]).asymptotic_variance([0, 1])
        1/4
        """
        kernel, values = read_reward(self._kernel, reward)
        law = only_law(kernel, "The asymptotic variance depends on the start", "Build the chain of one class")
        zero, mean = kernel.field.zero, law.mean(values)
        excess: Law = {i: values.get(i, zero) - mean for i in kernel.closed[0]}
        potential = kernel.laplacian.solve(roots(kernel), {i: {0: x} for i, x in excess.items()}, excess.keys())
        own_step = int(kernel.discrete)
        return kernel.value(
            law.mean({i: x * (2 * (potential[i].get(0) or zero) - own_step * x) for i, x in excess.items()})
        )
