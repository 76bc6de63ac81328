"""Answers that depend on where in a region the parameters lie.

A computation is written as straight-line code that asks its `Case` about signs. Where the region leaves one open,
the computation is run again on each side. `by_cases` joins the outcomes into one Piecewise:

>>> p = sympy.Symbol("p")
>>> by_cases(Case(Region()), lambda case: 1 if case.holds(2 * p, "<=", 1) else (1 - p) / p)
Piecewise((1, p <= 1/2), ((1 - p)/p, True))
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, TypeVar

import sympy

from symchain import limits
from symchain.algebra.conditions import Condition
from symchain.algebra.covers import Cube, Sides, condition_of, cover, sides_of
from symchain.algebra.equalities import EmptyRegion, Unsolved
from symchain.algebra.forms import is_undefined, neat
from symchain.algebra.regions import Region
from symchain.algebra.relations import Truth
from symchain.algebra.signs import Sign
from symchain.errors import NoAnswerError

Outcome = TypeVar("Outcome")
Label = TypeVar("Label", bound=Hashable)
SIGNS = {
    "<": Sign.NEGATIVE,
    "<=": Sign.NONPOSITIVE,
    "==": Sign.ZERO,
    "!=": Sign.NONZERO,
    ">=": Sign.NONNEGATIVE,
    ">": Sign.POSITIVE,
}


class Open(Exception):
    """The case does not decide whether `difference` has one of the `wanted` signs."""

    def __init__(self, difference: sympy.Expr, wanted: Sign) -> None:
        self.difference, self.wanted = difference, wanted


@dataclass(frozen=True)
class Case:
    """A part of a region. The symbols in `whole` stand for integers, so that k < N means k + 1 ≤ N."""

    region: Region
    whole: frozenset[sympy.Symbol] = frozenset()
    path: Cube = field(default_factory=dict)
    _settled: Mapping[sympy.Expr, Sign] = field(default_factory=dict)  # the oracle may be unable to confirm these

    @staticmethod
    def of(region: Region, whole: Iterable[sympy.Symbol] = ()) -> Case:
        return Case(region, frozenset(whole)).assuming(*region.conditions)

    def assuming(self, *conditions: Condition, whole: Iterable[sympy.Symbol] = ()) -> Case:
        """With more conditions, which answers take for granted. Raises `EmptyRegion` if they cannot hold."""
        case = replace(self, whole=self.whole.union(whole))
        tight = (
            Condition(c.difference - 1, ">=") if c.relation == ">" and case.is_whole(c.difference) else c
            for c in conditions
        )
        return replace(case, region=_narrowed(self.region, tuple(tight)))

    def is_whole(self, value: sympy.Expr) -> bool:
        if value.is_Add or value.is_Mul:
            return all(map(self.is_whole, value.args))
        return bool(value.is_Integer or value in self.whole or isinstance(value, sympy.floor | sympy.ceiling))

    def applied(self, value: sympy.Expr) -> sympy.Expr:
        return self.region.applied(value)

    def signs(self, value: sympy.Expr) -> Sign:
        """Every sign that the value may take. This never splits the case."""
        if value.is_Number:
            return Sign.of(value)
        return self._settled.get(value) or _sign(self.region, value)

    def holds(self, left: Any, relation: str, right: Any = 0) -> bool:
        """Whether `left relation right`, for one of < <= == != >= >. Either side may be infinite."""
        left, right = (sympy.sympify(side, strict=True) for side in (left, right))
        if left == right or left.is_infinite or right.is_infinite:
            difference = sympy.S.Zero if left == right else left if left.is_infinite else -right
        else:
            difference = left - right
        possible, wanted = self.signs(difference), SIGNS[relation]
        if possible in wanted or not possible & wanted:
            return possible in wanted
        raise Open(difference, wanted)

    def is_zero(self, value: Any) -> bool:
        return self.holds(value, "==")

    def sign(self, value: Any) -> int:
        return 0 if self.is_zero(value) else 1 if self.holds(value, ">") else -1

    def is_true(self, condition: Any) -> bool:
        """Whether a SymPy condition holds."""
        if isinstance(condition, sympy.And | sympy.Or):
            return (all if isinstance(condition, sympy.And) else any)(map(self.is_true, condition.args))
        if isinstance(condition, sympy.Not | sympy.ITE):
            return self.is_true(condition.to_nnf())
        if getattr(condition, "is_Relational", False):
            return self.holds(self.resolved(condition.lhs), condition.rel_op, self.resolved(condition.rhs))
        return bool(condition)

    def least(self, *values: sympy.Expr) -> sympy.Expr:
        best = values[0]
        for value in values[1:]:
            best = best if self.at_most(best, value) else value
        return best

    def greatest(self, *values: sympy.Expr) -> sympy.Expr:
        return -self.least(*(-value for value in values))

    def at_most(self, a: sympy.Expr, b: sympy.Expr) -> bool:
        """Whether a ≤ b, for a caller to whom a tie may go either way."""
        if not (a.is_infinite or b.is_infinite) and a != b and self.signs(a - b) in Sign.NONNEGATIVE:
            return False
        return self.holds(a, "<=", b)

    def resolved(self, value: sympy.Expr) -> sympy.Expr:
        """The value without Piecewise, Min, Max or Abs, but for those inside a sum or an integral."""
        if not value.has(sympy.Piecewise, sympy.Min, sympy.Max, sympy.Abs) or hasattr(value, "limits"):
            return value
        if isinstance(value, sympy.Piecewise):
            return next((self.resolved(part) for part, condition in value.args if self.is_true(condition)), sympy.nan)
        parts = [self.resolved(part) for part in value.args]
        if isinstance(value, sympy.Abs):
            return self.greatest(parts[0], -parts[0])
        return {sympy.Min: self.least, sympy.Max: self.greatest}.get(value.func, value.func)(*parts)

    def split(self, difference: sympy.Expr, wanted: Sign) -> Iterator[Case]:
        possible = self.signs(difference)
        sides, faithful = _sides(self.region, difference)
        for part in (possible & wanted, possible & ~wanted):
            shown = part if faithful or part == Sign.ZERO else Sign.NONZERO
            case = replace(
                self,
                path={**self.path, sides: shown & self.path.get(sides, Sign.ANY)},
                _settled={**self._settled, difference: part},
            )
            with suppress(EmptyRegion):
                with suppress(Unsolved):
                    case = case.assuming(condition_of(sides, shown))
                yield case

    def meets(self, cube: Cube) -> bool:
        """False only if no point of the case satisfies all the comparisons."""
        if any(not signs & self.path.get(sides, Sign.ANY) for sides, signs in cube.items()):
            return False
        try:
            self.assuming(*(condition_of(sides, signs) for sides, signs in cube.items()))
        except (EmptyRegion, Unsolved) as error:
            return isinstance(error, Unsolved)
        return True


# A computation is run again after each split, and asks the same things of the same regions.
@lru_cache(maxsize=4096)
def _sign(region: Region, value: sympy.Expr) -> Sign:
    return region.sign_of(value)


@lru_cache(maxsize=512)
def _narrowed(region: Region, conditions: tuple[Condition, ...]) -> Region:
    return region.narrowed(condition for condition in conditions if not _is_trivial(condition))


def _is_trivial(condition: Condition) -> bool:
    difference = condition.difference
    return bool(difference.is_Number and Sign.of(difference).satisfies(condition.relation))


@lru_cache(maxsize=512)
def _sides(region: Region, difference: sympy.Expr) -> tuple[Sides, bool]:
    return sides_of(region, difference)


def explored(case: Case, compute: Callable[[Case], Outcome]) -> list[tuple[Case, Outcome | NoAnswerError]]:
    """The parts of the case, each with its outcome there, or the reason why it has none."""
    pending, found = [case], []
    while pending:
        part = pending.pop()
        outcome: Outcome | NoAnswerError
        try:
            outcome = compute(part)
        except Open as fork:
            pending += reversed(list(part.split(fork.difference, fork.wanted)))
            continue
        except NoAnswerError as reason:
            outcome = reason
        found.append((part, outcome))
        limits.check("edges", len(found), "The number of cases", "Order the parameters with assume=")
    if all(isinstance(outcome, NoAnswerError) for _, outcome in found):
        raise found[0][1]  # type: ignore[misc]
    return found


def conditions_for(case: Case, compute: Callable[[Case], Label], whole: bool = False) -> dict[Label, Truth]:
    """Each outcome that occurs, with the condition under which it does. With `whole`, every part must have one."""
    parts = explored(case, compute)
    if whole and (reasons := [outcome for _, outcome in parts if isinstance(outcome, NoAnswerError)]):
        raise reasons[0]
    labels: list[Any] = list(dict.fromkeys(label for _, label in parts if not isinstance(label, NoAnswerError)))
    return {
        label: cover([p for p, own in parts if own == label], [p for p, own in parts if own != label])
        for label in labels
    }


def condition_for(case: Case, test: Callable[[Case], bool]) -> Truth:
    """Where the test is passed: True, False or a condition on the parameters."""
    return conditions_for(case, test).get(True, False)


def by_cases(case: Case, compute: Callable[[Case], Any]) -> sympy.Expr:
    """One formula in textbook form, or a Piecewise of them. It is `nan` where `compute` raises `NoAnswerError`."""

    def finished(part: Case) -> sympy.Expr:
        return neat(part.region, part.resolved(sympy.sympify(compute(part), strict=True)))

    return joined([(p, sympy.nan if isinstance(v, NoAnswerError) else v) for p, v in explored(case, finished)])


def joined(parts: list[tuple[Case, sympy.Expr]]) -> sympy.Expr:
    """A case that is only an edge of another, whose formula is right there too, is not told apart."""
    groups: dict[sympy.Expr, list[Case]] = {}
    for case, value in sorted(parts, key=lambda part: len(part[0].region.solved)):
        nearest = sorted(groups, key=lambda other: -max(len(case.path.items() & c.path.items()) for c in groups[other]))
        value = next((other for other in nearest if _agree(case, other, value)), value)
        groups.setdefault(value, []).append(case)

    def rank(value: sympy.Expr) -> tuple[Any, ...]:
        thinness = min(len(case.region.solved) for case in groups[value])
        return value is sympy.nan, bool(value.is_infinite), -thinness, value == 0, not value.is_Rational

    order = sorted(groups, key=rank)
    lines = [
        (value, cover(groups[value], [case for later in order[place + 1 :] for case in groups[later]]))
        for place, value in enumerate(order)
    ]
    return sympy.Piecewise(*lines) if len(lines) > 1 else order[0]


def _agree(case: Case, formula: sympy.Expr, value: sympy.Expr) -> bool:
    there = case.applied(formula)
    if formula == value or there == formula or is_undefined(there) or is_undefined(value):
        return bool(formula == value)
    try:
        return bool(there == value or neat(case.region, there - value) == 0)
    except ZeroDivisionError:
        return False
