"""Exact solution of one block of equations over a ring, and the choice of method.

Row i says that the sum of row[j] * x[j] is zero. Its negative keys are the right-hand sides: x[~c] is 1 in the c-th
problem and 0 in the others. The matrix is a non-singular M-matrix, so a diagonal pivot is never zero.
"""

import heapq
from collections.abc import Collection, Iterable
from itertools import repeat
from typing import Literal

from symchain.algebra.fields import Field, Integral

# Updates per pivot, per unknown left. Measured on grids and random graphs: 0.5 to 1 is best, and 8 takes twice as long.
_FILL_FOR_DIXON = 0.7

Method = Literal["auto", "sparse", "dense"]
Row = dict[int, Integral]
Numerators = dict[int, Row]  # by unknown, then by the negative key of the right-hand side


def solve_block(
    field: Field, rows: list[Row], wanted: Collection[int] | None = None, method: Method = "auto"
) -> tuple[Numerators, Integral]:
    """The `wanted` unknowns (all by default) as numerators over one denominator. `rows` is used up."""
    size = len(rows)
    if method == "auto" and _is_dense(field, size, sum(map(len, rows)) / size):
        method = "dense"
    pivots = [] if method == "dense" else _eliminate(field, rows, wanted or (), finish=method == "sparse")
    remaining = sorted(set(range(size)).difference(pivots), key=lambda i: i in (wanted or ()))
    known: Numerators = {}
    denominator = field.integral([field.one])[1]
    if remaining and field.has_matrices:
        known, denominator = _solve_dense(field, rows, remaining)
    elif remaining:
        bareiss(rows, remaining)
        pivots += remaining
    return _back_substitute(field, rows, pivots, known, denominator, range(size) if wanted is None else wanted)


def _is_dense(field: Field, size: int, row_length: float) -> bool:
    if field.has_matrices:
        return size < 12 or row_length * row_length > 4 * size
    return size > 2 and row_length > 0.7 * size


def _eliminate(field: Field, rows: list[Row], last: Collection[int], finish: bool) -> list[int]:
    """Sparse elimination in Markowitz order, keeping each row free of common factors. Gives the pivots used.

    Unless told to finish, it leaves a rational block to Dixon's method once that has filled in. A symbolic one stays
    here: its rows now share factors that Bareiss's method would not remove.
    """
    users: list[set[int]] = [set() for _ in rows]
    for i, row in enumerate(rows):
        for j in row:
            if j >= 0 and j != i:
                users[j].add(i)

    def priority(k: int) -> tuple[bool, int, int, int]:
        return k in last, len(users[k]) * (len(rows[k]) - 1), field.weight(rows[k][k]), k

    current: list[tuple[bool, int, int, int] | None] = [priority(k) for k in range(len(rows))]
    queue = sorted(filter(None, current))
    pivots: list[int] = []
    while queue:
        entry = heapq.heappop(queue)
        k = entry[-1]
        if current[k] is not entry:
            continue
        if field.has_matrices and not finish and entry[1] > _FILL_FOR_DIXON * (len(rows) - len(pivots)):
            break
        current[k] = None
        pivots.append(k)
        onward = [j for j in rows[k] if j >= 0 and j != k]
        for i in users[k]:
            rows[i] = _combined(field, rows[i], rows[k], k)
        for j in onward:
            users[j] |= users[k]
            users[j] -= {j, k}
        for i in users[k].union(onward):
            current[i] = entry = priority(i)
            heapq.heappush(queue, entry)
    return pivots


def _combined(field: Field, row: Row, pivot_row: Row, k: int) -> Row:
    """The row with unknown k eliminated."""
    pivot, multiple = field.cancelled(pivot_row[k], row.pop(k))
    if pivot != 1:
        row = {j: value * pivot for j, value in row.items()}
    multiple = -multiple
    for j, value in pivot_row.items():
        if j != k:
            row[j] = row[j] + multiple * value if j in row else multiple * value
    return field.primitive(row)


def _solve_dense(field: Field, rows: list[Row], unknowns: list[int]) -> tuple[Numerators, Integral]:
    sides = sorted(j for j in set().union(*(rows[i] for i in unknowns)) if j < 0)
    matrix = [list(map(rows[i].get, unknowns, repeat(0))) for i in unknowns]
    numerators, denominator = field.solved(matrix, [[-rows[i].get(j, 0) for j in sides] for i in unknowns])
    return {i: dict(zip(sides, values)) for i, values in zip(unknowns, numerators)}, denominator


def bareiss(rows: list[Row], unknowns: list[int]) -> None:
    """Fraction-free elimination: every entry is a minor, so the previous pivot divides it and no gcd is needed."""
    previous = None
    for place, k in enumerate(unknowns):
        pivot_row = rows[k]
        for i in unknowns[place + 1 :]:
            multiple = rows[i].pop(k, None)
            row = {j: value * pivot_row[k] for j, value in rows[i].items()}
            for j in pivot_row.keys() - {k} if multiple is not None else ():
                row[j] = row.get(j, 0) - multiple * pivot_row[j]
            rows[i] = row if previous is None else {j: value / previous for j, value in row.items()}
        previous = pivot_row[k]


def _back_substitute(
    field: Field, rows: list[Row], pivots: list[int], known: Numerators, denominator: Integral, wanted: Iterable[int]
) -> tuple[Numerators, Integral]:
    """The common denominator grows only when a pivot does not divide; earlier values catch up when next used."""
    wanted = list(wanted)
    needed = set(wanted)
    for k in pivots:
        if k in needed:
            needed.update(rows[k])
    over = dict.fromkeys(known, denominator)

    def current(j: int) -> Row:
        if j < 0:
            return {j: denominator}
        if over[j] is not denominator:
            growth = denominator / over[j]
            known[j], over[j] = {side: value * growth for side, value in known[j].items()}, denominator
        return known[j]

    for k in filter(needed.__contains__, reversed(pivots)):
        totals: Row = {}
        for j, coefficient in rows[k].items():
            for side, value in current(j).items() if j != k else ():
                totals[side] = totals[side] - coefficient * value if side in totals else -coefficient * value
        growth, reduced = field.divided(rows[k][k], totals)
        if growth != 1:
            denominator = denominator * growth
        known[k], over[k] = reduced, denominator
    return {i: current(i) for i in wanted}, denominator
