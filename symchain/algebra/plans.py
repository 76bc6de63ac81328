"""What solving a polynomial system by interpolation takes: the order of elimination, the bounds, and the time."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from symchain.algebra.functions import Polynomial
from symchain.algebra.systems import Row, pivots, sides_of

PRIME_BITS = 25
LANES = 8_192  # points times primes in one pass: enough to hide Python's overhead, and few enough for the cache
SPARE_BITS = 20  # so that a weighted sum of the numerators is within the bound too
_MOST_PIVOTS_PER_PRIME = 2**PRIME_BITS  # about one prime in three is then still free of vanishing pivots
_MOST_BYTES = 2**31


class Step(NamedTuple):
    pivot: int
    used: list[int]
    """The earlier pivots that are cleared from its row, in order."""
    onward: list[int]
    """What is then left in its row."""
    spent: list[int]
    """The earlier rows that nothing needs any more."""


class Plan:
    def __init__(self, rows: Sequence[Row], wanted: Collection[int] | None) -> None:
        self.wanted = list(range(len(rows)) if wanted is None else wanted)
        self.sides = sides_of(rows)
        self._ring = rows[0][0].context()
        numbered: dict[str, int] = {}
        self.rows = [{j: numbered.setdefault(repr(x), len(numbered)) for j, x in row.items()} for row in rows]
        """Each entry as its place in `entries`."""
        distinct = {place: row[j] for row, places in zip(rows, self.rows) for j, place in places.items()}
        self._bound([distinct[place] for place in range(len(numbered))])
        self._order(set(wanted or ()))

    def _bound(self, entries: list[Polynomial]) -> None:
        """A determinant takes one entry from each row, and one from each column."""
        columns: dict[int, list[int]] = {}
        for row in self.rows:
            for j, place in row.items():
                columns.setdefault(j, []).append(place)
        sides = [columns.pop(side) for side in self.sides]

        def bound(sizes: Sequence[Any], of_line: Callable[[list[Any]], Any] = max) -> Any:
            down, *others = (
                [of_line([sizes[at] for at in line]) for line in lines] for lines in (columns.values(), sides)
            )
            by_rows = sum(of_line([sizes[at] for at in row.values()]) for row in self.rows)
            return min(by_rows, sum(down) + max(0, max(others[0]) - min(down)))

        degrees = [[max(int(degree), 0) for degree in entry.degrees()] for entry in entries]
        self._variables = [v for v, column in enumerate(zip(*degrees)) if any(column)] or [0]
        self.total_degree = bound([max(int(entry.total_degree()), 0) for entry in entries])
        self._homogeneous = self._homogeneous_degrees(entries, columns)
        self._last = self._variables.pop() if self._homogeneous else None
        self.degrees = [min(self.total_degree, bound([found[v] for found in degrees])) for v in self._variables]
        self.entries = [[([int(m[v]) for v in self._variables], c) for m, c in entry.terms()] for entry in entries]
        # No coefficient exceeds the largest value on the unit torus, which Hadamard's inequality bounds.
        squares = [int(sum(map(abs, entry.coeffs()))) ** 2 for entry in entries]
        self.bits = math.ceil(bound(squares, lambda line: math.log2(sum(line) or 1) / 2)) + SPARE_BITS + 2

    def _homogeneous_degrees(self, entries: list[Polynomial], columns: Mapping[int, list[int]]) -> dict[int, int]:
        """With rates, all terms often have one degree. One variable can then be 1 until the end.

        Gives the degree of the numerators by side, and that of the determinant at 0; or nothing.
        """
        if len(self._variables) < 2:
            return {}
        found = [{int(sum(monomial)) for monomial in entry.monoms()} for entry in entries]
        inner = set().union(*(found[place] for line in columns.values() for place in line))
        outer = {side: set().union(*(found[row[side]] for row in self.rows if side in row)) for side in self.sides}
        if any(len(degrees) != 1 for degrees in (inner, *outer.values())):
            return {}
        return {side: (len(self.rows) - 1) * min(inner) + min(own) for side, own in ({0: inner} | outer).items()}

    def _order(self, last: Collection[int]) -> None:
        pattern = [dict(row) for row in self.rows]
        used: list[list[int]] = [[] for _ in pattern]
        self.onward: dict[int, list[int]] = {}
        self.updates = 0
        for k, users, updates in pivots(pattern, lambda k, updates: (k in last, updates)):
            self.onward[k] = [j for j in pattern[k] if j != k]
            self.updates += updates
            for i in users:
                pattern[i] |= pattern[k]
                del pattern[i][k]
                used[i].append(k)
        spent: dict[int, list[int]] = {k: [] for k in self.onward}
        kept = set(self.wanted)
        last_user = {i: k for k in self.onward for i in (*used[k], k)}
        for i, k in last_user.items():
            if i not in kept:
                spent[k].append(i)
        self.steps = [Step(k, used[k], onward, spent[k]) for k, onward in self.onward.items()]

    def polynomial(self, exponents: list[list[int]], coefficients: Sequence[Any], side: int) -> Polynomial:
        """From exponents of the variables that were interpolated. `side` is 0 for the determinant."""
        terms = {}
        monomial = [0] * self._ring.nvars()
        for powers, coefficient in zip(exponents, coefficients):
            for variable, power in zip(self._variables, powers):
                monomial[variable] = power
            if self._last is not None:
                monomial[self._last] = self._homogeneous[side] - sum(powers)
            terms[tuple(monomial)] = coefficient
        return self._ring.from_dict(terms)

    @property
    def seconds(self) -> float:
        """A rough estimate; infinite if there are too many points."""
        by_degree = [1] + [0] * self.total_degree
        for degree in self.degrees:
            sums = [0] * (degree + 1) + list(accumulate(by_degree))
            by_degree = [high - low for high, low in zip(sums[degree + 1 :], sums)]
        points, primes = sum(by_degree), self.bits // PRIME_BITS + 1
        box = math.prod(degree + 1 for degree in self.degrees) * primes
        results = len(self.wanted) * len(self.sides)
        live = len(self.entries) + results + sum(len(self.onward[i]) for i in self.wanted)
        if points * len(self.rows) > _MOST_PIVOTS_PER_PRIME:
            return math.inf
        if max(4 * points * primes * results, 24 * box, 8 * LANES * live) > _MOST_BYTES:
            return math.inf
        terms, filled = sum(map(len, self.entries)), sum(map(len, self.onward.values()))
        operations = self.updates + filled * (8 + len(self.sides)) + 15 * len(self.rows) + 8 * terms
        return 1e-9 * ((points * primes + LANES) * operations + 3 * box * sum(self.degrees) + 3_000 * points)
