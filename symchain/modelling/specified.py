"""A model that is nothing more than the arguments of its constructor."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import sympy

from symchain.algebra.conditions import Condition
from symchain.algebra.regions import Region
from symchain.algebra.values import put_in
from symchain.modelling.inference import Edge, assumed_at
from symchain.modelling.model import Model


class Specified(Model):
    """The constructor takes `assume=`, and ends by calling `_specify`. That gives `subs`, `==` and pickling."""

    def _specify(
        self, given: Mapping[str, Any], assumed: Sequence[Condition], region: Region, edges: Sequence[Edge] = ()
    ) -> None:
        """`given` holds the other arguments by name, once parsed: expressions, models, and containers of them."""
        self._given, self._assumed, self._valid, self._edges = dict(given), list(assumed), region, edges

    @property
    def _region(self) -> Region:
        return self._valid

    def _rebuilt(self, values: Mapping[sympy.Symbol, sympy.Expr], edge: Edge) -> Self:
        return _built(type(self), _changed(self._given, values), [*assumed_at(self._assumed, values), *edge])

    def __reduce__(self) -> tuple[Any, ...]:
        return _built, (type(self), self._given, self._assumed), {"_digits": self._digits}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Specified):
            return NotImplemented
        return (type(self), self._given, self.assumptions) == (type(other), other._given, other.assumptions)

    def __hash__(self) -> int:
        return hash((type(self), self.assumptions))


def _built(kind: Any, given: Mapping[str, Any], assumed: Sequence[Condition]) -> Any:
    return kind(**given, assume=assumed)


def _changed(part: Any, values: Mapping[sympy.Symbol, sympy.Expr]) -> Any:
    if isinstance(part, Model):
        return part._rebuilt(values, ())
    if isinstance(part, dict):
        return {key: _changed(value, values) for key, value in part.items()}
    if type(part) is list:  # a tuple may be a state
        return [_changed(value, values) for value in part]
    return put_in(part, values) if isinstance(part, sympy.Basic) else part
