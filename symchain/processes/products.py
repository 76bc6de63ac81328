"""A running product of independent factors."""

from __future__ import annotations

import math
import operator
import random
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from itertools import accumulate
from typing import Any

import sympy

from symchain import limits
from symchain.algebra.cases import Case, by_cases
from symchain.algebra.forms import neat
from symchain.algebra.textbook import textbook
from symchain.caching import cached_property
from symchain.errors import NoAnswerError, NoClosedFormError
from symchain.modelling import query
from symchain.processes.arguments import Definition
from symchain.processes.base import Path, Process
from symchain.processes.families import family_of, within
from symchain.processes.normal import point_mass
from symchain.processes.sampling import sampler
from symchain.processes.sums import LatticeLaw
from symchain.results import named
from symchain.results.given import law_context, law_on, parsed_law
from symchain.results.laws import Formulas, InCase, Law, Recipe
from symchain.results.quantiles import quantile_of

_WHAT = "The law of a factor"
_COST_OF_A_TERM = 20  # in outcomes


class IndependentProduct(Process):
    """X(n) = start·Y₁···Yₙ, for independent factors Y with the law `factor`.

    >>> wealth = IndependentProduct({"3/2": "1/2", "1/2": "1/2"})
    >>> sc.is_martingale(wealth, "x"), wealth.growth_rate() < 0
    (True, True)
    """

    continuous = False

    def __init__(self, factor: Any, start: Any = 1, assume: Any = None) -> None:
        definition = Definition([*law_context(factor, _WHAT), start], assume)
        self.start, factor = definition.value(start), parsed_law(factor, definition.scope, _WHAT)
        definition.positive(self.start, "The start", strictly=True)
        self._factor = law_on(definition.region, factor, _WHAT)
        definition.region, self._whole = self._factor.case.region, self._factor.case.whole
        self._define(definition, factor=factor, start=self.start)

    def _described(self) -> list[Any]:
        mean = by_cases(self._case, lambda case: within(case, self._factor).moment(1))
        return ["product of independent factors of mean ", mean, *[", from ", self.start] * (self.start != 1)]

    @cached_property
    def _draw(self) -> Callable[[random.Random], float]:
        return sampler(self._factor)

    def _path(self, end: float, source: random.Random) -> Path:
        factors = (self._draw(source) for _ in range(int(end)))
        return list(enumerate(accumulate(factors, operator.mul, initial=self._number(self.start))))

    @query
    def at(self, n: Any) -> Law:
        """The law of X(n). Its probabilities need a lognormal factor, or a finite one and numbers for n and the start.

        >>> stock = IndependentProduct({2: "p", "1/2": "1 - p"}, start=4)
        >>> stock.at(2).pmf(4), stock.at("n").mean()
        (2*p*(1 - p), 4*(3*p/2 + 1/2)**n)
        """
        reading = self._reading(n)
        steps, factor = self._time(reading, n), self._factor
        recipe = Recipe(running_product, factor.recipe, factor.discrete, self.start, steps)
        return (LatticeLaw if factor.discrete else Law)(reading.case, recipe, factor.discrete)

    @query
    def growth_rate(self) -> sympy.Expr:
        """E[ln Y], to which ln(X(n))/n tends almost surely. If it is negative, X(n) tends to 0 whatever its mean.

        >>> IndependentProduct({2: "1/2", 0: "1/2"}).growth_rate()
        -oo
        """

        def rate(case: Case) -> sympy.Expr:
            law = within(case, self._factor)
            if case.holds(law.given.low, "<"):
                raise NoAnswerError("A factor may be negative, so the product has no logarithm.")
            if not case.is_zero(law.below(sympy.S.Zero)):
                return -sympy.oo
            return law.expectation(sympy.log)

        return by_cases(self._case, rate)


def running_product(case: Case, factor: Recipe, discrete: Any, start: sympy.Expr, n: sympy.Expr) -> Formulas:
    law = within(case, own := Law(case, factor, bool(discrete)))
    if not discrete and n == 0:
        return point_mass(case, start)
    if not discrete and (product_of := family_of(own.within(case)).product_of):
        return product_of(n, start)

    def table(x: sympy.Expr = sympy.S.One) -> InCase:
        if law.given.table is None or not all(value.is_number for value in (n, start, x)):
            raise NoClosedFormError(
                "The probabilities of a product need a lognormal factor, or a finite one and numbers throughout. "
                "Ask for moments."
            )
        return products()

    @cache
    def products() -> InCase:
        """The multinomial law of how often each factor comes, gathered by the product."""
        assert law.given.table is not None
        region, count = case.region.including(law.given.table.values()), int(n)
        found, work = {(0, start): region.field.one}, 0
        for place, (y, chance) in enumerate(law.given.table.items(), 1):
            weights = list(accumulate([region.element(chance)] * count, operator.mul, initial=region.field.one))
            grown: dict[tuple[int, sympy.Expr], Any] = defaultdict(lambda: region.field.zero)
            for (used, value), weight in found.items():
                left = count - used
                for k in range(left if place == len(law.given.table) else 0, left + 1):
                    limits.check("outcomes", work := work + _COST_OF_A_TERM, "The work for the values of this product")
                    grown[used + k, value * y**k] += weight * weights[k] * math.comb(left, k)
            found = grown
        return InCase(case, named.from_table({value: textbook(region, p) for (_, value), p in found.items()}), True)

    def moment(order: int) -> sympy.Expr:
        if (single := neat(case.region, law.moment(order))) is sympy.nan and case.holds(n, ">"):
            raise NoAnswerError("A factor lacks that moment, and so does the product.")
        return single if single is sympy.oo and case.holds(n, ">") else start**order * single**n

    return Formulas(
        density=lambda x: table(x).density(x),
        low=sympy.S.Zero if case.holds(law.given.low, ">=") else -sympy.oo,
        below=lambda x: table(x).below(x),
        pgf_at=lambda z, _: table().expectation(lambda x: z**x),
        mgf=lambda s: table().expectation(lambda x: sympy.exp(s * x)),
        moment=moment,
        quantile=lambda level: quantile_of(table(), level, None),
    )
