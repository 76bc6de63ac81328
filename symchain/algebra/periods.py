"""Formulas that turn on the remainder of an integer index, as on its parity. On each remainder they are plain."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import sympy

from symchain import limits

_STEPPED = (sympy.Mod, sympy.floor, sympy.ceiling)


def period_of(value: sympy.Basic, k: sympy.Symbol) -> int:
    """A step d such that no Mod, floor or ceiling of a rational multiple of k is left at k = d·m + r."""
    if hasattr(value, "limits") or not value.has(*_STEPPED):
        return 1
    if isinstance(value, _STEPPED) and (slope := _slope(value, k)) is not None:
        return int(slope.q)
    return math.lcm(*(period_of(part, k) for part in value.args))


@lru_cache(maxsize=256)
def _slope(call: sympy.Expr, k: sympy.Symbol) -> sympy.Rational | None:
    """That of the quotient which the call rounds, if it is a fraction and k is the only symbol."""
    if call.free_symbols != {k} or call.args[0].has(*_STEPPED):
        return None
    slope = (call.args[0] / (call.args[1] if isinstance(call, sympy.Mod) else 1)).diff(k)
    return slope if slope.is_Rational else None


def without_signs(value: sympy.Expr, k: sympy.Symbol) -> sympy.Expr:
    """With (-1)**k and cos(πk) in terms of the parity of k."""

    def alternates(part: sympy.Basic) -> bool:
        return bool(part.is_Pow and part.base == -1 and (part.exp - k).is_Integer)

    value = value.xreplace({sympy.cos(sympy.pi * k): (-1) ** k}) if value.has(sympy.cos) else value
    return value.replace(alternates, lambda part: 1 - 2 * sympy.Mod(part.exp, 2))


def phase(value: Any, k: sympy.Symbol, period: int, remainder: int) -> Any:
    """The value at period·k + remainder."""
    limits.check("edges", period, "The period of a formula in the state", "Call truncated(N) on a finite part")
    whole, first = sympy.Dummy(integer=True), {k: sympy.Integer(remainder)}
    known = {k: period * whole + remainder}
    for call in value.atoms(*_STEPPED):  # SymPy would find the same, but slowly
        if (slope := _slope(call, k)) is not None and not period % slope.q:
            known[call] = call.xreplace(first) + (0 if isinstance(call, sympy.Mod) else slope * period * whole)
    return value.xreplace(known).xreplace({whole: k})


def phases(
    value: sympy.Expr, k: sympy.Symbol, low: sympy.Expr, high: sympy.Expr
) -> Iterator[tuple[sympy.Expr, sympy.Expr, sympy.Expr]]:
    """For each remainder, the `phase` and the ends of its share of the range."""
    period = period_of(value, k)
    for remainder in range(period):
        ends = (end if end.is_infinite else sympy.floor((end - remainder) / period) for end in (low + period - 1, high))
        yield phase(value, k, period, remainder), next(ends), next(ends)
