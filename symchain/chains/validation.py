"""From a table as given to the kernel of a valid chain, or an error that names the cell and the mend."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, NoReturn

import sympy

from symchain.algebra import numbers
from symchain.algebra.conditions import read_conditions
from symchain.algebra.fields import Element
from symchain.algebra.linear import transpose
from symchain.algebra.regions import Region
from symchain.algebra.signs import Sign
from symchain.algebra.textbook import textbook
from symchain.chains.cells import Cells, Formula
from symchain.chains.kernel import Kernel, Law
from symchain.errors import ModelError
from symchain.formats.table import Table
from symchain.modelling.inference import Edge, assumed_region, positive_region
from symchain.render.labels import quoted
from symchain.render.printers import as_ascii, as_text

_EPSILON = 2**-53


class OtherClock(ModelError):
    """The matrix is that of the other kind of chain."""


class Validated(NamedTuple):
    kernel: Kernel
    table: Table
    """The table once parsed, from which `subs` builds anew."""
    edges: list[Edge]


def validate(table: Table, discrete: bool) -> Validated:
    labels = table.states.labels
    cells = Cells(table.rows, lambda i, j: f"the entry from {quoted(labels[i])} to {quoted(labels[j])}")
    scope = cells.parse(table.assume, table.parameters)
    conditions = read_conditions(table.assume, scope)
    assumed = assumed_region(conditions)
    region, rows, formulas = cells.elements(assumed)
    checker = _Rows(table, region, rows, discrete)
    checker.refuse_negative_numbers(cells)
    totals = checker.settle()
    if not discrete:  # the diagonal is no rate, though the same formula may be one elsewhere
        rates = {
            cell for i, row in enumerate(cells.rows) for j, cell in row.items() if i != j and type(cell) is Formula
        }
        formulas = {formula: value for formula, value in formulas.items() if formula in rates}
    region, edges = positive_region(region, formulas, lambda f: f"T{cells.where(*f.place)[1:]}", assumed)
    if region.field is not checker.region.field:  # weak bounds met in an equation, which must come first
        return validate(
            replace(table, assume=[*conditions, *(c for c in region.conditions if c.relation == "==")]), discrete
        )
    kernel = Kernel(table.states, region, checker.moves, discrete, totals)
    parsed = cells.values() if cells.formulas else cells.rows
    for i in checker.repaired:
        parsed[i] = {j: x if type(x) is numbers.Rational else kernel.value(x) for j, x in kernel.row(i).items()}
    rewards = {name: _read_reward(table, name) for name in table.rewards}
    table = replace(table, rows=parsed, assume=conditions, parameters=region.symbols, rewards=rewards)
    return Validated(kernel, table, edges)


def _read_reward(table: Table, name: str) -> dict[int, sympy.Expr]:
    cells = Cells([table.rewards[name]], lambda _, i: f"the reward {name} at {quoted(table.states.labels[i])}")
    cells.parse((), table.parameters)
    return {i: numbers.to_sympy(x) if isinstance(x, numbers.Rational) else x for i, x in cells.values()[0].items()}


def rounded_law(given: Mapping[int, Any], law: Law, total: Element, region: Region) -> Law | None:
    """A law that misses 1 only because it was given in floats, made exact; None if it misses by more.

    One entry takes up the error, so that those typed as short decimals keep their values.
    """
    miss = region.field.expression(total - 1)
    if not law or not miss.is_Rational or abs(miss) > 0.01:
        return None
    miss = float(miss)
    errors = {j: numbers.rounding_error(numbers.as_cell(value)) for j, value in given.items()}
    error = max(*errors.values(), _EPSILON * any(isinstance(value, float) for value in given.values()))
    if abs(miss) > error * (2 + len(law) ** 0.5):
        return None
    typed: dict[int, Any] = {j: numbers.rational(str(value)) for j, value in given.items()}
    if all(value is not None and value >= 0 for value in typed.values()) and sum(typed.values()) == 1:
        return {j: region.element(value) for j, value in typed.items() if value}
    sizes = {j: numbers.rational(numbers.as_cell(given[j])) for j in law}
    kept: dict[int, Any] = {
        j: size for j, size in sizes.items() if size is not None and not _is_residue(size, len(law))
    }
    if not kept:
        return None
    law = {j: value for j, value in law.items() if j in kept or sizes[j] is None}
    loose = [j for j, size in kept.items() if errors[j] and size.q > 10**6 and float(size) > 1e6 * abs(miss)]
    chosen = max(loose or kept, key=kept.__getitem__)
    return law | {chosen: law[chosen] + 1 - region.field.sum(law.values())}


def _is_residue(size: numbers.Rational, entries: int) -> bool:
    """Whether this is what floats leave of 1 - 0.7 - 0.3: a few units in the last place of numbers near 1."""
    return abs(float(size)) < 8 * _EPSILON and (size < 0 or (entries > 2 and (float(size) * 2**58).is_integer()))


class _Rows:
    def __init__(self, table: Table, region: Region, rows: list[Law], discrete: bool) -> None:
        self.table, self.region, self.rows, self.discrete = table, region, rows, discrete
        self.target = region.field.one if discrete else region.field.zero
        self.moves: list[Law] = []
        self.repaired: list[int] = []

    def _state(self, i: int) -> str:
        return quoted(self.table.states.labels[i])

    def _shown(self, element: Element) -> str:
        value = textbook(self.region, element)
        if value.is_Rational and 4 < value.q < 10**25 and 10**25 % value.q == 0:
            return str(sympy.Float(value, 30)).rstrip("0")
        return f"{as_text(value):.200}"

    def _sums_to(self, rows: Sequence[Law], target: Element) -> bool:
        return all(self.region.is_zero(self.region.field.sum(row.values()) - target) for row in rows)

    def refuse_negative_numbers(self, cells: Cells) -> None:
        if all(number.p > 0 for number in cells.numbers):
            return
        for i, row in enumerate(cells.rows):
            for j, cell in row.items():
                if type(cell) is not Formula and cell.p < 0 and (self.discrete or i != j):
                    if self.discrete and _is_residue(cell, 0) and self._rounded(i) is not None:
                        continue  # dropped with the rest of the row's rounding
                    self._refuse_other_kind()
                    raise ModelError(
                        f"T{cells.where(i, j)[1:]} is {self._shown(self.rows[i][j])}. "
                        f"A {'probability' if self.discrete else 'rate'} cannot be negative: correct that entry."
                    )

    def _rounded(self, i: int) -> Law | None:
        total = self.region.field.sum(self.rows[i].values())
        return None if total == 1 else rounded_law(self.table.rows[i], self.rows[i], total, self.region)

    def settle(self) -> list[Element]:
        """Check or rescale each row, and fill `moves`. Gives the totals off the diagonal."""
        field, target = self.region.field, self.target
        self.moves, totals = list(self.rows), [target] * len(self.rows)
        known: dict[tuple[int, ...], Element] = {}
        for i, row in enumerate(self.rows):
            key = (*map(id, row.values()),) if len(row) < 30 else (id(row),)
            if (total := known.get(key)) is None:
                total = field.sum(row.values())
                known[key] = total = target if self.region.is_zero(total - target) else total
            if total is not target:
                self.moves[i] = row = self._mended(i, row, total)
            if i in row:
                self.moves[i] = row = row.copy()
                totals[i] = target - row.pop(i)
        if not field.is_in_symbols:
            return [field.sum(row.values()) for row in self.moves]  # the solver needs sums that hold without relations
        return totals

    def _mended(self, i: int, row: Law, total: Element) -> Law:
        given = self.table.rows[i]
        if not self.discrete:
            error = max((numbers.rounding_error(numbers.as_cell(value)) for value in given.values()), default=0)
            miss = self.region.field.expression(total / row[i]) if error and i in row else sympy.oo
            if i not in given or self.table.normalize or (miss.is_Rational and abs(miss) < error * (2 + len(row))):
                self.repaired += [i] * (i in given)
                return row | {i: row.get(i, self.target) - total}
        elif (law := self._rounded(i)) is not None:
            self.repaired.append(i)
            return law
        elif self.table.normalize and not self.region.is_zero(total):
            return {j: weight / total for j, weight in row.items()}
        self._refuse_row(i, total)

    def _refuse_other_kind(self) -> None:
        field = self.region.field
        if self._sums_to(self.rows, field.one - self.target) and any(self.rows):
            name = "a generator: use ContinuousChain" if self.discrete else "a transition matrix: use MarkovChain"
            raise OtherClock(f"Every row sums to {int(not self.discrete)}, so this looks like {name}.")

    def _refuse_row(self, i: int, total: Element) -> NoReturn:
        self._refuse_other_kind()
        found = f"The row of state {self._state(i)} sums to {self._shown(total)}, not {int(self.discrete)}"
        if not self.table.normalize and self._sums_to(transpose(self.rows, len(self.rows)), self.target):
            raise ModelError(f"{found}, but every column does. If each column is a state's moves, pass by_column=True.")
        if not self.rows[i]:
            raise ModelError(f"The state {self._state(i)} has no way out. If it is absorbing, give it 1 to itself.")
        if self.region.sign(total - self.target) == Sign.ANY:
            equation = f"{as_ascii(textbook(self.region, total))} = {int(self.discrete)}"
            raise ModelError(f'{found}. Correct an entry or, if that always holds, pass assume="{equation}".')
        if not self.discrete:
            diagonal = self._shown(self.rows[i].get(i, self.target) - total)
            raise ModelError(f"{found}. With these rates its diagonal entry must be {diagonal}.")
        raise ModelError(f"{found}. Correct an entry or, for counts and rounded decimals, pass normalize=True.")
