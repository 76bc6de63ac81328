"""A value for each pair of states."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import product
from typing import Any

import sympy

from symchain.errors import ModelError
from symchain.render.grids import Grid
from symchain.results.domain import Domain
from symchain.results.index import Index
from symchain.results.labelled import MOST_COLUMNS_SHOWN, MOST_ROWS_SHOWN, Labelled
from symchain.results.vector import Vector


class Matrix(Labelled):
    """A read-only matrix indexed by label, as `m[i, j]`. Iteration gives each row as a `Vector`.

    >>> MarkovChain("[0 1; 1/2 1/2]", states="ab").matrix["b", "a"]
    1/2
    """

    def __init__(self, rows: Index, columns: Index, entry: Callable[[int, int], sympy.Expr], domain: Domain) -> None:
        self._rows, self._columns = rows, columns
        self._hold(lambda place: entry(*place), domain)

    @property
    def rows(self) -> list[Hashable]:
        return list(self._rows.labels)

    @property
    def columns(self) -> list[Hashable]:
        return list(self._columns.labels)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self._rows), len(self._columns)

    def _places(self) -> Iterable[tuple[int, int]]:
        return product(range(len(self._rows)), range(len(self._columns)))

    def _axes(self) -> tuple[tuple[Hashable, ...], ...]:
        return self._rows.labels, self._columns.labels

    def __getitem__(self, pair: Any) -> sympy.Expr:
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise ModelError("A matrix takes two labels, as in m[i, j]. For a whole row, call m.row(i).")
        return self._at((self._rows.position(pair[0]), self._columns.position(pair[1])))

    def __iter__(self) -> Iterator[Vector]:
        return map(self.row, self._rows.labels)

    def __reversed__(self) -> Iterator[Vector]:
        return map(self.row, reversed(self._rows.labels))

    def __len__(self) -> int:
        return len(self._rows)

    def row(self, state: Any) -> Vector:
        """The row of a state, as a `Vector`.

        >>> MarkovChain("[0 1; 1/2 1/2]", states="ab").matrix.row("a").to_dict()
        {'a': 0, 'b': 1}
        """
        i = self._rows.position(state)
        return Vector.lazy(self._columns, lambda j: self._exact((i, j)), self._domain, self._digits)

    def column(self, state: Any) -> Vector:
        """The column of a state, as a `Vector`.

        >>> MarkovChain("[0 1; 1/2 1/2]", states="ab").matrix.column("a").to_dict()
        {'a': 0, 'b': 1/2}
        """
        j = self._columns.position(state)
        return Vector.lazy(self._rows, lambda i: self._exact((i, j)), self._domain, self._digits)

    def tolist(self) -> list[list[sympy.Expr]]:
        """The rows, without labels.

        >>> MarkovChain("[0 1; 1/2 1/2]", states="ab").matrix.tolist()
        [[0, 1], [1/2, 1/2]]
        """
        return [[self._at((i, j)) for j in range(len(self._columns))] for i in range(len(self._rows))]

    def to_dict(self) -> dict[Hashable, dict[Hashable, sympy.Expr]]:
        """The entries by row and then by column.

        >>> MarkovChain("[0 1; 1/2 1/2]", states="ab").matrix.to_dict()["a"]
        {'a': 0, 'b': 1}
        """
        return {label: row.to_dict() for label, row in zip(self._rows.labels, self)}

    def to_pandas(self) -> Any:
        """A DataFrame of the exact values.

        >>> MarkovChain("[0 1; 1/2 1/2]", states="ab").matrix.to_pandas().loc["b", "a"]
        1/2
        """
        import pandas

        rows, columns = (pandas.Index(list(axis), tupleize_cols=False) for axis in self._axes())
        return pandas.DataFrame(self.tolist(), index=rows, columns=columns, dtype=object)

    def grid(self, whole: bool = False) -> Grid:
        rows = self._rows.labels[: None if whole else MOST_ROWS_SHOWN]
        columns = self._columns.labels[: None if whole else MOST_COLUMNS_SHOWN]
        cut = (
            ""
            if (len(rows), len(columns)) == self.shape
            else "... ({:,} rows and {:,} columns in all)".format(*self.shape)
        )
        return self._grid(
            rows, columns, [[self._at((i, j)) for j in range(len(columns))] for i in range(len(rows))], cut
        )
