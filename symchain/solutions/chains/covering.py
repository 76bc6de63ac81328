"""The cover time, as a hitting time of the chain that remembers where it has been."""

from typing import Any

from symchain.chains import MarkovChain
from symchain.chains.covering import DONE, remembering
from symchain.chains.kernel import Kernel
from symchain.render.names import name, words
from symchain.results import Index
from symchain.solutions.chains.hitting import conclude_time, started, timing
from symchain.solutions.chains.phrases import some
from symchain.solutions.derivation import Work
from symchain.solutions.registry import explains


def _labelled(kernel: Kernel, memory: Kernel) -> Kernel:
    """With a state and a set of states for each pair of a position and a bit mask."""

    def label(node: Any) -> Any:
        seen = [] if node == DONE else [j for j in range(kernel.size) if node[1] >> j & 1]
        return (kernel.states.labels[node[0]], frozenset(kernel.labels(seen))) if seen else DONE

    return Kernel(Index(map(label, memory.states.labels)), memory.region, memory.moves, memory.discrete)


@explains(MarkovChain.mean_cover_time)
def mean_cover_time(work: Work, chain: MarkovChain, start: Any) -> None:
    kernel, law = started(work, chain._kernel, start)
    starts = list(range(kernel.size) if law is None else law)
    memory, places = remembering(kernel, starts)
    work.say("The present state and the set of the states seen so far are together a Markov chain. ")
    work.add("All pairs in which that set is full make one state, called ", name("#0", DONE), ". ")
    if stuck := set(starts) - places.keys():
        work.add("From ", *some(kernel, stuck), " some state may never be seen, so from there the mean is infinite. ")
    if not places or (stuck and law is not None):
        work.conclude(name("c"))
        return
    work.add(*words("Let $k_i$ be the mean time to reach it from the pair $i$. "))
    entered = {places[i]: kernel.field.one if law is None else law[i] for i in places}
    step = timing(work, _labelled(kernel, memory), {0}, None if law is None else entered)
    if law is None:
        lead = ["At the start only the first state has been seen. So, by starting state, the mean cover time is"]
        work.conclude(name("c"), lead=lead)
    else:
        conclude_time(work, step, entered)
