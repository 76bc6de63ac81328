"""A point at which an answer differs from the key, and the words for it."""

from functools import lru_cache
from typing import Any

import sympy

from symchain.algebra import balls, numbers
from symchain.algebra.decimals import decimal
from symchain.checking.glances import as_float, glance
from symchain.checking.parts import Part
from symchain.checking.points import (
    INFINITIES,
    QUICK_BITS,
    Point,
    at,
    differ,
    is_undefined,
)
from symchain.checking.verdicts import UNPROVED, Verdict, wrong
from symchain.errors import SymchainError
from symchain.render.printers import as_text
from symchain.results.domain import assignments

_LONGEST_SHOWN = 60
_UNSEEN = sympy.Rational(1, 10**5)  # a relative difference that the digits shown would hide


@lru_cache(maxsize=4096)
def symbols_of(value: sympy.Basic) -> frozenset[sympy.Symbol]:
    """SymPy walks the whole formula each time that it is asked."""
    if value.is_Add or value.is_Mul or value.is_Pow:
        return frozenset().union(*map(symbols_of, value.args))
    return frozenset(value.free_symbols)


def at_a_glance(answer: sympy.Expr, key: sympy.Expr, part: Part, point: Point, bits: int) -> Verdict | None:
    """None if exact values are needed to tell, or to show, whether the two differ at the point."""
    pair = glance(answer, point), _key_glance(key, tuple(point.items()))
    exact = [type(value) is numbers.Rational for value in pair]
    if all(exact) and pair[0] == pair[1]:
        return UNPROVED
    if all(exact):
        first, second = map(numbers.to_sympy, pair)
        return witness(first, second, relevant(part.original(point), answer, key, part))
    mine, theirs = map(as_float, pair)
    if mine is None or theirs is None:
        return None
    if abs(mine - theirs) <= float(_UNSEEN) * abs(theirs):
        with balls.precision(QUICK_BITS):
            return UNPROVED if bits == QUICK_BITS and (pair[0] - pair[1]).contains(0) else None
    if not (there := relevant(part.original(point), answer, key, part)):
        return None
    yours, true = (shown(numbers.to_sympy(x)) if flag else f"about {float(x):#.6g}" for x, flag in zip(pair, exact))
    return _witnessed(yours, true, there)


@lru_cache(maxsize=16384)
def _key_glance(key: sympy.Expr, point: tuple[tuple[sympy.Symbol, sympy.Expr], ...]) -> Any:
    return glance(key, dict(point))


@lru_cache(maxsize=16384)
def key_at(key: sympy.Expr, point: tuple[tuple[sympy.Symbol, sympy.Expr], ...]) -> sympy.Expr:
    return at(key, dict(point))


def relevant(point: Point, answer: sympy.Basic, key: sympy.Basic, part: Part) -> Point:
    """Without the parameters that play no part."""
    used = symbols_of(answer) | symbols_of(key) | part.substituted.keys() | part.fixed
    return {symbol: point[symbol] for symbol in sorted(used & point.keys(), key=lambda symbol: symbol.name)}


def witness(mine: sympy.Expr, theirs: sympy.Expr, point: Point) -> Verdict:
    yours, true = shown(mine), shown(theirs)
    if not (mine.is_Rational and theirs.is_Rational and "about" not in yours + true):
        if differ(mine, theirs, tolerance=_UNSEEN) is False:
            true += f": they differ by {shown(mine - theirs, 2).rpartition(' ≈ ')[2]}"
    return _witnessed(yours, true, point)


def _witnessed(yours: str, true: str, point: Point) -> Verdict:
    yours = f"At {_assignments(tuple(point.items()))} yours is {yours}" if point else f"Yours is {yours}"
    return wrong("different", f"{yours}, and the answer is {true}.", f"{yours}, which is not right.", point)


@lru_cache(maxsize=4096)
def _assignments(point: tuple[tuple[sympy.Symbol, sympy.Expr], ...]) -> str:
    return assignments(dict(point))


@lru_cache(maxsize=4096)
def shown(value: sympy.Expr, digits: int = 6) -> str:
    """A constant exactly if that is short, and as a decimal if that says more."""
    if value.is_Rational and max(abs(value.p), value.q) < 10**12:
        return f"{value.p}/{value.q}".removesuffix("/1")
    if value in INFINITIES or is_undefined(value) or value.free_symbols:
        return "undefined" if is_undefined(value) else as_text(value)
    exactly = as_text(value) if not value.is_Rational and sympy.count_ops(value) < 20 else ""
    try:
        roughly = as_text(decimal(value, digits))
    except SymchainError:
        return exactly or "another number"
    return f"{exactly} ≈ {roughly}" if 0 < len(exactly) <= _LONGEST_SHOWN else f"about {roughly}"
