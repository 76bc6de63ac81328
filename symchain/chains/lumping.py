"""Blocks of states that behave as one: strong lumpability, and the coarsest partition that has it.

A partition is lumpable if all states of a block have the same total of moves into each other block. So stated, it
is one condition for both clocks.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Self

from symchain.algebra.fields import Element, RationalFunctions
from symchain.algebra.linear import transpose, weighted_sum
from symchain.algebra.relations import Truth, all_zero
from symchain.chains.arguments import per_state
from symchain.chains.base import ChainBase
from symchain.chains.kernel import Kernel, Law
from symchain.chains.structure import class_label
from symchain.errors import ModelError
from symchain.modelling import query
from symchain.render.labels import listing, quoted
from symchain.render.printers import as_text
from symchain.results import Index


class Partition(NamedTuple):
    labels: Index
    blocks: list[list[int]]
    block_of: dict[int, int]

    def totals(self, row: Law, skip: int | None = None) -> Law:
        """A row added up by block."""
        found: Law = {}
        for j, weight in row.items():
            if (block := self.block_of[j]) != skip:
                found[block] = found[block] + weight if block in found else weight
        return found


def partition_of(labels: Iterable[Hashable], blocks: list[list[int]]) -> Partition:
    return Partition(Index.checked(labels), blocks, {i: b for b, members in enumerate(blocks) for i in members})


def read_partition(kernel: Kernel, partition: Any) -> Partition:
    """`{label: states}`, a list of blocks, or a function that gives each state its label."""
    states = kernel.states
    if callable(partition):
        names = list(per_state(kernel, partition, "the partition").values())
        Index.checked([tuple(names)])
        grouped: dict[Hashable, list[int]] = {}
        for i, label in enumerate(names):
            grouped.setdefault(label, []).append(i)
        return partition_of(grouped, list(grouped.values()))
    if isinstance(partition, str) or not isinstance(partition, Iterable):
        raise ModelError("Give the partition as {label: states}, as a list of blocks, or as a function of the state.")
    given = partition.values() if isinstance(partition, Mapping) else partition
    blocks = [sorted(states.positions(block)) for block in given]
    labels = list(partition) if given is not partition else [class_label(kernel, members) for members in blocks]
    owner: dict[int, Hashable] = {}
    for label, members in zip(labels, blocks):
        if not members:
            raise ModelError(f"The block {quoted(label)} is empty. Give it a state, or leave it out.")
        for i in members:
            if i in owner:
                raise ModelError(
                    f"The state {quoted(states.labels[i])} is in both {quoted(owner[i])} and {quoted(label)}. "
                    "Put it in one block."
                )
            owner[i] = label
    if missing := [i for i in range(kernel.size) if i not in owner]:
        raise ModelError(f"The partition leaves out {listing(kernel.labels(missing), True)}. Put each in a block.")
    return partition_of(labels, blocks)


class Mismatch(NamedTuple):
    """Two states of one block whose totals into another block differ by `gap`."""

    first: int
    second: int
    into: int
    gap: Element


def mismatches(kernel: Kernel, partition: Partition) -> Iterator[Mismatch]:
    for block, (first, *others) in enumerate(partition.blocks):
        model = partition.totals(kernel.moves[first], block)
        for second in others:
            gaps = weighted_sum([(-1, partition.totals(kernel.moves[second], block))], model)
            yield from (Mismatch(first, second, b, gaps[b]) for b in sorted(gaps) if not kernel.region.is_zero(gaps[b]))


def lumpability(kernel: Kernel, partition: Partition) -> tuple[Truth, Mismatch | None]:
    """Where the partition is lumpable, and the best witness against it."""
    found: dict[str, Mismatch] = {}
    for mismatch in mismatches(kernel, partition):
        if found.setdefault(repr(mismatch.gap), mismatch) is mismatch:
            if all_zero(kernel.region, [mismatch.gap]) is False:
                return False, mismatch
    return all_zero(kernel.region, [mismatch.gap for mismatch in found.values()]), next(iter(found.values()), None)


def _not_lumpable(kernel: Kernel, partition: Partition, holds: Truth, witness: Mismatch) -> ModelError:
    def entering(i: int) -> str:
        total = partition.totals(kernel.moves[i]).get(witness.into, kernel.field.zero)
        return f"{as_text(kernel.value(total))} from {quoted(kernel.states.labels[i])}"

    way_out = "Split their block, as coarsest_lumping does, or call merge for the long-run average"
    block = quoted(partition.labels.labels[witness.into])
    return ModelError(
        f"The partition is not lumpable: the {'probability' if kernel.discrete else 'rate'} of entering "
        f"{block} is {entering(witness.first)}, but {entering(witness.second)}. "
        f"{way_out if holds is False else f'It is lumpable if {as_text(holds)}: assume that'}."
    )


def _by_value(kernel: Kernel, values: Law) -> list[list[int]]:
    """The states with a value other than zero, grouped by it."""
    field, region = kernel.field, kernel.region
    groups: dict[Hashable, list[int]] = {}
    for i, value in values.items():
        if not region.is_zero(value):
            key = repr(field.reduced(value)) if isinstance(field, RationalFunctions) else value
            groups.setdefault(key, []).append(i)
    if field.is_in_symbols:
        return list(groups.values())
    distinct: list[list[int]] = []  # equal values may be written differently
    for members in groups.values():
        same = next((other for other in distinct if region.is_zero(values[other[0]] - values[members[0]])), None)
        distinct.append(members) if same is None else same.extend(members)
    return distinct


def refined(kernel: Kernel, start: Sequence[Sequence[int]]) -> list[list[int]]:
    """Hopcroft's refinement, on the rows of P - I or Q. They sum to zero, so the largest part of a split need not split
    others in its turn, and the work is m log n."""
    columns = transpose((row | {i: -kernel.totals[i]} for i, row in enumerate(kernel.moves)), kernel.size)
    blocks = [set(members) for members in start]
    block_of = {i: b for b, members in enumerate(blocks) for i in members}
    pending = set(range(len(blocks)))
    while pending:
        touched: dict[int, Law] = {}
        for i, total in weighted_sum((1, columns[j]) for j in blocks[pending.pop()]).items():
            touched.setdefault(block_of[i], {})[i] = total
        for block, totals in touched.items():
            groups = _by_value(kernel, totals)
            if sum(map(len, groups)) == len(blocks[block]):
                groups.remove(max(groups, key=len))
            parts = [block, *range(len(blocks), len(blocks) + len(groups))]
            for part, members in zip(parts[1:], groups):
                blocks[block].difference_update(members)
                blocks.append(set(members))
                block_of.update(dict.fromkeys(members, part))
            if block not in pending:
                parts.remove(max(parts, key=lambda part: len(blocks[part])))
            pending.update(parts)
    return sorted(map(sorted, blocks))


class Lumping(ChainBase):
    def lump(self, partition: Any) -> Self:
        """The chain of the blocks, if the partition is lumpable: then it is Markov from every start.

        `partition` is `{label: states}`, a list of blocks, or a function from a state to its label.

        >>> sc.models.ehrenfest(4).lump(lambda balls: abs(balls - 2)).matrix.tolist()
        [[0, 1, 0], [1/4, 0, 3/4], [0, 1, 0]]
        """
        kernel = self._kernel
        parts = read_partition(kernel, partition)
        holds, witness = lumpability(kernel, parts)
        if witness is not None:
            raise _not_lumpable(kernel, parts, holds, witness)
        moves = [parts.totals(kernel.moves[members[0]], block) for block, members in enumerate(parts.blocks)]
        given = {label: kernel.labels(members) for label, members in zip(parts.labels.labels, parts.blocks)}
        return self._derived(type(self), Kernel(parts.labels, kernel.region, moves, kernel.discrete), "lump", given)

    @query
    def is_lumpable(self, partition: Any) -> Truth:
        """Whether `lump` takes this partition: a bool, or the condition on the parameters.

        >>> MarkovChain([[0, "1/2", "1/2"], ["p", "1 - p", 0], ["q", 0, "1 - q"]]).is_lumpable([[0], [1, 2]])
        Eq(p, q)
        """
        return lumpability(self._kernel, read_partition(self._kernel, partition))[0]

    def coarsest_lumping(self, partition: Any) -> list[frozenset[Hashable]]:
        """The fewest blocks that refine `partition` and are lumpable on the whole region, in order of first state.

        >>> sc.models.ehrenfest(4).coarsest_lumping(lambda balls: balls == 2)
        [frozenset({0, 4}), frozenset({1, 3}), frozenset({2})]
        """
        kernel = self._kernel
        return [frozenset(kernel.labels(part)) for part in refined(kernel, read_partition(kernel, partition).blocks)]
