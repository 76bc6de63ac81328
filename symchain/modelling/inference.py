"""The region on which a model is valid: each entry that is not identically zero is positive."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

import sympy

from symchain import limits
from symchain.algebra.conditions import Condition, cases_of
from symchain.algebra.equalities import EmptyRegion, alternatives
from symchain.algebra.functions import RationalFunction, irreducible_factors
from symchain.algebra.generators import PIECEWISE
from symchain.algebra.regions import Region
from symchain.algebra.relations import describe
from symchain.algebra.signs import Sign
from symchain.errors import ModelError
from symchain.render.printers import as_text

Key = TypeVar("Key")
Edge = tuple[Condition, ...]  # the conditions that hold on it


def assumed_region(conditions: Sequence[Condition]) -> Region:
    try:
        for equation in (c for c in conditions if c.relation == "=="):
            if len(factors := alternatives(equation)) > 1:
                raise ModelError(
                    f"The assumption {as_text(equation.to_sympy())} means that "
                    f"{' or '.join(f'{as_text(factor)} = 0' for factor in factors)}. Build one model for each."
                )
        return Region().narrowed(conditions)
    except (EmptyRegion, ZeroDivisionError):
        shown = " and ".join(as_text(condition.to_sympy()) for condition in conditions)
        raise ModelError(f"The assumptions contradict each other: {shown} cannot hold. Correct or drop one.") from None


def assumed_at(conditions: Sequence[Condition], values: Mapping[sympy.Symbol, sympy.Expr]) -> list[Condition]:
    """What `assume=` said, with values put in."""
    changed = [condition.replaced(values) for condition in conditions]
    for condition, there in zip(conditions, changed):
        if there.difference.is_Rational and not Sign.of(there.difference).satisfies(there.relation):
            raise ModelError(f"the assumption {as_text(condition.to_sympy())} fails. Build the model without it.")
    return changed


def positive_region(
    region: Region, entries: Mapping[Key, sympy.Expr], where: Callable[[Key], str], assumed: Region | None = None
) -> tuple[Region, list[Edge]]:
    """The part of `region` with positive entries, and the edges that `assumed` admits although one vanishes there."""
    faces = _faces(assumed) if assumed else []
    conditions: dict[Key, list[Condition]] = {}
    vanishing: dict[Region, None] = {}
    for key, value in entries.items():
        zero_on = [face for face in faces if _is_zero(face, value)]
        vanishing.update(dict.fromkeys(zero_on))
        conditions[key] = _weakly_positive(region, value, zero_on) if zero_on else [Condition(value, ">")]
    try:
        narrowed = region.narrowed(condition for group in conditions.values() for condition in group)
    except EmptyRegion:
        if idle := _idle_parts(region, entries):
            weak = [Condition(value, ">=" if key in idle else ">") for key, value in entries.items()]
            if (narrowed := region.where(*weak)) is not None:  # type: ignore[assignment]
                return narrowed, [part for parts in idle.values() for part in parts if narrowed.where(*part)]
        for key, group in conditions.items():
            if (smaller := region.where(*group)) is None:
                bounds = describe(region) if entries[key].free_symbols else sympy.true
                reason = "is negative" if bounds is sympy.true else f"cannot be positive where {as_text(bounds)}"
                reason += " (e and pi are the constants)" * bool(entries[key].atoms(sympy.NumberSymbol))
                raise ModelError(
                    f"{where(key)} is {as_text(entries[key])}, which {reason}. Correct the entries or the assumptions."
                ) from None
            region = smaller
        raise
    edges = [tuple(c for c in face.conditions if c.relation == "==") for face in vanishing]
    return narrowed, [edge for edge in edges if narrowed.where(*edge) is not None]


def _idle_parts(region: Region, entries: Mapping[Key, sympy.Expr]) -> dict[Key, list[Edge]]:
    """Where an entry such as 1 - Min(1, w) is zero throughout. If not all can be positive at once, these are edges."""
    found: dict[Key, list[Edge]] = {}
    for key, value in entries.items():
        for atom in value.atoms(*PIECEWISE):
            for formula, conditions in cases_of(atom):
                if _is_zero(region, value.xreplace({atom: formula})):
                    found.setdefault(key, []).append(tuple(conditions))
    return found


def _faces(assumed: Region) -> list[Region]:
    """Every edge and corner that non-strict inequalities admit."""
    found: dict[frozenset[tuple[sympy.Symbol, sympy.Expr]], Region] = {}
    pending = [assumed] if any(condition.relation == ">=" for condition in assumed.conditions) else []
    while pending:
        for face in pending.pop().oracle.faces():
            if face is None:
                raise ModelError("An assumption with ≤ or ≥ has an edge that cannot be solved for. Make it < or >.")
            if (key := frozenset(face.solved.items())) not in found:
                found[key] = face
                pending.append(face)
                limits.check("edges", len(found), "The number of edges that the assumptions admit", "Use < for ≤")
    return list(found.values())


def _is_zero(face: Region, value: sympy.Expr) -> bool:
    if face.applied(value).has(sympy.nan, sympy.zoo, sympy.I):
        return False
    face = face.including([value])
    try:
        return face.is_zero(face.element(value))
    except ZeroDivisionError:
        return False


def _weakly_positive(region: Region, value: sympy.Expr, faces: list[Region]) -> list[Condition]:
    """Only the factors that vanish on an admitted edge may be zero."""
    element = region.element(value)
    assert isinstance(element, RationalFunction)
    factors = [region.field.polynomial(factor) for factor in irreducible_factors(element.numerator)]  # type: ignore[attr-defined]
    strict = [factor for factor in factors if not any(_is_zero(face, factor) for face in faces)]
    return [Condition(value, ">="), *(Condition(factor, "!=") for factor in strict)]
