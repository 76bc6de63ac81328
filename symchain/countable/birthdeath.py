"""Birth and death in continuous time."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import sympy

from symchain.algebra.cases import Case, Open, condition_for
from symchain.algebra.relations import Truth
from symchain.algebra.signs import Sign
from symchain.algebra.terms import pieces, varies
from symchain.countable import longrun
from symchain.countable.arguments import STATE, Definition, outer
from symchain.countable.line import DOWN, UP, Line
from symchain.countable.linear import linear_law, linear_parts
from symchain.countable.neighbours import NeighbourChain
from symchain.countable.occupation import numeric_law, pure_birth, single_server
from symchain.countable.rates import Run
from symchain.errors import NoClosedFormError
from symchain.modelling import query
from symchain.results import Distribution, named
from symchain.results.laws import Held, Recipe, X


class BirthDeath(NeighbourChain):
    """A population of n that gains one at rate `birth` and loses one at rate `death`, from 0 to `capacity`.

    The rates are formulas in n, and may have cases. Death at 0 and birth at the capacity are ignored.

    >>> discouraged = BirthDeath("lambda/(n + 1)", "mu")
    >>> discouraged.stationary_distribution().mean()
    lambda/mu
    """

    continuous = True

    def __init__(self, birth: Any, death: Any, capacity: Any = None, assume: Any = None) -> None:
        definition = Definition([birth, death, capacity], assume)
        top = definition.bound(capacity, "The capacity", sympy.oo, sympy.S.One)
        up, down = definition.formula(birth, "The birth rate"), definition.formula(death, "The death rate")
        self._lay_out(definition, up, down, 0, top)
        self._define(definition, birth=up, death=down, capacity=top)

    @property
    def birth(self) -> sympy.Expr:
        """The rate from n to n + 1.

        >>> sc.Queue("lambda", "mu", population=5).birth
        lambda*(5 - n)
        """
        return outer(self._parts[0])

    @property
    def death(self) -> sympy.Expr:
        """The rate from n to n - 1.

        >>> sc.Queue("lambda", "mu", servers=2).death
        mu*Min(2, n)
        """
        return outer(self._parts[1])

    @property
    def capacity(self) -> sympy.Expr:
        """The highest state.

        >>> sc.BirthDeath(1, 2).capacity
        oo
        """
        return self._parts[3]

    def _facts(self) -> Mapping[str, sympy.Expr]:
        return {name: value for name, value in self._given.items() if value is not sympy.oo}

    @query
    def extinction_probability(self, start: Any = 1, by: Any = None) -> sympy.Expr:
        """The probability of ever reaching 0. With `by`, of reaching it by that time.

        >>> sc.pretty(sc.BirthDeath("n*lambda", "n*mu").extinction_probability("k"))
        '{1 if λ ≤ μ; (μ/λ)^k otherwise}'
        >>> sc.BirthDeath("n", "n").extinction_probability(by="t")
        t/(t + 1)
        """
        if by is None:
            return self._from_start(NeighbourChain._chance, start, 0)
        if self._case.signs(self.birth.xreplace({STATE: sympy.S.Zero})) == Sign.ZERO:
            return self.at(by, start).pmf(0)
        stopped = sympy.Piecewise((self.birth, STATE > 0), (0, True))
        model = BirthDeath(stopped, self.death, self.capacity, self._region.conditions)
        return model._with(_digits=self._digits).at(by, start).pmf(0)

    @query
    def explodes(self) -> Truth:
        """Whether there can be infinitely many jumps in a finite time, by Reuter's criterion.

        >>> sc.BirthDeath("(n + 1)^a", 0).explodes()
        a > 1
        """
        return condition_for(self._case, lambda case: longrun.explodes(self._line(case)))

    @query
    def at(self, t: Any, start: Any) -> Distribution:
        """The law at time t: for linear or constant rates, for pure birth, and if finitely many states are in reach.

        A numeric model has it for any rates that do not explode.

        >>> sc.pretty(sc.BirthDeath("n*lambda", 0).at("t", start=3).mean())
        '3e^(λt)'
        >>> sc.Queue(1, 2).numeric(5).at(1, start=0).pmf(0)
        0.63380
        """
        return self._law_at(t, start)

    def _recipe_at(self, case: Case, time: sympy.Expr, start: sympy.Expr) -> Recipe:
        line = self._line(case)
        birth, death = _plain(case, line.up, line.low, line.high - 1), _plain(case, line.down, line.low + 1, line.high)
        if time == 0:
            return Recipe(named.constant, start)
        if (parts := linear_parts(case, birth, death, line.high)) is not None:
            return Recipe(linear_law, *parts, line.high, time, start)
        constant = not varies(sympy.Tuple(birth, death), X) and case.signs(birth * death) == Sign.POSITIVE
        if constant and line.high is sympy.oo:
            return Recipe(single_server, birth, death, time, start)
        low, high = self._reach(line, start)
        rounded = self._digits and time.is_number
        if start.is_Integer and (rounded or (death == 0 and high is sympy.oo)):
            if high is sympy.oo and self.explodes() is not False:
                raise NoClosedFormError(
                    "This process can explode, and no formula is known for the chance that it has. "
                    "The probabilities of the states below N are those of truncated(N)."
                )
            if rounded:
                return Recipe(numeric_law, Held(self, sympy.srepr(self._parts)), low, high, time, start)
            return Recipe(pure_birth, birth, time, start)
        return self._finite_law(time, start, (low, high))

    def _span(self, start: sympy.Expr) -> Run:
        with suppress(Open):
            return self._reach(self._line(self._case), start)
        return self.support

    @staticmethod
    def _reach(line: Line, start: sympy.Expr) -> Run:
        with suppress(Open):
            return line.stop(DOWN, start), line.stop(UP, start)
        return line.low, line.high


def _plain(case: Case, rate: sympy.Expr, low: sympy.Expr, high: sympy.Expr) -> sympy.Expr:
    """The rate without its cases, if only one of them occurs between these states."""
    with suppress(Open):
        if len(formulas := {p.formula for p in pieces(case, rate, X, low, high) if p.high + 1 != p.low}) == 1:
            return formulas.pop()
    return rate
