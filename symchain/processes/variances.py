"""Finding where a kernel with parameters gives a negative variance. Most variances are too hard to prove positive."""

import random
from collections.abc import Iterator, Sequence
from itertools import islice

import sympy

from symchain.algebra.atoms import numeric_sign
from symchain.algebra.cases import Case
from symchain.algebra.regions import Region
from symchain.algebra.signs import Sign
from symchain.algebra.values import is_undefined
from symchain.algebra.witnesses import Point, sign_at
from symchain.errors import ModelError, NoAnswerError
from symchain.render.printers import as_text

_SIZES = [sympy.Rational(*pair) for pair in ((1, 47), (2, 7), (7, 11), (19, 20), (8, 7), (17, 7), (16, 3), (41, 1))]
_VALUES = [side * size for size in _SIZES for side in (1, -1)]
_TRIES, _ZEROS = 100, 6


class NoProcessError(ModelError, NoAnswerError):
    """Where a rate, a mean or a kernel fails for some values of the symbols only, an answer has no value for those."""


def no_covariance(times: Sequence[sympy.Expr]) -> ModelError:
    shown = ", ".join(map(as_text, list(dict.fromkeys(times))[:6])) + ", ..." * (len(times) > 6)
    return NoProcessError(
        f"The kernel is no covariance: at the times {shown} it gives a combination a negative variance. Correct it."
    )


def sample_points(region: Region, value: sympy.Expr) -> Iterator[Point]:
    """Many points of the region, large and small, and of either sign."""
    if is_undefined(value) or value.has(sympy.Integral):
        return
    source = random.Random(0)
    free = sorted(value.free_symbols.union(*(c.left.free_symbols for c in region.remaining)), key=str)
    for values in dict.fromkeys(tuple(source.choices(_VALUES, k=len(free))) for _ in range(_TRIES)):
        point = dict(zip(free, values))
        if all(sign_at(c.left, point) in ((1, -1) if c.relation == "!=" else (1,)) for c in region.remaining):
            yield point


def is_seen_negative(region: Region, value: sympy.Expr) -> bool:
    value = region.applied(value)
    return any(sign_at(value, point) < 0 for point in sample_points(region, value))


def is_never_seen(region: Region, value: sympy.Expr) -> bool:
    """Whether it is zero at each of many points, as by an identity between waves that no field knows."""
    points = (
        list(islice(sample_points(region, value), _ZEROS))
        if value.has(sympy.sin, sympy.cos, sympy.sinh, sympy.cosh)
        else []
    )
    return len(points) == _ZEROS and all(numeric_sign(value.xreplace(point)) == Sign.ANY for point in points)


def is_negative(case: Case, variance: sympy.Expr) -> bool:
    """With a case for where it is, if such a point is found."""
    if variance.is_number:
        return numeric_sign(variance) == Sign.NEGATIVE
    return is_seen_negative(case.region, variance) and case.holds(variance, "<")
