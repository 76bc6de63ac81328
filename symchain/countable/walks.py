"""Random walks on the integers."""

from collections.abc import Mapping
from typing import Any

import sympy

from symchain.algebra.cases import Case
from symchain.algebra.terms import is_rational, varies
from symchain.countable.arguments import STATE, Definition, inner, outer
from symchain.countable.neighbours import NeighbourChain
from symchain.countable.steps import free_passage, free_walk
from symchain.countable.validity import with_valid
from symchain.errors import ModelError
from symchain.modelling import query
from symchain.render.printers import as_text
from symchain.results import Distribution
from symchain.results.laws import Law, Recipe


class RandomWalk(NeighbourChain):
    """A walk that steps from n to n + 1 with probability `up`, to n - 1 with probability `down`, and else stays.

    The probabilities may depend on n, and `down` is 1 - `up` by default. A step through `lower` or `upper` stays put.

    >>> RandomWalk("p", lower=0, assume="p < 1/2").stationary_distribution().mean()
    p/(1 - 2*p)
    """

    _names = ("up", "down")

    def __init__(self, up: Any, down: Any = None, lower: Any = None, upper: Any = None, assume: Any = None) -> None:
        definition = Definition([up, down, lower, upper], assume)
        low = definition.bound(lower, "The lower barrier", -sympy.oo)
        high = definition.bound(upper, "The upper barrier", sympy.oo)
        complaint = f"The barriers are {as_text(low)} and {as_text(high)}. The lower must be below the upper."
        definition.require(high - low - 1, complaint)
        rise = definition.formula(up, "The up probability")
        fall = _rest(rise) if down is None else definition.formula(down, "The down probability")
        self._lay_out(definition, rise, fall, low, high)
        self._define(definition, up=rise, down=fall, lower=low, upper=high)
        stay = inner(1 - sympy.Add(*(chance for _, chance in self.moves)))
        try:
            definition.case = with_valid(definition.case, stay, (low, high), "", weak=True)
        except ModelError:
            total = as_text(rise + fall)
            raise ModelError(
                f"up + down is {total}, which is over 1{' at some n' * varies(rise + fall, STATE)}. Correct them."
            ) from None
        self._define(definition, **self._given)

    @property
    def up(self) -> sympy.Expr:
        """The probability of a step from n to n + 1.

        >>> sc.RandomWalk("p").up
        p
        """
        return outer(self._parts[0])

    @property
    def down(self) -> sympy.Expr:
        """The probability of a step from n to n - 1.

        >>> sc.RandomWalk("p").down
        1 - p
        """
        return outer(self._parts[1])

    @property
    def lower(self) -> sympy.Expr:
        """The lowest state.

        >>> sc.RandomWalk("p").lower
        -oo
        """
        return self._parts[2]

    @property
    def upper(self) -> sympy.Expr:
        """The highest state.

        >>> sc.RandomWalk("p", upper="N").upper
        N
        """
        return self._parts[3]

    def _facts(self) -> Mapping[str, sympy.Expr]:
        return {name: value for name, value in self._given.items() if not value.is_infinite}

    def _is_free(self, ways: tuple[int, ...] = (-1, 1)) -> bool:
        """Whether the steps are alike everywhere, with no barrier in the way of any that go these ways."""
        sides = {-1: (self.down, self.lower), 1: (self.up, self.upper)}
        alike = not varies(sympy.Tuple(self.up, self.down), STATE)
        return alike and all(sides[way][0] == 0 or sides[way][1].is_infinite for way in ways)

    @query
    def at(self, n: Any, start: Any) -> Distribution:
        """The law after n steps. With barriers or steps that vary, n or else both barriers must be numbers.

        >>> sc.pretty(sc.RandomWalk("p").at("2n", start=0).pmf(0))
        'pⁿ·(1 - p)ⁿ·C(2n, n)'
        """
        return self._law_at(n, start)

    def _recipe_at(self, case: Case, time: sympy.Expr, start: sympy.Expr) -> Recipe:
        if self._is_free():
            return Recipe(free_walk, self.up, self.down, time, start)
        reach = time if time.is_Integer else sympy.oo
        return self._finite_law(time, start, (start - reach, start + reach))

    def _closed_passage(self, case: Case, shift: sympy.Expr) -> Law | None:
        behind = -case.signs(shift).direction
        free = self._is_free((behind,) if behind else (-1, 1))
        return Law(case, Recipe(free_passage, self.up, self.down, shift)) if free else None


def _rest(chance: sympy.Expr) -> sympy.Expr:
    """1 - chance; b/(a + b) for a/(a + b), whose sign and growth can then be read off."""
    top, bottom = sympy.fraction(chance)
    return (bottom - top) / bottom if bottom.is_Add and not is_rational(bottom, STATE) else 1 - chance
