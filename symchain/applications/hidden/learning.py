"""Baum and Welch's re-estimation: the expected counts under one model are the frequencies of the next."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import sympy

from symchain import limits
from symchain.algebra import balls, numbers
from symchain.algebra.decimals import too_imprecise
from symchain.algebra.fields import Element, Field
from symchain.algebra.linear import transpose, weighted_sum
from symchain.applications.hidden.strides import usage
from symchain.applications.hidden.trellis import MISSING, Trellis, cleared, is_nothing
from symchain.chains.kernel import Law

_SPARE_DIGITS = 12  # kept in a re-estimated model, so that its own answers are right for any length of data
_NEGLIGIBLE = sympy.Float("1e-1000")


class Tables(NamedTuple):
    """The laws of a model, or counts of the same shape. Each has a row for each state, but `initial` only one."""

    initial: Sequence[Law]
    moves: Sequence[Law]
    emissions: Sequence[Law]

    def trellis(self, field: Field, symbols: int) -> Trellis:
        tables = self.initial, self.moves, transpose(self.emissions, symbols)
        return Trellis(field, *(cleared(field, rows) for rows in tables))


def _added(rows: Iterable[Law]) -> Law:
    return weighted_sum((1, row) for row in rows)


def expected_counts(trellis: Trellis, codes: Sequence[int]) -> Tables:
    """The mean numbers of starts, moves and emissions, given the observations."""
    field, evidence = trellis.field, trellis.evidence
    letters = {code: letter for letter, code in enumerate(dict.fromkeys(codes[1:]))}
    steps = [
        [
            {j: x * evidence[code][j] for j, x in row.items() if not is_nothing(evidence[code][j])}
            for row in trellis.moves.rows
        ]
        for code in letters
    ]
    starts, used = usage(field, trellis.first(codes), steps, [letters[code] for code in codes[1:]])
    total, first = field.sum(starts), dict(enumerate(starts))
    visits = {code: _added(rows) for code, rows in zip(letters, used)}
    visits[codes[0]] = _added([first, visits.get(codes[0], {})])

    def counts(row: Law) -> Law:
        return {key: count / total for key, count in row.items() if not is_nothing(count)}

    return Tables(
        [counts(first)],
        [counts(_added(rows[i] for rows in used)) for i in range(trellis.size)],
        [counts({k: law[i] for k, law in visits.items() if k != MISSING and i in law}) for i in range(trellis.size)],
    )


def _step(tables: Tables, field: Field, symbols: int, sequences: Sequence[Sequence[int]]) -> Tables:
    """A row on which the observations have no bearing stays as it is."""
    trellis = tables.trellis(field, symbols)

    def law(old: Law, *parts: Law) -> Law:
        counts = _added(parts)
        total: Element = field.sum(counts.values())
        return {key: count / total for key, count in sorted(counts.items())} or old

    counted = [expected_counts(trellis, codes) for codes in sequences]
    return Tables(*(list(map(law, *same)) for same in zip(tables, *counted)))


def reestimated(tables: Tables, field: Field, symbols: int, sequences: Sequence[Sequence[int]], steps: int) -> Tables:
    length = sum(map(len, sequences))
    has_parameters = not all(generator.is_constant for generator in field.generators)
    for step in range(steps):
        entries = [x for rows in tables for row in rows for x in row.values()]
        bits = sum(map(field.bits, entries)) * length ** (1 + len(field.generators))
        if step and has_parameters:  # the new model must prove each formula positive
            what = "Ten times the size in bits of the next formulas"
            limits.check("number_bits", 10 * bits, what, "Take fewer steps, or call subs and numeric()")
        limits.check("number_bits", bits, "The size in bits of the next exact estimate", "Use numeric()")
        tables = _step(tables, field, symbols, sequences)
    return tables


def rounded_estimates(on_balls: Callable[[], Tables], length: int, steps: int, digits: int) -> Tables:
    """As fractions. Each step may widen the balls by a factor of the length of the data."""

    def law(row: Law) -> dict[int, Any]:
        rough = {key: balls.to_float(x, digits + _SPARE_DIGITS) for key, x in row.items()}
        exact = {key: numbers.rational(str(x)) for key, x in rough.items() if x > _NEGLIGIBLE}
        largest = max(rough, key=rough.__getitem__)
        return exact | {largest: 1 - sum(x for key, x in exact.items() if key != largest)}  # type: ignore[misc]

    least = balls.bits_for(digits + _SPARE_DIGITS) + steps * (8 * length).bit_length()
    for bits in (least << attempt for attempt in range(4) if least << attempt <= limits.precision_bits):
        with balls.precision(bits), suppress(balls.Imprecise):
            return Tables(*(list(map(law, rows)) for rows in on_balls()))
    raise too_imprecise(digits)
