"""Independent exponential clocks."""

from __future__ import annotations

import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import combinations
from typing import Any

import sympy

from symchain import limits
from symchain.algebra.cases import Case, explored, joined
from symchain.algebra.forms import neat
from symchain.algebra.textbook import tidy
from symchain.algebra.values import read_count
from symchain.chains.simulation import seeded
from symchain.errors import ModelError
from symchain.modelling import query
from symchain.processes.arguments import Definition
from symchain.processes.base import Path, Process
from symchain.render.formulas import row
from symchain.results import Index, Vector, named
from symchain.results.domain import Domain
from symchain.results.laws import Formulas, InCase, Law, Recipe

ZERO, ONE = sympy.S.Zero, sympy.S.One
_MOST_SYMBOLS_TIDIED = 3
_COST_OF_A_TERM = 100  # in outcomes


class ExponentialClocks(Process):
    """Clocks that each ring once, after independent exponential times. `rates` is a list, or a mapping from names.

    >>> clocks = ExponentialClocks({"bus": "a", "tram": "b"})
    >>> clocks.minimum().mean(), clocks.winner()["bus"]
    (1/(a + b), a/(a + b))
    """

    def __init__(self, rates: Any, assume: Any = None) -> None:
        if isinstance(rates, str) or not isinstance(rates, Iterable) or not (rates := _by_name(rates)):
            raise ModelError("The rates must be a list or a mapping with at least one entry, such as [1, 'mu'].")
        definition = Definition(rates.values(), assume)
        self._rates = {name: definition.constant(rate, "A rate") for name, rate in rates.items()}
        for name, rate in self._rates.items():
            definition.positive(rate, f"The rate of clock {name}", strictly=True)
        self._define(definition, rates=self._rates)
        self._index = Index(self._rates)

    @property
    def rates(self) -> Vector:
        """The rate of each clock.

        >>> ExponentialClocks([1, 2]).rates.tolist()
        [1, 2]
        """
        return Vector.lazy(self._index, list(self._rates.values()).__getitem__, Domain(self._region))

    def _described(self) -> list[Any]:
        return ["exponential clocks with rates ", row(*self._rates.values())]

    def _law(self, recipe: Callable[..., Formulas], *arguments: Any) -> Law:
        return ClockLaw(self._case, Recipe(recipe, *arguments), discrete=False)

    def simulate(self, length: Any, seed: Any = None) -> list[Any]:
        """The (time, name) of each clock that rings by time `length`, in order.

        >>> [name for _, name in ExponentialClocks({"slow": 1, "fast": 100}).simulate(50, seed=1)]
        ['fast', 'slow']
        """
        return self._rings(self._ready(length), seeded(seed))

    def _rings(self, end: float, source: random.Random) -> Path:
        rings = [(source.expovariate(self._number(rate)), name) for name, rate in self._rates.items()]
        return sorted((ring for ring in rings if ring[0] <= end), key=lambda ring: ring[0])

    def _path(self, end: float, source: random.Random) -> Path:
        return [(0.0, 0), *((time, k + 1) for k, (time, _) in enumerate(self._rings(end, source)))]

    @query
    def minimum(self) -> Law:
        """The law of the first ring. It is independent of which clock that is.

        >>> ExponentialClocks([1, 2]).minimum().sf("t")
        exp(-3*t)
        """
        return self._law(named.gamma, 1, tidy(self._region, sympy.Add(*self._rates.values())))

    @query
    def maximum(self) -> Law:
        """The law of the last ring.

        >>> ExponentialClocks([1, 1, 1]).maximum().mean()
        11/6
        """
        return self.arrival_time(len(self._rates))

    @query
    def arrival_time(self, k: Any = 1) -> Law:
        """The law of the k-th ring: the life of a system that fails with its k-th part.

        >>> ExponentialClocks(["mu"] * 3).arrival_time(2).mean()
        5/(6*mu)
        """
        if not 1 <= (rank := read_count(k, "The number of a ring")) <= len(self._rates):
            raise ModelError(f"There is no ring number {k}. Give one from 1 to {len(self._rates)}.")
        return self._law(ring, sympy.Tuple(*self._rates.values()), rank)

    @query
    def sum(self) -> Law:
        """The law of the total of the times, as when each clock starts as the one before rings.

        >>> ExponentialClocks([1, 2]).sum().pdf("t")
        2*(1 - exp(-t))*exp(-t)
        """
        return self._law(stages, sympy.Tuple(*self._rates.values()))

    @query
    def winner(self) -> Vector:
        """The probability that each clock is the first to ring.

        >>> ExponentialClocks([1, 3]).winner().tolist()
        [1/4, 3/4]
        """
        rates = list(self._rates.values())
        total = sympy.Add(*rates)
        return Vector.lazy(self._index, lambda i: tidy(self._region, rates[i] / total), Domain(self._region))

    @query
    def order_probability(self, order: Sequence[Hashable]) -> sympy.Expr:
        """The probability that these clocks ring in this order, whatever the others do.

        >>> ExponentialClocks([1, 2, 3]).order_probability([2, 1, 0])
        1/3
        """
        rates = self._ordered(order)
        return tidy(self._region, sympy.Mul(*(rate / sympy.Add(*rates[i:]) for i, rate in enumerate(rates))))

    def _ordered(self, order: Sequence[Hashable]) -> list[sympy.Expr]:
        if not isinstance(order, list | tuple) or len(set(order)) < len(order):
            raise ModelError(f"The order must be a list that names no clock twice, not {order!r:.60}.")
        return [self.rates[name] for name in order]


def _by_name(rates: Any) -> dict[Hashable, Any]:
    return dict(rates.items()) if hasattr(rates, "items") else dict(enumerate(rates))


def survival_terms(rates: Sequence[sympy.Expr], rank: int) -> dict[sympy.Expr, int]:
    """P(fewer than `rank` clocks have rung by t) as Σ c·exp(-r·t), in a mapping from r to c.

    It is inclusion and exclusion over the sets of clocks that are all still silent.
    """
    needed, sets = len(rates) - rank + 1, {(0, ZERO): 1}
    largest = 1 if needed == 1 else len(rates)  # for the last ring, the size of a set gives only its sign
    for rate, copies in Counter(rates).items():
        limits.check("outcomes", len(sets) * copies * _COST_OF_A_TERM, "The work for so many different rates")
        grown: dict[tuple[int, sympy.Expr], int] = defaultdict(int)
        for (size, total), ways in sets.items():
            for taken in range(copies + 1):
                key = min(size + taken, largest), total + taken * rate
                grown[key] += (-1) ** taken * ways * math.comb(copies, taken)
        sets = grown
    terms: dict[sympy.Expr, int] = defaultdict(int)
    for (size, total), ways in sets.items():
        if size >= needed:
            terms[total] += (-1) ** needed * math.comb(size - 1, needed - 1) * ways
    return {total: weight for total, weight in terms.items() if weight}


class ClockLaw(Law):
    """With many symbols its answers stay sums of short terms. As one fraction they would be far longer."""

    def _by_cases(self, question: Callable[[InCase], sympy.Expr], case: Case | None = None) -> sympy.Expr:
        if len(self._parameters()) <= _MOST_SYMBOLS_TIDIED:
            return super()._by_cases(question, case)
        return joined(case or self.case, explored(case or self.case, lambda part: question(self.within(part))))

    def _moment(self, order: int) -> sympy.Expr:
        return self.within(self.case).moment(order) if len(self._parameters()) > 1 else super()._moment(order)

    def _deviation(self) -> sympy.Expr:
        return sympy.sqrt(self._variance())


def ring(case: Case, rates: sympy.Tuple, rank: sympy.Integer) -> Formulas:
    def mixed(part: Callable[[sympy.Expr], sympy.Expr]) -> sympy.Expr:
        return sympy.Add(*(weight * part(rate) for rate, weight in survival_terms(rates, int(rank)).items()))

    def mgf(s: sympy.Expr) -> sympy.Expr:
        limits.check("edges", 4 ** len(rates.free_symbols), "The work for so many symbolic rates", "Give them values")
        converges = all(case.holds(s, "<", rate) for rate in survival_terms(rates, int(rank)))
        return mixed(lambda rate: rate / (rate - s)) if converges else sympy.oo

    return Formulas(
        density=lambda t: mixed(lambda rate: rate * sympy.exp(-rate * t)),
        below=(lambda t: sympy.Mul(*(1 - sympy.exp(-rate * t) for rate in rates))) if rank == len(rates) else None,
        above=lambda t: mixed(lambda rate: sympy.exp(-rate * t)),
        mgf=mgf,
        moment=lambda order: mixed(lambda rate: math.factorial(order) / rate**order),
    )


def erlang_terms(case: Case, rates: Sequence[sympy.Expr]) -> list[tuple[sympy.Expr, int, sympy.Expr]]:
    """The partial fractions of Π r/(r + s), each (c, n, r) for c·(r/(r + s))**n. Rates that may be equal make cases."""
    ties = sum(
        case.signs(a - b).satisfies("==") is None for a, b in combinations(set(rates), 2) if not (a - b).is_number
    )
    limits.check("edges", 2**ties, "The number of ways in which rates may be equal", "Order the rates with assume=")
    groups: Counter[sympy.Expr] = Counter()
    for rate, copies in Counter(rates).items():
        groups[next((known for known in groups if case.is_zero(known - rate)), rate)] += copies
    terms = []
    for rate, copies in groups.items():
        # The other factors as a power series in u = (rate + s)/rate, through their logarithmic derivative.
        others = [(rate / (rate - other), n) for other, n in groups.items() if other != rate]
        series = [sympy.Mul(*((1 - ratio) ** n for ratio, n in others))]
        sums = [sympy.Add(*(n * ratio**j for ratio, n in others)) for j in range(1, copies)]
        for j in range(1, copies):
            series.append(neat(case.region, sympy.Add(*(a * b for a, b in zip(sums, series[::-1]))) / j))
        terms += [(neat(case.region, c), copies - j, rate) for j, c in enumerate(series) if c != 0]
    return terms


def stages(case: Case, rates: sympy.Tuple) -> Formulas:
    """The hypoexponential law."""

    def mixed(part: Callable[[Formulas], Any], t: sympy.Expr) -> sympy.Expr:
        laws = ((c, named.gamma(case, sympy.Integer(n), rate)) for c, n, rate in erlang_terms(case, rates))
        return sympy.Add(*(c * part(law)(t) for c, law in laws))

    def mgf(s: sympy.Expr) -> sympy.Expr:
        converges = all(case.holds(s, "<", rate) for rate in rates)
        return sympy.Mul(*(rate / (rate - s) for rate in rates)) if converges else sympy.oo

    def moment(order: int) -> sympy.Expr:
        row = [ONE, *[ZERO] * order]  # complete symmetric functions of the means
        for rate in rates:
            for j in range(1, order + 1):
                row[j] = neat(case.region, row[j] + row[j - 1] / rate)
        return math.factorial(order) * row[-1]

    return Formulas(
        density=lambda t: mixed(lambda law: law.density, t),
        above=lambda t: mixed(lambda law: law.above, t),
        mgf=mgf,
        mean=sympy.Add(*(1 / rate for rate in rates)),
        variance=sympy.Add(*(1 / rate**2 for rate in rates)),
        moment=moment,
    )
