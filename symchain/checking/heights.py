"""Whether an algebraic number is zero, from a ball round it.

One of degree d and logarithmic height h that is not zero has a size of at least exp(-dh), by Liouville's inequality.
Both are easily bounded from the way that the number is written.
"""

import math

import sympy

from symchain.algebra import balls
from symchain.algebra.roots import Root
from symchain.checking.points import estimate

_MOST_BITS = 60_000


class _NotAlgebraic(Exception):
    pass


def _height(number: sympy.Expr, degrees: dict[sympy.Expr, int]) -> float:
    """A bound in bits. `degrees` gains what each new irrational part can multiply the degree by."""
    if number.is_Rational:
        return math.log2(max(abs(number.p), number.q))
    if number.is_Add or number.is_Mul:
        return sum(_height(part, degrees) for part in number.args) + number.is_Add * math.log2(len(number.args))
    if number.is_Pow and number.exp.is_Rational:
        degrees[sympy.Tuple(number.base, number.exp.q)] = number.exp.q
        return abs(float(number.exp)) * _height(number.base, degrees)
    if isinstance(number, Root | sympy.CRootOf):
        coefficients = number.args[0] if isinstance(number, Root) else number.poly.all_coeffs()
        if all(c.is_Rational for c in coefficients):
            degrees[number] = len(coefficients) - 1
            return math.log2(int(sum(map(abs, coefficients)) * math.lcm(*(c.q for c in coefficients))))
    if number is sympy.I:
        degrees[number] = 2
        return 0
    if isinstance(number, sympy.exp | sympy.cos | sympy.sin):
        turn = number.args[0] / sympy.pi / (sympy.I if isinstance(number, sympy.exp) else 1)
        if turn.is_Rational:  # all these lie in one field of roots of unity
            degrees[sympy.pi] = math.lcm(degrees.get(sympy.pi, 4), 2 * turn.q)
            return 2
    raise _NotAlgebraic


def is_algebraic(number: sympy.Expr) -> bool:
    try:
        return _height(number, {}) >= 0
    except _NotAlgebraic:
        return False


def is_proved_zero(number: sympy.Expr) -> bool:
    """For a number of which `is_algebraic` holds."""
    if number.is_Rational:
        return number == 0
    degrees: dict[sympy.Expr, int] = {}
    height = _height(number, degrees)
    needed = math.ceil(math.prod(degrees.values()) * height) + 8
    for bits in (64, 2 * needed + 64) if needed < _MOST_BITS else ():
        with balls.precision(bits):
            if (ball := estimate(number)) is not None:
                if 0 not in ball:
                    return False
                if abs(ball) * 2**needed < 1:
                    return True
    return False
