"""The queries that both clocks share, gathered into one class."""

from typing import Any

from symchain.chains.absorption import Absorption
from symchain.chains.covering import Covering
from symchain.chains.deviation import Deviation
from symchain.chains.hitting import Hitting
from symchain.chains.lumping import Lumping
from symchain.chains.mixing import Mixing
from symchain.chains.passage import Passage
from symchain.chains.paths import Paths
from symchain.chains.pictures import Pictures
from symchain.chains.reversibility import Reversal
from symchain.chains.rewards import Rewards
from symchain.chains.spectrum import Spectrum
from symchain.chains.structure import Structure
from symchain.chains.summary import Summary, summarize
from symchain.chains.transforms import Transforms


class FiniteChain(
    Structure,
    Absorption,
    Hitting,
    Deviation,
    Covering,
    Rewards,
    Paths,
    Passage,
    Spectrum,
    Mixing,
    Reversal,
    Lumping,
    Transforms,
    Pictures,
):
    """A chain on finitely many states, in discrete or continuous time."""

    def summary(self, start: Any = None, whole: bool = False) -> Summary:
        """Everything worth knowing: classes, absorption and the long run. Large tables are cut short unless `whole`.

        >>> sc.models.ehrenfest(2).summary().facts["stationary_distribution"].tolist()
        [1/4, 1/2, 1/4]
        """
        return summarize(self, start, whole)
