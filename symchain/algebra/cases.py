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
from symchain.algebra.forms import neat, size
from symchain.algebra.regions import Region
from symchain.algebra.relations import Truth
from symchain.algebra.signs import Sign
from symchain.algebra.values import is_undefined
from symchain.errors import NoAnswerError, NoClosedFormError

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
_UNBOUNDED = Region()
_INFINITE = frozenset([sympy.oo, -sympy.oo])  # SymPy's is_infinite would evaluate every number in a formula
_MOST_SIZE_COMPARED = 80
_MARGIN = sympy.Rational(1, 16)
_OPPOSITE = {SIGNS[a]: SIGNS[b] for a, b in (("<", ">"), (">", "<"), ("<=", ">="), (">=", "<="))}


def _turned(signs: Sign) -> Sign:
    return _OPPOSITE.get(signs, signs)


def absorbed(value: sympy.Expr) -> sympy.Expr:
    """`oo` for oo + k, which SymPy leaves as it is unless k is known to be finite."""
    return next((term for term in value.args if term in _INFINITE), value) if value.is_Add else value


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

    def __hash__(self) -> int:
        return hash((self.region, self.whole, frozenset(self._settled.items())))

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
        return replace(case, region=self.region.narrowed(c for c in tight if not _is_trivial(c)))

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
        known = self._settled.get(value, Sign.ANY) & _turned(self._settled.get(-value, Sign.ANY))
        return known & self._signs(value) or known

    def _signs(self, value: sympy.Expr) -> Sign:
        if not self.whole or (loose := _loose(self.region, self.whole)) is None:
            return _sign(self.region, value)
        if not (self.is_whole(value) and all(t.as_coeff_Mul()[1].is_Atom for t in sympy.Add.make_args(value))):
            found = _sign(loose, value) if not is_undefined(loose.applied(value)) else Sign.ANY
            return found if found in (Sign.POSITIVE, Sign.NEGATIVE, Sign.ZERO) else _sign(self.region, value)
        above, below = (_sign(loose, value + side * sympy.S.Half) for side in (-1, 1))
        signs = Sign.ZERO if above != Sign.POSITIVE and below != Sign.NEGATIVE else Sign(0)
        signs |= Sign.POSITIVE if above != Sign.NEGATIVE else Sign(0)
        signs |= Sign.NEGATIVE if below != Sign.POSITIVE else Sign(0)
        apart = (c.left for c in self.region.remaining if c.relation == "!=")
        return signs & Sign.NONZERO if {self.applied(value), -self.applied(value)}.intersection(apart) else signs

    def holds(self, left: Any, relation: str, right: Any = 0) -> bool:
        """Whether `left relation right`, for one of < <= == != >= >. Either side may be infinite."""
        left, right = (absorbed(sympy.sympify(side, strict=True)) for side in (left, right))
        if left == right or left in _INFINITE or right in _INFINITE:
            difference = sympy.S.Zero if left == right else left if left in _INFINITE else -right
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
        if not (a in _INFINITE or b in _INFINITE) and a != b and self.signs(a - b) in Sign.NONNEGATIVE:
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
        turned = sympy.default_sort_key(sides[0]) < sympy.default_sort_key(sides[1])  # one key for a < b and b < a
        sides = (sides[1], sides[0]) if turned else sides
        for part in (possible & wanted, possible & ~wanted):
            shown = (_turned(part) if turned else part) if faithful or part == Sign.ZERO else Sign.NONZERO
            case = replace(
                self,
                path={**self.path, sides: shown & self.path.get(sides, Sign.ANY)},
                _settled={**self._settled, difference: part},
            )
            condition = condition_of(sides, shown)
            if shown == Sign.ZERO and condition.right.is_Symbol:  # where λ = μ, the answer is in λ
                condition = Condition(condition.right, "==", condition.left)
            with suppress(EmptyRegion):
                with suppress(Unsolved):
                    case = case.assuming(self._keeping_counts(condition) if shown == Sign.ZERO else condition)
                yield case

    def _keeping_counts(self, equation: Condition) -> Condition:
        """Solved for a parameter that is no count, if it can be. With 1/b for c, it is lost that c is whole."""
        gap = equation.difference
        others = sorted(gap.free_symbols - self.whole, key=str)
        for x in others if gap.free_symbols & self.whole and equation.left not in others else ():
            if gap.is_polynomial(x) and not (slope := gap.diff(x)).has(x) and Sign.ZERO not in self.signs(slope):
                return Condition(x, "==", -gap.xreplace({x: sympy.S.Zero}) / slope)
        return equation

    def _loosened(self, condition: Condition) -> Condition:
        """A strict bound that the same whole numbers satisfy. It has no face, and faces are what a region costs."""
        if condition.relation not in (">", ">=") or not self.is_whole(condition.difference):
            return condition
        return Condition(condition.difference + _MARGIN - int(condition.relation == ">"), ">")

    def meets(self, cube: Cube) -> bool:
        """False only if no point of the case satisfies all the comparisons."""
        if any(not signs & self.path.get(sides, Sign.ANY) for sides, signs in cube.items()):
            return False
        conditions = [*self.region.conditions, *(condition_of(sides, signs) for sides, signs in cube.items())]
        try:
            _UNBOUNDED.narrowed(c for c in map(self._loosened, conditions) if not _is_trivial(c))
        except (EmptyRegion, Unsolved) as error:
            return isinstance(error, Unsolved)
        return True


# A computation is run again after each split, and asks the same things of the same regions.
@lru_cache(maxsize=4096)
def _sign(region: Region, value: sympy.Expr) -> Sign:
    return region.sign_of(value)


@lru_cache(maxsize=512)
def _loose(region: Region, whole: frozenset[sympy.Symbol]) -> Region | None:
    loosened = map(Case(region, whole)._loosened, region.conditions)
    with suppress(EmptyRegion, Unsolved):
        return _UNBOUNDED.including(region.symbols).narrowed(c for c in loosened if not _is_trivial(c))
    return None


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
    if not found:
        raise NoClosedFormError("A comparison that the answer turns on could not be made. Give the parameters values.")
    if all(isinstance(outcome, NoAnswerError) for _, outcome in found):
        raise found[0][1]  # type: ignore[misc]
    return found


def along(case: Case, compute: Callable[[Case], Outcome], point: Mapping[sympy.Symbol, sympy.Expr]) -> Outcome:
    """The outcome in the one case that holds a point. Raises `Open` if the point does not decide which that is."""
    while True:
        try:
            return compute(case)
        except Open as fork:
            if not (there := fork.difference.xreplace(point)).is_Rational:
                raise
            case = replace(case, _settled={**case._settled, fork.difference: Sign.of(there)})


def conditions_for(case: Case, compute: Callable[[Case], Label], whole: bool = False) -> dict[Label, Truth]:
    """Each outcome that occurs, with the condition under which it does. With `whole`, every part must have one."""
    parts = explored(case, compute)
    if whole and (reasons := [outcome for _, outcome in parts if isinstance(outcome, NoAnswerError)]):
        raise reasons[0]
    labels: list[Any] = list(dict.fromkeys(label for _, label in parts if not isinstance(label, NoAnswerError)))
    return {
        label: cover(case, [p for p, own in parts if own == label], [p for p, own in parts if own != label])
        for label in labels
    }


def condition_for(case: Case, test: Callable[[Case], bool]) -> Truth:
    """Where the test is passed: True, False or a condition on the parameters."""
    return conditions_for(case, test).get(True, False)


def by_cases(case: Case, compute: Callable[[Case], Any]) -> sympy.Expr:
    """One formula in textbook form, or a Piecewise of them. It is `nan` where `compute` raises `NoAnswerError`."""

    def finished(part: Case) -> sympy.Expr:
        value = neat(part.region, part.resolved(sympy.sympify(compute(part), strict=True)))
        return _with_own_indices(value, {symbol.name for symbol in (*case.region.symbols, *value.free_symbols)})

    return joined(case, [(p, sympy.nan if isinstance(v, NoAnswerError) else v) for p, v in explored(case, finished)])


def _with_own_indices(value: sympy.Expr, taken: set[str]) -> sympy.Expr:
    """The index of a sum must not print like a parameter."""
    indices = {part.limits[0][0] for part in value.atoms(sympy.Sum, sympy.Product)}
    free = (letter for letter in "jimlrhuvw" if letter not in taken | {index.name for index in indices})
    clashing = sorted((index for index in indices if index.name in taken), key=str)
    return value.xreplace({index: sympy.Symbol(letter, integer=True) for index, letter in zip(clashing, free)})


def joined(whole: Case, parts: list[tuple[Case, sympy.Expr]]) -> sympy.Expr:
    """A case that is only an edge of another, whose formula is right there too, is not told apart."""
    groups: dict[sympy.Expr, list[Case]] = {}
    seams = [sides for sides in dict.fromkeys(s for case, _ in parts for s in case.path) if not _is_count(whole, sides)]
    seams = [sides for sides in seams if all(side.is_rational_function() for side in sides)]  # others are too costly

    def home(case: Case, value: sympy.Expr) -> sympy.Expr | None:
        def distance(other: sympy.Expr) -> tuple[int, bool]:
            shared = max(sum(case.path.get(s, Sign.ANY) in signs for s, signs in c.path.items()) for c in groups[other])
            return -shared, other != value

        return next((other for other in sorted(groups, key=distance) if _agree(case, other, value)), None)

    def edges(case: Case) -> int:
        return sum(signs == Sign.ZERO and _is_count(whole, sides) for sides, signs in case.path.items())

    for case, value in sorted(parts, key=lambda part: (edges(part[0]), len(part[0].region.solved))):
        # An edge such as k = 0 is cut where the other cases are, as at p = 1/2, so that each bit can join one.
        bits = _cut(case, seams) if edges(case) and groups and value not in _INFINITE else [case]
        homes = [home(bit, value) for bit in bits]
        for bit, formula in [(case, value)] if None in homes else zip(bits, homes):
            groups.setdefault(formula, []).append(bit)

    def rank(value: sympy.Expr) -> tuple[Any, ...]:
        thinness = min(len(case.region.solved) for case in groups[value])
        return value is sympy.nan, value in _INFINITE, -thinness, value == 0, not value.is_Rational

    order = sorted(groups, key=rank)
    lines = [
        (value, cover(whole, groups[value], [case for later in order[place + 1 :] for case in groups[later]]))
        for place, value in enumerate(order)
    ]
    return sympy.Piecewise(*lines) if len(lines) > 1 else order[0]


def _is_count(case: Case, sides: Sides) -> bool:
    return all(map(case.is_whole, sides))


def _cut(case: Case, seams: Iterable[Sides]) -> list[Case]:
    def signs(part: Case) -> list[int]:
        return [part.sign(left - right) for left, right in seams if (left, right) not in case.path]

    return [part for part, _ in explored(case, signs)]


def _agree(case: Case, formula: sympy.Expr, value: sympy.Expr) -> bool:
    there = case.applied(formula)
    if formula == value or there == formula or is_undefined(there) or is_undefined(value):
        return bool(formula == value)
    if there != value and size(there) + size(value) > _MOST_SIZE_COMPARED * (1 + bool(case.region.solved)):
        return False
    try:
        return bool(there == value or neat(case.region, there - value) == 0) and _is_defined(case, formula, value)
    except ZeroDivisionError:
        return False


def _is_defined(case: Case, value: sympy.Expr, known: sympy.Expr) -> bool:
    """Whether no part is singular anywhere in the case. A factor 0 would hide that, but not from a substitution.

    What the formula `known` divides by is not zero.
    """
    if hasattr(value, "limits") or value.is_Atom or not all(isinstance(part, sympy.Expr) for part in value.args):
        return True
    parts = [case.applied(part) for part in value.args]
    if value.is_Pow and Sign.NEGATIVE in case.signs(parts[1]) and not _is_nonzero(case, parts[0]):
        if not any(power.base == parts[0] and power.exp.is_negative for power in known.atoms(sympy.Pow)):
            return False
    if isinstance(value, sympy.factorial | sympy.harmonic | sympy.binomial) and Sign.NEGATIVE in case.signs(parts[0]):
        return False
    if isinstance(value, sympy.log) and case.signs(parts[0]) != Sign.POSITIVE:
        return False
    return all(_is_defined(case, part, known) for part in value.args)


def _is_nonzero(case: Case, value: sympy.Expr) -> bool:
    if value.is_Mul or value.is_Pow:
        return all(_is_nonzero(case, part) for part in (value.args if value.is_Mul else value.args[:1]))
    constant, power = value.as_coeff_Add()
    if constant != 0 and (power := -power / constant).is_Pow and not power.exp.is_Rational:  # 1 - b**n
        return case.signs(power.base) == Sign.POSITIVE and _is_nonzero(case, (power.base - 1) * power.exp)
    return isinstance(value, sympy.factorial | sympy.exp) or Sign.ZERO not in case.signs(value)
