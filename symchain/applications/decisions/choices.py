"""A decision process in the form that algorithms use: positions for states and actions, and elements of one field."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import sympy

from symchain.algebra.fields import Element
from symchain.algebra.linear import weighted_sum
from symchain.algebra.regions import Region
from symchain.algebra.sharing import by_identity
from symchain.caching import cached_property
from symchain.chains.hitting import gathered
from symchain.chains.kernel import Kernel, Law
from symchain.results import Index

Policy = Sequence[int]  # the place of an action in each state's list; anything for a terminal state


class Choice(NamedTuple):
    action: Hashable
    law: Law
    reward: Element
    """The mean, over the next state."""


def mixture(row: Sequence[Choice], shares: Law) -> Choice:
    """The actions of one state, taken at random."""
    law = weighted_sum((share, row[a].law) for a, share in shares.items())
    return Choice(None, law, sum(share * row[a].reward for a, share in shares.items()))


@dataclass(frozen=True)
class Choices:
    states: Index
    region: Region
    rows: Sequence[Sequence[Choice]]
    discount: Element

    @cached_property
    def undiscounted(self) -> bool:
        return self.region.is_zero(1 - self.discount)

    @cached_property
    def frame(self) -> Kernel:
        """A kernel without moves, through which answers are labelled."""
        return Kernel(self.states, self.region, [{} for _ in self.rows], discrete=True)

    def converted(self, region: Region, convert: Callable[[Element], Element]) -> Choices:
        """The same process in another field. Entries that were one object still are."""
        moved = by_identity(convert)
        rows = [
            [Choice(action, {j: moved(x) for j, x in law.items()}, moved(reward)) for action, law, reward in row]
            for row in self.rows
        ]
        return replace(self, region=region, rows=rows, discount=convert(self.discount))

    def over(self, region: Region) -> Choices:
        """The same process on a region with more parameters or conditions."""
        if region is self.region:
            return self
        source = self.region.field
        return self.converted(region, lambda element: region.element(source.expression(element)))

    def taken(self, policy: Policy) -> list[Choice | None]:
        return [row[a] if row else None for row, a in zip(self.rows, policy)]

    def restricted(self, taken: Sequence[Choice | None]) -> Choices:
        """The process in which each state has only this one choice."""
        return replace(self, rows=[[choice] if choice else [] for choice in taken])

    def gains(self, policy: Policy) -> list[tuple[Sequence[int], Element]]:
        """Each closed class of a policy in which the mean reward of a step is not 0, with that mean."""
        kernel, rewards = self.kernel(taken := self.taken(policy)), self.rewards(taken)
        return [(members, x) for place, members in enumerate(kernel.closed) if (x := kernel.law(place).mean(rewards))]

    def q_values(self, values: Sequence[Element]) -> list[list[Element]]:
        discount = self.discount
        return [
            [reward + discount * sum([x * values[j] for j, x in law.items()]) for _, law, reward in row]
            for row in self.rows
        ]

    def kernel(self, taken: Sequence[Choice | None]) -> Kernel:
        """The chain of a policy. A terminal state absorbs."""
        moves = [{j: x for j, x in choice.law.items() if j != i} if choice else {} for i, choice in enumerate(taken)]
        return Kernel(self.states, self.region, moves, discrete=True)

    def rewards(self, taken: Sequence[Choice | None]) -> Law:
        return {i: choice.reward for i, choice in enumerate(taken) if choice and not self.region.is_zero(choice.reward)}

    def evaluated(self, taken: Sequence[Choice | None]) -> list[Element]:
        """The values of a policy, with SymPy's oo, -oo or nan where they are not finite.

        To discount is to stop at each step with probability 1 - discount, so this is a total reward like any other.
        """
        kernel, size = self.kernel(taken), len(taken)
        if not self.undiscounted:
            stop = {size: 1 - self.discount}
            moves = kernel.converted(lambda x: self.discount * x)[0] if self.discount else [{}] * size
            kernel = Kernel(Index(range(size + 1)), self.region, [*(row | stop for row in moves), {}], discrete=True)
        return list(map(gathered(kernel, self.rewards(taken), ()), range(size)))


def is_finite(value: Element) -> bool:
    return not isinstance(value, sympy.Expr)
