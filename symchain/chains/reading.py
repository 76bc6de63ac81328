"""Several tables of given values, read together on one region: laws, weights, and numbers of any sign."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import sympy

from symchain.algebra.conditions import as_list, read_conditions
from symchain.algebra.equalities import EmptyRegion
from symchain.algebra.regions import Region
from symchain.algebra.signs import Sign
from symchain.algebra.textbook import textbook
from symchain.chains.cells import Cells, Formula
from symchain.chains.kernel import Kernel, Law
from symchain.chains.validation import rounded_law
from symchain.errors import ModelError
from symchain.modelling.inference import Edge, assumed_region, positive_region
from symchain.render.printers import as_ascii, as_text
from symchain.syntax import name_key


class Row(NamedTuple):
    kind: Literal["law", "weights", "share", "free"]
    """A law sums to 1, weights are not negative, and a share lies between 0 and 1."""
    cells: Mapping[int, Any]
    where: Callable[[int], str]
    """Names a cell in a message."""
    name: str = ""
    """Names a law, in the plural: "the emissions of 'rain'"."""


def single(kind: Literal["share", "free"], value: Any, name: str) -> Row:
    return Row(kind, {0: value}, lambda _: name)


def _sentence(text: str) -> str:
    return text[0].upper() + text[1:]


class Reading:
    """As in a chain, each probability or weight that is not identically zero is assumed to be positive."""

    def __init__(self, rows: Sequence[Row], assume: Any = None, base: Region | None = None) -> None:
        self._given = rows
        self._cells = cells = Cells((row.cells for row in rows), lambda i, j: rows[i].where(j))
        base = base or Region()
        assume = as_list(assume)
        self.assumed = read_conditions(assume, cells.parse(assume, base.symbols))
        self.edges: list[Edge] = []
        self._settle(joined(base, assumed_region(self.assumed)))

    def _settle(self, assumed: Region) -> None:
        region, self.rows, formulas = self._cells.elements(assumed)
        self.region, self._values = region, self._cells.values()
        positive: dict[tuple[int, int, bool], sympy.Expr] = {}
        seen: set[Formula] = set()
        for i, row in enumerate(self._given):
            if row.kind == "free":
                continue
            if row.kind == "law":
                self._require_sum(i)
            for j, element in self.rows[i].items():
                cell = self._cells.rows[i][j]
                if type(cell) is not Formula:
                    self._require_range(i, j, cell)
                    continue
                if cell not in seen and region.sign(element) != Sign.POSITIVE:
                    positive[i, j, False] = formulas[cell]
                seen.add(cell)
                if row.kind == "share" and not region.is_zero(1 - element):
                    positive[i, j, True] = 1 - formulas[cell]

        def where(key: tuple[int, int, bool]) -> str:
            return _sentence("1 minus " * key[2] + self._cells.where(*key[:2]))

        self.region, self.edges = positive_region(region, positive, where, assumed)
        if self.region.field is not region.field:  # weak bounds met in an equation, which must come first
            self._settle(assumed.narrowed(c for c in self.region.conditions if c.relation == "=="))

    def _require_range(self, i: int, j: int, number: Any) -> None:
        kind = self._given[i].kind
        if number < 0 or (kind == "share" and number > 1):
            rule = "It must lie between 0 and 1" if kind == "share" else "It cannot be negative"
            raise ModelError(f"{_sentence(self._cells.where(i, j))} is {self._given[i].cells[j]}. {rule}.")

    def _require_sum(self, i: int) -> None:
        region, row = self.region, self._given[i]
        total = region.field.sum(self.rows[i].values())
        if region.is_zero(total - 1):
            return
        if (mended := rounded_law(row.cells, self.rows[i], total, region)) is not None:
            self.rows = [*self.rows] if self.rows is self._cells.rows else self.rows
            self.rows[i] = mended
            self._values[i] = {j: textbook(region, x) for j, x in mended.items()}
            return
        shown = textbook(region, total)
        possible = region.sign(total - 1) == Sign.ANY
        mend = f' or, if that always holds, pass assume="{as_ascii(shown)} = 1"' if possible else ""
        raise ModelError(f"{_sentence(row.name)} sum to {as_text(shown):.200}, not 1. Correct one{mend}.")

    def values(self, i: int) -> dict[int, Any]:
        """A row once parsed, zeros included, from which `subs` builds anew."""
        return {j: self._values[i].get(j, 0) for j in self._given[i].cells}

    def value(self, i: int) -> Any:
        return self.values(i)[0]

    def element(self, i: int) -> Any:
        return self.rows[i].get(0, self.region.field.zero)


def joined(first: Region, second: Region) -> Region:
    """Where the conditions of both hold. A name is the same parameter in both."""
    if not second.symbols or second is first:
        return first
    if not first.symbols and not first.field.generators:
        return second
    known = {name_key(symbol.name): symbol for symbol in first.symbols}
    for symbol in second.symbols:
        if known.get(name_key(symbol.name), symbol) != symbol:
            raise ModelError(f"There are two different symbols called {symbol}. Use one and the same in both models.")
    try:
        return first.including(second.symbols).narrowed(second.conditions)
    except EmptyRegion:
        raise ModelError("The assumptions contradict those that make the chain valid. Correct or drop one.") from None


def holding(region: Region, kernels: Iterable[Kernel]) -> Region:
    """The region with a field that holds the entries of these chains too."""
    return region.including(g.expression for kernel in kernels for g in kernel.field.generators)


def carried(kernel: Kernel, region: Region) -> Kernel:
    """The chain on a part of its region, where further equations may hold. The field must hold its entries."""
    if region.solved == kernel.region.solved:
        return kernel.over(region)
    moves, totals = kernel.converted(lambda element: region.element(kernel.field.expression(element)))
    moves = [{j: weight for j, weight in row.items() if not region.is_zero(weight)} for row in moves]
    return Kernel(kernel.states, region, moves, kernel.discrete, totals)


def surviving(edges: Iterable[Edge], region: Region) -> list[Edge]:
    """The edges that still touch the region, without being all of it."""
    kept = (edge for edge in dict.fromkeys(edges) if region.where(*edge) is not None)
    return [edge for edge in kept if not all(map(region.decides, edge))]


def embedded(region: Region, law: Law, source: Region) -> Law:
    return {i: region.field.embed(value, source.field) for i, value in law.items()}
