"""The one reader of a law that a user gives: a list, a mapping, a `Distribution` or a `sympy.stats` variable.

A model calls `law_context` for its `Scope`, keeps what `parsed_law` returns among its arguments, and gets the `Law`,
whose region has what makes it valid, from `law_on`.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import sympy

from symchain.algebra import numbers
from symchain.algebra.cases import Case
from symchain.algebra.conditions import Condition
from symchain.algebra.regions import Region
from symchain.algebra.signs import Sign
from symchain.algebra.textbook import tidy
from symchain.algebra.values import exact, is_undefined, read_value
from symchain.errors import ModelError
from symchain.render.printers import as_text
from symchain.results import named
from symchain.results.distribution import Distribution
from symchain.results.laws import Law, Recipe, S, X
from symchain.syntax import Scope


class GivenLaw(sympy.Basic):
    """A recipe, whether it is discrete, values that are positive, values that are not negative, and whole ones."""


def _is_random(given: Any) -> bool:
    return isinstance(given, sympy.Expr) and any(hasattr(part, "pspace") for part in sympy.preorder_traversal(given))


def _defined(given: Any, what: str) -> Any:
    """A mapping or a `GivenLaw`."""
    if isinstance(given, GivenLaw):
        return given
    if _is_random(given):
        from symchain.results.variables import definition  # sympy.stats is loaded already

        found = definition(given)
        return found if isinstance(found, dict) else exact(_packed(*found))
    if isinstance(given, Distribution):
        if given.condition is not True:
            raise ModelError(f"{what} exists only if {as_text(given.condition)}. Assume that in its own model.")
        strict, weak = ([c.difference for c in given._domain.region.remaining if c.relation == r] for r in (">", ">="))
        if isinstance(given, Law):
            return _packed(given.case.applied(given.recipe), given.discrete, strict, weak, given.case.whole)
        if given.cdf(sympy.oo) != 1 or not (given.discrete or given.cdf(0) == 0):
            raise ModelError(f"{what} is infinite with some probability, or is continuous but may be 0. Give another.")
        x = sympy.Symbol("free_variable")
        if given.discrete:
            return _packed(Recipe(named.from_pgf, given.pgf(x).xreplace({x: S})), True, strict, weak)
        return _packed(Recipe(named.from_density, given.pdf(x).xreplace({x: X}), 0, sympy.oo), False, strict, weak)
    if hasattr(given, "items"):
        return dict(given.items())
    if isinstance(given, Iterable) and not isinstance(given, str | set | frozenset):
        return dict(enumerate(given))
    raise ModelError(
        f"{what} must be a list of probabilities, a mapping from values to probabilities, a Distribution or a "
        f"sympy.stats variable, not {given!r:.60}."
    )


def _packed(recipe: Recipe, discrete: bool, positive: Any, weak: Any = (), whole: Any = ()) -> GivenLaw:
    parts = (sympy.Tuple(*values) for values in (positive, weak, sorted(whole, key=str)))
    return GivenLaw(recipe, sympy.sympify(discrete), *parts)


def law_context(given: Any, what: str = "The law") -> list[Any]:
    """The texts and SymPy objects in a law."""
    found = _defined(given, what)
    return [*found, *found.values()] if isinstance(found, Mapping) else [found]


def parsed_law(given: Any, scope: Scope, what: str = "The law") -> Any:
    """The law in a form that `Specified` can compare, pickle and substitute into, and that reads back as itself."""
    found = _defined(given, what)
    if isinstance(found, GivenLaw):
        return scope.value(found)
    table: dict[sympy.Expr, sympy.Expr] = {}
    for key, chance in found.items():
        value = read_value(key, scope)
        if not value.is_number or value in table:
            problem = "is listed twice" if value in table else "is not a number"
            raise ModelError(f"{what} has the value {key}, which {problem}. Give each number once.")
        table[value] = read_value(chance, scope)
    return rescaled(table, found.values())


def rescaled(table: dict[Any, sympy.Expr], typed: Iterable[Any]) -> dict[Any, sympy.Expr]:
    """Full-precision floats that miss 1 by rounding alone are made to add up."""
    total = sympy.Add(*table.values())
    slack = len(table) * max(map(numbers.rounding_error, typed), default=0)
    return {key: p / total for key, p in table.items()} if total.is_Rational and 0 < abs(total - 1) <= slack else table


def law_on(region: Region, parsed: Any, what: str = "The law") -> Law:
    """The law on the part of the region where it is valid: each probability that is not plainly zero is positive."""
    if isinstance(parsed, GivenLaw):
        recipe, discrete, positive, weak, whole = parsed.args
        for value in positive:
            region = with_positive(region, value, f"A parameter of {what.lower()}")
        region = region.narrowed(Condition(value, ">=") for value in weak if value.free_symbols)
        counts = whole.free_symbols | (recipe.args[1].free_symbols if recipe.function is named.binomial else set())
        return Law(Case.of(region, counts), recipe, bool(discrete))
    region = with_probabilities(region, parsed, what)
    return Law(Case.of(region), Recipe(named.listed, sympy.Tuple(*sorted(parsed.items()))))


def with_probabilities(region: Region, table: Mapping[Any, sympy.Expr], what: str) -> Region:
    if region.sign_of(sympy.Add(*table.values()) - 1) != Sign.ZERO:
        total = tidy(region, sympy.Add(*table.values()))
        mend = f"Add assume='{as_text(total)} = 1', or correct them" if total.free_symbols else "Correct them"
        raise ModelError(f"{what} has probabilities that sum to {as_text(total)}, not 1. {mend}.")
    for value, chance in table.items():
        region = with_positive(region, chance, f"The probability of {value}")
    return region


def positivity(region: Region, value: sympy.Expr, weak: bool = False) -> list[Condition]:
    """What makes the value positive. It may be zero if it is so throughout, on an assumed edge, or if `weak`."""
    sign = region.sign_of(value)
    if sign in (Sign.POSITIVE, Sign.ZERO) or (weak and sign == Sign.NONNEGATIVE):
        return []
    admitted = weak or any(face is not None and _is_zero(face, value) for face in region.oracle.faces())
    return [] if admitted and sign == Sign.NONNEGATIVE else [Condition(value, ">=" if admitted else ">")]


def _is_zero(face: Region, value: sympy.Expr) -> bool:
    return not is_undefined(face.applied(value)) and face.sign_of(value) == Sign.ZERO


def with_positive(region: Region, value: sympy.Expr, what: str) -> Region:
    """The part on which `positivity` holds."""
    if (smaller := region.where(*positivity(region, value))) is None:
        reason = "cannot be positive under the assumptions" if value.free_symbols else "is negative"
        raise ModelError(f"{what} is {as_text(value)}, which {reason}. Correct it.")
    return smaller
