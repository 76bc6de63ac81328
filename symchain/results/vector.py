"""A value for each state."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any

import sympy

from symchain.algebra.regions import Region
from symchain.algebra.values import read_values
from symchain.errors import ModelError
from symchain.render.grids import Grid
from symchain.results.domain import Domain
from symchain.results.index import Index
from symchain.results.labelled import MOST_ROWS_SHOWN, Labelled


class Vector(Labelled):
    """Like a read-only pandas Series: `v[state]` looks up, and iteration gives the values.

    >>> law = Vector({"dry": "2/3", "rainy": "1/3"})
    >>> law["dry"], sum(law)
    (2/3, 1)
    """

    _index: Index

    def __init__(self, values: Mapping[Hashable, Any]) -> None:
        if not hasattr(values, "items"):
            raise ModelError("Give a vector as a mapping from states to values.")
        values = dict(values.items())
        entries = read_values(values.values(), infinite=True)
        self._index = Index(values.keys())
        symbols = {symbol for entry in entries for symbol in entry.free_symbols}
        self._hold(entries.__getitem__, Domain(Region().including(symbols)))

    @classmethod
    def lazy(
        cls, index: Index, entry: Callable[[int], sympy.Expr], domain: Domain, digits: int | None = None
    ) -> Vector:
        """The vector whose entry at each position is worked out when it is first needed."""
        vector = object.__new__(cls)
        vector._index = index
        vector._hold(entry, domain, digits)
        return vector

    def _places(self) -> Iterable[int]:
        return range(len(self))

    def _axes(self) -> tuple[tuple[Hashable, ...], ...]:
        return (self._index.labels,)

    def __getitem__(self, state: Any) -> sympy.Expr:
        return self._at(self._index.position(state))

    def __contains__(self, state: object) -> bool:
        return state in self._index

    def __iter__(self) -> Iterator[sympy.Expr]:
        return map(self._at, self._places())

    def __reversed__(self) -> Iterator[sympy.Expr]:
        """Python's own would look up n - 1, n - 2, ... as states."""
        return reversed(self.tolist())

    def __len__(self) -> int:
        return len(self._index)

    def __eq__(self, other: object) -> bool:
        return self.to_dict() == other if isinstance(other, dict) else super().__eq__(other)

    __hash__ = Labelled.__hash__

    def get(self, state: Any, default: Any = None) -> Any:
        """The value of a state, or `default` if there is no such state.

        >>> Vector({"a": "1/3", "b": "2/3"}).get("c", 0)
        0
        """
        return self[state] if state in self._index else default

    def select(self, states: Iterable[Hashable]) -> Vector:
        """The entries of these states, in the order given.

        >>> Vector({"a": "1/3", "b": "2/3"}).select(["b"]).to_dict()
        {'b': 2/3}
        """
        is_one = states in self._index or not isinstance(states, Iterable)
        places = list(map(self._index.position, [states] if is_one else states))
        return Vector.lazy(self._index.select(places), lambda i: self._exact(places[i]), self._domain, self._digits)

    def keys(self) -> list[Hashable]:
        """The states, in order.

        >>> Vector({"a": "1/3", "b": "2/3"}).keys()
        ['a', 'b']
        """
        return list(self._index.labels)

    def tolist(self) -> list[sympy.Expr]:
        """The values, in order. `values` is another name for it.

        >>> Vector({"a": "1/3", "b": "2/3"}).tolist()
        [1/3, 2/3]
        """
        return list(self)

    values = tolist

    def items(self) -> list[tuple[Hashable, sympy.Expr]]:
        """Each state with its value.

        >>> Vector({"a": "1/3", "b": "2/3"}).items()
        [('a', 1/3), ('b', 2/3)]
        """
        return list(zip(self._index.labels, self))

    def to_dict(self) -> dict[Hashable, sympy.Expr]:
        """The values by state.

        >>> Vector({"a": "1/3", "b": "2/3"}).to_dict()
        {'a': 1/3, 'b': 2/3}
        """
        return dict(zip(self._index.labels, self))

    def sum(self) -> sympy.Expr:
        """The total in lowest terms; Python's own `sum` leaves a sum of formulas as it is.

        >>> Vector({0: "p/(1 + p)", 1: "1/(1 + p)"}).sum()
        1
        """
        return self._total(self)

    def to_pandas(self) -> Any:
        """A Series of the exact values.

        >>> Vector({"a": "1/3", "b": "2/3"}).to_pandas()['b']
        2/3
        """
        import pandas

        return pandas.Series(self.tolist(), index=pandas.Index(self.keys(), tupleize_cols=False), dtype=object)

    def grid(self, whole: bool = False) -> Grid:
        shown = self._index.labels[: None if whole else MOST_ROWS_SHOWN]
        cut = f"... ({len(self):,} entries in all)" if len(shown) < len(self) else ""
        return self._grid(shown, None, [[self._at(position)] for position in range(len(shown))], cut)
