"""Where an answer holds, and substitution that stays within it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import sympy

from symchain.algebra.conditions import from_sympy
from symchain.algebra.equalities import EmptyRegion
from symchain.algebra.regions import Region
from symchain.algebra.relations import Truth, describe, truth
from symchain.algebra.textbook import tidy
from symchain.errors import ModelError, NoAnswerError
from symchain.render.printers import as_text


@dataclass(frozen=True)
class Domain:
    region: Region = field(default_factory=Region)
    condition: Truth = True
    in_field: bool = True
    """Whether entries may be rewritten as members of a field. A sum of decaying terms keeps its own shape."""

    def as_written(self) -> Domain:
        return replace(self, in_field=False)

    def substituted(
        self, arguments: tuple[Any, ...], named: Mapping[str, Any]
    ) -> tuple[Domain, Callable[[sympy.Expr], sympy.Expr]]:
        """The domain that is left by the arguments of a `subs`, and the function that carries a value over."""
        values = self.region.read_substitution(arguments, named)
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
            value = value.xreplace(values)
            return tidy(region, value) if self.in_field else region.resolved(region.applied(value))

        return replace(self, region=region, condition=condition), substitute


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
