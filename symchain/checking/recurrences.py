"""A sum of powers in n, or of exponentials in t, is zero if enough of its first values or derivatives are.

It obeys a linear recurrence, or differential equation, whose order is known from its terms. So no root, cosine or
complex power has to be matched with another.
"""

from collections.abc import Iterator
from itertools import product

import sympy

from symchain.algebra.conditions import Condition
from symchain.algebra.roots import RootSum
from symchain.checking.parts import Part
from symchain.checking.points import at

_HIGHEST_ORDER = 64
Growths = dict[frozenset[tuple[sympy.Basic, int]], int]  # each product of growths, with its highest power of the time


class _Other(Exception):
    """The formula depends on the time in some other way."""


def first_values(value: sympy.Expr, part: Part) -> Iterator[sympy.Expr] | None:
    """Formulas in one symbol fewer that are all zero only if `value` is; None if it is of no such form."""
    growing = value.atoms(sympy.exp, sympy.cos, sympy.sin, sympy.Pow)
    times = {s for atom in growing for s in atom.args[-1].free_symbols}
    times |= {s for total in value.atoms(RootSum) for s in total.args[3].free_symbols}
    for time in sorted(times & value.free_symbols, key=lambda s: (s not in part.counts, s.name != "t", s.name)):
        try:
            order = sum(degree + 1 for degree in _growths(value, time, time in part.counts).values())
        except _Other:
            continue
        if order <= _HIGHEST_ORDER and time in part.counts:
            first = next((k for k in range(_HIGHEST_ORDER) if not part.region.decides(Condition(time - k, ">"))), 0)
            return (at(value, {time: sympy.Integer(first + step)}) for step in range(order))
        if order <= _HIGHEST_ORDER:
            return _derivatives(value, time, order)
    return None


def _derivatives(value: sympy.Expr, time: sympy.Symbol, order: int) -> Iterator[sympy.Expr]:
    for _ in range(order):
        yield at(value, {time: sympy.S.Zero})
        value = sympy.expand_mul(value.diff(time), deep=False)


def _growths(value: sympy.Expr, time: sympy.Symbol, whole: bool) -> Growths:
    if time not in value.free_symbols or value == time:
        return {frozenset(): int(value == time)}
    if value.is_Add:
        total: Growths = {}
        for growth, degree in (pair for term in value.args for pair in _growths(term, time, whole).items()):
            total[growth] = max(degree, total.get(growth, 0))
        return total
    if value.is_Mul or (value.is_Pow and value.exp.is_Integer and 0 < value.exp <= _HIGHEST_ORDER):
        total = {frozenset(): 0}
        for factor in value.args if value.is_Mul else [value.base] * int(value.exp):
            total = _product(total, _growths(factor, time, whole))
        return total
    if isinstance(value, RootSum) and value.discrete == whole and not any(x.has(time) for x in value.args[:3]):
        rate = _slope(value.args[3], time)
        return {frozenset({(sympy.Tuple(value.args[1], rate, k), 1)}): 0 for k in range(len(value.args[1]) - 1)}
    if isinstance(value, sympy.cos | sympy.sin):
        return {frozenset({(sympy.I * _slope(value.args[0], time), sign)}): 0 for sign in (1, -1)}
    if isinstance(value, sympy.exp) or (value.is_Pow and not value.base.has(time)):
        base, exponent = value.as_base_exp()
        return {frozenset({(sympy.Tuple(base, _slope(exponent, time)), 1)}): 0}
    raise _Other


def _slope(line: sympy.Expr, time: sympy.Symbol) -> sympy.Expr:
    if (slope := line.diff(time)).has(time):
        raise _Other
    return slope


def _product(first: Growths, second: Growths) -> Growths:
    if len(first) * len(second) > 10 * _HIGHEST_ORDER:
        raise _Other
    total: Growths = {}
    for (a, i), (b, j) in product(first.items(), second.items()):
        powers = dict(a)
        for growth, times in b:
            powers[growth] = powers.get(growth, 0) + times
        growths = frozenset((growth, times) for growth, times in powers.items() if times)
        total[growths] = max(i + j, total.get(growths, 0))
    return total
