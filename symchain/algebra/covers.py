"""The shortest condition that tells some cases from others."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING

import sympy

from symchain.algebra.conditions import Condition
from symchain.algebra.functions import RationalFunction, factored, variables, whole
from symchain.algebra.regions import Region
from symchain.algebra.relations import Truth, balanced, comparison, truth
from symchain.algebra.signs import Sign
from symchain.algebra.textbook import textbook

if TYPE_CHECKING:
    from symchain.algebra.cases import Case

Sides = tuple[sympy.Expr, sympy.Expr]
Cube = Mapping[Sides, Sign]  # comparisons that all hold: the signs that left - right may have
_WEAK = (Sign.NONPOSITIVE, Sign.NONNEGATIVE)
_RELATIONS = {Sign.POSITIVE: ">", Sign.NONNEGATIVE: ">=", Sign.ZERO: "==", Sign.NONZERO: "!="}


def condition_of(sides: Sides, signs: Sign) -> Condition:
    left, right = sides
    if signs in (Sign.ZERO, Sign.NONZERO):
        left, right = sorted(sides, key=lambda side: (side.is_number, not side.is_Symbol, str(side)))
    elif signs not in _RELATIONS:
        return Condition(right, ">=" if signs == Sign.NONPOSITIVE else ">", left)
    return Condition(left, _RELATIONS[signs], right)


def sides_of(region: Region, difference: sympy.Expr) -> tuple[Sides, bool]:
    """Two simple sides that are equal just where the difference is zero, and whether they also share its sign."""
    region = region.including([difference])
    element = region.element(difference)
    if not isinstance(element, RationalFunction):
        return (difference, sympy.S.Zero), True
    element = region.field.reduced(element)  # type: ignore[attr-defined]
    scale, factors = factored(element.numerator * element.denominator)
    direction, open_factors = 1 if scale > 0 else -1, []
    for factor, count in factors:
        sign = region.sign(whole(factor))
        if sign in (Sign.POSITIVE, Sign.NEGATIVE):
            direction *= sign.direction**count
        else:
            open_factors.append((factor, count))
    if len(open_factors) == 1:
        ((factor, count),) = open_factors
        if factor.total_degree() == 1 or len(variables(factor)) > 1:
            shown = balanced(region, direction * factor, ">")
            return (shown.left, shown.right), bool(count % 2)
    relation = comparison(region, element, ">")
    if isinstance(relation, sympy.StrictGreaterThan | sympy.StrictLessThan) and not region.sign(element).direction:
        return (relation.gts, relation.lts), True
    return (textbook(region, element), sympy.S.Zero), True


def cover(whole: Case, inside: Sequence[Case], outside: Sequence[Case]) -> Truth:
    """A condition that holds on the cases `inside` and on none `outside`, which are parts of `whole`."""
    cubes: list[Cube] = []
    for case in sorted(inside, key=lambda case: len(case.region.solved)):
        if not any(_contains(cube, case.path) for cube in cubes):
            cube = _widened(case.path, inside, outside)
            cubes = [*(other for other in cubes if not _contains(cube, other)), cube]
    for place, cube in enumerate(cubes):  # x < 1 or (x = 1 and y), rather than x < 1 or (x ≤ 1 and y)
        for sides, signs in cube.items():
            strict = {**cube, sides: signs & Sign.NONZERO}
            if signs in _WEAK and any(other is not cube and _contains(other, strict) for other in cubes):
                cubes[place] = {**cubes[place], sides: Sign.ZERO}
    alternatives = (sympy.And(*(_plainest(whole, *item).to_sympy() for item in cube.items())) for cube in cubes)
    return truth(sympy.Or(*alternatives))


def _plainest(case: Case, sides: Sides, signs: Sign) -> Condition:
    """Between whole numbers, k < c rather than k + 1 ≤ c, and k = 0 rather than k < 1 if k cannot be negative."""
    condition = condition_of(sides, signs)
    if condition.relation not in (">", ">=") or not case.is_whole(condition.difference):
        return condition
    left, right = condition.left, condition.right + int(condition.relation == ">")  # left ≥ right
    if case.signs(left - right) == Sign.NONPOSITIVE and (left.is_number or right.is_number):
        return condition_of(_isolated(left - right), Sign.ZERO)
    if left.is_number or right.is_number:
        return condition
    (a, x), (b, y) = left.as_coeff_Add(), right.as_coeff_Add()
    return Condition(x, ">", y) if b - a == 1 else Condition(x, ">=", y) if a == b else condition


def _isolated(difference: sympy.Expr) -> Sides:
    constant, rest = difference.as_coeff_Add()
    return (-rest, constant) if rest.could_extract_minus_sign() else (rest, -constant)


def _contains(cube: Cube, other: Cube) -> bool:
    return all(other.get(sides, Sign.ANY) in signs for sides, signs in cube.items())


def _widened(cube: Cube, inside: Sequence[Case], outside: Sequence[Case]) -> Cube:
    """Each comparison is dropped if it can be, or else loosened to take in more of the cases inside."""
    for sides in list(cube):
        seen = reduce(or_, (case.path.get(sides, cube[sides]) for case in inside))
        rest = {other: signs for other, signs in cube.items() if other != sides}
        looser = (cube[sides] | extra for extra in (seen, seen & Sign.ZERO))
        for trial in (rest, *({**rest, sides: s} for s in looser if s not in (Sign.ANY, cube[sides]))):
            if not any(case.meets(trial) for case in outside):
                cube = trial
                break
    return cube
