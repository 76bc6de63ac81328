"""Detailed balance, tested without a stationary law, and the chain run backwards."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Self

from symchain.algebra.fields import Element
from symchain.algebra.relations import Truth, all_zero
from symchain.chains.base import ChainBase
from symchain.chains.kernel import Kernel, Law
from symchain.errors import NoAnswerError
from symchain.modelling import query
from symchain.render.labels import label_text, listing
from symchain.render.printers import as_text
from symchain.results import Vector


@dataclass(frozen=True, repr=False)
class Reversibility:
    holds: Truth
    """True, False, or the condition on the parameters."""
    law: Vector | None = None
    """A positive law in detailed balance, where `holds`. It is the only one if the chain is irreducible."""
    one_way_edge: tuple[Hashable, Hashable] | None = None
    """A move that cannot be undone."""
    cycle: tuple[Hashable, ...] | None = None
    """States round which the two directions have different probabilities, at least where `holds` does not."""

    def __bool__(self) -> bool:
        if not isinstance(self.holds, bool):
            raise NoAnswerError(f"The chain is reversible only if {as_text(self.holds)}. Look at `holds`.")
        return self.holds

    def reason(self) -> str:
        """The witness against reversibility, in words."""
        if self.one_way_edge:
            return "the move from {} to {} cannot be undone".format(*map(label_text, self.one_way_edge))
        return f"the two ways round the cycle {listing(self.cycle)} differ" if self.cycle else ""

    def __repr__(self) -> str:
        if self.holds is False:
            return f"Not reversible: {self.reason()}."
        return f"Reversible, with the law\n{self.law!r}"


def _spread(kernel: Kernel) -> tuple[Law, dict[int, int]]:
    """Weights in detailed balance along a spanning forest, and each state's parent in it."""
    weights: Law = {}
    parent: dict[int, int] = {}
    for root in range(kernel.size):
        queue = [] if root in weights else [root]
        weights.setdefault(root, kernel.field.one)
        for i in queue:  # which grows on the way
            for j, forward in kernel.moves[i].items():
                if j not in weights:
                    weights[j], parent[j] = weights[i] * forward / kernel.moves[j][i], i
                    queue.append(j)
    return weights, parent


def _cycle(parent: dict[int, int], i: int, j: int) -> list[int]:
    """The cycle that the edge from i to j closes in the forest."""
    up, down = [i], [j]
    for path in (up, down):
        while path[-1] in parent:
            path.append(parent[path[-1]])
    while len(up) > 1 and len(down) > 1 and up[-2] == down[-2]:
        del up[-1], down[-1]
    return up[::-1] + down[:-1]


def reversibility(kernel: Kernel) -> Reversibility:
    moves, labels = kernel.moves, kernel.states.labels
    for i, row in enumerate(moves):
        for j in row:
            if i not in moves[j]:
                return Reversibility(False, one_way_edge=(labels[i], labels[j]))
    weights, parent = _spread(kernel)
    gaps: dict[tuple[int, int], Element] = {}
    for i, row in enumerate(moves):
        for j in row:
            if i < j and parent.get(i) != j and parent.get(j) != i:
                gap = weights[i] * row[j] - weights[j] * moves[j][i]
                if kernel.region.is_zero(gap):
                    continue
                if all_zero(kernel.region, [gap]) is False:
                    return Reversibility(False, cycle=tuple(kernel.labels(_cycle(parent, i, j))))
                gaps[i, j] = gap
    holds = all_zero(kernel.region, list(gaps.values()))
    cycle = tuple(kernel.labels(_cycle(parent, *next(iter(gaps))))) if gaps else None
    if holds is False:
        return Reversibility(False, cycle=cycle)
    numerators, _ = kernel.field.integral([weights[i] for i in range(kernel.size)])
    total = sum(numerators[1:], numerators[0])
    law = kernel.vector(lambda i: kernel.field.fraction(numerators[i], total), condition=holds)
    return Reversibility(holds, law, cycle=cycle)


class Reversal(ChainBase):
    @query
    def is_reversible(self) -> Truth:
        """Whether some positive law is in detailed balance: a bool, or the condition on the parameters.

        >>> MarkovChain([[0, "p", "1 - p"], ["1 - p", 0, "p"], ["p", "1 - p", 0]]).is_reversible()
        Eq(p, 1/2)
        """
        return reversibility(self._kernel).holds

    @query
    def reversibility(self) -> Reversibility:
        """The same test with its evidence: the law in detailed balance, a one-way edge or an unbalanced cycle.

        >>> MarkovChain([[0, "2/3", "1/3"], ["1/3", 0, "2/3"], ["2/3", "1/3", 0]]).reversibility()
        Not reversible: the two ways round the cycle 0, 1, 2 differ.
        """
        return reversibility(self._kernel)

    def reversed(self) -> Self:
        """The dual chain, with entries π(j) p(j, i) / π(i): this one in equilibrium, seen backwards.

        >>> MarkovChain([[0, 1, 0], [0, 0, 1], [1, 0, 0]]).reversed().matrix.tolist()
        [[0, 0, 1], [1, 0, 0], [0, 1, 0]]
        """
        kernel = self._kernel
        if kernel.transient:
            raise NoAnswerError(
                f"The transient states ({listing(kernel.labels(kernel.transient))}) have stationary probability 0, "
                "so the reversed chain is not defined there. Build the chain of a recurrent class."
            )
        moves: list[Law] = [{} for _ in kernel.moves]
        for j, row in enumerate(kernel.moves):
            law = kernel.law(kernel.home[j])
            for i, weight in row.items():
                moves[i][j] = law[j] / law[i] * weight
        dual = Kernel(kernel.states, kernel.region, moves, kernel.discrete)
        return self._derived(type(self), dual, "reversed")._held_on_edges("reversed")
