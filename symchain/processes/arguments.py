"""Reading what defines a process, and the arguments of a question to one."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import sympy

from symchain.algebra.cases import Case
from symchain.algebra.conditions import Condition, as_list, read_conditions
from symchain.algebra.equalities import EmptyRegion
from symchain.algebra.signs import Sign
from symchain.algebra.values import read_value
from symchain.errors import ModelError
from symchain.modelling import Model
from symchain.modelling.inference import assumed_region
from symchain.render.printers import as_text
from symchain.results.given import with_positive
from symchain.syntax import Scope

TIME, EARLIER = sympy.Dummy("t", dummy_index=-11), sympy.Dummy("s", dummy_index=-12)
"""What `t` and `s` are in a rate, a mean or a kernel. In a question, the same letters are ordinary symbols."""

VALUE = sympy.Dummy("x", dummy_index=-13, real=True)
"""The state, in a function of the state and the time."""

_COMPARISON = re.compile(r"\s*(<=|>=|<|>|≤|≥)(.+)", re.DOTALL)


def leaves(item: Any) -> list[Any]:
    """The texts and values inside nested containers."""
    if isinstance(item, Mapping):
        return leaves(list(item.items()))
    if isinstance(item, list | tuple | set | frozenset):
        return [leaf for part in item for leaf in leaves(part)]
    return [comparison(item)[1]]


def comparison(item: Any) -> tuple[str, Any]:
    """The relation and the bound in a text such as ">= 2". Anything else is an equation."""
    if isinstance(item, str) and (found := _COMPARISON.fullmatch(item)):
        return {"≤": "<=", "≥": ">="}.get(found[1], found[1]), found[2]
    return "==", item


def table(given: Any, what: str, example: str) -> Mapping[Any, Any]:
    if given is not None and not hasattr(given, "items"):
        raise ModelError(f"{what} must be a mapping such as {example}, not {given!r:.60}.")
    return {} if given is None else dict(given.items())


class Definition:
    """Reads the arguments of a constructor, and gathers the region on which they are valid."""

    def __init__(self, context: Iterable[Any], assume: Any, parents: Iterable[Model] = ()) -> None:
        regions = [parent._region for parent in parents]
        inherited = [symbol for region in regions for symbol in region.symbols]
        Scope(inherited)  # which refuses two symbols of one name
        self.scope = Scope([*context, *as_list(assume)], inherited)
        self.assumed = read_conditions(assume, self.scope)
        conditions = [condition for region in regions for condition in region.conditions]
        self.region = assumed_region([*conditions, *self.assumed]).including(inherited)

    def value(self, item: Any, **variables: sympy.Symbol) -> sympy.Expr:
        """A formula, in which each of the `variables` takes the place of the symbol with its keyword for a name."""
        if variables and callable(item) and not isinstance(item, sympy.Basic):
            try:
                item = item(*map(sympy.Symbol, variables))
            except TypeError:
                names = " and ".join(variables)
                raise ModelError(f"The function cannot take symbols for {names}. Write a formula in {names}.") from None
        value = read_value(item, self.scope)
        value = value.xreplace({x: variables[x.name] for x in value.free_symbols if x.name in variables})
        self.region = self.region.including(value.free_symbols - set(variables.values()))
        return value

    def constant(self, item: Any, what: str) -> sympy.Expr:
        value = self.value(item)
        if any(symbol.name == "t" for symbol in value.free_symbols):
            raise ModelError(f"{what} is {as_text(value)}, but cannot vary with the time t. Use another letter.")
        return value

    def positive(self, value: sympy.Expr, what: str, strictly: bool = False) -> None:
        self.region = with_positive(self.region, value, what)
        if strictly and self.region.sign_of(value) != Sign.POSITIVE:
            if (region := self.region.where(Condition(value, ">"))) is None:
                raise ModelError(f"{what} is 0. It must be positive.")
            self.region = region

    def probability(self, value: sympy.Expr, what: str) -> None:
        if self.region.sign_of(1 - value) == Sign.NEGATIVE:
            raise ModelError(f"{what} is {as_text(value)}, which is more than 1. Correct it.")
        self.positive(value, what)
        self.positive(1 - value, f"1 minus {what.lower()}")


def _not_negative(value: sympy.Expr, known: set[sympy.Symbol]) -> list[Condition]:
    """In s + t, each new symbol is itself a time. In t - h, nothing is said of h."""
    fresh = sorted(value.free_symbols - known, key=str)
    return [Condition(x, ">=") for x in fresh if not value.diff(x).could_extract_minus_sign()]


class Reading:
    """Reads the arguments of one question. `case` gathers what they take for granted, such as t ≥ 0.

    `gaps` are the differences that only this reading, and not the user, has allowed to be zero.
    """

    def __init__(self, case: Case, *context: Any) -> None:
        self.case, self._given = case, case
        self.gaps: list[sympy.Expr] = []
        self._scope = Scope(leaves(context), case.region.symbols)

    def value(self, item: Any, infinite: bool = False) -> sympy.Expr:
        value = read_value(item, self._scope, infinite)
        self.case = Case(self.case.region.including(value.free_symbols), self.case.whole)
        return value

    def require(self, difference: sympy.Expr, relation: str, complaint: str) -> None:
        """Take `difference relation 0` for granted, unless it is false."""
        difference = self.case.applied(difference)
        decided = self.case.signs(difference).satisfies(relation)
        if not difference.is_number and not self._given.signs(difference).satisfies(relation):
            self.gaps.append(difference)
        try:
            self.case = self.case.assuming(Condition(difference, relation)) if decided is None else self.case
        except EmptyRegion:
            decided = False
        if decided is False:
            raise ModelError(complaint)

    def time(self, item: Any, infinite: bool = False) -> sympy.Expr:
        known = set(self.case.region.symbols)
        value = self.value(item, infinite)
        complaint = f"The time {as_text(value)} is negative. The process starts at time 0."
        if value.is_Add or value.is_Mul:
            self.case = self.case.assuming(*_not_negative(value, known))
        self.require(value, ">=", complaint)
        return value

    def count(self, item: Any, what: str, least: int = 0) -> sympy.Expr:
        known = set(self.case.region.symbols)
        value = self.value(item)
        self.case = self.case.assuming(*_not_negative(value, known), whole=value.free_symbols)
        complaint = f"{what} must be a whole number, {least} or more, but it is {as_text(value)}."
        if not self.case.is_whole(sympy.expand(value)):
            raise ModelError(complaint)
        self.require(value - least, ">=", complaint)
        return value
