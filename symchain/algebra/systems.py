"""One block of equations over a ring, and its solution: what the solving methods share.

Row i says that the sum of row[j] * x[j] is zero. Its negative keys are the right-hand sides: x[~c] is 1 in the c-th
problem and 0 in the others. The matrix is a non-singular M-matrix, so a diagonal pivot is never zero.
"""

import heapq
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from symchain.algebra.fields import Integral

Row = dict[int, Integral]


class Solution:
    def __init__(self, numerators: Callable[[int], Row], denominator: Integral) -> None:
        """`numerators` gives those of one unknown, by right-hand side, and may only then work them out."""
        self.numerators = numerators
        self.denominator = denominator

    def total(self, side: int, weights: Sequence[Integral]) -> Integral:
        """The weighted sum of the numerators of all the unknowns, in one problem."""
        return sum(weight * self.numerators(i)[side] for i, weight in enumerate(weights))


def sides_of(rows: Collection[Mapping[int, Any]]) -> list[int]:
    return sorted(j for j in set().union(*rows) if j < 0)


def users_of(rows: Sequence[Mapping[int, Any]], among: Iterable[int]) -> list[set[int]]:
    """For each unknown, the other rows in which it occurs."""
    users: list[set[int]] = [set() for _ in rows]
    for i in among:
        for j in rows[i]:
            if j >= 0 and j != i:
                users[j].add(i)
    return users


def pivots(
    rows: Sequence[Mapping[int, Any]],
    cost: Callable[[int, int], Any] = lambda _, updates: updates,
    done: Collection[int] = (),
) -> Iterator[tuple[int, set[int], int]]:
    """Markowitz's order: each pivot, the rows that use it, and the number of updates that eliminating it takes.

    The caller must eliminate it from those rows before asking for the next. `cost(pivot, updates)` ranks candidates.
    """
    left = sorted(set(range(len(rows))).difference(done))
    users = users_of(rows, left)

    def ranked(k: int) -> tuple[Any, int, int]:
        updates = len(users[k]) * (len(rows[k]) - 1)
        return cost(k, updates), k, updates

    current: dict[int, tuple[Any, int, int] | None] = {k: ranked(k) for k in left}
    queue = sorted(filter(None, current.values()))
    while queue:
        entry = heapq.heappop(queue)
        _, k, updates = entry
        if current[k] is not entry:
            continue
        current[k] = None
        yield k, users[k], updates
        onward = [j for j in rows[k] if j >= 0 and j != k]
        for j in onward:
            users[j] |= users[k]
            users[j] -= {j, k}
        for i in users[k].union(onward):
            current[i] = entry = ranked(i)
            heapq.heappush(queue, entry)
