"""Finding where a kernel with parameters gives a negative variance. Most variances are too hard to prove positive."""

import random
from collections.abc import Sequence

import sympy

from symchain.algebra.atoms import numeric_sign
from symchain.algebra.cases import Case
from symchain.algebra.forms import is_undefined
from symchain.algebra.regions import Region
from symchain.algebra.signs import Sign
from symchain.algebra.witnesses import sign_at
from symchain.errors import ModelError, NoAnswerError
from symchain.render.printers import as_text

_SIZES = [sympy.Rational(*pair) for pair in ((1, 47), (2, 7), (7, 11), (19, 20), (8, 7), (17, 7), (16, 3), (41, 1))]
_VALUES = [side * size for size in _SIZES for side in (1, -1)]
_TRIES = 100


class NoCovarianceError(ModelError, NoAnswerError):
    """Where a kernel fails for some values of its parameters only, an answer has no value for those."""


def no_covariance(times: Sequence[sympy.Expr]) -> ModelError:
    shown = ", ".join(map(as_text, list(dict.fromkeys(times))[:6])) + ", ..." * (len(times) > 6)
    return NoCovarianceError(
        f"The kernel is no covariance: at the times {shown} it gives a combination a negative variance. Correct it."
    )


def is_seen_negative(region: Region, value: sympy.Expr) -> bool:
    """Whether it is negative at one of many points of the region, large and small, and of either sign."""
    value, source = region.applied(value), random.Random(0)
    if is_undefined(value) or value.has(sympy.Integral):
        return False
    free = sorted(value.free_symbols.union(*(c.left.free_symbols for c in region.remaining)), key=str)
    points = dict.fromkeys(tuple(source.choices(_VALUES, k=len(free))) for _ in range(_TRIES))
    return any(
        all(sign_at(c.left, point) in ((1, -1) if c.relation == "!=" else (1,)) for c in region.remaining)
        and sign_at(value, point) < 0
        for point in (dict(zip(free, values)) for values in points)
    )


def is_negative(case: Case, variance: sympy.Expr) -> bool:
    """With a case for where it is, if such a point is found."""
    if variance.is_number:
        return numeric_sign(variance) == Sign.NEGATIVE
    return is_seen_negative(case.region, variance) and case.holds(variance, "<")
