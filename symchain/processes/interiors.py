"""Laws of a diffusion at symbolic times. Their probabilities divide by the time that has passed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self

import sympy

from symchain.algebra.cases import Case
from symchain.algebra.conditions import Condition
from symchain.algebra.relations import describe
from symchain.algebra.signs import Sign
from symchain.results.laws import InCase, Law


def interior(case: Case, gaps: Iterable[sympy.Expr]) -> Case:
    """The case without the edges on which the gaps are zero."""
    for gap in gaps:
        if Sign.ZERO in (signs := case.signs(gap)) and signs != Sign.ZERO:
            case = case.assuming(Condition(gap, ">" if signs == Sign.NONNEGATIVE else "!="))
    return case


def up_to_edges(case: Case, gaps: Sequence[sympy.Expr], formula: Callable[[Case], sympy.Expr]) -> sympy.Expr:
    """The formula inside. An edge gets a case of its own only if that formula has a value there, which may be false."""
    inside = formula(interior(case, gaps))
    open_gaps = [gap for gap in gaps if gap.free_symbols and Sign.ZERO in case.signs(gap)]
    undefined = [gap for gap in open_gaps if _is_undefined(inside, gap)]
    return inside if undefined == open_gaps else formula(interior(case, undefined))


def _is_undefined(value: sympy.Expr, gap: sympy.Expr) -> bool:
    symbol = min(gap.free_symbols, key=str)
    if not (slope := gap.diff(symbol)).is_number or slope == 0:
        return False
    edge = {symbol: sympy.expand(symbol - gap / slope)}
    return any(x.exp.is_negative and sympy.expand(x.base.xreplace(edge)) == 0 for x in value.atoms(sympy.Pow))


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

    def _at(self, question: Callable[[InCase, sympy.Expr], sympy.Expr], x: sympy.Expr) -> sympy.Expr:
        return up_to_edges(self.case, self._gaps, lambda case: Law(case, self.recipe, self.discrete)._at(question, x))


class PassageLaw(Law):
    """A new symbol for the time in its probabilities is positive."""

    def _at(self, question: Callable[[InCase, sympy.Expr], sympy.Expr], x: sympy.Expr) -> sympy.Expr:
        fresh = (Condition(t, ">") for t in x.free_symbols - set(self.case.region.symbols) if t.is_negative is None)
        return Law(self.case.assuming(*fresh), self.recipe, self.discrete)._at(question, x)
