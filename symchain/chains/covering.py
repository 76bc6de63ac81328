"""The time until every state has been seen."""

from collections.abc import Hashable, Iterator
from typing import Any

import sympy

from symchain.algebra.fields import Element
from symchain.chains.base import ChainBase
from symchain.chains.hitting import ByState, Wanted, from_start, mean_times
from symchain.chains.kernel import Kernel
from symchain.modelling import heavy_query
from symchain.results import Vector

DONE = "done"


def remembering(kernel: Kernel, wanted: Wanted) -> tuple[Kernel, dict[int, int]]:
    """The chain that also remembers, as a bit mask, which states it has seen; and the place of each start in it."""
    everything = (1 << kernel.size) - 1

    def node(i: int, seen: int = 0) -> Hashable:
        return DONE if seen | 1 << i == everything else (i, seen | 1 << i)

    def step(state: Any) -> Iterator[tuple[Hashable, Element]]:
        if state != DONE:
            yield from ((node(j, state[1]), weight) for j, weight in kernel.moves[state[0]].items())

    # Only from the first class can every other be reached, and one recurrent class must come last.
    first = kernel.laplacian.graph.components()[-1] if len(kernel.closed) == 1 else []
    starts = [i for i in first if wanted is None or i in wanted]
    memory = kernel.explored([DONE, *map(node, starts)], step)
    return memory, {i: memory.states.position(node(i)) for i in starts}


def cover_times(kernel: Kernel, wanted: Wanted) -> ByState:
    memory, places = remembering(kernel, wanted)
    times = mean_times(memory, {0}, places.values())
    return lambda i: times(places[i]) if i in places else sympy.oo


class Covering(ChainBase):
    @heavy_query
    def mean_cover_time(self, start: Any = None) -> sympy.Expr | Vector:
        """The mean time until every state has been visited. The work may double with each state.

        >>> MarkovChain.from_graph([(0, 1), (1, 2), (2, 3), (3, 0)]).mean_cover_time(0)
        6
        """
        return from_start(self._kernel, start, cover_times)
