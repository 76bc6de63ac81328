"""The law of the k-th arrival time, perhaps given counts in windows."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import sympy

from symchain import limits
from symchain.algebra.cases import Case
from symchain.algebra.conditions import Condition
from symchain.algebra.exponentials import exponential_terms
from symchain.algebra.forms import neat
from symchain.algebra.integrals import definite, weighted_sum
from symchain.algebra.stretches import stretches
from symchain.algebra.terms import at, varies
from symchain.errors import NoClosedFormError
from symchain.processes.arguments import EARLIER, TIME
from symchain.processes.rates import check_no_pole, dies_away, mean_count
from symchain.processes.windows import Cells, Intensity, Trials, Window, conditional, infinite, window_count
from symchain.results import named
from symchain.results.laws import Formulas, InCase

ZERO, ONE = sympy.S.Zero, sympy.S.One


class Arrival(NamedTuple):
    """With probability `weight`, the time is that of arrival `rank` of the `number` in (start, end].

    If the number is not known, that arrival may come later, and then counts for nothing here.
    """

    weight: sympy.Expr
    start: sympy.Expr
    end: sympy.Expr
    rank: sympy.Expr
    number: sympy.Expr | None


def arrivals(case: Case, stream: Intensity, k: sympy.Expr, given: sympy.Tuple) -> list[Arrival]:
    """The cells in which the k-th arrival may fall."""
    cells = Cells(case, stream, [Window(*window) for window in given])
    found: dict[tuple[sympy.Expr, ...], sympy.Expr] = {}
    for counts, weight in cells.posterior():
        for chance, *place in _places(cells, counts, k):
            found[tuple(place)] = found.get(tuple(place), ZERO) + weight * chance
    return [Arrival(weight, *place) for place, weight in found.items() if weight != 0]


def _places(cells: Cells, counts: tuple[sympy.Expr, ...], k: sympy.Expr) -> Iterator[Arrival]:
    case, now, gaps = cells.case, ZERO, ZERO

    def ranks(needed: sympy.Expr) -> Iterator[tuple[sympy.Expr, sympy.Expr]]:
        """How many more arrivals are needed, once those in the gaps so far are counted."""
        if gaps != 0 and not needed.is_Integer:
            raise NoClosedFormError("With gaps before the given windows, k and the counts must be numbers. Give them.")
        limits.check("outcomes", needed**2 if gaps != 0 else 0, "The work for so many arrivals in the gaps")
        for unseen in range(needed) if gaps != 0 else [0]:
            yield cells.stream.chance(case, gaps, sympy.Integer(unseen)), needed - unseen

    for (start, end), number in zip(cells.bounds, counts):
        if start != now:
            yield from (Arrival(chance, now, start, rank, None) for chance, rank in ranks(k))
            gaps += cells.stream.size(case, now, start)
        yield from (Arrival(p, start, end, rank, number) for p, rank in ranks(k) if case.holds(rank, "<=", number))
        now, k = end, k - number
        if case.holds(k, "<="):
            return
    yield from (Arrival(chance, now, sympy.oo, rank, None) for chance, rank in ranks(k))


def running_mean(case: Case, rate: sympy.Expr, start: sympy.Expr, low: sympy.Expr, high: sympy.Expr) -> sympy.Expr:
    """The mean count from `start` to TIME, which lies in a range where the rate is smooth."""
    ((_, _, formula),) = stretches(case, rate, TIME, low, high)
    since = definite(case.assuming(Condition(TIME - low, ">")), at(formula, TIME, EARLIER), EARLIER, low, TIME)
    return sympy.expand_mul(mean_count(case, rate, start, low) + since)


class Timing(NamedTuple):
    """The law of one `Arrival` under a rate."""

    case: Case
    rate: sympy.Expr
    arrival: Arrival

    def mean(self, until: sympy.Expr) -> sympy.Expr:
        return mean_count(self.case, self.rate, self.arrival.start, until)

    def reached(self, mean: sympy.Expr) -> sympy.Expr:
        """The probability that the arrival has come by a time with this mean count."""
        case, (_, _, end, rank, number) = self.case, self.arrival
        if mean is sympy.oo:
            return ONE
        if number is None:
            return 1 - InCase(case, named.poisson(case, mean), True).below(rank - 1)
        law = InCase(case, named.binomial(case, number, neat(case.region, mean / self.mean(end))), True)
        if number.is_Integer and rank.is_Integer and 2 * rank > number + 1:
            return law.total(lambda _: ONE, rank, number) if law.given.low != law.given.high else law.above(rank - 1)
        return law.density(number) if rank == number else 1 - law.below(rank - 1)

    def density(self, rate: sympy.Expr, mean: sympy.Expr) -> sympy.Expr:
        _, _, end, rank, number = self.arrival
        if number is None:
            return rate * mean ** (rank - 1) * sympy.exp(-mean) / sympy.factorial(rank - 1)
        whole = self.mean(end)
        share, rest = (neat(self.case.region, part / whole) for part in (mean, whole - mean))
        return rank * sympy.binomial(number, rank) * share ** (rank - 1) * rest ** (number - rank) * rate / whole

    def expected(self, f: Callable[[sympy.Expr, sympy.Expr], sympy.Expr], rough: sympy.Expr = ZERO) -> sympy.Expr:
        """E[f; the arrival is in the cell]. f gives a formula in TIME between two times where `rough` is smooth."""
        case, (_, start, end, _, _) = self.case, self.arrival
        check_no_pole(case, self.rate, start, end)
        parts = []
        for low, high, (rate, _) in stretches(case, sympy.Tuple(self.rate, rough), TIME, start, end):
            density = self.density(rate, running_mean(case, self.rate, start, low, high))
            parts.append((ONE, definite(case, f(low, high) * density, TIME, low, high)))
        return weighted_sum(parts)

    def moment(self, order: int) -> sympy.Expr:
        case, (_, start, end, rank, number) = self.case, self.arrival
        terms = exponential_terms(self.rate, TIME) or {}
        if varies(self.rate, TIME):
            if len(terms) == 1 and (start, end) == (0, sympy.oo) and next(iter(terms))[1] == 1:
                (((n, _), scale),) = terms.items()  # a power of the time is a gamma variable
                self.mean(ONE)  # which refuses a power with no finite integral
                return sympy.gamma(rank + order / (n + 1)) / sympy.gamma(rank) / (scale / (n + 1)) ** (order / (n + 1))
            return self.expected(lambda *_: TIME**order)

        def central(j: int) -> sympy.Expr:
            rising = sympy.Mul(*(rank + i for i in range(j)))
            if number is not None:
                return (end - start) ** j * rising / sympy.Mul(*(number + 1 + i for i in range(j)))
            later = Timing(case, self.rate, self.arrival._replace(rank=rank + j))
            return rising / self.rate**j * later.reached(self.mean(end))

        return sympy.Add(*(sympy.binomial(order, j) * start ** (order - j) * central(j) for j in range(order + 1)))


def arrival_time(case: Case, stream: Intensity, k: sympy.Expr, given: sympy.Tuple) -> Formulas:
    """The recipe for a Poisson process."""
    (rate,) = stream.args
    parts = [Timing(case, rate, arrival) for arrival in arrivals(case, stream, k, given)]
    steady = not varies(rate, TIME)
    if steady and case.is_zero(rate):
        return infinite(case)
    if steady and not given:
        return named.gamma(case, k, rate)
    low, high = case.least(*(p.arrival.start for p in parts)), case.greatest(*(p.arrival.end for p in parts))

    def below(x: sympy.Expr) -> sympy.Expr:
        begun = (part for part in parts if part.arrival.start == low or not case.at_most(x, part.arrival.start))
        return sympy.Add(*(p.arrival.weight * p.reached(p.mean(case.least(x, p.arrival.end))) for p in begun))

    def density(x: sympy.Expr) -> sympy.Expr:
        inside = [
            part
            for part in parts
            if case.holds(x, "<=", part.arrival.end)
            and (part.arrival.start == low or case.holds(x, ">", part.arrival.start))
        ]
        return sympy.Add(*(p.arrival.weight * p.density(case.resolved(at(rate, TIME, x)), p.mean(x)) for p in inside))

    def moment(order: int) -> sympy.Expr:
        if whole is not sympy.oo and dies_away(case, rate, low):
            return sympy.oo
        return weighted_sum([(part.arrival.weight, part.moment(order)) for part in parts])

    def mgf(s: sympy.Expr) -> sympy.Expr:
        return weighted_sum([(part.arrival.weight, part.expected(lambda *_: sympy.exp(s * TIME))) for part in parts])

    whole = sympy.oo if steady or high is not sympy.oo else definite(case, rate, TIME, low, high)
    mass = ONE if whole is sympy.oo else whole if whole is sympy.nan else below(high)
    return Formulas(density, low, high, below, mgf=mgf, moment=moment, mass=mass)


def success_time(case: Case, stream: Trials, k: sympy.Expr, given: sympy.Tuple) -> Formulas:
    """The recipe for a Bernoulli process."""
    (p,) = stream.args
    if not given:
        return infinite(case) if case.is_zero(p) else named.shifted(case, named.negative_binomial(case, k, p), k)
    known = [Window(*window) for window in given]
    last = case.greatest(*(window.end for window in known))

    def by(n: sympy.Expr) -> InCase:
        return InCase(case, window_count(case, stream, ZERO, n, given), True)

    def density(n: sympy.Expr) -> sympy.Expr:
        return conditional(case, stream, [(1, [Window(ZERO, n - 1, k - 1), Window(n - 1, n, ONE)])], [(1, known)])

    def moment(order: int) -> sympy.Expr:
        if not (last.is_Integer and k.is_Integer):
            raise NoClosedFormError("The moments of this time need numbers for k and for the windows. Give them.")
        early = (n**order * density(sympy.Integer(n)) for n in range(k, last + 1))
        waits = ((by(last).density(k - more), sympy.Integer(more)) for more in range(1, k + 1))
        late = ((x, named.shifted(case, named.negative_binomial(case, more, p), last + more)) for x, more in waits)
        return sympy.Add(*early, *(chance * InCase(case, law, True).moment(order) for chance, law in late))

    high = last if case.holds(by(last).given.low, ">=", k) else sympy.oo
    if high is sympy.oo and case.is_zero(p):
        return infinite(case)
    return Formulas(density, k, high, lambda n: by(n).above(k - 1), moment=moment)
