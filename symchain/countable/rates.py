"""A rate as a formula in the state `X`: its values, its factors, and where it is zero."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

import sympy

from symchain import limits
from symchain.algebra import numbers, univariate
from symchain.algebra.cases import Case
from symchain.algebra.forms import neat
from symchain.algebra.periods import period_of, phase
from symchain.algebra.powerseries import polynomial_coefficients
from symchain.algebra.terms import Piece, at, factors_in, is_rational, pieces, polynomial, varies
from symchain.countable.arguments import outer
from symchain.errors import NoClosedFormError
from symchain.render.printers import as_text
from symchain.results.laws import X

Run = tuple[sympy.Expr, sympy.Expr]  # the first and the last of some neighbouring states


def rate_at(case: Case, rate: sympy.Expr, state: sympy.Expr) -> sympy.Expr:
    if state.is_Integer and (sides := _in_fractions(rate)):
        top, bottom = (univariate.value(side, state.p) for side in sides)
        if bottom:
            return numbers.to_sympy(top / bottom)
    value = case.resolved(case.applied(at(rate, X, state)))
    return value.replace(lambda part: part.is_Pow and part.base == 0, lambda _: sympy.S.Zero)  # n**a at 0, with a > 0


@lru_cache(maxsize=256)
def _in_fractions(rate: sympy.Expr) -> list[list[Any]] | None:
    """The coefficients above and below, if all are numbers. They are thirty times as quick as a substitution."""
    if not (rate.free_symbols <= {X} and is_rational(rate, X)):
        return None
    sides = [polynomial_coefficients(side, X) if varies(side, X) else [side] for side in rate.as_numer_denom()]
    return [list(map(numbers.rational, side)) for side in sides] if all(c.is_Rational for c in chain(*sides)) else None


def rate_factors(case: Case, formula: sympy.Expr) -> tuple[sympy.Expr, list[tuple[sympy.Expr, sympy.Expr]]]:
    """A constant, and the bases and exponents of what varies. Polynomials are irreducible."""
    rational, others = sympy.sift(sympy.Mul.make_args(formula), lambda f: is_rational(f, X), binary=True)
    constant, found = factors_in(case.applied(sympy.Mul(*rational)), X)
    powers = [(polynomial(parts, X), sympy.Integer(count)) for parts, count in found]
    return constant, [*powers, *(f.args if f.is_Pow else f.as_base_exp() for f in others)]


def by_remainder(piece: Piece) -> Iterator[Piece]:
    """The formula for each remainder of the state, between the first and the last state that can have it."""
    low, high, formula = piece
    if (period := period_of(formula, X)) == 1:
        yield piece
        return
    for remainder in range(period):
        first = low + (remainder - low) % period if low.is_Integer else low
        last = high - (high - remainder) % period if high.is_Integer else high
        if not (last - first).is_negative:
            yield Piece(first, last, at(phase(formula, X, period, remainder), X, (X - remainder) / period))


def zero_runs(case: Case, rate: sympy.Expr, span: Run) -> Iterator[Run]:
    """The states at which a valid rate is zero, in rising order."""
    for low, high, formula in pieces(case, rate, X, *span):
        if period_of(formula, X) > 1:
            yield from _periodic_zeros(case, Piece(low, high, formula))
            continue
        constant, factors = rate_factors(case, neat(case.region, formula) if is_rational(formula, X) else formula)
        if case.is_zero(constant):
            if case.holds(low, "<=", high):
                yield low, high
            continue
        zeros: list[sympy.Expr] = []
        for base, exponent in factors:
            if varies(base, X) and not (exponent.is_number and exponent < 0):
                zeros += [z for z in _zeros(case, base, (low, high)) if case.holds(low, "<=", z)]
        zeros = [zero for zero in dict.fromkeys(zeros) if case.holds(zero, "<=", high)]
        while zeros:
            zeros.remove(least := case.least(*zeros))
            yield least, least


def _periodic_zeros(case: Case, piece: Piece) -> list[Run]:
    runs = {run for low, high, formula in by_remainder(piece) for run in zero_runs(case, formula, (low, high))}
    if not all(first.is_Integer and last.is_Integer for first, last in runs):
        raise NoClosedFormError(
            f"The states at which {as_text(outer(piece.formula))} is zero cannot be listed. Give a number for the "
            "largest state, or call truncated(N)."
        )
    limits.check("states", sum(last - first for first, last in runs), "The number of states with a zero rate")
    states = {sympy.Integer(state) for first, last in runs for state in range(first, last + 1)}
    return [(state, state) for state in sorted(states) if case.is_zero(rate_at(case, piece.formula, state))]


def _zeros(case: Case, factor: sympy.Expr, span: Run) -> Iterator[sympy.Expr]:
    """A factor with parameters keeps its sign, so it can vanish only at an end."""
    if is_rational(factor, X):
        constant, found = factors_in(factor, X)
        if all(part.is_Rational for parts, _ in found for part in parts) and not case.is_zero(constant):
            roots = (-parts[0] / parts[1] for parts, count in found if len(parts) == 2 and count > 0)
            yield from (root for root in roots if root.is_Integer)
            return
    yield from (end for end in span if not end.is_infinite and case.is_zero(rate_at(case, factor, end)))
