"""Whatever a user gives for a number, as a SymPy expression with exact coefficients."""

from collections.abc import Iterable, Mapping
from typing import Any

import sympy

from symchain import limits
from symchain.algebra import numbers
from symchain.errors import ModelError
from symchain.syntax import Scope


def exact(expression: sympy.Basic) -> sympy.Basic:
    """The expression with each float replaced by the fraction that it stands for."""
    floats = expression.atoms(sympy.Float)
    return expression.xreplace({x: numbers.to_sympy(numbers.rational(x)) for x in floats}) if floats else expression


def is_undefined(value: sympy.Expr) -> bool:
    """Whether the value is infinite or has no meaning. The ends of a sum may be infinite."""
    if value.is_Atom:
        return value in (sympy.nan, sympy.zoo, sympy.oo, -sympy.oo)
    return is_undefined(value.function) if hasattr(value, "limits") else any(map(is_undefined, value.args))


def put_in(expression: Any, values: Mapping[Any, Any]) -> Any:
    """The expression at these values. It is `nan` if they make it compare what is undefined, as Min(1, 1/0) does."""
    try:
        return expression.xreplace(values)
    except (TypeError, ValueError):
        return sympy.nan


def read_value(value: Any, scope: Scope, infinite: bool = False) -> sympy.Expr:
    """A real value, finite unless `infinite` allows otherwise."""
    if infinite and isinstance(value, float) and abs(value) == float("inf"):
        return sympy.oo if value > 0 else -sympy.oo
    if (number := numbers.rational(value)) is not None:
        return numbers.to_sympy(number)
    expression = exact(scope.value(value))
    if infinite and expression in (sympy.oo, -sympy.oo):
        return expression
    if not isinstance(expression, sympy.Expr) or expression.is_Matrix:
        raise ModelError(f"{value} is not a single value. Give a number or a formula.")
    if expression.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo, sympy.I):
        raise ModelError(f"{value} is not a finite real number. Put one in its place.")
    if any(
        power.base.is_Rational and power.base < 0 and power.exp.is_Rational for power in expression.atoms(sympy.Pow)
    ):
        raise ModelError(f"{value} takes a root of a negative number. Put a real number in its place.")
    return expression


def read_count(value: Any, what: str) -> int:
    (count,) = read_values([value])
    if not count.is_Integer or count < 0 or isinstance(value, bool):
        raise ModelError(f"{what} must be a whole number, 0 or more, but it is {value}.")
    return int(count)


def read_digits(value: Any) -> int:
    if not (digits := read_count(value, "digits")):
        raise ModelError("digits must be at least 1.")
    limits.check("precision_bits", 4 * digits + 100, f"The precision in bits for {digits:,} digits")
    return digits


def read_values(
    values: Iterable[Any], declared: Iterable[sympy.Symbol] = (), infinite: bool = False
) -> list[sympy.Expr]:
    """Several values in which a name means one symbol, and the `declared` one if there is such."""
    values = list(values)
    scope = Scope(values, declared)
    return [read_value(value, scope, infinite) for value in values]
