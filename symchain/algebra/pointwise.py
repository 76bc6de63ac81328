"""A formula as a function of real balls, or of power series of them."""

import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import sympy

from symchain.algebra import balls
from symchain.errors import NoClosedFormError

Function = Callable[[Sequence[Any]], Any]
_METHODS = {f: f.__name__.lower() for f in (sympy.exp, sympy.log, sympy.LambertW, sympy.atan, sympy.asin, sympy.gamma)}


def compiled(value: sympy.Expr, variables: Sequence[sympy.Symbol]) -> Function:
    """Its constants are worked out at once, at the working precision."""
    if value in variables:
        return operator.itemgetter(variables.index(value))
    if not value.free_symbols:
        constant = balls.ball(value).real
        return lambda _: constant
    if isinstance(value, sympy.sinh | sympy.cosh):
        return compiled(value.rewrite(sympy.exp), variables)
    if isinstance(value, sympy.factorial | sympy.binomial | sympy.RisingFactorial):
        return compiled(_in_gammas(value), variables)
    if not (value.is_Add or value.is_Mul or value.is_Pow or (value.func in _METHODS and len(value.args) == 1)):
        raise NoClosedFormError(
            f"Cannot compute with {type(value).__name__} here. Write the formula with powers and exp."
        )
    parts = [compiled(part, variables) for part in value.args]
    if value.is_Pow and value.exp.is_Integer:
        exponent = int(value.exp)
        return lambda point: power(parts[0](point), exponent)
    if value.is_Pow:
        return lambda point: (parts[0](point).log() * parts[1](point)).exp()
    if value.func in _METHODS:
        return lambda point: getattr(parts[0](point), _METHODS[value.func])()
    join = operator.add if value.is_Add else operator.mul
    return lambda point: reduce(join, (part(point) for part in parts))


def _in_gammas(call: sympy.Expr) -> sympy.Expr:
    a, b = call.args[0], call.args[-1]
    if isinstance(call, sympy.binomial):
        return sympy.gamma(a + 1) / sympy.gamma(b + 1) / sympy.gamma(a - b + 1)
    return sympy.gamma(a + 1) if isinstance(call, sympy.factorial) else sympy.gamma(a + b) / sympy.gamma(a)


def power(base: Any, exponent: int) -> Any:
    """By squaring, since FLINT's own power of a series or a ball that may be zero is undefined."""
    if exponent < 0:
        return 1 / power(base, -exponent)
    if exponent == 1:
        return base
    half = power(base, exponent // 2)
    return half * half * base if exponent % 2 else half * half
