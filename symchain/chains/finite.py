"""The queries that both clocks share, gathered into one class."""

from typing import Any, Self

from symchain.chains.absorption import Absorption
from symchain.chains.covering import Covering
from symchain.chains.deviation import Deviation
from symchain.chains.hitting import Hitting
from symchain.chains.kernel import Kernel
from symchain.chains.longrun import LongRun
from symchain.chains.mixing import Mixing
from symchain.chains.passage import Passage
from symchain.chains.paths import Paths
from symchain.chains.reversibility import Reversal
from symchain.chains.rewards import Rewards
from symchain.chains.spectrum import Spectrum
from symchain.chains.structure import Structure
from symchain.chains.summary import Summary, summarize


class FiniteChain(
    Structure, LongRun, Absorption, Hitting, Deviation, Covering, Rewards, Paths, Passage, Spectrum, Mixing, Reversal
):
    """A chain on finitely many states, in discrete or continuous time."""

    def make_absorbing(self, states: Any) -> Self:
        """The chain stopped at these states.

        >>> sc.models.ehrenfest(3).make_absorbing({0, 3}).absorbing_states()
        [0, 3]
        """
        kernel = self._kernel
        stop = kernel.states.positions(states)
        moves = [{} if i in stop else row for i, row in enumerate(kernel.moves)]
        totals = [kernel.field.zero if i in stop else total for i, total in enumerate(kernel.totals)]
        stopped = Kernel(kernel.states, kernel.region, moves, kernel.discrete, totals)
        return self._derived(type(self), stopped, "make_absorbing", kernel.labels(stop))

    def summary(self, start: Any = None, whole: bool = False) -> Summary:
        """Everything worth knowing: classes, absorption and the long run. Large tables are cut short unless `whole`."""
        return summarize(self, start, whole)
