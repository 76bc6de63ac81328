"""Reading the cells of a table, or the values of an argument, into one field."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import chain
from typing import Any

import sympy

from symchain.algebra import numbers
from symchain.algebra.fields import RATIONALS, Element
from symchain.algebra.regions import Region
from symchain.algebra.values import read_value
from symchain.errors import ModelError, SymchainError
from symchain.syntax import Scope

_PLAIN = frozenset((str, int, float))
Rows = Sequence[Mapping[int, Any]]


def _first_place(rows: Rows, given: Any) -> tuple[int, int]:
    return next((i, j) for i, row in enumerate(rows) for j, value in row.items() if value is given)


class Formula:
    """A cell that is not a plain number. Equal cells share one, so each is parsed once."""

    __slots__ = ("_rows", "given", "value")

    def __init__(self, given: Any, rows: Rows) -> None:
        self.given = given
        self._rows = rows
        self.value: sympy.Expr = None

    @property
    def place(self) -> tuple[int, int]:
        return _first_place(self._rows, self.given)


class _Known(dict[Any, Any]):
    """The cell for each distinct value, which is None for a zero."""

    def __init__(self, read: Callable[[Any], Any]) -> None:
        self._read = read

    def __missing__(self, key: Any) -> Any:
        self[key] = cell = self._read(key)
        return cell


class Cells:
    """Sparse rows of given values, in which equal cells are one object. `where(i, j)` names a cell in a message."""

    def __init__(self, rows: Iterable[Mapping[int, Any]], where: Callable[[int, int], str]) -> None:
        self.where = where
        rows = list(rows)
        self._given: Rows = rows
        self._formulas: dict[Any, Formula] = {}
        plain, ratios = _Known(self._cell), _Known(lambda ratio: numbers.Rational(*ratio) or None)
        others: dict[int, Any] = {}
        self.rows: list[dict[int, Any]]
        if _PLAIN.issuperset(map(type, chain.from_iterable(row.values() for row in rows))):
            self.rows = [{j: cell for j, x in row.items() if (cell := plain[x]) is not None} for row in rows]
        else:

            def other(x: Any) -> Any:
                return (
                    plain[x]
                    if type(x) in _PLAIN
                    else others[id(x)]
                    if id(x) in others
                    else others.setdefault(id(x), self._cell(x))
                )

            ratio = Fraction.as_integer_ratio  # hashing a Fraction itself takes longer than converting it
            self._given = rows = list(map(dict, rows))  # keeps each id in use
            self.rows = [
                {
                    j: cell
                    for j, x in row.items()
                    if (cell := ratios[ratio(x)] if type(x) is Fraction else other(x)) is not None
                }
                for row in rows
            ]
        self.formulas = list(self._formulas.values())
        self.numbers = [x for known in (plain, ratios, others) for x in known.values() if type(x) is numbers.Rational]
        """The distinct cells that are not formulas."""

    def _cell(self, given: Any) -> numbers.Rational | Formula | None:
        try:
            number = numbers.rational(numbers.as_cell(given) if type(given) is str else given)
        except SymchainError as error:
            raise self._located(error, _first_place(self._given, given)) from None
        if number is None:
            return self._formulas.setdefault(given, Formula(given, self._given))
        return number or None

    def _located(self, error: SymchainError, place: tuple[int, int]) -> SymchainError:
        where = self.where(*place)
        return type(error)(f"{where[0].upper()}{where[1:]}: {error}")

    def parse(self, context: Sequence[Any], declared: Iterable[sympy.Symbol]) -> Scope:
        """Give each formula its value, with names as they stand in all the cells and in `context`."""
        scope = Scope([*(formula.given for formula in self.formulas), *context], declared)
        for formula in self.formulas:
            try:
                formula.value = read_value(formula.given, scope)
            except SymchainError as error:
                raise self._located(error, formula.place) from None
        return scope

    def values(self) -> list[dict[int, Any]]:
        """The rows as fractions and SymPy expressions."""
        return [{j: cell.value if type(cell) is Formula else cell for j, cell in row.items()} for row in self.rows]

    def elements(self, region: Region) -> tuple[Region, list[dict[int, Element]], dict[Formula, sympy.Expr]]:
        """The region widened to hold the cells, the rows in its field, and the formulas that are not zero there."""
        values = {formula: region.resolved(formula.value) for formula in self.formulas}
        region = region.including([*values.values(), *(s for f in self.formulas for s in f.value.free_symbols)])
        if region.field is RATIONALS and not values:
            return region, self.rows, {}
        known: dict[int, Element] = {}
        for formula, value in list(values.items()):
            try:
                if region.applied(value).has(sympy.zoo, sympy.nan, sympy.I):
                    raise ZeroDivisionError
                known[id(formula)] = region.element(value)
                if region.is_zero(known[id(formula)]):
                    known[id(formula)] = region.field.zero
                    del values[formula]
            except ZeroDivisionError:
                fault = ModelError(f"{formula.given} divides by zero, or is not real. Put a value in its place.")
                raise self._located(fault, formula.place) from None
            except SymchainError as error:
                raise self._located(error, formula.place) from None

        known |= {id(number): region.field.element(number) for number in self.numbers}
        nonzero = {key: element for key, element in known.items() if element}.get
        rows = [{j: x for j, cell in row.items() if (x := nonzero(id(cell))) is not None} for row in self.rows]
        return region, rows, values
