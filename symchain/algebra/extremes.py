"""Absolute values and maxima, resolved as far as the region decides them."""

from collections.abc import Iterable
from contextlib import suppress

import sympy

from symchain.algebra import balls
from symchain.algebra.atoms import numeric_sign
from symchain.algebra.generators import find_generators
from symchain.algebra.regions import Region
from symchain.algebra.signs import Sign
from symchain.algebra.witnesses import seen_signs

_OPAQUE = (
    sympy.re,
    sympy.I,
    sympy.Piecewise,
    sympy.cos,
    sympy.sin,
    sympy.Tuple,
)  # the oracle has nothing to say of these
_MOST_BARRED = 6
_MOST_RADICALS = 2
_MOST_TO_COMPARE = 12
_COMPARISON_BITS = 512


def _sign(region: Region, value: sympy.Expr, hopeless: Sign = Sign.NONZERO) -> Sign:
    """ANY at once if the `hopeless` signs are all seen at some points, since the caller then needs no proof."""
    if value.is_Rational:
        return Sign.of(value)
    if isinstance(value, sympy.exp) or isinstance(value.as_base_exp()[0], sympy.Abs):
        return Sign.POSITIVE if isinstance(value, sympy.exp) else Sign.NONNEGATIVE
    if value.is_number:
        return numeric_sign(value)
    if value.has(*_OPAQUE) or sum(len(find_generators(bar.args)) for bar in value.atoms(sympy.Abs)) > _MOST_BARRED:
        return Sign.ANY
    if sum(g.is_root and not g.is_constant for g in find_generators([value])) > _MOST_RADICALS:
        return Sign.ANY
    return Sign.ANY if hopeless in seen_signs(region, value) else region.sign_of(value)


def absolute(region: Region, value: sympy.Expr) -> sympy.Expr:
    """|value|, with the factors of known sign outside the bars."""
    if value.is_Mul:
        return sympy.Mul(*(absolute(region, factor) for factor in value.args))
    if value.is_Pow or isinstance(value, sympy.exp):
        return value if value.base is sympy.E else absolute(region, value.base) ** value.exp
    if value == 0 or (direction := _sign(region, value).direction):
        return value if value == 0 else direction * value
    return sympy.Abs(value, evaluate=False)


def largest(region: Region, values: Iterable[sympy.Expr]) -> sympy.Expr:
    """The maximum, of those alone that are not proved to be beaten."""
    kept = list(dict.fromkeys(values))
    if all(value.is_Rational for value in kept):
        return max(kept)
    with balls.precision(_COMPARISON_BITS), suppress(balls.Imprecise):
        sizes = {value: balls.ball(value).real for value in kept if value.is_number}
        floor = max((size.lower() for size in sizes.values() if size.is_finite()), default=None)
        kept = [value for value in kept if value not in sizes or floor is None or not sizes[value] < floor]
    if len(kept) > 1 and all(value.is_number for value in kept):
        return _tied(kept)
    shared = set.intersection(*(set(sympy.Mul.make_args(value)) for value in kept)) if len(kept) > 1 else set()
    shared = {factor for factor in shared if _sign(region, factor) in Sign.NONNEGATIVE}
    kept = [
        sympy.Mul(*(f for f in sympy.Mul.make_args(value) if f not in shared)) if shared else value for value in kept
    ]
    for value in kept[::-1] if len(kept) <= _MOST_TO_COMPARE else ():
        if any(
            other is not value and _sign(region, other - value, Sign.NEGATIVE) in Sign.NONNEGATIVE for other in kept
        ):
            kept.remove(value)
    return sympy.Mul(*shared, kept[0] if len(kept) == 1 else sympy.Max(*kept, evaluate=False))


def _tied(values: list[sympy.Expr]) -> sympy.Expr:
    """Numbers that agree to 150 digits. Those that are proved equal count once."""
    first, *others = sorted(values, key=sympy.count_ops)
    unsettled = [
        value for value in others if value.has(sympy.Tuple) or Region().sign_of(first - value) not in Sign.NONNEGATIVE
    ]
    return sympy.Max(first, *unsettled, evaluate=False)


def negated(value: sympy.Expr) -> sympy.Expr:
    """-value, with a maximum turned into a minimum."""
    scale, rest = value.as_independent(sympy.Max, as_Add=False)
    if not isinstance(rest, sympy.Max):
        return -value
    return scale * sympy.Min(*(-part for part in rest.args), evaluate=False)


def smallest(region: Region, values: Iterable[sympy.Expr]) -> sympy.Expr:
    return negated(largest(region, [-value for value in values]))
