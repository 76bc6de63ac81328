"""The stretches of the real line on which a function has one formula, and the points between them."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import sympy

from symchain import limits
from symchain.algebra.cases import Case
from symchain.algebra.conditions import Condition, cases_of
from symchain.algebra.forms import neat
from symchain.algebra.generators import PIECEWISE
from symchain.algebra.searches import bounded
from symchain.algebra.terms import at, factors_on, is_rational, polynomial, varies

_JUMPING = (sympy.floor, sympy.ceiling, sympy.Mod, sympy.frac, sympy.sign, sympy.Heaviside)


class Stretch(NamedTuple):
    low: sympy.Expr
    high: sympy.Expr
    formula: sympy.Expr


def in_order(case: Case, values: Iterable[sympy.Expr]) -> list[sympy.Expr]:
    """Rising, each once. Two that are equal only on an edge of the case may come in either order."""
    values = list(dict.fromkeys(values))
    if all(value.is_Number for value in values):
        return sorted(values)
    symbolic, orders = [value for value in values if not value.is_number], 1
    for place, value in enumerate(symbolic):
        orders *= 1 + sum(not case.signs(value - earlier).direction for earlier in symbolic[:place])
        # Each order is a case that has to be told apart from all the others.
        limits.check("edges", orders**2, "The work for so many orders of the times", "Order them with assume=")
    ordered: list[sympy.Expr] = []
    for value in values:
        place = len(ordered)
        while place and not case.at_most(ordered[place - 1], value):
            place -= 1
        ordered.insert(place, value)
    return ordered


def between(low: sympy.Expr, high: sympy.Expr) -> sympy.Expr:
    """A point inside a range."""
    if low.is_infinite:
        return sympy.S.Zero if high.is_infinite else high - 1
    return low + 1 if high.is_infinite else (low + high) / 2


def stretches(case: Case, value: sympy.Expr, x: sympy.Symbol, low: sympy.Expr, high: sympy.Expr) -> list[Stretch]:
    """The range cut up so that the value has no Piecewise, Min, Max or Abs on each part, if the cuts can be found."""
    atoms = value.atoms(*PIECEWISE)
    if not atoms:
        return [Stretch(low, high, value)]
    atom = min(atoms, key=lambda atom: (len(atom.atoms(*PIECEWISE)), sympy.default_sort_key(atom)))
    roots = [zeros(case, test.difference, x, low, high) for _, tests in _choices(atom) for test in tests]
    if None in roots:
        return [Stretch(low, high, value)]
    cuts = dict.fromkeys(root for found in roots for root in found or ())
    inside = in_order(case, (cut for cut in cuts if not case.at_most(cut, low) and not case.at_most(high, cut)))
    found = []
    for start, end in pairwise([low, *inside, high]):
        found += stretches(case, value.xreplace({atom: _chosen(case, atom, x, between(start, end))}), x, start, end)
    return found


@lru_cache(maxsize=64)
def _choices(atom: sympy.Expr) -> list[tuple[sympy.Expr, list[Condition]]]:
    """Its cases, of which the first that fits holds. So none need deny the earlier ones."""
    if not isinstance(atom, sympy.Piecewise):
        return cases_of(atom)
    return [choice for line in atom.args for choice in cases_of(sympy.Basic.__new__(sympy.Piecewise, line))]


@lru_cache(maxsize=4096)
def _chosen(case: Case, atom: sympy.Expr, x: sympy.Symbol, point: sympy.Expr) -> sympy.Expr:
    """A stretch is empty on an edge of the case, and what holds there does not matter."""
    for formula, tests in _choices(atom):
        if all(_holds_around(case, test.difference, test.relation, x, point) for test in tests):
            return formula
    return sympy.nan


def _holds_around(case: Case, difference: sympy.Expr, relation: str, x: sympy.Symbol, point: sympy.Expr) -> bool:
    if not varies(difference, x):
        return case.holds(difference, relation)
    return relation == "!=" or (relation != "==" and not case.at_most(at(difference, x, point), sympy.S.Zero))


def denominators(value: sympy.Expr) -> list[sympy.Expr]:
    """What is divided by, at any depth."""
    return [power.base for power in value.atoms(sympy.Pow) if power.exp.is_negative]


def zeros(case: Case, value: sympy.Expr, x: sympy.Symbol, low: sympy.Expr, high: sympy.Expr) -> list[sympy.Expr] | None:
    """Points among which are all those in the range where the value changes sign; None if they are not found."""
    if not varies(value, x):
        return []
    if (line := value.as_coeff_Add())[1] in (x, -x):
        return [-line[0] * line[1] / x]
    if not is_rational(value, x):
        if sympy.Tuple(low, high).free_symbols or value.free_symbols != {x} or value.has(*_JUMPING):
            return None
        divisors = denominators(value)
        divisors += [sympy.cos(wave.args[0]) for wave in value.atoms(sympy.tan, sympy.sec)]
        divisors += [sympy.sin(wave.args[0]) for wave in value.atoms(sympy.cot, sympy.csc)]
        changing = (part for part in (value, *divisors) if varies(part, x))
        found = [bounded(sympy.solveset, part, x, sympy.Interval(low, high)) for part in changing]
        listed = all(isinstance(points, sympy.FiniteSet) or points is sympy.EmptySet for points in found)
        return [point for points in found for point in points] if listed else None
    roots = []
    for parts, _ in factors_on(case, value, x)[1]:
        if len(parts) == 2:
            roots.append(neat(case.region, -parts[0] / parts[1]))
        elif all(part.is_Rational for part in parts):
            roots += sympy.real_roots(polynomial(parts, x))
        else:
            return None
    return roots


def pole_in(case: Case, value: sympy.Expr, x: sympy.Symbol, low: sympy.Expr, high: sympy.Expr) -> sympy.Expr | None:
    """One of a rational part of the value, within the range. A primitive at a symbolic end would step over it."""
    if not any(varies(base, x) for base in denominators(value)):
        return None
    for start, end, formula in stretches(case, case.applied(value), x, low, high):
        divisor = sympy.denom(sympy.cancel(formula)) if is_rational(formula, x) else sympy.S.One
        for pole in zeros(case, divisor, x, start, end) or ():
            if pole in (start, end) or not (case.at_most(pole, start) or case.at_most(end, pole)):
                return pole
    return None
