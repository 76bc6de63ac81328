"""Answers with a count so large that they cannot be written out. A letter stands for it while the formula is found."""

from collections.abc import Callable, Iterable, Mapping

import sympy

from symchain.algebra.cases import Case, Open, along
from symchain.algebra.conditions import Condition
from symchain.algebra.iterates import iterated_point
from symchain.algebra.terms import check_powers
from symchain.errors import LimitError, NoAnswerError, NoClosedFormError

Letters = Mapping[sympy.Expr, sympy.Symbol]
_LARGE = 20_000
_SOONER = 50  # an exact answer that is only going to be rounded is given up at this share of the limit


def unwritten(
    case: Case, values: Iterable[sympy.Expr], compute: Callable[[Case, Letters], sympy.Expr], numeric: bool
) -> sympy.Expr | None:
    """None if the exact answer will do. Else one that can only be rounded, or a `LimitError` unless `numeric`."""
    large = sorted({value for value in values if value.is_Integer and abs(value) > _LARGE})
    if not large:
        return None
    letters = {value: sympy.Symbol(f"large_{place}") for place, value in enumerate(large)}
    point = {letter: value for value, letter in letters.items()}
    sides = (Condition(sympy.sign(value) * letter - _LARGE, ">") for letter, value in point.items())
    try:
        formula = along(case.assuming(*sides, whole=point), lambda part: part.resolved(compute(part, letters)), point)
    except (NoAnswerError, NoClosedFormError, Open):
        return None
    can_round = numeric and not formula.has(sympy.Sum) and formula.free_symbols <= point.keys()
    try:
        check_powers(formula, point, "Call numeric()", _SOONER if can_round else 1)
    except LimitError:
        if not can_round:
            raise
        return iterated_point([formula], list(point), list(point.values()), 1)[0]
    return None
