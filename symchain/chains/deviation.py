"""The group inverse of I - P or -Q, and what follows from it: mean first passage times and Kemeny's constant.

With G the inverse once a root is taken from each recurrent class, and Π the time-average matrix, the group inverse is
(I - Π) G (I - Π).
"""

from collections.abc import Callable
from functools import cache

import sympy

from symchain.algebra.fields import Element
from symchain.algebra.linear import NOTHING, Values
from symchain.chains.absorption import class_probabilities
from symchain.chains.base import ChainBase
from symchain.chains.hitting import mean_times, return_time
from symchain.chains.kernel import Kernel, Law, in_batches
from symchain.errors import NoAnswerError
from symchain.modelling import heavy_query
from symchain.results import Matrix


def roots(kernel: Kernel) -> dict[int, Values]:
    return {members[0]: NOTHING for members in kernel.closed}


def potentials(kernel: Kernel, ends: dict[int, Values]) -> Callable[[int, int], Element]:
    """The entries of G (I - Π), which differs from the group inverse only by what the classes have in common."""
    zero, laplacian = kernel.field.zero, kernel.laplacian
    until_root = laplacian.solve(roots(kernel), ends)

    def solve(columns: list[int]) -> dict[int, Law]:
        rows = laplacian.solve(roots(kernel), {j: {j: kernel.field.one} for j in columns})
        return {j: {i: row[j] for i, row in rows.items() if j in row} for j in columns}

    column = in_batches(solve, range(kernel.size))

    @cache
    def entry(i: int, j: int) -> Element:
        if j not in kernel.home:
            return column(j).get(i, zero)
        return column(j).get(i, zero) - kernel.law(kernel.home[j])[j] * until_root[i].get(kernel.home[j], zero)

    return entry


class Deviation(ChainBase):
    @heavy_query
    def group_inverse(self) -> Matrix:
        """The group inverse of I - P, or of -Q: the time spent in each state beyond its long-run share.

        >>> MarkovChain([["1/2", "1/2"], ["1/4", "3/4"]]).group_inverse().tolist()
        [[8/9, -8/9], [-4/9, 4/9]]
        """
        kernel = self._kernel
        ends = class_probabilities(kernel)
        potential = potentials(kernel, ends)

        @cache
        def level(j: int) -> Element:
            return kernel.law(kernel.home[j]).mean({i: potential(i, j) for i in kernel.closed[kernel.home[j]]})

        def entry(i: int, j: int) -> Element:
            share = ends[i].get(kernel.home[j]) if j in kernel.home else None
            return potential(i, j) if share is None else potential(i, j) - share * level(j)

        return kernel.matrix(entry)

    @heavy_query
    def mean_first_passage_times(self) -> Matrix:
        """The mean time from each state to each other one, with the mean return times on the diagonal.

        >>> MarkovChain([["1/2", "1/2"], ["1/4", "3/4"]]).mean_first_passage_times().tolist()
        [[3, 2], [4, 3/2]]
        """
        kernel = self._kernel
        ends = class_probabilities(kernel)
        potential = potentials(kernel, ends)
        to_transient = cache(lambda j: mean_times(kernel, {j}))

        def entry(i: int, j: int) -> Element:
            if i == j:
                return return_time(kernel, i)
            if j not in kernel.home:
                return to_transient(j)(i)
            if ends[i].keys() != {kernel.home[j]}:
                return sympy.oo
            return (potential(j, j) - potential(i, j)) / kernel.law(kernel.home[j])[j]

        return kernel.matrix(entry)

    @heavy_query
    def kemeny_constant(self) -> sympy.Expr:
        """The mean time to a state drawn from the stationary law, counting 0 for the start. No start changes it.

        >>> MarkovChain([["1 - p", "p"], ["q", "1 - q"]]).kemeny_constant()
        1/(p + q)
        """
        kernel = self._kernel
        if len(kernel.classes) > 1:
            raise NoAnswerError(
                "Kemeny's constant needs an irreducible chain, and this one has several classes. "
                "See mean_first_passage_times() for each pair of states."
            )
        visits = kernel.laplacian.solve(roots(kernel), {j: {j: kernel.field.one} for j in range(kernel.size)})
        to_root = mean_times(kernel, roots(kernel))
        trace = kernel.field.sum(row[i] for i, row in visits.items() if i in row)
        return kernel.value(trace - kernel.law(0).mean({i: to_root(i) for i in range(kernel.size)}))
