"""New chains from old: stopped, merged, split, censored, lazy and product chains."""

import itertools
import math
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from functools import reduce
from typing import Any, Self

from symchain.algebra.linear import weighted_sum
from symchain.chains.base import ChainBase, Origin
from symchain.chains.kernel import Kernel, Law
from symchain.chains.lumping import Partition, mismatches, partition_of
from symchain.chains.reading import Reading, Row, carried, holding, joined, single, surviving
from symchain.errors import ModelError, NoAnswerError
from symchain.formats.table import check_size
from symchain.render.labels import listing
from symchain.results import Index


def _some(kernel: Kernel, states: Any, task: str) -> list[int]:
    if not (chosen := sorted(kernel.states.positions(states))):
        raise ModelError(f"There are no states to {task}. Give at least one.")
    return chosen


def merging(kernel: Kernel, members: list[int], label: Hashable) -> Partition:
    """The partition with one block in the place of its first member, and every other state alone."""
    inside = set(members)
    blocks = [members if i == members[0] else [i] for i in range(kernel.size) if i == members[0] or i not in inside]
    return partition_of((label if block is members else kernel.states.labels[block[0]] for block in blocks), blocks)


def merging_weights(kernel: Kernel, members: list[int], partition: Partition) -> Law:
    """The stationary law within the members. If their rows agree, any one of them serves."""
    if next(mismatches(kernel, partition), None) is None:
        return {members[0]: kernel.field.one}
    homes = {kernel.home[i] for i in members if i in kernel.home}
    if len(homes) != 1:
        cause = "lie in different recurrent classes" if homes else "are all transient"
        raise NoAnswerError(
            f"The states {listing(kernel.labels(members), True)} move differently and {cause}, so the stationary law "
            "does not weigh them. Merge states of one recurrent class."
        )
    law = kernel.law(homes.pop())
    total = law.mean(dict.fromkeys(members, kernel.field.one))
    return {i: law[i] / total for i in members if i in kernel.home}


def _together(factors: Sequence[Kernel], strides: Sequence[int], place: tuple[int, ...]) -> Law:
    """A row of the Kronecker product."""
    row = {0: factors[0].field.one}
    for factor, stride, i in zip(factors, strides, place):
        row = {at + j * stride: weight * entry for at, weight in row.items() for j, entry in factor.rows[i].items()}
    return row


def _product(chains: list[Any], weights: list[Any] | None, assume: Any = None) -> Any:
    discrete = chains[0]._kernel.discrete
    region = holding(reduce(joined, (chain._region for chain in chains)), (chain._kernel for chain in chains))
    kind: Any = "law" if discrete else "weights"
    rows = [Row(kind, dict(enumerate(weights)), "weight {}".format, "the weights")] if weights else []
    reading = Reading(rows, assume, region)
    region = reading.region
    factors = [carried(chain._kernel, region) for chain in chains]
    size, at_once = math.prod(factor.size for factor in factors), discrete and not weights
    degrees = [sum(map(len, factor.rows)) / factor.size for factor in factors]
    check_size(size, int(size * (math.prod(degrees) if at_once else sum(degrees))))
    strides = [math.prod(factor.size for factor in factors[k + 1 :]) for k in range(len(factors))]
    shares = reading.rows[0] if weights else dict.fromkeys(range(len(factors)), region.field.one)
    steps = {k: [weighted_sum([(share, row)]) for row in factors[k].moves] for k, share in shares.items()}
    moves = []
    for here, place in enumerate(itertools.product(*(range(factor.size) for factor in factors))):
        if at_once:
            moves.append({there: x for there, x in _together(factors, strides, place).items() if there != here})
        else:
            moves.append({here + (j - place[k]) * strides[k]: x for k in steps for j, x in steps[k][place[k]].items()})
    states = Index(itertools.product(*(factor.states.labels for factor in factors)))
    origin = Origin(_product, (chains, weights and list(reading.values(0).values())), reading.assumed)
    edges = surviving([*(edge for chain in chains for edge in chain._edges), *reading.edges], region)
    digits = min((chain._digits for chain in chains if chain._digits), default=None)
    return type(chains[0])._made(Kernel(states, region, moves, discrete), origin, edges, digits)


class Transforms(ChainBase):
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

    def merge(self, states: Any, label: Hashable) -> Self:
        """The chain with these states as one, whose row is the mean of theirs under the stationary law.

        It keeps the stationary law and the long-run flows. Unlike `lump`, it need not keep the laws at finite times.

        >>> sc.models.ehrenfest(3).merge({2, 3}, "many").matrix.row("many").tolist()
        [0, 1/2, 1/2]
        """
        kernel = self._kernel
        members = _some(kernel, states, "merge")
        parts = merging(kernel, members, label)
        mean = weighted_sum((x, kernel.moves[i]) for i, x in merging_weights(kernel, members, parts).items())
        moves = [
            parts.totals(mean if block is members else kernel.moves[block[0]], place)
            for place, block in enumerate(parts.blocks)
        ]
        merged = Kernel(parts.labels, kernel.region, moves, kernel.discrete)
        return self._derived(type(self), merged, "merge", kernel.labels(members), label)._held_on_edges("merge")

    def split(self, state: Any, labels: Iterable[Hashable]) -> Self:
        """The chain with copies in place of a state. They share what comes in equally, and each keeps all that goes out
        and the whole self-loop.

        >>> MarkovChain([["1/2", "1/2"], [1, 0]]).split(1, ["a", "b"]).matrix.row(0).tolist()
        [1/2, 1/4, 1/4]
        """
        kernel = self._kernel
        at, old = kernel.states.position(state), kernel.states.labels
        if isinstance(labels, set | frozenset) or not isinstance(labels, Iterable) or not (labels := list(labels)):
            raise ModelError("Give the labels of the copies in order, such as a list of one or more.")
        count = len(labels)

        def moved(row: Law) -> Law:
            copies = dict.fromkeys(range(at, at + count), row[at] / count) if at in row else {}
            return {j + (count - 1) * (j > at): weight for j, weight in row.items() if j != at} | copies

        moves = [moved(row) for i, row in enumerate(kernel.moves) for _ in range(count if i == at else 1)]
        states = Index.checked([*old[:at], *labels, *old[at + 1 :]])
        parted = Kernel(states, kernel.region, moves, kernel.discrete)
        return self._derived(type(self), parted, "split", old[at], labels)

    def censored(self, states: Any) -> Self:
        """The chain watched only while it is in these states: the clock stops while it is elsewhere.

        >>> sc.models.ehrenfest(2).censored({0, 2}).matrix.tolist()
        [[1/2, 1/2], [1/2, 1/2]]
        """
        kernel = self._kernel
        kept = _some(kernel, states, "watch")
        place = {i: position for position, i in enumerate(kept)}
        reached = kernel.laplacian.graph.descendants(kept)
        for members in kernel.closed:
            if members[0] in reached and place.keys().isdisjoint(members):
                raise NoAnswerError(
                    f"The chain may end in {{{listing(kernel.labels(members), True)}}} and never be seen again. "
                    f"Watch {'one of those states' if len(members) > 1 else 'that state'} too."
                )
        boundary = {i: {position: kernel.field.one} for i, position in place.items()}
        entries = kernel.laplacian.solve(boundary, {}, {j for i in kept for j in kernel.moves[i]} - place.keys())
        rows = (weighted_sum((weight, entries[j]) for j, weight in kernel.moves[i].items()) for i in kept)
        moves = [{j: weight for j, weight in row.items() if j != i and weight} for i, row in enumerate(rows)]
        watched = Kernel(kernel.states.select(kept), kernel.region, moves, kernel.discrete)
        return self._derived(type(self), watched, "censored", kernel.labels(kept))._held_on_edges("censored")

    def lazy(self, stay: Any = "1/2", assume: Any = None) -> Self:
        """The chain that skips each move with probability `stay`: stay·I + (1 - stay)·P, or (1 - stay)·Q.

        >>> MarkovChain([[0, 1], [1, 0]]).lazy("a").matrix.tolist()
        [[a, 1 - a], [1 - a, a]]
        """
        reading = Reading([single("share", stay, "the probability of staying")], assume, self._region)
        region, go = reading.region, 1 - reading.element(0)
        kernel = carried(self._kernel, region)
        moves = [{} for _ in kernel.moves] if region.is_zero(go) else kernel.converted(lambda weight: go * weight)[0]
        origin = Origin(Transforms.lazy, (self, reading.value(0)), reading.assumed)
        edges = surviving([*self._edges, *reading.edges], region)
        return self._made(Kernel(kernel.states, region, moves, kernel.discrete), origin, edges, self._digits)

    def product(self, *others: Self, weights: Iterable[Any] | None = None, assume: Any = None) -> Self:
        """This chain and others, run independently side by side. A state is a tuple.

        With `weights`, a step moves one coordinate, chosen by that law. In continuous time they are the speeds.

        >>> flip = MarkovChain([[0, 1], [1, 0]])
        >>> flip.product(flip, weights=["1/3", "2/3"]).matrix.row((0, 0)).tolist()
        [0, 2/3, 1/3, 0]
        """
        if not others or not all(isinstance(other, ChainBase) and other._clock == self._clock for other in others):
            raise ModelError(f"A product takes one or more other chains, each a {type(self).__name__} like this one.")
        is_ordered = isinstance(weights, Iterable) and not isinstance(weights, Mapping | Set | str)
        shares = list(weights) if weights is not None and is_ordered else []
        if weights is not None and len(shares) != 1 + len(others):
            raise ModelError(f"Give a list of {1 + len(others)} weights, one for each chain.")
        return _product([self, *others], shares or None, assume)
