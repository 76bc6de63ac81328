"""Reading the cells of a table, or the values of an argument, into one field."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import sympy

from symchain.algebra import numbers
from symchain.algebra.fields import RATIONALS, Element
from symchain.algebra.regions import Region
from symchain.algebra.values import read_value
from symchain.errors import ModelError, SymchainError
from symchain.syntax import Scope


class Formula:
    """A cell that is not a plain number. Equal cells share one, so each is parsed once."""

    __slots__ = ("given", "place", "value")

    def __init__(self, given: Any, place: tuple[int, int]) -> None:
        self.given = given
        self.place = place
        self.value: sympy.Expr = None


class Cells:
    """Sparse rows of given values. `where(i, j)` names a cell in a message."""

    def __init__(self, rows: Iterable[Mapping[int, Any]], where: Callable[[int, int], str]) -> None:
        self.where = where
        self.formulas: list[Formula] = []
        self._seen: dict[Any, numbers.Rational | Formula] = {}
        self.rows = [self._read(i, row) for i, row in enumerate(rows)]

    def _read(self, i: int, row: Mapping[int, Any]) -> dict[int, Any]:
        result, seen = {}, self._seen
        for j, given in row.items():
            shared = type(given) in (str, int, float)  # hashing a Fraction takes longer than converting it
            cell = seen.get(given) if shared else None
            if cell is None:
                try:
                    cell = numbers.rational(numbers.as_cell(given) if shared else given)
                except SymchainError as error:
                    raise self._located(error, (i, j)) from None
                if cell is None:
                    cell = seen.get(given) or self._formula(given, (i, j))
                if shared:
                    seen[given] = cell
            if cell:
                result[j] = cell
        return result

    def _formula(self, given: Any, place: tuple[int, int]) -> Formula:
        self._seen[given] = formula = Formula(given, place)
        self.formulas.append(formula)
        return formula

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

        def element(cell: Any) -> Element:
            if id(cell) not in known:
                known[id(cell)] = region.field.element(cell)
            return known[id(cell)]

        return region, [{j: x for j, cell in row.items() if (x := element(cell))} for row in self.rows], values
