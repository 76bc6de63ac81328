"""The arguments of these models and of their queries: rates, bounds, states and times."""

from collections.abc import Iterable, Mapping
from typing import Any

import sympy

from symchain.algebra.cases import Case
from symchain.algebra.conditions import Condition, as_list, read_conditions
from symchain.algebra.equalities import EmptyRegion
from symchain.algebra.periods import without_signs
from symchain.algebra.values import read_value, read_values
from symchain.errors import ModelError
from symchain.modelling.inference import assumed_region
from symchain.render.printers import as_text
from symchain.results.distribution import check_variable
from symchain.results.laws import X
from symchain.syntax import Scope

STATE = sympy.Symbol("n")
"""The state, in a model's public formulas. Inside it is `X`, so that a query may use n for something else."""


class Definition:
    """Reads the arguments of a constructor, and gathers the case on which they are valid."""

    def __init__(self, arguments: Iterable[Any], assume: Any) -> None:
        self._scope = Scope([*arguments, *as_list(assume)], [STATE])
        self.assumed = read_conditions(assume, self._scope)
        if any(STATE in condition.symbols for condition in self.assumed):
            raise ModelError("n is the state, so nothing can be assumed about it. Use another letter for a parameter.")
        self.case = Case.of(assumed_region(self.assumed))

    def formula(self, given: Any, what: str) -> sympy.Expr:
        """A rate or probability, in `STATE`."""
        if callable(given) and not isinstance(given, sympy.Basic):
            try:
                given = given(STATE)
            except TypeError:
                raise ModelError(
                    f"{what} is a function that cannot take the symbol n. Write a formula in n, such as 'min(n, 3)'."
                ) from None
        value = read_value(given, self._scope)
        self.case = Case(self.case.region.including(value.free_symbols - {STATE}), self.case.whole)
        return value

    def bound(self, given: Any, what: str, absent: sympy.Expr, least: Any = None) -> sympy.Expr:
        """A whole number, or else `absent`, which is infinite."""
        value = absent if given is None else read_value(given, self._scope, infinite=True)
        if value is absent:
            return value
        if STATE in value.free_symbols:
            raise ModelError(f"{what} has n in it, which is the state. Use another letter for a parameter.")
        self.case = counted(self.case, [value], what)
        if least is not None:
            self.require(value - least, f"{what} is {as_text(value)}. It must be at least {as_text(least)}.")
        return value

    def require(self, value: sympy.Expr, complaint: str) -> None:
        self.case = not_negative(self.case, value, complaint)


def inner(formula: sympy.Expr) -> sympy.Expr:
    plain = formula.xreplace({c: sympy.expand_func(c) for c in formula.atoms(sympy.binomial) if c.args[1].is_Integer})
    return without_signs(plain.xreplace({STATE: X}), X)


def outer(formula: Any) -> Any:
    return formula.xreplace({X: STATE})


def not_negative(case: Case, value: sympy.Expr, complaint: str) -> Case:
    if value.has(sympy.oo):
        return case
    try:
        return case.assuming(Condition(value, ">="))
    except EmptyRegion:
        raise ModelError(complaint) from None


def counted(case: Case, values: Iterable[sympy.Expr], what: str) -> Case:
    """The case in which the symbols of these values are whole numbers, as the values then must be."""
    values = list(values)
    symbols = {symbol for value in values for symbol in value.free_symbols}
    if not symbols <= case.whole:
        try:
            case = Case.of(case.region.including(symbols), case.whole | symbols)
        except EmptyRegion:
            raise ModelError(f"{what} is a whole number, which the assumptions do not allow. Correct them.") from None
    for value in values:
        if not case.is_whole(value):
            verb = "need not be" if value.free_symbols else "is not"
            raise ModelError(f"{what} must be a whole number, but {as_text(value)} {verb} one.")
    return case


def several(states: Any) -> list[Any]:
    if states is None:
        return []
    return list(states) if isinstance(states, Iterable) and not isinstance(states, str | Mapping) else [states]


def read_states(
    case: Case, given: Iterable[Any], support: tuple[sympy.Expr, sympy.Expr], rates: set[sympy.Symbol]
) -> tuple[Case, list[sympy.Expr]]:
    """States, and the case in which they are whole and within the support. `rates` are symbols that cannot be."""
    states = read_values(given, case.region.symbols)
    for state in states:
        check_variable(state, rates - case.whole, whole=bool(state.free_symbols & (rates - case.whole)))
    case, (low, high) = counted(case, states, "A state"), support
    for state in states:
        span = f"{as_text(low)} to {as_text(high)}"
        complaint = f"There is no state {as_text(state)}. The states are the whole numbers from {span}."
        for room in (state - low, high - state):
            case = not_negative(case, room, complaint)
    return case, states


def read_time(case: Case, given: Any, parameters: set[sympy.Symbol], whole: bool) -> tuple[Case, sympy.Expr]:
    """A time or a number of steps, and the case in which it is one."""
    (time,) = read_values([given], case.region.symbols, infinite=True)
    if time.is_infinite:
        raise ModelError("A time must be finite. For the long run, ask for the stationary law or for extinction.")
    check_variable(time, parameters - case.whole, whole)
    fresh = sorted(time.free_symbols - set(case.region.symbols), key=str)
    case = case.assuming(*(Condition(symbol, ">=") for symbol in fresh if not symbol.is_nonpositive))
    case = counted(case, [time], "A number of steps") if whole else case
    return not_negative(case, time, f"A time cannot be negative, but this one is {as_text(time)}."), time
