"""Birth and death in continuous time."""

from collections.abc import Mapping
from typing import Any

import sympy

from symchain.algebra.cases import Case, condition_for
from symchain.algebra.relations import Truth
from symchain.countable import longrun
from symchain.countable.arguments import Definition, outer
from symchain.countable.linear import linear_law, linear_parts, pure_birth
from symchain.countable.neighbours import NeighbourChain
from symchain.errors import NoClosedFormError
from symchain.modelling import query
from symchain.results import Distribution
from symchain.results.laws import Law, Recipe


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
    def extinction_probability(self, start: Any = 1) -> sympy.Expr:
        """The probability of ever reaching 0.

        >>> sc.pretty(sc.BirthDeath("n*lambda", "n*mu").extinction_probability("k"))
        '{1 if λ ≤ μ; (μ/λ)^k otherwise}'
        """
        return self._from_start(NeighbourChain._chance, start, 0)

    @query
    def explodes(self) -> Truth:
        """Whether there can be infinitely many jumps in a finite time, by Reuter's criterion.

        >>> sc.BirthDeath("(n + 1)^a", 0).explodes()
        a > 1
        """
        return condition_for(self._case, lambda case: longrun.explodes(self._line(case)))

    @query
    def at(self, t: Any, start: Any) -> Distribution:
        """The law at time t: for linear rates, for pure birth or pure death, and up to a capacity that is a number.

        >>> sc.pretty(sc.BirthDeath("n*lambda", 0).at("t", start=3).mean())
        '3e^(λt)'
        """
        case, time = self._time(t)
        case, first = self._state(start, case)
        birth, death, _, capacity = map(case.applied, self._parts)
        if (parts := linear_parts(case, birth, death, capacity)) is not None:
            return Law(case, Recipe(linear_law, *parts, capacity, time, first))
        if death == 0 and capacity is sympy.oo and first.is_Integer:
            return self._pure_birth(case, time, first)
        return self._finite_law(case, time, first, (sympy.S.Zero, first if birth == 0 else capacity))

    def _pure_birth(self, case: Case, time: sympy.Expr, first: sympy.Expr) -> Law:
        if self.explodes() is not False:
            raise NoClosedFormError(
                "This process can explode, and no formula is known for the chance that it has. "
                "The probabilities of the states below N are those of truncated(N)."
            )
        return Law(case, Recipe(pure_birth, self._parts[0], time, first))
