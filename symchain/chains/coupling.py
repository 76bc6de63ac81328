"""Two copies of a discrete chain, run independently or by a joint rule, until they meet."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import combinations, product
from typing import Any

import sympy

from symchain.algebra.extremes import largest
from symchain.algebra.fields import Element
from symchain.algebra.linear import transpose, weighted_sum
from symchain.algebra.powers import advanced
from symchain.algebra.signs import Sign
from symchain.chains.arguments import mixed, read_start
from symchain.chains.base import ChainBase
from symchain.chains.callables import require_arguments
from symchain.chains.cells import Cells
from symchain.chains.evolution import domain_in_time, read_time
from symchain.chains.hitting import mean_times
from symchain.chains.kernel import Kernel, Law
from symchain.chains.longrun import only_law
from symchain.chains.passage import passage_time
from symchain.errors import ModelError
from symchain.formats.objects import explore
from symchain.modelling import heavy_query, query
from symchain.render.labels import quoted
from symchain.render.printers import as_text
from symchain.results.distribution import Distribution

Pair = tuple[int, int]
Joint = Callable[[Any, Any], Any] | None
MET = "met"


def _independent(kernel: Kernel, starts: Sequence[Pair]) -> tuple[Kernel, list[int]]:
    def node(i: int, j: int) -> Hashable:
        return MET if i == j else (min(i, j), max(i, j))  # which copy is which does not matter

    def step(state: Any) -> Iterator[tuple[Hashable, Element]]:
        if state != MET:
            first, second = map(kernel.row, state)
            yield from ((node(i, j), a * b) for i, a in first.items() for j, b in second.items())

    pairs = kernel.explored([MET, *(node(*start) for start in starts)], step)
    return pairs, [pairs.states.position(node(*start)) for start in starts]


def _by_rule(kernel: Kernel, starts: Sequence[Pair], joint: Callable[[Any, Any], Any]) -> tuple[Kernel, list[int]]:
    require_arguments(joint, 2, "The joint rule is a function of two states, x and y.")

    def step(pair: Any) -> Any:
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise ModelError(f"The joint rule leads to {quoted(pair)}. It must give {{(next x, next y): probability}}.")
        return {} if len(set(map(kernel.states.position, pair))) == 1 else joint(*pair)

    table = explore([tuple(kernel.labels(start)) for start in starts], step)
    labels = table.states.labels
    cells = Cells(table.rows, lambda i, j: f"the joint move from {quoted(labels[i])} to {quoted(labels[j])}")
    cells.parse((), kernel.region.symbols)
    region, rows, _ = cells.elements(kernel.region)
    kernel, places = kernel.over(region), [tuple(map(kernel.states.position, pair)) for pair in labels]  # type: ignore[call-overload]
    for i, row in enumerate(rows):
        for j, weight in row.items():
            if Sign.NEGATIVE in region.sign(weight):
                raise ModelError(f"T{cells.where(i, j)[1:]} is {as_text(kernel.value(weight))}, which may be negative.")
        for side, state in enumerate(places[i] if places[i][0] != places[i][1] else ()):
            own = weighted_sum(((weight, {places[j][side]: 1}) for j, weight in row.items()))
            if not all(map(region.is_zero, weighted_sum([(-1, kernel.row(state))], own).values())):
                raise ModelError(
                    f"The joint rule is no coupling: from {quoted(labels[i])} the {('first', 'second')[side]} copy "
                    "does not move as the chain does. Correct its probabilities."
                )

    def node(i: int) -> Hashable:
        return MET if places[i][0] == places[i][1] else i

    def moves(state: Any) -> list[tuple[Hashable, Element]]:
        return [] if state == MET else [(node(j), weight) for j, weight in rows[state].items()]

    pairs = kernel.explored([MET, *map(node, range(len(starts)))], moves)
    return pairs, [pairs.states.position(node(i)) for i in range(len(starts))]


def coupled(kernel: Kernel, starts: Sequence[Pair], joint: Joint) -> tuple[Kernel, list[int]]:
    """The chain of pairs, which have met at position 0; and the position of each start."""
    return _independent(kernel, starts) if joint is None else _by_rule(kernel, starts, joint)


def _from_laws(kernel: Kernel, a: Any, b: Any, joint: Joint) -> tuple[Kernel, Law]:
    between, first = read_start(kernel, a)
    kernel, second = read_start(between, b)
    starts = list(product(first, second))
    pairs, places = coupled(kernel, starts, joint)
    chances = (
        pairs.field.embed(first[i], between.field) * pairs.field.embed(second[j], kernel.field) for i, j in starts
    )
    return pairs, weighted_sum((chance, {place: 1}) for chance, place in zip(chances, places))


class Coupling(ChainBase):
    @heavy_query
    def mean_meeting_time(self, a: Any, b: Any) -> sympy.Expr:
        """The mean time until two independent copies, started at the states or laws `a` and `b`, are in one state.

        >>> MarkovChain([["1/2", "1/2"], ["1/2", "1/2"]]).mean_meeting_time(0, 1)
        2
        """
        pairs, law = _from_laws(self._kernel, a, b, None)
        time = mixed(pairs, law, mean_times(pairs, {0}, law.keys()))
        return (self._kernel if self._digits and pairs.field is self._kernel.field else pairs).value(time)

    @query
    def coupling_time(self, a: Any, b: Any, joint: Joint = None) -> Distribution:
        """The law of the time until two copies meet, from states or from independent laws.

        They move independently, unless `joint(x, y)` gives `{(next x, next y): probability}` for unequal states.

        >>> MarkovChain([["1 - p", "p"], ["p", "1 - p"]]).coupling_time(0, 1).mean()
        1/(2*p*(1 - p))
        """
        pairs, law = _from_laws(self._kernel, a, b, joint)
        return passage_time(pairs, {0}, law)

    @query
    def coupling_bound(self, time: Any, start: Any = None, joint: Joint = None) -> sympy.Expr:
        """The chance that the copies have not met by `time`, which bounds `distance_to_stationarity(time, start)`.

        One copy starts at `start` and the other in the stationary law. Without a start it is the worst pair of states.

        >>> MarkovChain([["1/2", "1/2"], ["1/4", "3/4"]]).coupling_bound(2)
        1/4
        """
        kernel, time = self._kernel, read_time(self._kernel, time)
        stationary = only_law(kernel, "The stationary law is not unique", "Build the chain of one class")
        if start is not None:
            pairs, law = _from_laws(kernel, start, kernel.vector(stationary.__getitem__), joint)
            return passage_time(pairs, {0}, law).sf(time)
        pairs, places = coupled(kernel, [(0, 0), *combinations(range(kernel.size), 2)], joint)
        if time.is_Integer:  # one pass backwards serves every pair
            apart = dict.fromkeys(range(1, pairs.size), pairs.field.one)
            (apart,) = advanced([apart], transpose(pairs.rows, pairs.size), int(time), pairs.field)
            return largest(pairs.region, (pairs.value(apart.get(place, pairs.field.zero)) for place in places))
        chances = (passage_time(pairs, {0}, {place: pairs.field.one}).sf(time) for place in places[1:] or places)
        return largest(domain_in_time(pairs, time).region, chances)
