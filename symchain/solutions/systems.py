"""A small linear system, solved by substitution as a student would."""

from collections.abc import Collection, Iterable, Mapping, Sequence, Sized
from typing import Any

import sympy

from symchain.algebra.fields import Element
from symchain.algebra.graphs import Graph
from symchain.algebra.linear import weighted_sum
from symchain.algebra.textbook import textbook
from symchain.render.formulas import Equation, equation, plus, times
from symchain.render.names import Name
from symchain.solutions.derivation import Work, listed

System = Mapping[Name, Mapping[Any, sympy.Expr]]
"""Each unknown as a sum of terms, by name, with the constant under 1. A name that has no equation is carried along."""

_MOST_UNKNOWNS = 10
_MOST_TIED_UNKNOWNS = 5
_MOST_SYMBOLS_TIMES_UNKNOWNS = 18
_MOST_EQUATIONS_SHOWN = 12


def combination(terms: Mapping[Any, sympy.Expr]) -> Any:
    """The constant, and then each name with its coefficient."""
    return plus(terms.get(1, 0), *(times(weight, unknown) for unknown, weight in terms.items() if unknown != 1))


def abridged(items: Sequence[Any], most: int = _MOST_EQUATIONS_SHOWN) -> list[Any]:
    """All of a short list; of a long one, the first three, `...` and the last."""
    return list(items) if len(items) <= most else [*items[:3], ..., items[-1]]


def shown_equations(rows: Iterable[Sized]) -> int:
    """How many equations with these terms are shown in full."""
    return 4 if any(len(row) > 6 for row in rows) else _MOST_EQUATIONS_SHOWN


def _groups(system: System) -> list[list[Name]]:
    """The sets of unknowns that depend on each other, each after those that it needs."""
    names = list(system)
    place = {unknown: i for i, unknown in enumerate(names)}
    graph = Graph([{place[other]: 1 for other in system[unknown] if other in place} for unknown in names])
    return [[names[i] for i in sorted(members)] for members in graph.components()]


def is_small(system: System) -> bool:
    """Whether the elimination could be followed on the page."""
    if len(system) > _MOST_UNKNOWNS:
        return False
    tied = max(map(len, _groups(system)), default=0)
    symbols = {symbol for terms in system.values() for weight in terms.values() for symbol in weight.free_symbols}
    return tied <= _MOST_TIED_UNKNOWNS and (tied <= 2 or len(symbols) * tied <= _MOST_SYMBOLS_TIMES_UNKNOWNS)


def eliminate(work: Work, system: System, wanted: Collection[Name] = (), answer: Name | None = None) -> System:
    """Show the solve of equations that are already on the page, and give each unknown in the names carried along.

    `wanted` are eliminated last. The line for `answer` is left to the conclusion if it is a plain substitution.
    """
    return _Elimination(work, system).solved(wanted, answer)


class _Elimination:
    def __init__(self, work: Work, system: System) -> None:
        self.work, self.system = work, system
        self.region = work.region.including(weight for terms in system.values() for weight in terms.values())
        self.rows: dict[Any, dict[Any, Element]] = {
            unknown: {other: self.region.element(weight) for other, weight in terms.items()}
            for unknown, terms in system.items()
        }
        self.pending: list[Equation] = []
        self.begun = False

    def _terms(self, unknown: Name) -> dict[Any, sympy.Expr]:
        order = {other: place for place, other in enumerate(self.system)}
        entries = sorted(self.rows[unknown].items(), key=lambda entry: order.get(entry[0], -1))
        return {other: textbook(self.region, x) for other, x in entries if not self.region.is_zero(x)}

    def _line(self, unknown: Name, *between: Any) -> Equation:
        return equation(unknown, *between, combination(self._terms(unknown)))

    def _put(self, sources: Collection[Name], unknown: Name) -> bool:
        """Substitute; tells whether there was anything to substitute."""
        row = self.rows[unknown]
        used = [(row.pop(source), self.rows[source]) for source in sources if source in row]
        self.rows[unknown] = weighted_sum(used, row)
        return bool(used)

    def _collect(self, unknown: Name) -> bool:
        """Bring the unknown's own term to the left; tells whether it had one."""
        row = self.rows[unknown]
        if (own := row.pop(unknown, None)) is None:
            return False
        self.rows[unknown] = {other: weight / (1 - own) for other, weight in row.items()}
        return True

    def _flush(self) -> None:
        if self.pending:
            fresh = "Solving these in turn," if len(self.pending) > 1 else "Solving,"
            self.work.say("Substituting back," if self.begun else fresh)
            self.work.show(*self.pending)
        self.pending, self.begun = [], self.begun or bool(self.pending)

    def solved(self, wanted: Collection[Name], answer: Name | None) -> System:
        done: list[Name] = []
        groups = _groups(self.system)
        for group in groups:
            if len(group) > 1:
                self._flush()
                self._tied(group, done, wanted, answer if group is groups[-1] else None, group is groups[-1])
            else:
                self._single(group[0], done, quiet=group == [answer] and group is groups[-1])
            done += group
        self._flush()
        solution = {unknown: self._terms(unknown) for unknown in self.system}
        for unknown, terms in solution.items():
            self.work.values.setdefault(unknown, combination(terms))
        return solution

    def _single(self, unknown: Name, done: Sequence[Name], quiet: bool) -> None:
        collected = self._collect(unknown)
        before = combination(self._terms(unknown))
        if self._put(done, unknown) and (collected or not quiet):
            self.pending.append(self._line(unknown, before))
        elif collected:
            self.pending.append(self._line(unknown))

    def _tied(
        self, group: Sequence[Name], done: Sequence[Name], wanted: Collection[Name], answer: Name | None, final: bool
    ) -> None:
        work, left, removed = self.work, list(group), []
        if changed := [unknown for unknown in group if self._put(done, unknown)]:
            work.say("With these values put in,")
            work.show(*map(self._line, changed))
        while len(left) > 1:
            source = min(left, key=lambda x: (x in wanted, x in self.rows[x], self._cost(x, left), -left.index(x)))
            left.remove(source)
            removed.append(source)
            users = [unknown for unknown in left if source in self.rows[unknown]]
            into = ["that for " if len(users) == 1 else "those for ", *listed(users), ","]
            if self._collect(source):
                work.say("Collecting terms in the equation for ", source, " gives ", self._line(source), ". ")
                work.add("Substituting this into ", *into)
            else:
                work.say("Substituting the equation for ", source, " into ", *into)
            for unknown in users:
                self._put([source], unknown)
            if len(left) > 1:
                work.show(*map(self._line, users))
        (last,) = left
        work.show(self._line(last), end="," if last in self.rows[last] and last != answer else ".")
        if self._collect(last) and last != answer:
            work.add("so ", self._line(last), ".")
        self.begun, settled = True, final and list(wanted) == [last]
        for source in reversed(removed):
            before = combination(self._terms(source))
            self._put(left, source)
            self.pending += [self._line(source, before)] * (not settled)
            left.append(source)

    def _cost(self, unknown: Name, left: Sequence[Name]) -> int:
        return len(self.rows[unknown]) * sum(unknown in self.rows[other] for other in left if other != unknown)
