"""A FLINT polynomial as a SymPy sum, which can cost more than the solve that produced it."""

from collections.abc import Sequence
from functools import cmp_to_key

import sympy

from symchain.algebra import numbers
from symchain.algebra.functions import Polynomial

_SYMPY_ORDER = cmp_to_key(sympy.Basic.compare)


def polynomial_expression(polynomial: Polynomial, symbols: Sequence[sympy.Expr]) -> sympy.Expr:
    terms = [
        (numbers.to_sympy(coefficient), [(i, int(k)) for i, k in enumerate(monomial) if k])
        for monomial, coefficient in polynomial.terms()
    ]
    used = {power for _, powers in terms for power in powers}
    if not all(symbols[i].is_Symbol for i, _ in used):  # sqrt(2)**2 and exp(a)*exp(b) must be left to SymPy
        return sympy.Add(*(sympy.Mul(number, *(symbols[i] ** k for i, k in powers)) for number, powers in terms))
    # Nothing can combine, so SymPy's constructors would only sort. Sorting here instead is ten times as fast.
    factors = {(i, k): sympy.Pow(symbols[i], k, evaluate=False) if k > 1 else symbols[i] for i, k in used}
    rank = {power: place for place, power in enumerate(sorted(used, key=lambda power: _SYMPY_ORDER(factors[power])))}
    constant, keyed = [], []
    for number, powers in terms:
        if not powers:
            constant.append(number)
            continue
        powers.sort(key=rank.__getitem__)
        parts = [number] * (number is not sympy.S.One) + [factors[power] for power in powers]
        key = len(parts), number is sympy.S.One, number is not sympy.S.NegativeOne, number.p, [rank[p] for p in powers]
        keyed.append((key, sympy.Mul._from_args(parts, True)))
    keyed.sort(key=lambda pair: pair[0])  # nearly SymPy's order, so that its own slow comparison runs once a term
    return sympy.Add._from_args(constant + sorted((term for _, term in keyed), key=_SYMPY_ORDER), True)
