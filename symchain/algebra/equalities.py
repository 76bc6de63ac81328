"""Assumed equations, solved so that each removes one parameter."""

from functools import lru_cache

import sympy

from symchain.algebra.conditions import Condition
from symchain.algebra.fields import RationalFunctions, field_of
from symchain.algebra.functions import Polynomial, coefficients, irreducible_factors, variables
from symchain.errors import ModelError


class EmptyRegion(ModelError):
    """No value of the parameters meets all the conditions."""


class Unsolved(ModelError):
    """An equation gives none of its parameters in terms of the others."""


def linear_parameters(
    field: RationalFunctions, polynomial: Polynomial
) -> list[tuple[sympy.Symbol, Polynomial, Polynomial]]:
    """Each (x, a, b) with polynomial = a + b*x and no x in a or b. Constant b comes first, then the last name."""
    used = {index: field.generators[index].expression for index in variables(polynomial)}
    hidden = {symbol for atom in used.values() if not atom.is_Symbol for symbol in atom.free_symbols}
    found = []
    for index, symbol in reversed(used.items()):
        if symbol.is_Symbol and symbol not in hidden and polynomial.degrees()[index] == 1:
            constant, slope = coefficients(polynomial, index)
            found.append((symbol, constant, slope))
    return sorted(found, key=lambda choice: not choice[2].is_constant())


def alternatives(equation: Condition) -> list[sympy.Expr]:
    """The factors of which any one may be zero. Beside others, a lone parameter is cancelled, as in p*q = p."""
    field = field_of([equation.difference])
    if not isinstance(field, RationalFunctions):
        return []
    factors = list(map(field.polynomial, irreducible_factors(field.element(equation.difference).numerator)))
    return [factor for factor in factors if factor.is_Add and not factor.is_number] or [
        factor for factor in factors if factor.is_Symbol
    ]


@lru_cache(maxsize=1024)
def solve_equalities(equations: tuple[Condition, ...]) -> tuple[dict[sympy.Symbol, sympy.Expr], list[Condition]]:
    """The parameters that the equations fix, and the conditions under which their formulas make sense."""
    solved: dict[sympy.Symbol, sympy.Expr] = {}
    provisos: list[Condition] = []
    for equation in equations:
        difference = equation.difference.xreplace(solved)
        if not difference.free_symbols:
            provisos.append(Condition(difference, "=="))  # true or false, as the sign oracle will tell
            continue
        field = field_of([difference])
        assert isinstance(field, RationalFunctions)
        try:
            element = field.reduced(field.element(difference))
        except ZeroDivisionError:
            raise EmptyRegion(f"{equation.to_sympy()} divides by zero.") from None
        provisos.append(Condition(field.polynomial(element.denominator), "!="))
        if not any(field.generators[index].expression.free_symbols for index in variables(element.numerator)):
            provisos.append(Condition(field.polynomial(element.numerator), "=="))
            continue
        choices = linear_parameters(field, element.numerator)
        if not choices:
            raise Unsolved(
                f"Cannot use the assumption {equation.left} = {equation.right}, which is not linear in any parameter. "
                "Solve it for one of them, as in 'q = sqrt(1 - p^2)'."
            )
        symbol, constant, slope = next((choice for choice in choices if choice[0] == equation.left), choices[0])
        value = field.expression(field.fraction(-constant, slope))
        provisos.append(Condition(field.polynomial(slope), "!="))
        solved = {other: known.xreplace({symbol: value}) for other, known in solved.items()} | {symbol: value}
    return solved, provisos
