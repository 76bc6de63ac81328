"""What `Vector` and `Matrix` share: entries that are worked out when first needed, and their region."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, Self

import sympy

from symchain.algebra.decimals import decimal
from symchain.algebra.regions import Region
from symchain.algebra.relations import Truth, describe
from symchain.algebra.textbook import common_denominator, tidy
from symchain.algebra.values import read_digits, read_values
from symchain.copies import twin
from symchain.errors import LimitError, require_numbers
from symchain.render.fitting import fitted
from symchain.render.grids import Grid
from symchain.render.printers import as_latex, as_text
from symchain.results.domain import Domain

MOST_ROWS_SHOWN = 40
MOST_COLUMNS_SHOWN = 20
_MOST_NODES_TO_DRAW_OUT = 10_000
_DIGITS_OF_A_FLOAT = 20
_ENDLESS = frozenset([sympy.oo, -sympy.oo, sympy.nan])


class Labelled(ABC):
    _entry: Callable[[Any], sympy.Expr]
    _known: dict[Any, sympy.Expr]
    _domain: Domain
    _digits: int | None
    """Entries are rounded only as they are read: rounded terms that cancel after a `subs` would lose digits."""

    def _hold(self, entry: Callable[[Any], sympy.Expr], domain: Domain, digits: int | None = None) -> None:
        self._entry, self._known, self._domain, self._digits = entry, {}, domain, digits
        self._decimals: dict[Any, sympy.Expr] = {}
        self._support: Callable[[], Iterable[Any]] | None = None  # the places outside which all is known to be 0

    def _exact(self, place: Any) -> sympy.Expr:
        if place not in self._known:
            self._known[place] = self._entry(place)
        return self._known[place]

    def _at(self, place: Any) -> sympy.Expr:
        if self._digits is None:
            return self._exact(place)
        if place not in self._decimals:
            self._decimals[place] = decimal(self._exact(place), self._digits)
        return self._decimals[place]

    @abstractmethod
    def _places(self) -> Iterable[Any]: ...

    @abstractmethod
    def _axes(self) -> tuple[tuple[Hashable, ...], ...]: ...

    @abstractmethod
    def tolist(self) -> list[Any]: ...

    @abstractmethod
    def grid(self, whole: bool = False) -> Grid:
        """The table that is printed: unless `whole`, only the first rows and columns of a large one.

        :meta private:
        """

    def map(self, change: Callable[[sympy.Expr], sympy.Expr], domain: Domain | None = None) -> Self:
        """The same labels, with a function applied to each entry.

        >>> Vector({"a": "1/3", "b": "2/3"}).map(lambda x: 3 * x).tolist()
        [1, 2]
        """

        def entry(place: Any) -> sympy.Expr:
            value = change(self._at(place))
            return (
                value if isinstance(value, sympy.Basic) else read_values([value], self._domain.region.symbols, True)[0]
            )

        return self.refilled(entry, domain or self._domain)

    def refilled(self, entry: Callable[[Any], sympy.Expr], domain: Domain, digits: int | None = None) -> Self:
        """The same labels, with each entry given by its position.

        :meta private:
        """
        result = twin(self)
        result._hold(entry, domain, digits)
        return result

    def as_written(self) -> Self:
        """The same entries, printed each in its own form without a common denominator.

        >>> Vector({"a": "1/3", "b": "2/3"}).as_written()
        a  1/3
        b  2/3
        """
        return self.refilled(self._exact, self._domain.as_written(), self._digits)

    @property
    def condition(self) -> Truth:
        """Where in the model's region the answer exists: `True` if everywhere."""
        return self._domain.condition

    @property
    def assumptions(self) -> Any:
        """The region of the model that gave this answer, as a SymPy condition."""
        return describe(self._domain.region)

    @property
    def free_symbols(self) -> set[sympy.Symbol]:
        return {symbol for place in self._places() for symbol in self._at(place).free_symbols}

    def subs(self, *values: Any, **named: Any) -> Self:
        """Give parameters values, all at once and by name: `subs({"p": "1/3"})` or `subs(p="1/3")`.

        A value outside the region is refused, since the answer may be another there; use the model's `subs`.

        >>> sc.models.gamblers_ruin(2, "p").hitting_probability(2).subs(p="1/3").tolist()
        [0, 1/3, 1]
        """
        domain, substitute = self._domain.substituted(values, named)

        def entry(place: Any) -> sympy.Expr:
            value = self._exact(place)
            try:
                return substitute(value)
            except LimitError:
                given = self._domain.region.read_substitution(values, named)
                if self._digits is None or not value.free_symbols <= given.keys():
                    raise
            value = _chosen(value, given)
            with sympy.evaluate(False):  # a power too large to hold still has digits
                return value.xreplace(given)

        return self.refilled(entry, domain, self._digits)

    def evalf(self, digits: int = 15) -> Self:
        """The entries as decimals, in which every digit is right.

        >>> Vector({"a": "1/3", "b": "2/3"}).evalf(3).tolist()
        [0.333, 0.667]
        """
        return self.refilled(self._exact, self._domain.as_written(), read_digits(digits))

    def to_sympy(self) -> sympy.ImmutableMatrix:
        """A SymPy matrix without the labels; a vector becomes a row.

        >>> Vector({"a": "1/3", "b": "2/3"}).to_sympy()
        Matrix([[1/3, 2/3]])
        """
        shape = [1, *map(len, self._axes())][-2:]
        return sympy.ImmutableMatrix(*shape, [self._at(place) for place in self._places()])

    def to_numpy(self, dtype: Any = None) -> Any:
        """An array of floats or, while there are parameters, of SymPy expressions.

        >>> MarkovChain("[0 1; 1/2 1/2]", states="ab").matrix.to_numpy().tolist()
        [[0.0, 1.0], [0.5, 0.5]]
        """
        import numpy

        places = list(self._support() if self._support else self._places())
        entries = list(map(self._at, places))
        symbols = {symbol for x in entries if not x.is_Number for symbol in x.free_symbols}
        if numpy.dtype(dtype := dtype or (object if symbols else float)).kind != "O":
            require_numbers(symbols, "An array of this type")
            entries = entries if numpy.dtype(dtype).kind in "iu" else list(map(_for_a_float, entries))
        array = numpy.full([len(axis) for axis in self._axes()], numpy.array(sympy.S.Zero).astype(dtype))
        array[tuple(numpy.array(places, dtype=int).reshape(-1, array.ndim).T)] = numpy.array(entries, dtype=object)
        return array

    def latex(self) -> str:
        """A labelled array for maths mode, with the common denominator drawn out."""
        return self._latex(whole=True)

    def _latex(self, whole: bool) -> str:
        proviso = "" if self.condition is True else rf" \quad\text{{if }} {as_latex(self.condition)}"
        return fitted(self.grid(whole)) + proviso

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self._latex(whole=False)}$"

    def text(self, whole: bool = True) -> str:
        """The table as it is printed, but in full.

        >>> print(Vector({"a": "1/3", "b": "2/3"}).text())
        1/3 ×
          a  1
          b  2
        """
        return self.grid(whole).text() + ("" if self.condition is True else f"\nif {as_text(self.condition)}")

    def __repr__(self) -> str:
        return self.text(whole=False)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, list):
            return self.tolist() == other
        if not isinstance(other, Labelled):
            return NotImplemented
        return (self._axes(), self.condition) == (other._axes(), other.condition) and self.tolist() == other.tolist()

    def __hash__(self) -> int:
        return hash(self._axes())

    def __getstate__(self) -> dict[str, Any]:
        known = {place: self._exact(place) for place in self._places()}
        return vars(self) | {"_known": known, "_entry": None, "_support": None}

    def _total(self, values: Iterable[sympy.Expr]) -> sympy.Expr:
        total = sympy.Add(*values)
        return total if total.has(sympy.Float) else tidy(self._domain.region, total)

    def _grid(
        self, rows: Sequence[Hashable], columns: Sequence[Hashable] | None, cells: list[list[sympy.Expr]], cut: str
    ) -> Grid:
        flat = [cell for row in cells for cell in row]
        if self._domain.in_field and len(flat) > 1 and any(cell != 0 for cell in flat) and _ENDLESS.isdisjoint(flat):
            scaled, denominator = _drawn_out(self._domain.region, flat)
            return Grid(rows, columns, [[scaled.get(cell, cell) for cell in row] for row in cells], denominator, cut)
        return Grid(rows, columns, cells, cut=cut)


def _for_a_float(value: sympy.Expr) -> Any:
    """SymPy's own float() is slow on a fraction, and gives up on terms that nearly cancel."""
    with suppress(OverflowError):
        if value.is_Rational:
            return value.p / value.q
    return decimal(value, _DIGITS_OF_A_FLOAT)


def _chosen(value: sympy.Expr, given: Mapping[sympy.Symbol, sympy.Expr]) -> sympy.Expr:
    """The formula with only the cases that hold at these values."""
    return value.replace(sympy.Piecewise, lambda *cases: sympy.Piecewise(*((x, c.xreplace(given)) for x, c in cases)))


def _drawn_out(region: Region, cells: list[sympy.Expr]) -> tuple[dict[sympy.Expr, sympy.Expr], sympy.Expr]:
    """Each entry's numerator over the common denominator, unless they share too little for that to be shorter."""
    values = list(set(cells))
    nodes = (node for value in values if not value.is_Rational for node in sympy.preorder_traversal(value))
    if next(islice(nodes, _MOST_NODES_TO_DRAW_OUT, None), None) is None:
        numerators, denominator = common_denominator(region, values)
        scaled = dict(zip(values, numerators))
        length = {value: len(as_text(value)) for value in {*values, *numerators}}
        if sum(length[scaled[cell]] for cell in cells) < sum(length[cell] for cell in cells):
            return scaled, denominator
    return {}, sympy.S.One
