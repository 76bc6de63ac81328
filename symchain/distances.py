"""The distance between two laws."""

from collections.abc import Iterable
from typing import Any

import sympy

from symchain.algebra.conditions import Condition
from symchain.algebra.regions import Region
from symchain.algebra.signs import Sign
from symchain.algebra.textbook import tidy
from symchain.algebra.values import read_values
from symchain.chains.arguments import finite_density
from symchain.chains.mixing import half_sum
from symchain.errors import ModelError
from symchain.render.labels import quoted
from symchain.render.printers import as_text
from symchain.results import Vector


def total_variation(a: Any, b: Any) -> sympy.Expr:
    """Half the sum of `|a - b|` over all states.

    A law is a `Vector`, a mapping, a finite `sympy.stats` variable or a list. Beside a `Vector` a list follows its
    states, and else it is indexed from 0.

    >>> total_variation([0.5, 0.5], {0: "1/4", 1: "3/4"})
    1/4
    """
    vectors = [law for law in (a, b) if isinstance(law, Vector)]
    first, second = (_as_mapping(law, vectors) for law in (a, b))
    region = Region()
    for vector in vectors:
        region = region.narrowed(vector._domain.region.conditions)
    given = [*first.values(), *second.values()]
    rounded = [value for vector in vectors for value in vector if value.has(sympy.Float)]
    values = given if rounded and len(vectors) == 2 else read_values(given, region.symbols)
    laws = [dict(zip(first, values)), dict(zip(second, values[len(first) :]))]
    for source, law in zip((a, b), laws):
        region = region if isinstance(source, Vector) else _checked(region, law)
    differences = [laws[0].get(state, 0) - laws[1].get(state, 0) for state in first | second]
    if rounded:
        return (
            sympy.Add(*map(abs, differences)).evalf(
                max(x._prec for x in sympy.Tuple(*rounded).atoms(sympy.Float)) * 3 // 10
            )
            / 2
        )
    times = {symbol for vector in vectors for time in vector._domain.times for symbol in time.free_symbols}
    if any(vector._domain.times for vector in vectors):
        return half_sum(region, differences, times)
    return half_sum(region, [tidy(region, difference) for difference in differences])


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


def _checked(region: Region, law: dict[Any, sympy.Expr]) -> Region:
    """The region on which the law is one."""
    excess = sympy.Add(*law.values()) - 1
    if region.sign_of(excess) != Sign.ZERO and not (excess.is_Rational and abs(excess) < 1e-14):
        raise ModelError(f"A law sums to {as_text(excess + 1)}, not 1. Correct it.")
    for state, value in law.items():
        if (smaller := region.where(Condition(value, ">="))) is None:
            raise ModelError(f"The probability of {quoted(state)} is {as_text(value)}. It cannot be negative.")
        region = smaller
    return region
