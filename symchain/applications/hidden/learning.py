"""Baum and Welch's re-estimation: the expected counts under one model are the frequencies of the next."""

from collections.abc import Sequence
from operator import mul
from typing import NamedTuple

from symchain.algebra.fields import Element, Field
from symchain.algebra.linear import transpose, weighted_sum
from symchain.applications.hidden.trellis import MISSING, Trellis, cleared, is_nothing
from symchain.chains.kernel import Law


class Tables(NamedTuple):
    """The laws of a model, or counts of the same shape. Each has a row for each state, but `initial` only one."""

    initial: Sequence[Law]
    moves: Sequence[Law]
    emissions: Sequence[Law]

    def trellis(self, field: Field, symbols: int) -> Trellis:
        tables = self.initial, self.moves, transpose(self.emissions, symbols)
        return Trellis(field, *(cleared(field, rows) for rows in tables))


def expected_counts(trellis: Trellis, codes: Sequence[int]) -> Tables:
    """The mean numbers of starts, moves and emissions, given the observations."""
    field, forward, backward = trellis.field, list(trellis.forward(codes)), trellis.backward(codes)
    total = field.sum(forward[-1])
    ahead, behind = list(zip(*forward)), list(zip(*backward))
    seen = zip(*map(trellis.evidence.__getitem__, codes))
    arriving = [list(map(mul, chances, later))[1:] for chances, later in zip(seen, behind)]
    times: dict[int, list[int]] = {}
    for time, code in enumerate(codes):
        times.setdefault(code, []).append(time)
    times.pop(MISSING, None)
    visits = [list(map(mul, *pair)) for pair in zip(ahead, behind)]

    def counts(row: Law) -> Law:
        return {key: count / total for key, count in row.items() if not is_nothing(count)}

    return Tables(
        [counts({i: series[0] for i, series in enumerate(visits)})],
        [
            counts({j: weight * field.sum(map(mul, ahead[i], arriving[j])) for j, weight in row.items()})
            for i, row in enumerate(trellis.moves.rows)
        ],
        [counts({code: field.sum(map(series.__getitem__, at)) for code, at in times.items()}) for series in visits],
    )


def reestimated(tables: Tables, field: Field, symbols: int, sequences: Sequence[Sequence[int]]) -> Tables:
    """A row on which the observations have no bearing stays as it is."""
    trellis = tables.trellis(field, symbols)

    def law(old: Law, *parts: Law) -> Law:
        counts = weighted_sum((1, part) for part in parts)
        total: Element = field.sum(counts.values())
        return {key: count / total for key, count in sorted(counts.items())} or old

    counted = [expected_counts(trellis, codes) for codes in sequences]
    return Tables(*(list(map(law, *same)) for same in zip(tables, *counted)))
