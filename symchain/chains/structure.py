"""Classes, periods and canonical form: what the graph of a chain alone decides."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from symchain.chains.base import ChainBase
from symchain.chains.kernel import Kernel
from symchain.modelling import query
from symchain.results import Matrix


def phases(kernel: Kernel, members: Sequence[int]) -> tuple[int, dict[int, int]]:
    """The period of a class (0 if it has no cycle), and the cyclic class of each state, counted from the first."""
    inside, depth, period = set(members), {members[0]: 0}, 0
    queue = [members[0]]
    for i in queue:  # which grows on the way
        for j in kernel.moves[i]:
            if j in depth:
                period = math.gcd(period, depth[i] + 1 - depth[j])
            elif j in inside:
                depth[j] = depth[i] + 1
                queue.append(j)
    if period != 1 and (not kernel.discrete or any(i in kernel.row(i) for i in members)):
        period = 1
    return period, {i: depth[i] % (period or 1) for i in members}


def class_label(kernel: Kernel, members: Sequence[int]) -> Hashable:
    """A class goes by its state if it has one, and else by the frozenset of them."""
    labels = kernel.labels(members)
    return labels[0] if len(labels) == 1 else frozenset(labels)


def class_kind(kernel: Kernel, members: Sequence[int]) -> str:
    """Such as "recurrent, period 2"."""
    kind = "transient" if members[0] not in kernel.home else "recurrent" if len(members) > 1 else "absorbing"
    period = phases(kernel, members)[0] if kernel.discrete and len(members) > 1 else 0
    return kind + ("" if not period else ", aperiodic" if period == 1 else f", period {period}")


@dataclass(frozen=True, repr=False)
class CanonicalForm:
    """The matrix with the transient states first, then each recurrent class; and its three blocks."""

    matrix: Matrix
    transient: Matrix
    """From transient states to transient states: the T of the fundamental matrix."""
    exits: Matrix
    """From transient states to recurrent states."""
    recurrent: Matrix

    @property
    def states(self) -> list[Hashable]:
        return self.matrix.rows

    def latex(self) -> str:
        return self.matrix.latex()

    def _repr_latex_(self) -> str:
        return self.matrix._repr_latex_()

    def __repr__(self) -> str:
        return repr(self.matrix)


class Structure(ChainBase):
    @query
    def communicating_classes(self) -> list[frozenset[Hashable]]:
        """The classes of states that lead to each other, in order of first state.

        >>> sc.models.gamblers_ruin(3, "p").communicating_classes()
        [frozenset({0}), frozenset({1, 2}), frozenset({3})]
        """
        return [frozenset(self._kernel.labels(members)) for members in self._kernel.classes]

    @query
    def recurrent_classes(self) -> list[frozenset[Hashable]]:
        """The classes that cannot be left, in order of first state.

        >>> sc.models.gamblers_ruin(3, "p").recurrent_classes()
        [frozenset({0}), frozenset({3})]
        """
        return [frozenset(self._kernel.labels(members)) for members in self._kernel.closed]

    @query
    def recurrent_states(self) -> list[Hashable]:
        """The states that the chain is sure to return to, or never leaves.

        >>> sc.models.gamblers_ruin(3, "p").recurrent_states()
        [0, 3]
        """
        return self._kernel.labels(sorted(self._kernel.home))

    @query
    def transient_states(self) -> list[Hashable]:
        """The states that the chain may leave for ever.

        >>> sc.models.gamblers_ruin(3, "p").transient_states()
        [1, 2]
        """
        return self._kernel.labels(self._kernel.transient)

    @query
    def absorbing_states(self) -> list[Hashable]:
        """The states that are never left.

        >>> sc.models.gamblers_ruin(3, "p").absorbing_states()
        [0, 3]
        """
        return self._kernel.labels(i for i, row in enumerate(self._kernel.moves) if not row)

    @query
    def is_irreducible(self) -> bool:
        """Whether every state leads to every other.

        >>> sc.models.gamblers_ruin(3, "p").is_irreducible()
        False
        """
        return len(self._kernel.classes) == 1

    @query
    def canonical_form(self) -> CanonicalForm:
        """The matrix reordered with the transient states first, and its blocks.

        >>> sc.models.gamblers_ruin(3, "p").canonical_form().states
        [1, 2, 0, 3]
        """
        kernel = self._kernel
        first, last = kernel.transient, list(kernel.home)
        blocks = [(first + last, first + last), (first, first), (first, last), (last, last)]
        return CanonicalForm(*(kernel.matrix(kernel.entry, rows, columns) for rows, columns in blocks))
