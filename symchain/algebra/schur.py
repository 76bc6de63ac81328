"""Schur complements of symmetric matrices that should be positive semidefinite: exact, or in balls."""

from collections.abc import Callable
from typing import Any

from flint import arb_mat

from symchain.algebra.balls import Imprecise
from symchain.algebra.fields import Element

Rows = list[list[Element]]
_SMALL_BLOCK = 130


class NegativePivot(Exception):
    """The matrix is not positive semidefinite."""


def eliminated(rows: Rows, count: int, is_pivot: Callable[[list[Element]], bool]) -> Rows:
    """What is left of the upper triangle once the first `count` variables are eliminated, in order.

    Row i starts at its diagonal entry. `is_pivot` sees each row in turn, and says whether to divide by that entry.
    """
    for _ in range(count):
        first, *rows = rows
        if is_pivot(first):
            for i, entry in enumerate(first[1 : len(rows) + 1]):
                if entry:
                    factor = entry / first[0]
                    rows[i] = [x - factor * y for x, y in zip(rows[i], first[i + 1 :])]
    return rows


def complement(rows: Rows, count: int) -> Rows:
    """The same for whole rows of balls. The leading block is proved positive definite on the way, by halves."""
    while count > _SMALL_BLOCK:  # a solve costs the cube of its size, but each one widens the balls
        rows, count = _after_block(rows, count // 2), count - count // 2
    return _after_block(rows, count)


def _after_block(rows: Rows, count: int) -> Rows:
    if not count:
        return rows
    lead, rest = [row[:count] for row in rows[:count]], [row[count:] for row in rows[:count]]
    if count > 1:
        half = count // 2
        _after_block(_after_block(lead, half), count - half)
    elif not lead[0][0] > 0:
        raise NegativePivot if lead[0][0] < 0 else Imprecise
    if len(rows) == count:
        return []
    return _reduced(
        *map(arb_mat, (lead, rest, [row[:count] for row in rows[count:]], [r[count:] for r in rows[count:]]))
    )


def _reduced(lead: Any, right: Any, below: Any, corner: Any) -> Rows:
    try:
        return (corner - below * lead.solve(right, algorithm="precond")).tolist()
    except ZeroDivisionError:
        raise Imprecise from None
