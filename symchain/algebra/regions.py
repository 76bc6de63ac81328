"""A region of the parameters, together with a field in which to compute on it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

import sympy

from symchain.algebra.conditions import Condition, cases_of, own_conditions
from symchain.algebra.equalities import EmptyRegion, Unsolved, solve_equalities
from symchain.algebra.fields import RATIONALS, Element, Field, field_of
from symchain.algebra.generators import PIECEWISE
from symchain.algebra.numbers import Rational
from symchain.algebra.oracle import Oracle
from symchain.algebra.signs import Sign
from symchain.algebra.values import put_in, read_values
from symchain.caching import cached_property
from symchain.copies import twin
from symchain.errors import ModelError
from symchain.syntax import name_key

_MOST_CASED_ATOMS = 6


class Region:
    """The values of the parameters at which all `conditions` hold. `Region()` has no parameters.

    Equations are solved and applied to every value that enters the field. A region is never known to be empty:
    `narrowed` raises `EmptyRegion` instead.
    """

    def __init__(self) -> None:
        self.conditions: tuple[Condition, ...] = ()
        self.symbols: tuple[sympy.Symbol, ...] = ()
        self.solved: dict[sympy.Symbol, sympy.Expr] = {}
        self.field: Field = RATIONALS
        self.remaining: tuple[Condition, ...] = ()  # the conditions once the equations are applied
        self._values: frozenset[sympy.Expr] = frozenset()

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (self.conditions, self._values)

    def _changed(self, conditions: Iterable[Condition], values: Iterable[sympy.Expr]) -> Region:
        region = Region()
        conditions, values = list(conditions), {value for value in values if not value.is_Rational}
        named = {symbol for item in values for symbol in item.free_symbols}.union(*(c.symbols for c in conditions))
        fresh = sorted(named - set(self.symbols), key=str)
        region.symbols = tuple(sorted((*self.symbols, *fresh), key=lambda symbol: symbol.name))
        given = dict.fromkeys((*self.conditions, *conditions, *own_conditions(fresh)))
        region._values = self._values | values | set(fresh)
        region.solved, provisos = solve_equalities(tuple(c for c in given if c.relation == "=="))
        # Solving a*q = b for q leaves out a = b = 0, which must stay out when values are substituted.
        region.conditions = tuple(given | dict.fromkeys(c for c in provisos if c.symbols))
        rest = [c for c in region.conditions if c.relation != "=="] + [c for c in provisos if not c.symbols]
        region.remaining = tuple(Condition(region.applied(c.difference), c.relation) for c in rest)
        held = [*map(region.applied, region._values), *(condition.left for condition in region.remaining)]
        field = field_of(held)
        region.field = self.field if field.generators == self.field.generators else field
        return region

    def including(self, values: Iterable[sympy.Expr]) -> Region:
        """The same region with a field that also holds `values`. New parameters are free."""
        values = [value for value in values if value not in self._values and not self._is_in_parameters(value)]
        if not values:
            return self
        region = self._changed((), values)
        return self if region.field is self.field and region.symbols == self.symbols else region

    def _is_in_parameters(self, value: sympy.Expr) -> bool:
        """Whether the value is a rational function of parameters that the field holds as they are."""
        if value.is_Add or value.is_Mul:
            return all(map(self._is_in_parameters, value.args))
        if value.is_Pow:
            return bool(value.exp.is_Integer and self._is_in_parameters(value.base))
        return bool(value.is_Rational or (value.is_Symbol and value in self._values))

    def narrowed(self, conditions: Iterable[Condition]) -> Region:
        fresh = tuple(condition for condition in conditions if condition not in self.conditions)
        return _narrowed(self, fresh) if fresh else self

    def _narrowed(self, conditions: tuple[Condition, ...]) -> Region:
        region = self._changed(conditions, ())
        if not region.oracle.is_flat():
            cased = [condition.left for condition in region.remaining if condition.left.has(*PIECEWISE)]
            if 0 < len(sympy.Tuple(*cased).atoms(*PIECEWISE)) <= _MOST_CASED_ATOMS and not region.branches(cased[0]):
                raise EmptyRegion("The assumptions contradict each other.")
            return region
        # Weak inequalities such as p >= 1/2 and p <= 1/2 can leave points without leaving room.
        faces = [] if region.oracle.linear_conditions_admit() is False else list(region.oracle.faces())
        if not faces:
            raise EmptyRegion("The assumptions contradict each other.")
        # A face that only adds a bound of some other parameter lies within the widest.
        known = [face for face in faces if face is not None]
        widest = min(known, key=lambda face: len(face.solved), default=None)
        if widest is None or len(known) < len(faces) or not all(face._lies_on(widest) for face in known):
            raise Unsolved("The assumptions hold only on the edge of their inequalities. Write them as equations.")
        return widest

    def _lies_on(self, other: Region) -> bool:
        return all(self.sign_of(symbol - value) == Sign.ZERO for symbol, value in other.solved.items())

    def where(self, *conditions: Condition) -> Region | None:
        """The part on which the conditions hold; None if there is none."""
        with suppress(EmptyRegion):
            return self.narrowed(conditions)
        return None

    def replaced(self, values: Mapping[sympy.Expr, sympy.Expr]) -> Region:
        """The region of the parameters that are left once `values` are substituted, all at once."""
        kept = {new for symbol in self.symbols for new in symbol.xreplace(values).free_symbols}
        return Region().including(kept).narrowed(condition.replaced(values) for condition in self.conditions)

    def applied(self, value: sympy.Expr) -> sympy.Expr:
        return put_in(value, self.solved) if self.solved else value

    def element(self, value: sympy.Expr | Rational) -> Element:
        return self.field.element(self.applied(value) if isinstance(value, sympy.Expr) else value)

    @cached_property
    def oracle(self) -> Oracle:
        return Oracle(self)

    def sign(self, element: Element) -> Sign:
        """Every sign that the element may take on the region."""
        return self.oracle.sign(element)

    def sign_of(self, value: sympy.Expr) -> Sign:
        region = self.including([value])
        return region.sign(region.element(value))

    def is_zero(self, element: Element) -> bool:
        """Whether the element is zero on the whole region."""
        return not element or (self.field is not RATIONALS and self.oracle.atoms.is_zero(element))

    def branches(self, value: sympy.Expr) -> list[tuple[Region, sympy.Expr]]:
        """The parts of the region on which an innermost Min, Max or Piecewise has one formula, each with `value`."""
        atom = min(value.atoms(*PIECEWISE), key=lambda atom: (len(atom.atoms(*PIECEWISE)), str(atom)))
        # The atom is as it stands once the equations are applied, and is looked for in the conditions so too.
        applied = tuple(c if c.relation == "==" else c.replaced(self.solved) for c in self.conditions)
        whole, found = twin(self, conditions=applied), []
        for formula, conditions in cases_of(atom):
            with suppress(EmptyRegion):
                found.append((whole.replaced({atom: formula}).narrowed(conditions), value.xreplace({atom: formula})))
        return found

    def resolved(self, value: sympy.Expr) -> sympy.Expr:
        """The value with each Min, Max, Abs or Piecewise that the region decides replaced by its formula."""
        if not value.has(*PIECEWISE):
            return value
        return self.applied(value).replace(lambda part: isinstance(part, PIECEWISE), self._decided)

    def _decided(self, atom: sympy.Expr) -> sympy.Expr:
        for formula, conditions in cases_of(atom):
            if all(self.decides(condition) for condition in conditions):
                return formula
        return atom

    def decides(self, condition: Condition) -> bool | None:
        """True or False if the condition is so on the whole region, else None."""
        return self.sign_of(condition.difference).satisfies(condition.relation)

    def read_substitution(self, arguments: tuple[Any, ...], named: Mapping[str, Any]) -> dict[sympy.Symbol, sympy.Expr]:
        """The arguments of a `subs` (a mapping, pairs, a name and a value, or keywords), matched by name."""
        try:
            given = dict([arguments] if len(arguments) == 2 else arguments[0] if arguments else (), **named)
        except (TypeError, ValueError):
            raise ModelError("subs takes a mapping from parameters to values, as in subs({'p': '1/2'}).") from None
        symbols = [self.parameter(name) for name in given]
        if len(set(symbols)) < len(symbols):
            raise ModelError(f"One parameter is given twice among {', '.join(map(str, given))}. Give it once.")
        return dict(zip(symbols, read_values(given.values(), self.symbols)))

    def parameter(self, name: Any) -> sympy.Symbol:
        for symbol in self.symbols:
            if name_key(symbol.name) == name_key(str(name)):
                return symbol
        known = f"The parameters are {', '.join(map(str, self.symbols))}" if self.symbols else "There are no parameters"
        raise ModelError(f"There is no parameter called {name}. {known}.")


def _narrowed(region: Region, conditions: tuple[Condition, ...]) -> Region:
    if (found := _outcome(region, conditions)) is None:
        raise EmptyRegion("The assumptions contradict each other.")
    return found


@lru_cache(maxsize=2048)
def _outcome(region: Region, conditions: tuple[Condition, ...]) -> Region | None:
    """The faces of a region are visited again for each sign that is asked of it."""
    with suppress(EmptyRegion):
        return region._narrowed(conditions)
    return None


def _rebuilt(conditions: tuple[Condition, ...], values: frozenset[sympy.Expr]) -> Region:
    return Region()._changed(conditions, values)
