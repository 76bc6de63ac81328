"""The law at a time, and the probability of being in given states at given times."""

from collections.abc import Mapping, Sequence
from functools import cache, cmp_to_key
from itertools import pairwise
from typing import Any

import sympy

from symchain.algebra.fields import Element
from symchain.algebra.linear import transpose
from symchain.algebra.powers import advanced
from symchain.algebra.roots import RootSum
from symchain.algebra.signs import Sign
from symchain.algebra.textbook import tidy
from symchain.chains.arguments import read_start
from symchain.chains.base import ChainBase
from symchain.chains.evolution import closed_law, domain_in_time, evolved, is_direct, read_time, read_times
from symchain.chains.kernel import Kernel, Law, in_batches
from symchain.errors import ModelError, NoAnswerError
from symchain.modelling import heavy_query
from symchain.render.printers import as_text
from symchain.results import Matrix, Vector
from symchain.results.rounding import NeedsExact

Events = dict[sympy.Expr, set[int]]  # the states allowed at each time
_MOST_OPERATIONS_TO_TIDY = 300


def read_events(kernel: Kernel, *groups: Any) -> Events:
    """The event that all of these happen."""
    if not all(isinstance(events, Mapping) for events in groups):
        raise ModelError("Give an event as a mapping {time: state or set of states}.")
    pairs = [pair for events in groups for pair in events.items()]
    joined: Events = {}
    for time, (_, states) in zip(read_times(kernel, (time for time, _ in pairs)), pairs):
        allowed = kernel.states.positions(states)
        joined[time] = joined.get(time, allowed) & allowed
    return joined


def _in_order(kernel: Kernel, events: Events) -> Events:
    region = domain_in_time(kernel.exact, *events).region

    def compare(a: sympy.Expr, b: sympy.Expr) -> int:
        if (sign := region.sign_of(a - b)) != Sign.ZERO and not sign.direction:
            order = f"{as_text(b)} < {as_text(a)}"
            raise ModelError(f'The order of the times is open. Build the model with assume="{order}", or the reverse.')
        return sign.direction

    return {time: events[time] for time in sorted(events, key=cmp_to_key(compare))}


def _gaps(events: Events) -> list[sympy.Expr]:
    return [sympy.expand(later - earlier) for earlier, later in pairwise([0, *events])]


def _chance(kernel: Kernel, law: Law, events: Events) -> Element | None:
    """The probability of the events, in the field if every gap is direct and else as a formula; None if it is 0."""
    if all(is_direct(kernel, gap) for gap in _gaps(events)):
        for gap, allowed in zip(_gaps(events), events.values()):
            law = {i: mass for i, mass in evolved(kernel, [law], gap)[0].items() if i in allowed}
        return kernel.field.sum(law.values()) if law else None
    masses = {i: kernel.value(mass) for i, mass in law.items()}
    for gap, allowed in zip(_gaps(events), events.values()):
        rows = {i: _row(kernel, {i: kernel.field.one}, gap) for i in masses}
        sums = {j: sympy.Add(*(mass * kernel.value(rows[i](j)) for i, mass in masses.items())) for j in allowed}
        masses = {j: mass for j, mass in sums.items() if mass != 0}
    return sympy.Add(*masses.values()) if masses else None


def _row(kernel: Kernel, law: Law, time: sympy.Expr) -> Any:
    if not is_direct(kernel, time):
        return closed_law(kernel, law, time)
    (later,) = evolved(kernel, [law], time)
    return lambda j: later.get(j, kernel.field.zero)


def _conditional(kernel: Kernel, law: Law, both: Events, known: Events) -> Element | None:
    # What is given before the rest begins, up to its last single state, matters only in being possible.
    if (below := _chance(kernel, law, known)) is None:
        return None
    past = list(both)[: next((place for place, time in enumerate(both) if both[time] != known.get(time)), len(both))]
    if (now := next((time for time in reversed(past) if len(known[time]) == 1), None)) is not None:
        law, later = dict.fromkeys(known[now], kernel.field.one), list(both)[past.index(now) + 1 :]
        both, known = ({time - now: events[time] for time in later if time in events} for events in (both, known))
        below = _chance(kernel, law, known)
    if (above := _chance(kernel, law, both)) is None:
        return kernel.field.zero
    if not isinstance(above, sympy.Expr) and not isinstance(below, sympy.Expr):
        return above / below
    value = kernel.value(above) / kernel.value(below)
    several = len(both) > 1 or known
    if several and not value.has(sympy.Piecewise, RootSum) and sympy.count_ops(value) <= _MOST_OPERATIONS_TO_TIDY:
        return min(value, tidy(domain_in_time(kernel, *both).region, value), key=sympy.count_ops)
    return value


def _from_each_state(kernel: Kernel, events: Events) -> Law:
    """The probability of events at whole steps from every start, in one pass backwards."""
    columns, chances = transpose(kernel.rows, kernel.size), dict.fromkeys(range(kernel.size), kernel.field.one)
    for gap, allowed in zip(_gaps(events)[::-1], reversed(events.values())):
        (chances,) = advanced([{i: x for i, x in chances.items() if i in allowed}], columns, int(gap), kernel.field)
    return chances


def _by_start(kernel: Kernel, both: Events, known: Events) -> Vector:
    if kernel.discrete and all(time.is_Integer for time in both):
        above, below = _from_each_state(kernel, both), _from_each_state(kernel, known)
        return kernel.vector(lambda i: above.get(i, kernel.field.zero) / below[i] if i in below else sympy.nan)

    def entry(i: int) -> sympy.Expr:
        value = _conditional(kernel, {i: kernel.field.one}, both, known)
        return sympy.nan if value is None else kernel.value(value)

    if kernel is not kernel.exact and not all(time.is_number for time in both):
        raise NeedsExact
    return Vector.lazy(kernel.states, entry, domain_in_time(kernel, *both))


def _starts_with_one_state(both: Events, known: Events) -> Sequence[int]:
    return list(states) if both and len(states := known.get(next(iter(both)), set())) == 1 else []


class Paths(ChainBase):
    @heavy_query
    def transition_matrix(self, time: Any = 1) -> Matrix:
        """P^n or exp(Qt), for a number or a symbol. Each entry is worked out when it is first needed.

        >>> MarkovChain("[.6 .4; .7 .3]").transition_matrix(2).tolist()
        [[16/25, 9/25], [63/100, 37/100]]
        >>> sc.pretty(MarkovChain("[.6 .4; .7 .3]").transition_matrix("n")[0, 0])
        '7/11 + 4/11·(-1/10)ⁿ'
        """
        kernel, time = self._kernel, read_time(self._kernel, time)
        if not is_direct(kernel, time):
            formulas = cache(lambda i: closed_law(kernel, {i: kernel.field.one}, time))
            return Matrix(kernel.states, kernel.states, lambda i, j: formulas(i)(j), domain_in_time(kernel, time))

        def solve(starts: list[int]) -> dict[int, Law]:
            return dict(zip(starts, evolved(kernel, [{i: kernel.field.one} for i in starts], time)))

        row = in_batches(solve, range(kernel.size))
        row(0)  # a power that is too large is refused now, not when it is printed
        return kernel.matrix(lambda i, j: row(i).get(j, kernel.field.zero))

    @heavy_query
    def distribution(self, time: Any, start: Any) -> Vector:
        """The law at `time`, from a starting state or law.

        >>> MarkovChain([["1/2", "1/2"], ["1/4", "3/4"]]).distribution(2, start=0).tolist()
        [3/8, 5/8]
        """
        kernel, law = read_start(self._kernel, start)
        time = read_time(kernel, time)
        if is_direct(kernel, time):
            return kernel.vector(_row(kernel, law, time))
        return Vector.lazy(kernel.states, _row(kernel, law, time), domain_in_time(kernel, time))

    @heavy_query
    def probability(self, event: Any, given: Any = None, start: Any = None) -> sympy.Expr | Vector:
        """The probability of `{time: state or set}`, given another such event in the past or the future.

        `start` is at time 0. Without one the answer is a `Vector` over the starts, unless `given` names the state at
        the earliest time mentioned, which makes the start immaterial.

        >>> chain = MarkovChain("[.6 .4; .7 .3]")
        >>> chain.probability({1: 0, 2: 1}, start=0), chain.probability({1: 0}, given={2: 1}, start=0)
        (6/25, 2/3)
        """
        kernel, given = self._kernel, {} if given is None else given
        both, told = _in_order(kernel, read_events(kernel, event, given)), read_events(kernel, given)
        known = {time: told[time] for time in both if time in told}
        if start is not None:
            kernel, law = read_start(kernel, start)
        elif pinned := _starts_with_one_state(both, known):
            law, first = dict.fromkeys(pinned, kernel.field.one), next(iter(both))
            both, known = ({time - first: states for time, states in events.items()} for events in (both, known))
        else:
            return _by_start(kernel, both, known)
        if (value := _conditional(kernel, law, both, known)) is None:
            raise NoAnswerError("What is given has probability 0 from this start. Check its times and states.")
        return kernel.value(value)
