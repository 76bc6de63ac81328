"""Where an answer holds, and substitution that stays within it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import sympy

from symchain.algebra.conditions import Condition, from_sympy
from symchain.algebra.equalities import EmptyRegion
from symchain.algebra.regions import Region
from symchain.algebra.relations import Truth, describe, truth
from symchain.algebra.terms import check_powers
from symchain.algebra.textbook import tidy
from symchain.errors import ModelError, NoAnswerError
from symchain.render.printers import as_text


@dataclass(frozen=True)
class Domain:
    region: Region = field(default_factory=Region)
    condition: Truth = True
    in_field: bool = True
    """Whether entries may be rewritten as members of a field. A sum of decaying terms keeps its own shape."""

    times: tuple[sympy.Expr, ...] = ()
    whole_times: bool = False

    def ranging(self, symbols: Iterable[sympy.Symbol]) -> Domain:
        """With each symbol that is not yet a parameter ranging from 0 upwards."""
        fresh = (Condition(symbol, ">=") for symbol in symbols if symbol not in self.region.symbols)
        return replace(self, region=self.region.narrowed(fresh))

    def at_times(self, times: Sequence[sympy.Expr], whole: bool) -> Domain:
        region = self.ranging({symbol for time in times for symbol in time.free_symbols}).region
        region = region.narrowed(Condition(time, ">=") for time in times if time.free_symbols)
        return replace(self, region=region, times=tuple(times), whole_times=whole)

    def as_written(self) -> Domain:
        return replace(self, in_field=False)

    def substituted(
        self, arguments: tuple[Any, ...], named: Mapping[str, Any]
    ) -> tuple[Domain, Callable[[sympy.Expr], sympy.Expr]]:
        """The domain that is left by the arguments of a `subs`, and the function that carries a value over."""
        values = self.region.read_substitution(arguments, named)
        times = tuple(time.xreplace(values) for time in self.times)
        for time in times:
            if time.is_number and (time < 0 or (self.whole_times and not time.is_Integer)):
                kind = "a whole number of steps" if self.whole_times else "a time"
                raise ModelError(f"At {assignments(values)} the time is {as_text(time)}. Give {kind}, 0 or more.")
        try:
            region = self.region.replaced(values)
        except EmptyRegion:
            raise ModelError(
                f"This answer holds for {as_text(describe(self.region))}, and may be another at {assignments(values)}. "
                "Call subs on the model, and ask that."
            ) from None
        condition = restricted(sympy.sympify(self.condition, strict=True).xreplace(values), region)
        if condition is False:
            raise NoAnswerError(f"This answer exists only if {as_text(self.condition)}, not at {assignments(values)}.")

        def substitute(value: sympy.Expr) -> sympy.Expr:
            check_powers(value, values)
            formula, value = value, region.resolved(region.applied(value.xreplace(values)))
            if value in (sympy.nan, sympy.zoo) and not formula.has(sympy.nan):
                raise NoAnswerError(
                    f"This formula is undefined at {assignments(values)}. Ask the question again with those values."
                )
            if value.has(sympy.acos, sympy.atan2) and all(time.is_Integer and time < 100 for time in times):
                value = sympy.expand_trig(value)
            return tidy(region, value) if self.in_field or _is_algebraic(value) else value

        return replace(self, region=region, condition=condition, times=times), substitute


def _is_algebraic(value: sympy.Expr) -> bool:
    """Whether nothing in the value varies with time or is rounded, and reducing it is quick."""
    if value.has(sympy.Function, sympy.Float, sympy.Tuple, sympy.Max, sympy.Min):
        return False
    return all(power.exp.is_Rational and abs(power.exp) <= 200 for power in value.atoms(sympy.Pow))


def restricted(condition: Any, region: Region) -> Truth:
    """The condition without the relations that the region decides."""

    def decided(relation: Any) -> Any:
        (part,) = from_sympy(relation)
        verdict = region.decides(part)
        return relation if verdict is None else sympy.sympify(verdict)

    return truth(
        condition.xreplace({part: decided(part) for part in condition.atoms(sympy.core.relational.Relational)})
    )


def assignments(values: Mapping[sympy.Symbol, sympy.Expr]) -> str:
    return ", ".join(f"{as_text(symbol)} = {as_text(value)}" for symbol, value in values.items())
