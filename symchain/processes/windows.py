"""Counts in windows that may overlap. The ends of the windows cut time into cells, whose counts are independent."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product
from typing import NamedTuple

import sympy

from symchain import limits
from symchain.algebra.cases import Case, by_cases
from symchain.algebra.exponentials import exponent_apart
from symchain.algebra.forms import neat
from symchain.algebra.series import summed
from symchain.algebra.signs import Sign
from symchain.algebra.stretches import in_order
from symchain.algebra.terms import varies
from symchain.caching import cached_property
from symchain.errors import NoAnswerError, NoClosedFormError
from symchain.processes.arguments import TIME
from symchain.processes.rates import mean_count
from symchain.results import named
from symchain.results.laws import Formula, Formulas, InCase, S

Counts = tuple[sympy.Expr, ...]
_MOST_IN_A_FORMULA = 30  # given arrivals, each of which adds a term
_COST_OF_A_TERM = 50  # in outcomes: each is a product of SymPy expressions


class Window(NamedTuple):
    """So many arrivals after `start`, up to and including `end`."""

    start: sympy.Expr
    end: sympy.Expr
    number: sympy.Expr


Event = Sequence[tuple[int, Sequence[Window]]]
"""Windows that all have their counts, each list with the sign by which its probability enters that of the event."""


class Stream(sympy.Basic):
    """Arrivals with independent increments. As a SymPy object it can be the argument of a recipe."""

    def size(self, case: Case, start: sympy.Expr, end: sympy.Expr) -> sympy.Expr:
        """The measure in proportion to which arrivals fall."""
        raise NotImplementedError

    def count(self, case: Case, size: sympy.Expr) -> Formulas:
        raise NotImplementedError

    def chance(self, case: Case, size: sympy.Expr, number: sympy.Expr) -> sympy.Expr:
        """The probability of a number that is not negative."""
        raise NotImplementedError

    def share(self, case: Case, number: sympy.Expr, part: sympy.Expr, whole: sympy.Expr) -> Formulas:
        """The law of the count in a part of a cell, given the number in the whole."""
        raise NotImplementedError

    def spread(self, case: Case, s: sympy.Expr, t: sympy.Expr) -> sympy.Expr:
        """The variance of the count up to the earlier of two times."""

        def variance(part: Case, time: sympy.Expr) -> sympy.Expr:
            return InCase(part, self.count(part, self.size(part, sympy.S.Zero, time)), True).variance()

        if varies(self.args[0], TIME):
            return by_cases(case, lambda part: variance(part, part.least(s, t)))
        return neat(case.region, variance(case, sympy.S.One) * case.region.resolved(sympy.Min(s, t)))


class Intensity(Stream):
    """Of a Poisson process. Its argument is the rate."""

    def size(self, case: Case, start: sympy.Expr, end: sympy.Expr) -> sympy.Expr:
        return mean_count(case, self.args[0], start, end)

    def count(self, case: Case, size: sympy.Expr) -> Formulas:
        return named.poisson(case, size)

    def chance(self, case: Case, size: sympy.Expr, number: sympy.Expr) -> sympy.Expr:
        if size == 0:
            return sympy.Integer(case.is_zero(number))
        powers = (factor**number for factor in sympy.Mul.make_args(size))  # apart, so that a rate may cancel
        return sympy.exp(-size) * sympy.Mul(*powers) / sympy.factorial(number)

    def share(self, case: Case, number: sympy.Expr, part: sympy.Expr, whole: sympy.Expr) -> Formulas:
        return named.binomial(case, number, neat(case.region, part / whole))


class Trials(Stream):
    """Of a Bernoulli process. Its argument is the probability of a success."""

    def size(self, case: Case, start: sympy.Expr, end: sympy.Expr) -> sympy.Expr:
        return end - start

    def count(self, case: Case, size: sympy.Expr) -> Formulas:
        return named.binomial(case, size, self.args[0])

    def chance(self, case: Case, size: sympy.Expr, number: sympy.Expr) -> sympy.Expr:
        law = InCase(case, self.count(case, size), True)
        # Within a sum the binomial coefficient does what the case cannot.
        return law.formula(number) if number.atoms(sympy.Dummy) else law.density(number)

    def share(self, case: Case, number: sympy.Expr, part: sympy.Expr, whole: sympy.Expr) -> Formulas:
        """The hypergeometric law."""
        if part == whole or number == 0:
            return named.constant(case, number)
        mean, choose = number * part / whole, sympy.binomial
        variance = mean * (1 - part / whole) * (whole - number) / (whole - 1)
        return Formulas(
            density=lambda k: choose(part, k) * choose(whole - part, number - k) / choose(whole, number),
            low=case.greatest(sympy.S.Zero, number + part - whole),
            high=case.least(number, part),
            mean=mean,
            variance=sympy.Piecewise((0, whole <= 1), (variance, True)),
        )


@dataclass(frozen=True)
class Cells:
    """The cells that some windows make, and the ways to fill those that a window covers."""

    case: Case
    stream: Stream
    windows: Sequence[Window]

    @cached_property
    def points(self) -> list[sympy.Expr]:
        return in_order(self.case, (end for window in self.windows for end in window[:2]))

    @cached_property
    def spans(self) -> list[tuple[int, int, sympy.Expr]]:
        return [(self.points.index(start), self.points.index(end), number) for start, end, number in self.windows]

    @cached_property
    def covered(self) -> list[int]:
        """Cell i runs from point i to point i + 1."""
        return sorted({cell for *ends, _ in self.spans for cell in range(min(ends), max(ends))})

    @cached_property
    def bounds(self) -> list[tuple[sympy.Expr, sympy.Expr]]:
        return [(self.points[cell], self.points[cell + 1]) for cell in self.covered]

    @cached_property
    def sizes(self) -> list[sympy.Expr]:
        return [self.stream.size(self.case, *ends) for ends in self.bounds]

    def _groups(self) -> list[dict[int, sympy.Expr]] | None:
        """Points that windows join, each with the count from the first of them. None if the windows disagree."""
        groups = {i: {i: sympy.S.Zero} for i in range(len(self.points))}
        for start, end, number in self.spans:
            first, second = groups[start], groups[end]
            gap = first[start] + number - second[end]
            if first is not second:
                first.update({i: offset + gap for i, offset in second.items()})
                groups.update(dict.fromkeys(second, first))
            elif not self.case.is_zero(gap):
                return None
        return [
            {i: x - group[first] for i, x in group.items()} for first, group in groups.items() if first == min(group)
        ]

    def _range(self, totals: dict[int, sympy.Expr], group: dict[int, sympy.Expr]) -> tuple[sympy.Expr, sympy.Expr]:
        """What the running count may be at the group's first point, since it never falls."""
        lows = [totals[max(i for i in totals if i < j)] - offset for j, offset in group.items()]
        highs = [totals[min(after)] - x for j, x in group.items() if (after := [i for i in totals if i > j])]
        return self.case.greatest(*lows), self.case.least(*highs)

    def _filled(
        self, totals: dict[int, sympy.Expr], groups: list[dict[int, sympy.Expr]], index: sympy.Symbol | None
    ) -> Iterator[tuple[Counts, tuple[sympy.Expr, ...]]]:
        """The counts in the cells. With an `index`, one symbolic range is left to it, and comes with them."""
        if not groups:
            yield tuple(totals[cell + 1] - totals[cell] for cell in self.covered), ()
            return
        group, *later = groups
        if min(group) - 1 not in self.covered:  # the count in a gap does not matter
            low = high = totals[max(totals)] if totals else sympy.S.Zero
        else:
            low, high = self._range(totals, group)
        if not (high - low).is_Integer:
            if self.case.holds(low, ">", high):
                return
            if index is None or later:
                raise NoClosedFormError(
                    "These windows overlap too much for symbolic counts. Give the counts as numbers."
                )
            for counts, _ in self._filled(totals | {i: index + x for i, x in group.items()}, later, None):
                yield counts, (low, high)
            return
        for step in range(high - low + 1):
            yield from self._filled(totals | {i: low + step + x for i, x in group.items()}, later, index)

    def _ways(self, index: sympy.Symbol | None) -> Iterator[tuple[Counts, tuple[sympy.Expr, ...]]]:
        groups = self._groups()
        if groups is None or any(
            self.case.holds(group[i], ">", group[j]) for group in groups for i, j in pairwise(sorted(group))
        ):
            return
        for place, way in enumerate(self._filled({}, groups, index)):
            limits.check("outcomes", place * _COST_OF_A_TERM, "The work for so many ways to fill the windows")
            yield way

    def weight(self, counts: Counts) -> sympy.Expr:
        return sympy.Mul(*(self.stream.chance(self.case, *pair) for pair in zip(self.sizes, counts)))

    def ways(self) -> list[tuple[Counts, sympy.Expr]]:
        """Each possible filling, with its probability."""
        weighed = ((counts, self.weight(counts)) for counts, _ in list(self._ways(None)))
        return [(counts, weight) for counts, weight in weighed if weight != 0]

    def posterior(self) -> list[tuple[Counts, sympy.Expr]]:
        """The same, given that one of them occurs."""
        ways = self.ways()
        check_possible(self.case, sympy.Add(*(weight for _, weight in ways)))
        relative = [neat(self.case.region, weight / ways[0][1]) for _, weight in ways]
        return [(way[0], neat(self.case.region, weight / sympy.Add(*relative))) for way, weight in zip(ways, relative)]

    def probability(self) -> sympy.Expr:
        j = sympy.Dummy("j")
        terms = ((self.weight(counts), span) for counts, span in list(self._ways(j)))
        return sympy.Add(*(summed(self.case, term, j, *span) if span else term for term, span in terms))


def check_possible(case: Case, chance: sympy.Expr) -> None:
    if chance == 0 or (chance.is_Add and chance.is_rational_function() and case.signs(chance) == Sign.ZERO):
        raise NoAnswerError(
            "The condition has probability zero, so nothing can be conditioned on it. Check its counts."
        )


def probability_of(case: Case, stream: Stream, event: Event) -> sympy.Expr:
    return sympy.Add(*(sign * Cells(case, stream, _applied(case, windows)).probability() for sign, windows in event))


def _applied(case: Case, windows: Sequence[Window]) -> list[Window]:
    return [Window(*map(case.applied, window)) for window in windows]


def both(*events: Event) -> Event:
    limits.check("outcomes", sympy.prod(map(len, events)) * _COST_OF_A_TERM, "The work for so many allowed counts")
    return [
        (sympy.prod(sign for sign, _ in choice), [window for _, windows in choice for window in windows])
        for choice in product(*events)
    ]


def independent_groups(events: Sequence[Event], given: Sequence[Event]) -> list[list[list[Event]]]:
    """Events of one window each, and such conditions, parted at the times that no window reaches across."""
    placed = [
        (next((windows[0][:2] for _, windows in event if windows), (sympy.S.Zero,) * 2), side, event)
        for side, part in enumerate((events, given))
        for event in part
    ]
    if not all(end.is_number for ends, _, _ in placed for end in ends):
        return [[list(events), list(given)]]
    groups: list[list[list[Event]]] = []
    reach = sympy.S.Zero
    for (start, end), side, event in sorted(placed, key=lambda item: item[0]):
        if not groups or start >= reach:
            groups.append([[], []])
        groups[-1][side].append(event)
        reach = max(reach, end)
    return groups


def conditional(case: Case, stream: Stream, event: Event, given: Event) -> sympy.Expr:
    condition = probability_of(case, stream, given)
    check_possible(case, condition)
    return factored(probability_of(case, stream, both(event, given))) / factored(condition)


def factored(total: sympy.Expr) -> sympy.Expr:
    """A sum with its common exponential in front."""
    groups: dict[sympy.Expr, list[sympy.Expr]] = {}
    for exponent, rest in map(exponent_apart, sympy.Add.make_args(total)):
        groups.setdefault(sympy.expand_mul(exponent), []).append(rest)
    return sympy.Add(*(sympy.exp(exponent) * sympy.Add(*terms) for exponent, terms in groups.items()))


def window_count(case: Case, stream: Stream, start: sympy.Expr, end: sympy.Expr, given: sympy.Tuple) -> Formulas:
    """The recipe of a count. Each known cell hands over a share of its arrivals, and the rest of the window is free."""
    if not given:
        size = stream.size(case, start, end)
        return infinite(case) if size is sympy.oo else stream.count(case, size)
    cells = Cells(case, stream, [Window(*window) for window in given])
    ways, edges, free = cells.posterior(), [start], sympy.S.Zero
    parts = []
    for first, last in cells.bounds:
        if case.at_most(last, start) or case.at_most(end, first):
            parts.append(sympy.S.Zero)
        else:
            edges += [case.greatest(first, start), case.least(last, end)]
            parts.append(stream.size(case, *edges[-2:]))
    for first, last in zip(edges[::2], [*edges[1::2], end]):
        free += stream.size(case, first, last)
    if free is sympy.oo:
        return infinite(case)
    laws = []
    for counts, weight in ways:
        law = stream.count(case, neat(case.region, free))
        for number, part, whole in zip(counts, parts, cells.sizes):
            law = named.added(case, stream.share(case, number, part, whole), law) if part != 0 else law
        laws.append((weight, law))
    law = mixed(case, laws)
    shared = (n for counts, _ in ways for n, part in zip(counts, parts) if part != 0 and n.is_Integer)
    alone = len(ways) == 1 and free == 0 and sum(part != 0 for part in parts) == 1
    return law if alone or sum(shared) <= _MOST_IN_A_FORMULA else _at_numbers_only(InCase(case, law, True))


def _at_numbers_only(law: InCase) -> Formulas:
    def guarded(formula: Formula) -> Formula:
        def value(k: sympy.Expr) -> sympy.Expr:
            if not k.is_number:
                raise NoClosedFormError(f"With so many given arrivals, a formula in {k} is too long. Give a number.")
            return formula(k)

        return value

    given = law.given
    return replace(given, density=guarded(law.formula), below=given.below and guarded(given.below))


def infinite(case: Case) -> Formulas:
    """All the mass is at infinity."""
    zero = sympy.S.Zero
    return Formulas(lambda _: zero, below=lambda _: zero, pgf=zero, mgf=lambda _: zero, mass=zero)


def mixed(case: Case, parts: Sequence[tuple[sympy.Expr, Formulas]]) -> Formulas:
    """The mixture of laws of counts."""
    if len(parts) == 1:
        return parts[0][1]
    laws = [(weight, InCase(case, law, True)) for weight, law in parts]
    return Formulas(
        density=lambda k: factored(sympy.Add(*(weight * law.density(k) for weight, law in laws))),
        low=case.least(*(law.low for _, law in parts)),
        high=case.greatest(*(law.high for _, law in parts)),
        below=lambda k: sympy.Add(*(weight * law.below(k) for weight, law in laws)),
        pgf=sympy.Add(*(weight * law.pgf(S) for weight, law in laws)),
        moment=lambda order: sympy.Add(*(weight * law.moment(order) for weight, law in laws)),
    )
