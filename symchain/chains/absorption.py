"""What happens before a recurrent class is entered: visits, the time that it takes, and which class it is."""

from collections.abc import Callable, Collection
from typing import Any

import sympy

from symchain.algebra.fields import Element
from symchain.algebra.linear import Values, weighted_sum
from symchain.chains.base import ChainBase
from symchain.chains.hitting import from_start, mean_times
from symchain.chains.kernel import Kernel, Law, in_batches
from symchain.chains.structure import class_label
from symchain.modelling import heavy_query
from symchain.results import Index, Matrix, Vector


def class_probabilities(kernel: Kernel, wanted: Collection[int] | None = None) -> dict[int, Values]:
    """From each state, the probability of ending in each recurrent class, by its place in `kernel.closed`."""
    ends = [{place: kernel.field.one} for place in range(len(kernel.closed))]
    return kernel.laplacian.solve({i: ends[place] for i, place in kernel.home.items()}, {}, wanted)


def final_classes(kernel: Kernel, law: Law) -> Values:
    """The same from one starting law. With many classes, one pass forward is less work than one back for each."""
    if len(kernel.closed) <= 4:
        ends = class_probabilities(kernel, law.keys())
        return weighted_sum((weight, ends[i]) for i, weight in law.items())
    visits = kernel.laplacian.solve_left(kernel.home, {i: {0: weight} for i, weight in law.items()})
    flows = [(kernel.field.one, law), *((time[0], kernel.moves[i]) for i, time in visits.items())]
    return weighted_sum(
        (amount, {kernel.home[j]: weight}) for amount, row in flows for j, weight in row.items() if j in kernel.home
    )


def visits(kernel: Kernel) -> Callable[[int], Law]:
    """The rows of the fundamental matrix, on demand."""

    def solve(starts: list[int]) -> dict[int, Law]:
        columns = kernel.laplacian.solve_left(kernel.home, {i: {i: kernel.field.one} for i in starts})
        return {i: {j: column[i] for j, column in columns.items() if i in column} for i in starts}

    return in_batches(solve, kernel.transient)


class Absorption(ChainBase):
    @heavy_query
    def fundamental_matrix(self) -> Matrix:
        """The mean time spent in each transient state, from each: (I - T)^-1, or (-T)^-1 in continuous time.

        >>> MarkovChain([["5/6", "1/6", 0], ["5/6", 0, "1/6"], [0, 0, 1]]).fundamental_matrix().tolist()
        [[36, 6], [30, 6]]
        """
        kernel, row = self._kernel, visits(self._kernel)
        return kernel.matrix(lambda i, j: row(i).get(j, kernel.field.zero), kernel.transient, kernel.transient)

    @heavy_query
    def expected_visits(self) -> Matrix:
        """The mean time ever spent in each state, from each. Time 0 counts; a recurrent state in reach gives `oo`.

        >>> MarkovChain([["1/2", "1/2"], [0, 1]]).expected_visits().tolist()
        [[2, oo], [0, oo]]
        """
        kernel, row = self._kernel, visits(self._kernel)
        leading: dict[int, set[int]] = {}

        def entry(i: int, j: int) -> Element:
            if j not in kernel.home:
                return kernel.field.zero if i in kernel.home else row(i).get(j, kernel.field.zero)
            if kernel.home[j] not in leading:
                leading[kernel.home[j]] = kernel.laplacian.graph.ancestors([j])
            return sympy.oo if i in leading[kernel.home[j]] else kernel.field.zero

        return kernel.matrix(entry)

    @heavy_query
    def absorption_probabilities(self) -> Matrix:
        """From each transient state, the probability of ending in each recurrent class.

        A column is labelled by the state of its class or, if that has several, by their frozenset.

        >>> sc.models.gamblers_ruin(2, "p").absorption_probabilities().to_dict()
        {1: {0: 1 - p, 2: p}}
        """
        kernel = self._kernel
        ends = class_probabilities(kernel)
        classes = Index(class_label(kernel, members) for members in kernel.closed)
        return kernel.matrix(lambda i, place: ends[i].get(place, kernel.field.zero), kernel.transient, classes)

    @heavy_query
    def mean_absorption_time(self, start: Any = None) -> sympy.Expr | Vector:
        """The mean time until a recurrent class is entered. Without a start, a `Vector` over the transient states.

        >>> sc.models.coupon_collector(6).mean_absorption_time(0)
        147/10
        """
        return from_start(
            self._kernel, start, lambda kernel, wanted: mean_times(kernel, kernel.home, wanted), self._kernel.transient
        )
