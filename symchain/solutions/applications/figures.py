"""Numbers as the problem gave them: decimals for a model in decimals, and rounded where they grow too long to read."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import islice
from typing import Any

import sympy

from symchain.algebra.decimals import decimal
from symchain.applications.reports import is_long
from symchain.render.formulas import equation, formula
from symchain.render.names import Name, name
from symchain.results import Vector
from symchain.results.labelled import MOST_COLUMNS_SHOWN, MOST_ROWS_SHOWN
from symchain.solutions.derivation import Work

_MOST_PLACES = 8
_MOST_BITS = 13
_MOST_BITS_AMONG_DECIMALS = 7
_MOST_OPERATIONS = 14


def _terminates(value: sympy.Expr) -> bool:
    return bool(value.is_Rational and 10**_MOST_PLACES % value.q == 0 and abs(value) < 10**12)


def _itself(value: sympy.Expr) -> sympy.Expr:
    return value


class Figures:
    def __init__(self, given: Iterable[sympy.Expr]) -> None:
        numbers = [value for value in given if value.is_Rational]
        self._in_decimals = all(map(_terminates, numbers)) and any(value.q % 10 == 0 for value in numbers)

    def _is_decimal(self, value: sympy.Expr) -> bool:
        return self._in_decimals and _terminates(value) and value.q > 1

    def is_short(self, value: sympy.Expr) -> bool:
        if not value.is_Rational:
            return bool(not value.is_Float and sympy.count_ops(value) <= _MOST_OPERATIONS)
        return self._is_decimal(value) or not is_long(
            value, _MOST_BITS_AMONG_DECIMALS if self._in_decimals else _MOST_BITS
        )

    def exact(self, value: sympy.Expr) -> Any:
        if not self._is_decimal(value):
            return value
        return formula(f"{Decimal(f'{value * 10**_MOST_PLACES}e-{_MOST_PLACES}'):f}".rstrip("0"), _itself, value)

    def cell(self, value: sympy.Expr) -> Any:
        """For a table, where it may be rounded."""
        return self.exact(value) if self.is_short(value) or not value.is_number else decimal(value, 4)

    def ending(self, value: sympy.Expr) -> list[Any]:
        """The last sides of an equation."""
        if value.is_number and value.is_finite and not self.is_short(value):
            return ["≈", decimal(value, 4)]
        return [self.exact(value)]

    def put(self, work: Work, quantity: Name, value: sympy.Expr) -> Any:
        """A known quantity inside a calculation: its value or, if that is long, its name."""
        work.let(quantity, value)
        return self.exact(value) if self.is_short(value) else quantity

    def caption(self, values: Iterable[sympy.Expr]) -> str:
        """What a sentence must add if it leads to a table of these."""
        return " (rounded)" * any(value.is_number and not self.is_short(value) for value in values)


def conclude_table(work: Work, quantity: Any, table: Any, lead: Any = "Hence") -> None:
    """End with a `Vector` or `Matrix`, in decimals if its fractions would fill the page."""
    rows = list(islice(table, MOST_ROWS_SHOWN))
    if not any(map(is_long, rows if isinstance(table, Vector) else islice(rows[-1], MOST_COLUMNS_SHOWN))):
        work.conclude(quantity, result=table, lead=lead)
        return
    work.values.setdefault(quantity, table)
    work.say(*[lead] if isinstance(lead, str) else lead)
    work.answer(equation(quantity, "≈", table.evalf(work.digits or 4)))


def known(work: Work, value: Any, template: str, *indices: Any) -> Name:
    """A name, with its value recorded."""
    return work.let(name(template, *indices), value)


def _largest(*values: sympy.Expr) -> sympy.Expr:
    return sympy.Max(*values)


def maximum(parts: Sequence[Any]) -> Any:
    """Of up to ten parts, in this order."""
    template = r"\max(" + r",\ ".join(f"#{k}" for k in range(len(parts))) + ")"
    return formula(template, _largest, *parts) if len(parts) > 1 else parts[0]


def stated(work: Work, letter: str, value: sympy.Expr, figures: Figures) -> Any:
    """Such as "γ = 0.9", unless the problem itself calls the quantity by that letter."""
    quantity = known(work, value, letter if len(letter) == 1 else f"\\{letter}")
    return quantity if str(value) == letter else equation(quantity, figures.exact(value))


def cause(refusal: Exception) -> str:
    """An error's message without its last sentence, the way out, which is for a programmer."""
    return str(refusal).rpartition(". ")[0] + "."
