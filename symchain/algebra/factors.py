"""Triangular factors of a large system in floats, laid out so that a solve takes few NumPy calls.

Its answers are only guesses, which the caller must prove or improve.
"""

from collections.abc import Iterable, Sequence
from copy import copy
from itertools import chain
from typing import Any

import numpy

from symchain.algebra.systems import pivots

Array = Any
_SMALLEST_CORE = 200  # a dense product of this size costs what one more stage of the sparse part does
_UPDATES_PER_STAGE = 3
_ENTRIES_FOR_ONE_THREAD = 400_000  # OpenBLAS shares out a product with a vector from 460,800


class Sparse:
    """A matrix none of whose rows is empty."""

    def __init__(self, rows: Sequence[dict[int, Any]], kind: Any) -> None:
        lengths = list(map(len, rows))
        self._starts = numpy.cumsum([0, *lengths[:-1]])
        self._columns = numpy.fromiter(chain.from_iterable(rows), numpy.intp)
        self._values = numpy.fromiter(chain.from_iterable(row.values() for row in rows), kind)[:, None]

    def __abs__(self) -> "Sparse":
        result = copy(self)
        result._values = abs(self._values)
        return result

    def __matmul__(self, x: Array) -> Array:
        return numpy.add.reduceat(self._values * x.take(self._columns, axis=0), self._starts)


class Inverse:
    """Of a dense matrix. It is applied thousands of times, and BLAS's threads make each wait on a busy computer."""

    def __init__(self, matrix: Array) -> None:
        self._blocks = numpy.array_split(numpy.linalg.inv(matrix), matrix.size // _ENTRIES_FOR_ONE_THREAD + 1)

    def __matmul__(self, x: Array) -> Array:
        return numpy.concatenate([block @ x for block in self._blocks])


class Factors:
    """Sparse elimination for as long as that stays cheap, and the inverse of the dense core that is left."""

    def __init__(self, rows: list[dict[int, float]]) -> None:
        """`rows` is used up."""
        lower: list[dict[int, float]] = [{} for _ in rows]
        depth = [0] * len(rows)
        done: list[int] = []
        # Pivots that do not wait for each other share a stage, so a shallow one is worth a few more updates.
        for k, users, updates in pivots(rows, lambda k, updates: updates + _UPDATES_PER_STAGE * depth[k]):
            left = len(rows) - len(done)
            if left <= _SMALLEST_CORE or updates > 2 * left:
                break
            done.append(k)
            pivot = rows[k][k]
            onward = [(j, value) for j, value in rows[k].items() if j != k]
            for i in users:
                row = rows[i]
                lower[i][k] = multiple = -row.pop(k) / pivot
                for j, value in onward:
                    row[j] = row.get(j, 0.0) + multiple * value
            for i in users.union(rows[k]):
                depth[i] = max(depth[i], depth[k] + (i != k))
        core = sorted(set(range(len(rows))).difference(done))
        place = numpy.zeros(len(rows), numpy.intp)
        place[core] = range(len(core))
        dense = numpy.zeros((len(core), len(core)))
        for line, i in zip(dense, core):
            line[place[list(rows[i])]] = list(rows[i].values())
        self._core, self._inverse = numpy.array(core), Inverse(dense)
        last = max(depth) + 1
        for i in core:
            depth[i] = last
        self._scales = numpy.ones((len(rows), 1))
        self._scales[done, 0] = [1 / rows[k][k] for k in done]
        upper = {k: {j: -value / rows[k][k] for j, value in rows[k].items() if j != k} for k in done}
        self._forward, self._backward = _stages(enumerate(lower), depth), _stages(upper.items(), depth)[::-1]

    def __matmul__(self, sides: Array) -> Array:
        """The inverse of the matrix times the columns."""
        x = sides.astype(float)
        for places, matrix in self._forward:
            x[places] += matrix @ x
        x *= self._scales
        x[self._core] = self._inverse @ x[self._core]
        for places, matrix in self._backward:
            x[places] += matrix @ x
        return x


def _stages(rows: Iterable[tuple[int, dict[int, float]]], depth: Sequence[int]) -> list[tuple[Array, Sparse]]:
    grouped: dict[int, dict[int, dict[int, float]]] = {}
    for i, row in rows:
        if row:
            grouped.setdefault(depth[i], {})[i] = row
    return [(numpy.array(list(group)), Sparse(list(group.values()), float)) for _, group in sorted(grouped.items())]
