"""A large sparse system in balls, solved by improving a solution in floats until its residual is negligible.

The bound is proved. If M has no positive entry off its diagonal and M v > 0 for some v > 0, then M has no negative
entry in its inverse, so a residual within c M v means an error within c v.
"""

from collections.abc import Mapping, Sequence

import numpy
from flint import arb

from symchain.algebra.balls import working_bits
from symchain.algebra.factors import Factors
from symchain.algebra.fields import Element
from symchain.algebra.systems import Row, Solution, sides_of

_LEAST_GAIN = 2**8  # in each round; less shows that floats do not resolve the system


def _product(rows: Sequence[Mapping[int, Element]], x: Sequence[Element]) -> list[Element]:
    return [sum([entry * x[j] for j, entry in row.items()]) for row in rows]


def _guess(inverse: Factors, column: Sequence[Element], size: Element) -> list[Element]:
    """The correction for a residual, which is scaled by its size to stay within the range of floats."""
    found = inverse @ numpy.array([[float(value / size)] for value in column])
    return [(size * value).mid() for value in found[:, 0].tolist()]


def refined(rows: Sequence[Row]) -> Solution | None:
    """None if floats cannot resolve the system, or some unknown is too small beside the others."""
    inner = [{j: entry for j, entry in row.items() if j >= 0} for row in rows]
    try:
        with numpy.errstate(all="ignore"):
            inverse = Factors([{j: -float(entry) for j, entry in row.items()} for row in inner])
            v = _guess(inverse, [-row[i] for i, row in enumerate(inner)], arb(1))
            room = [-value for value in _product(inner, v)]
            if not all(value > 0 for value in (*v, *room)):
                return None
            columns = {}
            for side in sides_of(rows):
                x, residual = _improved(inner, inverse, [row.get(side, arb(0)) for row in rows])
                bound = max((value.abs_upper() / space).upper() for value, space in zip(residual, room))
                columns[side] = [value + arb(0, bound * size) for value, size in zip(x, v)]
    except (ZeroDivisionError, numpy.linalg.LinAlgError):
        return None
    if not all(x.rel_accuracy_bits() > working_bits() // 2 for column in columns.values() for x in column):
        return None
    return Solution(lambda i: {side: column[i] for side, column in columns.items()}, arb(1))


def _improved(inner: Sequence[Row], inverse: Factors, side: list[Element]) -> tuple[list[Element], list[Element]]:
    """Exact points, and the balls of their residual."""
    x, residual, before = [arb(0)] * len(side), side, None
    while (size := max(value.abs_upper() for value in residual)) > 0 and (
        before is None or size * _LEAST_GAIN < before
    ):
        x = [(value + step).mid() for value, step in zip(x, _guess(inverse, residual, size))]
        residual, before = [given + value for given, value in zip(side, _product(inner, x))], size
        if not all(value.is_finite() for value in residual):
            raise ZeroDivisionError
    return x, residual
