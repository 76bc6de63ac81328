"""Conditions on parameters, as users give them and as regions hold them."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import sympy

from symchain.algebra.values import exact, put_in
from symchain.errors import ModelError
from symchain.syntax import Scope

_CLASSES = {">": sympy.Gt, ">=": sympy.Ge, "==": sympy.Eq, "!=": sympy.Ne}


class Condition(NamedTuple):
    """`left relation right`. Unlike a SymPy relation it is quick to make, and never evaluates itself."""

    left: sympy.Expr
    relation: str  # ">", ">=", "==" or "!="
    right: sympy.Expr = sympy.S.Zero

    @property
    def difference(self) -> sympy.Expr:
        return self.left if self.right is sympy.S.Zero else self.left - self.right

    @property
    def symbols(self) -> set[sympy.Symbol]:
        return self.left.free_symbols | self.right.free_symbols

    def replaced(self, values: Mapping[sympy.Expr, sympy.Expr]) -> "Condition":
        return Condition(put_in(self.left, values), self.relation, put_in(self.right, values))

    def to_sympy(self) -> Any:
        """The relation with a lone parameter, or else what is not a number, on the left."""
        relation = _CLASSES[self.relation](self.left, self.right, evaluate=False)
        flip = self.left.is_number or (self.relation in (">", ">=") and not self.right.is_number)
        return relation.reversed if flip and not self.right.is_number else relation


def as_list(assume: Any) -> list[Any]:
    """The argument `assume=`, which is nothing, one condition or several."""
    if assume is None:
        return []
    return [assume] if isinstance(assume, str | Condition) or not isinstance(assume, Iterable) else list(assume)


def read_conditions(assume: Any, scope: Scope) -> list[Condition]:
    found = []
    for item in as_list(assume):
        if isinstance(item, Condition):
            found.append(item)
        elif item is False:
            raise ModelError(
                "An assumption is False. Python's == and != compare at once: write sympy.Eq(p + q, 1), or 'p + q = 1'."
            )
        elif isinstance(item, str | sympy.Basic):
            typed = (part for condition in scope.conditions(item) for part in from_sympy(exact(condition)))
            found += [part for condition in typed for part in _without_extremes(condition)]
        elif item is not True:
            raise ModelError(f"{item!r:.60} is not a condition. Write one such as 'p < 1/2' or 'p + q = 1'.")
    return found


def _without_extremes(condition: Condition) -> list[Condition]:
    """A bound below a minimum, or above a maximum or an absolute value, as one for each argument."""
    left, relation, right = condition
    if relation not in (">", ">=") or not (isinstance(left, sympy.Min) or isinstance(right, sympy.Max | sympy.Abs)):
        return [condition]
    if isinstance(left, sympy.Min):
        parts = [Condition(value, relation, right) for value in left.args]
    else:
        parts = [Condition(left, relation, value) for value, _ in cases_of(right)]
    return [plain for part in parts for plain in _without_extremes(part)]


def from_sympy(condition: Any) -> Iterator[Condition]:
    """The relations of a conjunction."""
    if isinstance(condition, sympy.And):
        for part in condition.args:
            yield from from_sympy(part)
    elif condition is sympy.false:
        yield Condition(sympy.S.Zero, ">")
    elif condition.is_Relational:
        relation = condition.reversed if condition.rel_op in ("<", "<=") else condition
        if relation.rel_op in (">", ">=") and (relation.lhs is sympy.oo or relation.rhs is -sympy.oo):
            return
        if relation.lhs.has(sympy.oo, -sympy.oo, sympy.zoo, sympy.nan, sympy.I) or relation.rhs.has(
            sympy.oo, -sympy.oo, sympy.zoo, sympy.nan, sympy.I
        ):
            raise ModelError(f"Cannot assume {condition}: parameters are finite real numbers.")
        yield Condition(relation.lhs, relation.rel_op, relation.rhs)
    elif condition is not sympy.true:
        raise ModelError(
            f"Cannot assume {condition}. Give inequalities and equations that all hold; "
            "for alternatives, build one model for each."
        )


def own_conditions(symbols: Iterable[sympy.Symbol]) -> list[Condition]:
    """The signs that SymPy symbols were created with, such as `positive=True`."""
    return [
        Condition(symbol if symbol.is_nonnegative else -symbol, ">" if symbol.is_nonzero else ">=")
        for symbol in symbols
        if symbol.is_nonnegative or symbol.is_nonpositive
    ]


def cases_of(atom: sympy.Expr) -> list[tuple[sympy.Expr, list[Condition]]]:
    """The values that a Min, Max, Abs, sign or Piecewise takes, each with the conditions under which it does."""
    if isinstance(atom, sympy.Piecewise):
        cases, earlier = [], sympy.false
        for value, condition in atom.args:
            alternatives = sympy.Or.make_args(sympy.to_dnf(sympy.And(condition, ~earlier)))
            cases += [(value, list(from_sympy(alternative))) for alternative in alternatives]
            earlier |= condition
        return cases
    if isinstance(atom, sympy.sign):
        signs = [(sympy.Integer(sign), [Condition(sign * atom.args[0], ">")]) for sign in (1, -1)]
        return [*signs, (sympy.S.Zero, [Condition(atom.args[0], "==")])]
    choices = (atom.args[0], -atom.args[0]) if isinstance(atom, sympy.Abs) else atom.args
    direction = -1 if isinstance(atom, sympy.Min) else 1
    return [
        (value, [Condition(direction * (value - other), ">=") for other in choices if other is not value])
        for value in choices
    ]
