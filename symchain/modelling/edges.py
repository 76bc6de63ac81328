"""Whether an answer found inside the region also holds on an edge of it, where a transition vanishes."""

from dataclasses import fields, is_dataclass
from typing import Any

import sympy

from symchain.algebra.regions import Region
from symchain.algebra.signs import Sign
from symchain.modelling.inference import Edge
from symchain.render.printers import as_text
from symchain.results.distribution import Distribution
from symchain.results.domain import restricted
from symchain.results.labelled import Labelled


def agrees(inside: Any, there: Any, edge: Region) -> bool:
    """Whether the answer `inside`, taken on the edge, is the answer that the chain built `there` gives."""
    if isinstance(inside, Labelled) and isinstance(there, Labelled):
        first, second = ([answer.condition, answer.tolist()] for answer in (inside, there))
        return inside._axes() == there._axes() and agrees(first, second, edge)
    if isinstance(inside, list | tuple) and isinstance(there, list | tuple):
        return len(inside) == len(there) and all(agrees(a, b, edge) for a, b in zip(inside, there))
    if isinstance(inside, dict) and isinstance(there, dict):
        return inside.keys() == there.keys() and all(agrees(value, there[key], edge) for key, value in inside.items())
    if isinstance(inside, Distribution) and isinstance(there, Distribution):
        # Its terms are continuous up to the edge, but a class that closes there changes these two.
        return agrees([inside.cdf(sympy.oo), inside.mean()], [there.cdf(sympy.oo), there.mean()], edge)
    if is_dataclass(inside) and type(inside) is type(there):
        return all(agrees(getattr(inside, part.name), getattr(there, part.name), edge) for part in fields(inside))
    if isinstance(inside, sympy.Expr) and isinstance(there, sympy.Expr):
        value = edge.resolved(edge.applied(inside))
        if any(x.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo) for x in (value, there)):
            return bool(value == there and (value is not sympy.nan or inside is sympy.nan))
        try:
            return edge.sign_of(value - there) == Sign.ZERO
        except ZeroDivisionError:
            return False
    if isinstance(inside, sympy.logic.boolalg.Boolean):
        value = restricted(inside, edge)
        return bool(
            value == there or (not isinstance(value, bool) and _canonical(edge.applied(value)) == _canonical(there))
        )
    return bool(inside == there)


def _canonical(condition: Any) -> Any:
    condition = sympy.sympify(condition, strict=True)
    return condition.replace(lambda part: part.is_Relational, lambda relation: relation.canonical)


def refusal(name: str, edge: Edge) -> str:
    place = " and ".join(as_text(condition.to_sympy()) for condition in edge)
    return (
        f"The assumptions admit {place}, where a transition vanishes and the answer to {name} has another form. "
        "Rule that out with a strict inequality in assume=, and use subs to ask about it."
    )
