"""Laws of a diffusion at symbolic times. Their probabilities divide by the time that has passed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Self

import sympy

from symchain.algebra.cases import Case, explored
from symchain.algebra.conditions import Condition
from symchain.algebra.equalities import EmptyRegion, Unsolved
from symchain.algebra.forms import neat
from symchain.algebra.relations import describe
from symchain.algebra.signs import Sign
from symchain.algebra.values import is_undefined
from symchain.errors import NoAnswerError
from symchain.results.laws import InCase, Law


def interior(case: Case, gaps: Iterable[sympy.Expr]) -> Case:
    """The case without the edges on which the gaps are zero."""
    for gap in gaps:
        if Sign.ZERO in (signs := case.signs(gap)) and signs != Sign.ZERO:
            case = case.assuming(Condition(gap, ">" if signs == Sign.NONNEGATIVE else "!="))
    return case


def up_to_edges(case: Case, gaps: Sequence[sympy.Expr], formula: Callable[[Case], sympy.Expr]) -> sympy.Expr:
    """The formula inside. The edges get cases of their own only if that formula has a false value on one."""
    inside = formula(interior(case, gaps))
    edges = (gap for gap in dict.fromkeys(gaps) if gap.free_symbols and Sign.ZERO in case.signs(gap))
    return formula(case) if any(_misleads(case, gap, inside, formula) for gap in edges) else inside


def _misleads(case: Case, gap: sympy.Expr, inside: sympy.Expr, formula: Callable[[Case], sympy.Expr]) -> bool:
    def is_false(part: Case) -> bool:
        if is_undefined(value := part.applied(part.resolved(inside))) and value not in (sympy.oo, -sympy.oo):
            return False
        true = part.resolved(formula(replace(part, path={})))
        return true not in (value, sympy.nan) and neat(part.region, value - true) != 0

    try:
        return any(found is True for _, found in explored(case.assuming(Condition(gap, "==")), is_false))
    except (EmptyRegion, NoAnswerError):
        return False
    except (Unsolved, ZeroDivisionError):
        return True


class InteriorLaw(Law):
    """Its `assumptions` leave out edges such as t = 0, where a formula may be undefined. `subs` may still go there."""

    _gaps: tuple[sympy.Expr, ...] = ()

    def without(self, gaps: Iterable[sympy.Expr]) -> Self:
        """For a law that is being built."""
        self._gaps = tuple(gap for gap in gaps if gap.free_symbols)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        build, arguments, state = super().__reduce__()
        return build, arguments, state | {"_gaps": self._gaps}

    @property
    def assumptions(self) -> Any:
        """Where the formulas hold, as a SymPy condition.

        >>> sc.BrownianMotion().at("t").assumptions
        t > 0
        """
        return describe(interior(self.case, self._gaps).region)

    def subs(self, *values: Any, **named: Any) -> Self:
        """Give parameters values, all at once and by name.

        >>> sc.BrownianMotion().at("t").subs(t=0).cdf(0)
        1
        """
        given = self.case.region.read_substitution(values, named)
        return super().subs(*values, **named).without(gap.xreplace(given) for gap in self._gaps)

    def _by_cases(self, question: Callable[[InCase], sympy.Expr], case: Case | None = None) -> sympy.Expr:
        return up_to_edges(case or self.case, self._gaps, partial(super()._by_cases, question))


class PassageLaw(Law):
    """A new symbol for the time in its probabilities is positive."""

    def _at(self, question: Callable[[InCase, sympy.Expr], sympy.Expr], x: sympy.Expr) -> sympy.Expr:
        fresh = (Condition(t, ">") for t in x.free_symbols - set(self.case.region.symbols) if t.is_negative is None)
        return Law(self.case.assuming(*fresh), self.recipe, self.discrete)._at(question, x)
