"""Exact elimination over a ring: sparse, fraction-free, or without any division."""

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import repeat

from symchain.algebra.fields import Field, Integral, Ring
from symchain.algebra.systems import Row, Solution, pivots, sides_of, users_of

# Updates per pivot, per unknown left. Measured on grids and random graphs: 0.5 to 1 is best, and 8 takes twice as long.
_FILL_FOR_DIXON = 0.7
_LAST = 1 << 62
_LONGEST_TO_PEEL = 5

Numerators = dict[int, Row]  # by unknown, then by the negative key of the right-hand side
Pace = Callable[[int], None]  # told how many pivots are left after each one; it may raise to give up


def _unhurried(_left: int) -> None:
    pass


def sparse(ring: Ring, rows: list[Row], wanted: Collection[int] | None, pace: Pace = _unhurried) -> Solution:
    """Elimination that keeps each row free of common factors. `rows` is used up."""
    return _back_substituted(ring, rows, _eliminated(ring, rows, wanted or (), pace), {}, rows[0][0] ** 0, wanted)


def with_dense_core(field: Field, rows: list[Row], wanted: Collection[int] | None, at_once: bool) -> Solution:
    """Sparse elimination until the rows have filled in, and FLINT's dense method for the rest."""
    done = [] if at_once else _eliminated(field, rows, wanted or (), _unhurried, _FILL_FOR_DIXON)
    core = sorted(set(range(len(rows))).difference(done))
    known: Numerators = {}
    denominator = field.integral([field.one])[1]
    if core:
        sides = sides_of([rows[i] for i in core])
        matrix = [list(map(rows[i].get, core, repeat(0))) for i in core]
        numerators, denominator = field.solved(matrix, [[-rows[i].get(j, 0) for j in sides] for i in core])
        known = {i: dict(zip(sides, values)) for i, values in zip(core, numerators)}
    return _back_substituted(field, rows, done, known, denominator, wanted)


def fraction_free(ring: Ring, rows: list[Row], wanted: Collection[int] | None, pace: Pace = _unhurried) -> Solution:
    order = sorted(range(len(rows)), key=lambda i: i in (wanted or ()))
    bareiss(rows, order, pace)
    return _back_substituted(ring, rows, order, {}, rows[0][0] ** 0, wanted)


def by_minors(rows: Sequence[Row]) -> Solution:
    """Cramer's rule, expanding row by row. With many symbols no gcd or quotient is as cheap as these small products.

    A set of columns is a bit mask, and holds at most one right-hand side, which counts as the last column.
    """
    size, sides = len(rows), sides_of(rows)
    places = {j: j for j in range(size)} | {side: size + place for place, side in enumerate(sides)}
    minors = {0: rows[0][0] ** 0}
    last_row = {j: i for i, row in enumerate(rows) for j in row if j >= 0}
    for i, row in enumerate(rows):
        grown: dict[int, Integral] = {}
        for mask, minor in minors.items():
            for j, entry in row.items():
                if not (mask >> size if j < 0 else mask >> j & 1):
                    term = minor * (-entry if (mask >> places[j]).bit_count() % 2 else entry)
                    wider = mask | 1 << places[j]
                    grown[wider] = grown[wider] + term if wider in grown else term
        over = sum(1 << j for j, last in last_row.items() if last <= i)  # a numerator lacks only one column
        minors = {mask: minor for mask, minor in grown.items() if (over & ~mask).bit_count() <= 1}
    everything = (1 << size) - 1

    def numerators(i: int) -> Row:
        masks = {side: everything ^ 1 << i | 1 << places[side] for side in sides}
        return {side: minors[mask] * (-1) ** (size - i) for side, mask in masks.items() if mask in minors}

    return Solution(numerators, minors[everything])


def _eliminated(ring: Ring, rows: list[Row], last: Collection[int], pace: Pace, most_fill: float = 0) -> list[int]:
    """The pivots that were used. Preferring light ones keeps the work balanced, as in a product tree."""
    done = _peeled(ring, rows, last)
    weight, light = ring.weight, ring.light

    def cost(k: int, updates: int) -> int:
        return updates * (weight(rows[k][k]) + light) + (_LAST if k in last else 0)

    for k, users, updates in pivots(rows, cost, done):
        if most_fill and updates > most_fill * (len(rows) - len(done)):
            break
        for i in users:
            rows[i] = ring.primitive(_combined(rows[i], rows[k], k, *ring.cancelled(rows[k][k], rows[i][k])))
        done.append(k)
        pace(len(rows) - len(done))
    return done


def _peeled(ring: Ring, rows: list[Row], last: Collection[int]) -> list[int]:
    """Eliminates along paths of light unknowns that each occur in one other row. That needs no order and no gcd."""
    if min(map(len, rows)) > _LONGEST_TO_PEEL:
        return []
    users = users_of(rows, range(len(rows)))
    done, grown, heavy = [], set(), 8 * ring.light
    for k in [k for k, others in enumerate(users) if len(others) == 1][::-1]:
        while len(users[k]) == 1 and len(row := rows[k]) <= _LONGEST_TO_PEEL and k not in last:
            (i,) = users[k]
            if i in grown or ring.weight(row[k]) >= heavy:  # two paths that meet may have factors in common
                break
            rows[i] = _combined(rows[i], row, k, row[k], rows[i][k])
            for j in row:
                if j >= 0:
                    users[j].discard(k)
                    users[j].add(i)
            users[i].discard(i)
            users[k].clear()
            grown.add(i)
            done.append(k)
            k = i
    return done


def _combined(row: Row, pivot_row: Row, k: int, pivot: Integral, multiple: Integral) -> Row:
    """The row with unknown k eliminated, given the ratio of its coefficients in the two."""
    del row[k]
    if pivot != 1:
        row = {j: value * pivot for j, value in row.items()}
    multiple = -multiple
    for j, value in pivot_row.items():
        if j != k:
            row[j] = row[j] + multiple * value if j in row else multiple * value
    return row


def bareiss(rows: list[Row], unknowns: list[int], pace: Pace = _unhurried) -> None:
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
        pace(len(unknowns) - place - 1)


def _back_substituted(
    ring: Ring,
    rows: list[Row],
    order: list[int],
    known: Numerators,
    denominator: Integral,
    wanted: Iterable[int] | None,
) -> Solution:
    """The common denominator grows only when a pivot does not divide; earlier values catch up when next used."""
    needed = set(range(len(rows)) if wanted is None else wanted)
    for k in order:
        if k in needed:
            needed.update(rows[k])
    found = {i: (row, denominator) for i, row in known.items()}  # one pair, as threads may catch up at once

    def current(j: int) -> Row:
        if j < 0:
            return {j: denominator}
        row, over = found[j]
        if over is not denominator:
            growth = denominator / over
            row = {side: value * growth for side, value in row.items()}
            found[j] = row, denominator
        return row

    for k in filter(needed.__contains__, reversed(order)):
        totals: Row = {}
        for j, coefficient in rows[k].items():
            for side, value in current(j).items() if j != k else ():
                totals[side] = totals[side] - coefficient * value if side in totals else -coefficient * value
        growth, reduced = ring.divided(rows[k][k], totals)
        if growth != 1:
            denominator = denominator * growth
        found[k] = reduced, denominator
    return Solution(current, denominator)
