"""The law after some steps, and the probability of being in given states at given times."""

from collections.abc import Mapping, Sequence
from typing import Any

import sympy

from symchain.algebra.linear import transpose
from symchain.algebra.powers import advanced
from symchain.chains.arguments import read_start, read_steps
from symchain.chains.base import ChainBase, query
from symchain.chains.kernel import Kernel, Law, in_batches
from symchain.errors import ModelError, NoAnswerError
from symchain.results import Matrix, Vector

Events = dict[int, set[int]]  # the states allowed at each time


def _read_events(kernel: Kernel, events: Any) -> Events:
    if not isinstance(events, Mapping):
        raise ModelError(f"Give an event as {{time: state or set of states}}, not {events!r:.40}.")
    return _joined(*({read_steps(time, "A time"): kernel.states.positions(states)} for time, states in events.items()))


def _joined(*groups: Events) -> Events:
    joined: Events = {}
    for events in groups:
        joined |= {time: joined.get(time, states) & states for time, states in events.items()}
    return joined


def _filtered(kernel: Kernel, law: Law, rows: Sequence[Law], events: Events) -> Law:
    """The mass that meets all the events, at the time of the last."""
    now = 0
    for time in sorted(events):
        (law,) = advanced([law], rows, time - now, kernel.field)
        law, now = {i: mass for i, mass in law.items() if i in events[time]}, time
    return law


def _from_each_state(kernel: Kernel, events: Events) -> Law:
    """The probability of the events from every start, in one pass backwards."""
    end, everywhere = max(events, default=0), range(kernel.size)
    mirrored = {end - time: states for time, states in _joined({0: set(everywhere)}, events).items()}
    return _filtered(kernel, dict.fromkeys(everywhere, kernel.field.one), transpose(kernel.rows, kernel.size), mirrored)


class Paths(ChainBase):
    @query
    def transition_matrix(self, time: Any = 1) -> Matrix:
        """P^n: the probability of being in each state after `time` steps, from each.

        >>> MarkovChain("[.6 .4; .7 .3]").transition_matrix(2).tolist()
        [[16/25, 9/25], [63/100, 37/100]]
        """
        kernel, steps = self._kernel, read_steps(time)

        def solve(starts: list[int]) -> dict[int, Law]:
            return dict(
                zip(starts, advanced([{i: kernel.field.one} for i in starts], kernel.rows, steps, kernel.field))
            )

        row = in_batches(solve, range(kernel.size))
        row(0)  # a power that is too large is refused now, not when it is printed
        return kernel.matrix(lambda i, j: row(i).get(j, kernel.field.zero))

    @query
    def distribution(self, time: Any, start: Any) -> Vector:
        """The law at `time`, from a starting state or law."""
        kernel, law = read_start(self._kernel, start)
        (law,) = advanced([law], kernel.rows, read_steps(time), kernel.field)
        return kernel.vector(lambda i: law.get(i, kernel.field.zero))

    @query
    def probability(self, event: Any, given: Any = None, start: Any = None) -> sympy.Expr | Vector:
        """The probability of `{time: state or set}`, given another such event in the past or the future.

        `start` is at time 0. Without one the answer is a `Vector` over the starts, unless `given` names the state at
        the earliest time mentioned, which makes the start immaterial.

        >>> chain = MarkovChain("[.6 .4; .7 .3]")
        >>> chain.probability({1: 0, 2: 1}, start=0), chain.probability({1: 0}, given={2: 1}, start=0)
        (6/25, 2/3)
        """
        kernel = self._kernel
        known = {} if given is None else _read_events(kernel, given)
        both = _joined(_read_events(kernel, event), known)
        first = min(both, default=0)
        if start is not None:
            kernel, law = read_start(kernel, start)
        elif len(known.get(first, ())) == 1:
            law = dict.fromkeys(known[first], kernel.field.one)
            known, both = ({time - first: states for time, states in events.items()} for events in (known, both))
        else:
            above, below = _from_each_state(kernel, both), _from_each_state(kernel, known)
            return kernel.vector(lambda i: above.get(i, kernel.field.zero) / below[i] if i in below else sympy.nan)
        above, below = _filtered(kernel, law, kernel.rows, both), _filtered(kernel, law, kernel.rows, known)
        if not below:
            raise NoAnswerError("What is given has probability 0 from this start. Check its times and states.")
        return kernel.value(kernel.field.sum(above.values()) / kernel.field.sum(below.values()))
