"""Exponentials, logarithms and roots of real values, taken apart further than SymPy dares."""

from collections import defaultdict

import sympy

from symchain.algebra.cases import Case
from symchain.algebra.forms import neat
from symchain.algebra.terms import at, varies


def exponential_terms(value: sympy.Expr, x: sympy.Symbol) -> dict[tuple[sympy.Expr, sympy.Expr], sympy.Expr] | None:
    """The value as a sum of terms c·x**n·b**x, in a mapping from (n, b) to c; None if it is no such sum."""
    if not varies(value, x):
        return {(sympy.S.Zero, sympy.S.One): value}
    if value == x:
        return {(sympy.S.One, sympy.S.One): sympy.S.One}
    if isinstance(value, sympy.cosh | sympy.sinh):
        return exponential_terms(value.rewrite(sympy.exp), x)
    found: dict[tuple[sympy.Expr, sympy.Expr], sympy.Expr] = defaultdict(lambda: sympy.S.Zero)
    base, exponent = value.args if value.is_Pow else value.as_base_exp()
    if not varies(base, x):
        slope = sympy.expand_mul(exponent.diff(x))
        return None if varies(slope, x) else {(sympy.S.Zero, base**slope): base ** at(exponent, x, 0)}
    if base == x and exponent.is_Rational:
        return {(exponent, sympy.S.One): sympy.S.One}
    if value.is_Pow and exponent.is_Integer and exponent < 0 and len(lone := exponential_terms(base, x) or {}) == 1:
        return {(n * exponent, b**exponent): c**exponent for (n, b), c in lone.items()}
    if value.is_Pow and exponent.is_Integer and 1 < exponent <= 100:
        halves = base ** (exponent // 2), base ** (exponent - exponent // 2)
    elif value.is_Add or value.is_Mul:
        halves = value.func(*value.args[::2]), value.func(*value.args[1::2])
    else:
        return None
    first, second = (exponential_terms(half, x) for half in halves)
    if first is None or second is None:
        return None
    products = (((n + m, a * b), c * d) for (n, a), c in first.items() for (m, b), d in second.items())
    for key, coefficient in (*first.items(), *second.items()) if value.is_Add else products:
        found[key] += coefficient
    return {key: coefficient for key, coefficient in found.items() if coefficient != 0}


def exponent_apart(value: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr]:
    """The a and b of a product exp(a)·b."""
    growing, rest = sympy.sift(sympy.Mul.make_args(value), lambda f: f.as_base_exp()[0] is sympy.E, binary=True)
    return sympy.Add(*(factor.as_base_exp()[1] for factor in growing)), sympy.Mul(*rest)


def logarithm(value: sympy.Expr) -> sympy.Expr:
    """Of a positive value, with ln(exp(x)) = x."""
    exponent, rest = exponent_apart(value)
    return exponent + sympy.log(rest)


def root(case: Case, value: sympy.Expr) -> sympy.Expr:
    """The square root of a value that is not negative, with its evident squares taken out."""
    outside, inside = [], []
    for factor in sympy.Mul.make_args(neat(case.region, value)):
        base, exponent = factor.as_base_exp()
        whole = exponent // 2 if exponent.is_Integer and abs(exponent) > 1 else 0
        direction = case.signs(base).direction if whole else 0
        outside.append((direction * base) ** whole if direction else 1)
        inside.append(factor / base ** (2 * whole) if direction else factor)
    return sympy.Mul(*outside) * sympy.sqrt(sympy.Mul(*inside))
