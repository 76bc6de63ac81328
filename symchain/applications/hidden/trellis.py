"""The forward and backward passes, in any field.

Each table is multiplied by its common denominator, so that an exact pass needs no gcd. Balls need no scaling at all:
their exponents are unbounded, and with nothing subtracted their radii grow only in proportion to the steps.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from operator import mul
from typing import NamedTuple

from symchain import limits
from symchain.algebra.fields import Element, Field
from symchain.algebra.linear import transpose
from symchain.algebra.powers import dense
from symchain.caching import cached_property
from symchain.chains.kernel import Law

Column = list[Element]  # a value for each state
MISSING = -1  # the code of an observation that was not made
_LEAST_STATES_FOR_MATRICES = 5


class Scaled(NamedTuple):
    rows: list[Law]
    """Times `scale`."""
    scale: Element


def cleared(field: Field, rows: Sequence[Law]) -> Scaled:
    unit = field.integral([field.one])[1]
    scale = field.fraction(field.integral([x for row in rows for x in row.values()])[1], unit)
    return Scaled([{j: x * scale for j, x in row.items()} for row in rows], scale)


def multiplier(field: Field, rows: Sequence[Law]) -> Callable[[Column], Column]:
    """The function that multiplies a row vector by this matrix."""
    size, zero = len(rows), field.zero
    if field.has_matrices and size >= _LEAST_STATES_FOR_MATRICES and 8 * sum(map(len, rows)) > size * size:
        matrix = field.matrix(dense(rows, size))
        return lambda vector: (field.matrix([vector]) * matrix).entries()
    columns = [list(column.items()) for column in transpose(rows, size)]

    def times(vector: Column) -> Column:
        result = []
        for column in columns:
            total = zero
            for i, weight in column:
                total += vector[i] * weight
            result.append(total)
        return result

    return times


def is_nothing(value: Element) -> bool:
    """A ball has no truth value, but one that stands for a sum of no paths is exactly zero."""
    return bool(value == 0)


@dataclass(frozen=True)
class Trellis:
    field: Field
    initial: Scaled
    moves: Scaled
    emissions: Scaled
    """A row for each symbol, by state."""

    @cached_property
    def size(self) -> int:
        return len(self.moves.rows)

    @cached_property
    def columns(self) -> list[Law]:
        """The moves into each state."""
        return transpose(self.moves.rows, self.size)

    @cached_property
    def evidence(self) -> list[Column]:
        """By the code of a symbol; `MISSING` picks the last."""
        return [*map(self.column, self.emissions.rows), [self.emissions.scale] * self.size]

    def column(self, law: Law) -> Column:
        return [law.get(i, self.field.zero) for i in range(self.size)]

    def first(self, codes: Sequence[int]) -> Column:
        """The probability of each state at time 0, together with the first observation."""
        return list(map(mul, self.column(self.initial.rows[0]), self.evidence[codes[0]]))

    def scale(self, emitted: int, moved: int, started: bool = True) -> Element:
        """The factor by which a sum over paths with so many emissions and moves is too large."""
        return self.initial.scale ** int(started) * self.emissions.scale**emitted * self.moves.scale**moved

    def watch(self, column: Column, done: int, steps: int) -> None:
        """Refuse early what would pass the limit by the last step."""
        if done >= 16 and done & (done - 1) == 0:
            growth = (steps / done) ** min(1 + len(self.field.generators), 4)
            size = sum(map(self.field.bits, column)) * growth * steps / 2
            mend = "Call subs and numeric()" if self.field.generators else "Use numeric()"
            limits.check("answer_bits", size, f"The size in bits of the exact table for {steps:,} observations", mend)

    def forward(self, codes: Sequence[int]) -> Iterator[Column]:
        """For each time, the probability of each state together with the observations so far."""
        step, evidence = multiplier(self.field, self.moves.rows), self.evidence
        column = self.first(codes)
        for done, code in enumerate(codes):
            column = list(map(mul, step(column), evidence[code])) if done else column
            yield column
            if not done & (done - 1):
                self.watch(column, done, len(codes))

    def backward(self, codes: Sequence[int]) -> list[Column]:
        """For each time, the probability of the later observations given each state."""
        step, evidence = multiplier(self.field, self.columns), self.evidence
        columns = [[self.field.one] * self.size]
        for done, code in enumerate(reversed(codes[1:])):
            columns.append(step(list(map(mul, columns[-1], evidence[code]))))
            if not done & (done - 1):
                self.watch(columns[-1], done, len(codes))
        return columns[::-1]
