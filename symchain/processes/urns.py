"""Pólya's urn."""

from __future__ import annotations

import random
from typing import Any

import sympy
from sympy.functions.combinatorial.numbers import stirling

from symchain import limits
from symchain.algebra.cases import Case
from symchain.algebra.forms import neat
from symchain.algebra.powerseries import divides
from symchain.algebra.textbook import tidy
from symchain.errors import ModelError, NoClosedFormError
from symchain.modelling import query
from symchain.processes.arguments import Definition, Reading
from symchain.processes.base import Path, Process
from symchain.processes.normal import point_mass
from symchain.results import named
from symchain.results.laws import Formulas, InCase, Law, Recipe

ONE = sympy.S.One
_MOST_FACTORS = 8
_COLOURS = {"r": True, "red": True, "b": False, "blue": False}


class PolyaUrn(Process):
    """A ball is drawn at random, and put back with `added` more of its colour. The state is the number of red balls.

    >>> urn = PolyaUrn(red=1, blue=1)
    >>> urn.draws("n").pmf(0), sc.is_martingale(urn, "x/(n + 2)")
    (1/(n + 1), True)
    """

    continuous = False

    def __init__(self, red: Any = 1, blue: Any = 1, added: Any = 1, assume: Any = None) -> None:
        definition = Definition([red, blue, added], assume)
        values = [definition.value(item) for item in (red, blue, added)]
        reading = Reading(Case.of(definition.region))
        self.red, self.blue = (reading.count(x, "The number of balls of a colour", least=1) for x in values[:2])
        self.added = reading.count(values[2], "The number of balls that are added", least=int(values[2] != 0))
        definition.region, self._whole = reading.case.region, reading.case.whole
        self._define(definition, red=self.red, blue=self.blue, added=self.added)

    def _described(self) -> list[Any]:
        return ["urn with ", self.red, " red and ", self.blue, " blue balls, adding ", self.added]

    def _path(self, end: float, source: random.Random) -> Path:
        red, blue, added = (int(self._number(x)) for x in (self.red, self.blue, self.added))
        counts = [red]
        for n in range(int(end)):
            counts.append(counts[-1] + added * (source.randrange(red + blue + added * n) < counts[-1]))
        return list(enumerate(counts))

    def _after(self, recipe: Any, n: Any) -> Law:
        reading = self._reading(n)
        steps = self._time(reading, n)
        return Law(reading.case, Recipe(recipe, self.red, self.blue, self.added, steps))

    def _colours(self, colours: Any) -> list[bool]:
        try:
            return [_COLOURS[colour.lower()] for colour in colours]
        except (KeyError, AttributeError, TypeError):
            raise ModelError(f"Give the colours as in 'RRB' or ['red', 'blue'], not {colours!r:.60}.") from None

    def _chances(self, colours: Any) -> list[tuple[sympy.Expr, sympy.Expr]]:
        """The balls of the colour that is drawn, and all balls, at each draw."""
        balls, found = {True: self.red, False: self.blue}, []
        for red in self._colours(colours):
            found.append((balls[red], balls[True] + balls[False]))
            balls[red] += self.added
        return found

    @query
    def draws(self, n: Any) -> Law:
        """The law of the number of red balls among the first n that are drawn.

        >>> PolyaUrn(2, 1).draws(3).pmf(3)
        2/5
        """
        return self._after(red_draws, n)

    @query
    def at(self, n: Any) -> Law:
        """The law of the number of red balls in the urn after n draws.

        >>> PolyaUrn("r", "b", "c").at("n").mean()
        r*(b + c*n + r)/(b + r)
        """
        return self._after(red_balls, n)

    @query
    def probability(self, event: Any) -> sympy.Expr:
        """The probability that the first draws have the colours in `event`, as in "RRB". Their order is immaterial.

        >>> PolyaUrn().probability("RRB"), PolyaUrn().probability("BRR")
        (1/12, 1/12)
        """
        return sympy.Mul(*(tidy(self._region, own / total) for own, total in self._chances(event)))

    @query
    def limit(self) -> Law:
        """The law of the limit of the share of red balls, which is a beta law.

        >>> PolyaUrn(2, 1).limit().pdf("1/4")
        1/2
        """
        return Law(self._case, Recipe(limiting_share, self.red, self.blue, self.added), discrete=False)


def _rising(base: sympy.Expr, count: int) -> sympy.Expr:
    """base(base + 1)...(base + count - 1)."""
    limits.check("exponent", count, "The number of factors in this probability")
    return sympy.Mul(*(base + j for j in range(count)))


def _arrangements(base: sympy.Expr, count: sympy.Expr) -> sympy.Expr:
    """The same over count!, as a polynomial in one of the two where that is short."""
    if base.is_Integer and (count.is_Integer or base > _MOST_FACTORS):
        return sympy.binomial(base + count - 1, base - 1)
    if count.is_Integer:
        return _rising(base, int(count)) / sympy.factorial(count)
    if base.is_Integer:
        return _rising(count + 1, int(base) - 1) / sympy.factorial(base - 1)
    return sympy.gamma(base + count) / (sympy.gamma(base) * sympy.factorial(count))


def red_draws(case: Case, red: sympy.Expr, blue: sympy.Expr, added: sympy.Expr, n: sympy.Expr) -> Formulas:
    """The beta-binomial law."""
    share = neat(case.region, red / (red + blue))
    if added == 0 or n == 0:
        return named.binomial(case, n, share)
    a, b = red / added, blue / added

    def density(k: sympy.Expr) -> sympy.Expr:
        return _arrangements(a, k) * _arrangements(b, n - k) / _arrangements(a + b, n)

    def moment(order: int) -> sympy.Expr:
        falling = {j: _rising(n - j + 1, j) * _rising(a, j) / _rising(a + b, j) for j in range(1, order + 1)}
        return sum(stirling(order, j) * mean for j, mean in falling.items())

    return Formulas(density, high=n, moment=moment)


def red_balls(case: Case, red: sympy.Expr, blue: sympy.Expr, added: sympy.Expr, n: sympy.Expr) -> Formulas:
    if added == 0:
        return named.constant(case, red)
    draws = InCase(case, red_draws(case, red, blue, added, n), True)

    def density(k: sympy.Expr) -> sympy.Expr:
        drawn = neat(case.region, (k - red) / added)
        if drawn.is_number or case.is_whole(drawn):
            return draws.formula(drawn) if case.is_whole(drawn) else sympy.S.Zero
        if not added.is_Integer:
            raise NoClosedFormError("With a symbol for the balls that are added, this law has gaps. Ask draws(n).")
        return draws.formula(drawn) * divides(int(added), k - red)

    def moment(order: int) -> sympy.Expr:
        return sum(sympy.binomial(order, j) * red ** (order - j) * added**j * draws.moment(j) for j in range(order + 1))

    return Formulas(density, red, red + added * n, moment=moment)


def limiting_share(case: Case, red: sympy.Expr, blue: sympy.Expr, added: sympy.Expr) -> Formulas:
    if added == 0:
        return point_mass(case, red / (red + blue))
    a, b = red / added, blue / added
    scale = sympy.gamma(a + b) / (sympy.gamma(a) * sympy.gamma(b))
    return Formulas(
        density=lambda x: scale * x ** (a - 1) * (1 - x) ** (b - 1),
        high=ONE,
        moment=lambda order: _rising(a, order) / _rising(a + b, order),
    )
