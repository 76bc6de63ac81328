"""What these derivations share: answers by cases on the page, series, and the tests of their convergence."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import sympy

from symchain.algebra.cases import Case, by_cases, condition_for, conditions_for, explored
from symchain.algebra.conditions import Condition, from_sympy
from symchain.algebra.equalities import EmptyRegion
from symchain.algebra.forms import neat
from symchain.algebra.periods import period_of
from symchain.algebra.regions import Region
from symchain.algebra.relations import Truth
from symchain.algebra.terms import Piece, at, converges, growth_of, pieces, varies
from symchain.algebra.unevaluated import OpenSum
from symchain.caching import cached_property
from symchain.countable.base import CountableChain
from symchain.countable.line import eventually
from symchain.errors import NoAnswerError
from symchain.render.formulas import equation, plus
from symchain.render.names import Letter, Name, name, words
from symchain.results.laws import Law, X
from symchain.solutions.chains.phrases import unused
from symchain.solutions.derivation import Work
from symchain.solutions.registry import NoDerivation

Shape = TypeVar("Shape", bound=Hashable)
_FEW_TERMS = 5


@dataclass(frozen=True)
class Page:
    """A derivation's `Work`, with the case in which its question was asked."""

    work: Work
    case: Case

    def __post_init__(self) -> None:
        """The page says 0 < k < N, as the user did, where the case has k + 1 ≤ N too."""
        region = self.case.region
        strict = {condition.difference - 1 for condition in region.conditions if condition.relation == ">"}
        kept = (c for c in region.conditions if c.relation != ">=" or c.difference not in strict)
        self.work.region = Region().including(region.symbols).narrowed(kept)

    @cached_property
    def n(self) -> sympy.Symbol:
        return unused(self.work, "nijm")

    def shown(self, formula: sympy.Expr) -> sympy.Expr:
        """A formula in `X`, in the page's own letter."""
        return at(formula, X, self.n)

    def usual(self, shape: Callable[[Case], Shape]) -> Shape:
        """What is so throughout the case, but perhaps on its edges."""
        parts = explored(self.case, shape)
        widest = min(len(part.region.solved) for part, _ in parts)
        found = {outcome for part, outcome in parts if len(part.region.solved) == widest}
        if len(found) > 1 or isinstance(outcome := found.pop(), NoAnswerError):
            raise NoDerivation(
                "The method depends on how the states and parameters lie. Say so with assume=, as in '0 < k < N'."
            )
        return outcome

    def over(self, low: sympy.Expr, high: sympy.Expr) -> Case:
        """The case in which the page's letter is a state from `low` to `high`."""
        rooms = (Condition(room, ">=") for room in (self.n - low, high - self.n) if not room.has(sympy.oo))
        return self.case.assuming(*rooms, whole=[self.n])

    def within(self, low: sympy.Expr, high: sympy.Expr) -> list[Any]:
        """The note "for low ≤ n ≤ high"."""
        if low == high:
            return ["for ", sympy.Eq(self.n, low)]
        bounds = [
            *([] if low is -sympy.oo else [self.n >= low]),
            *([] if high is sympy.oo else [self.n < high + 1 if (high + 1).is_Symbol else self.n <= high]),
        ]
        return ["for ", sympy.And(*bounds)] if bounds else []

    def lines(self, value: sympy.Expr, case: Case | None = None) -> list[tuple[sympy.Expr, Truth]]:
        """Each formula of an answer by cases, with just the condition under which it is the one."""
        found = conditions_for(case or self.case, lambda part: part.resolved(value))
        return sorted(found.items(), key=lambda pair: (pair[0] in (sympy.oo, sympy.nan), not pair[0].has(sympy.Pow)))

    def family(self, letter: Letter, value: Callable[[Case, sympy.Expr], sympy.Expr]) -> Letter:
        self.work.let(letter[0].template, lambda i: by_cases(self.case, lambda part: value(part, sympy.sympify(i))))
        return letter

    def series(self, parts: Sequence[Piece]) -> Any:
        """The sum of the pieces, with nothing worked out but that a few terms are listed."""
        terms: list[Any] = []
        for low, high, formula in parts:
            if (high - low).is_Integer and high - low < _FEW_TERMS:
                terms += [neat(self.case.region, at(formula, X, low + step)) for step in range(high - low + 1)]
                continue
            index = sympy.Symbol(self.n.name, integer=True)
            if low is -sympy.oo:
                low, high, formula = -high, sympy.oo, at(formula, X, -X)
            terms.append(OpenSum.unwritten(at(formula, X, index), index, low, high))
        return plus(*terms)

    def show_sum(self, total: Name, parts: Sequence[Piece], value: sympy.Expr) -> None:
        """Display a series with its value in each case in which it has one."""
        self.work.let(total, value)
        finite = [(x, where) for x, where in self.lines(value) if x not in (sympy.oo, sympy.nan)]
        series = self.series(parts)
        if not finite:
            return self.work.show(equation(total, sympy.oo))
        if value.has(sympy.Sum) and len(finite) == 1:
            return self.work.show(equation(total, series, note=provided(finite[0][1])))
        sides = [[series], *[[]] * len(finite)]
        self.work.show(*(equation(total, *side, x, note=provided(where)) for side, (x, where) in zip(sides, finite)))

    def show_cases(self, quantity: Name, value: sympy.Expr) -> None:
        self.work.let(quantity, value)
        self.work.show(*(equation(quantity, x, note=provided(where)) for x, where in self.lines(value)))

    def show_over(self, quantity: Name, span: Sequence[sympy.Expr], value: Callable[..., Any], *working: Any) -> None:
        """Display `value(case, n)` as a formula in the page's letter, which lies in the span."""
        formula = by_cases(self.over(*span), lambda case: value(case, self.n))
        self.work.show(equation(quantity, *working, formula, note=self.within(*span)))

    def conclude_mass(
        self, law: Law, *sides: Any, lead: str | Sequence[Any] = "Hence", span: Sequence[sympy.Expr] = ()
    ) -> None:
        """End with the mass function in the page's letter, on the `span` that has the mass and where it exists."""
        ends = zip(span or law._support(), (-sympy.oo, sympy.oo))
        low, high = (far if end.has(sympy.Piecewise) else end for end, far in ends)
        case = narrowed(self.over(low, high), law.condition)
        formula = by_cases(case, lambda part: law.within(part).density(part.applied(self.n)))
        within, exists = self.within(low, high), provided(law.condition)
        self.work.conclude(
            *sides, lead=lead, result=formula, note=[*within, *[", "] * bool(within and exists), *exists]
        )
        self.work.unknowns.clear()

    def list_mass(self, law: Law, quantity: Name, values: Sequence[sympy.Expr], *more: Any) -> None:
        """Display the probabilities of a few values, each put for the page's letter in `quantity`."""
        chances = {quantity.xreplace({self.n: value}): law.pmf(value) for value in values}
        self.work.add("That gives")
        self.work.show(*(equation(self.work.let(own, x), x) for own, x in chances.items()), *more)

    def show_pieces(self, letter: Letter, parts: Sequence[Piece], *general: Any) -> None:
        """Display a sequence that has a formula on each stretch."""
        lines = []
        for low, high, formula in parts:
            if (high - low).is_Integer and high - low < 2 and len(parts) > 1:
                states = (low + step for step in range(high - low + 1))
                lines += [equation(letter[i], neat(self.case.region, at(formula, X, i))) for i in states]
            else:
                first = general * (len(parts) == 1)
                lines.append(equation(letter[self.n], *first, self.shown(formula), note=self.within(low, high)))
        self.work.show(*lines)

    def convergence(self, ratio: sympy.Expr, letter: Letter, start: sympy.Expr, side: int = 1) -> Truth:
        """Say whether a sequence with this ratio has a finite sum towards one side, and give the condition."""
        work, n, case = self.work, self.n, self.case
        outward = ratio if side > 0 else 1 / at(ratio, X, -X - 1)
        ratio = neat(case.region, self.usual(lambda part: eventually(part, outward, side * start)))
        if period_of(ratio, X) > 1:
            raise NoDerivation("There is no worked solution for rates that depend on a remainder of n.")
        whole = (
            outward
            if len(self.usual(lambda part: tuple(pieces(part, outward, X, side * start, sympy.oo)))) > 1
            else ratio
        )
        finite = condition_for(case, lambda part: converges(part, ratio, X))
        quotient = name(r"\frac{#0}{#1}", letter[side * (n + 1)], letter[side * n])
        limit = by_cases(case, lambda part: growth_of(part, ratio, X).limit)
        if not varies(ratio, X):
            work.add("The terms are geometric" if whole == ratio else "Far out the terms are geometric")
            work.add(", with ratio ", ratio, ". So the series ", *verdict(finite))
            return finite
        work.add("For large ", n, " the ratio of its terms is ", name("#0 = #1", quotient, self.shown(ratio)))
        work.add(", which tends to ", limit, ". ")
        level = condition_for(case, lambda part: part.holds(growth_of(part, ratio, X).limit, "==", 1))
        if level is not False:
            decay = by_cases(case, lambda part: _decay(part, ratio))
            decay = decay.args[0].expr if isinstance(decay, sympy.Piecewise) and len(decay.args) == 2 else decay
            work.add(*(["The ratio test is silent"] if level is True else ["The ratio test decides unless ", level]))
            if decay.is_infinite:
                work.add(", and Raabe's test applies, as ", n, " times its distance from 1 tends to ", decay, ". ")
            else:
                work.add(
                    ". But it is " if level is True else ". Then it is ",
                    name(r"1 - h/#0 + O(1/#0^2)", n),
                    " with ",
                    name("h = #0", decay),
                )
                work.add(*words(", and by Gauss's test the series converges just if $h > 1$. "))
        work.add("By the ratio test, the series " if level is False else "So the series ", *verdict(finite))
        return finite


def _decay(case: Case, ratio: sympy.Expr) -> sympy.Expr:
    limit, decay = growth_of(case, ratio, X)
    if not case.holds(limit, "==", 1):
        raise NoAnswerError
    return decay


def journey(work: Work, model: CountableChain, start: Any, *groups: Any) -> tuple[Page, sympy.Expr, list[list[Any]]]:
    """The page for a question about a start and some groups of states, with those."""
    if isinstance(start, Mapping | list):
        raise NoDerivation("There is a worked solution for each starting state, but not for a starting law.")
    case, ((first,), *others) = model._states(start, *groups)
    return Page(work, case), first, others


def provided(condition: Truth) -> list[Any]:
    return [] if condition is True else ["if ", condition]


def verdict(finite: Truth) -> list[Any]:
    if isinstance(finite, bool):
        return ["converges. " if finite else "diverges. "]
    return ["converges just if ", finite, ". "]


def kinds_found(work: Work, subject: str, kinds: dict[str, Truth]) -> None:
    """End a classification."""
    if len(kinds) == 1:
        return work.say(f"Hence {subject} is {next(iter(kinds))}.")
    work.say(f"Hence {subject} is as follows.")
    work.table(["kind", "if"], [[kind, where] for kind, where in kinds.items()])


def narrowed(case: Case, condition: Truth) -> Case:
    """The case in which an answer exists, if that is a region."""
    if condition is True or isinstance(condition, sympy.Or):
        return case
    try:
        return case.assuming(*from_sympy(condition))
    except EmptyRegion:
        return case
