"""The distance between two laws."""

from collections.abc import Iterable
from functools import reduce
from typing import Any

import sympy
from mpmath.libmp import prec_to_dps

from symchain.algebra.conditions import Condition
from symchain.algebra.decimals import decimal
from symchain.algebra.regions import Region
from symchain.algebra.signs import Sign
from symchain.algebra.textbook import tidy
from symchain.algebra.values import read_values
from symchain.chains.arguments import finite_density
from symchain.chains.mixing import half_sum
from symchain.chains.reading import joined
from symchain.errors import ModelError
from symchain.render.labels import quoted
from symchain.render.printers import as_text
from symchain.results import Vector

_SLACK = sympy.Rational(1, 10**14)  # by which the sum of a law of floats may miss 1


def total_variation(a: Any, b: Any) -> sympy.Expr:
    """Half the sum of `|a - b|` over all states.

    A law is a `Vector`, a mapping, a finite `sympy.stats` variable or a list. Beside a `Vector` a list follows its
    states, and else it is indexed from 0. Between numeric answers it has only the digits that rounding leaves.

    >>> total_variation([0.5, 0.5], {0: "1/4", 1: "3/4"})
    1/4
    """
    vectors = [law for law in (a, b) if isinstance(law, Vector)]
    floats = [x for v in vectors if not v._digits for value in v for x in value.atoms(sympy.Float) if x]
    digits = min([*(v._digits for v in vectors if v._digits), *(prec_to_dps(x._prec) for x in floats)], default=None)
    exact = [v.refilled(v._exact, v._domain) if isinstance(v, Vector) and not floats else v for v in (a, b)]
    first, second = (_as_mapping(law, vectors) for law in exact)
    region = reduce(joined, (vector._domain.region for vector in vectors), Region())
    values = read_values([*first.values(), *second.values()], region.symbols)
    laws = [dict(zip(first, values)), dict(zip(second, values[len(first) :]))]
    error = sympy.Rational(10, 10**digits) if floats and digits else sympy.S.Zero
    for source, law in zip((a, b), laws):
        if not isinstance(source, Vector) or not (source._domain.times or source._domain.region.conditions):
            region = _checked(region, law, max(error, _SLACK))
    differences = [laws[0].get(state, 0) - laws[1].get(state, 0) for state in first | second]
    if times := [time for vector in vectors for time in vector._domain.times]:
        distance = half_sum(region, differences, sympy.Tuple(*times).free_symbols)
    else:
        distance = half_sum(region, [tidy(region, difference) for difference in differences])
    distance = distance if digits is None else _known_digits(distance, digits, error)
    condition = sympy.And(*(vector.condition for vector in vectors))
    return distance if condition is sympy.true else sympy.Piecewise((distance, condition), (sympy.nan, True))


def _known_digits(distance: sympy.Expr, digits: int, error: sympy.Expr) -> sympy.Expr:
    """Rounded entries that nearly cancel leave fewer digits. With none left it is 0.e-9 or the like, as in SymPy."""
    if not error or distance.free_symbols:
        return decimal(distance, digits)
    if distance < 10 * error:
        return sympy.Float(10 * error, precision=1)
    return decimal(distance, min(digits, int(sympy.log(decimal(distance / error, 5), 10))))


def _as_mapping(law: Any, vectors: list[Vector]) -> dict[Any, Any]:
    if isinstance(law, sympy.Basic) and hasattr(law, "pspace"):
        law = finite_density(law)
    if hasattr(law, "items"):
        return dict(law.items())
    if isinstance(law, str | set) or not isinstance(law, Iterable):
        raise ModelError(f"{law!r:.40} is not a law on finitely many states. Give a Vector, a mapping or a list.")
    values = list(law)
    if vectors and len(values) != len(vectors[0]):
        raise ModelError(f"The list has {len(values)} values, for {len(vectors[0])} states. Give one for each.")
    return dict(zip(vectors[0].keys() if vectors else range(len(values)), values))


def _checked(region: Region, law: dict[Any, sympy.Expr], slack: sympy.Expr) -> Region:
    """The region on which the law is one."""
    excess = sympy.Add(*law.values()) - 1
    if region.sign_of(excess) != Sign.ZERO and not (excess.is_Rational and abs(excess) < slack):
        raise ModelError(f"A law sums to {as_text(excess + 1)}, not 1. Correct it.")
    for state, value in law.items():
        if value.is_Rational and value.p >= 0:
            continue
        if (smaller := region.where(Condition(value, ">="))) is None:
            raise ModelError(f"The probability of {quoted(state)} is {as_text(value)}. It cannot be negative.")
        region = smaller
    return region
