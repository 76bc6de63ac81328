"""A formula as a function of balls, whose value holds all that the formula takes on them."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import count, pairwise
from typing import Any

import sympy
from flint import acb, arb

from symchain.algebra import balls
from symchain.algebra.conditions import cases_of
from symchain.algebra.generators import PIECEWISE
from symchain.errors import NoClosedFormError

Function = Callable[..., Any]
UNKNOWN = acb(arb("nan"), arb("nan"))
_FLOAT_BITS = 80
_MOST_PROBES = 2_000
_FARTHEST = 40  # as a power of 2


def _off_left_axis(z: Any) -> bool:
    return bool(z.real > 0 or 0 not in z.imag)


def _off_outer_reals(z: Any) -> bool:
    return bool(abs(z.real) < 1 or 0 not in z.imag)


def _off_outer_imaginaries(z: Any) -> bool:
    return _off_outer_reals(z * acb(0, 1))


def _rounding(method: Function) -> Function:
    return lambda z: method(z, False)


_FUNCTIONS: dict[Any, Function] = {
    **balls.FUNCTIONS,
    sympy.Pow: pow,
    sympy.floor: _rounding(acb.real_floor),
    sympy.ceiling: _rounding(acb.real_ceil),
}
_CUTS: list[tuple[list[Any], Function]] = [
    ([sympy.log, sympy.Pow, sympy.Ci], lambda z, *_: _off_left_axis(z)),
    ([sympy.besseli, sympy.besselj], lambda order, z: order.unique_fmpz() is not None or z.real > 0),
    ([sympy.lowergamma, sympy.uppergamma, sympy.expint, sympy.besselk], lambda _, z: _off_left_axis(z)),
    ([sympy.asin, sympy.acos, sympy.atanh], _off_outer_reals),
    ([sympy.atan, sympy.asinh], _off_outer_imaginaries),
    ([sympy.floor, sympy.ceiling], lambda z: not z.real.contains_integer()),
    ([sympy.re, sympy.im, sympy.atan2], lambda *_: False),
    ([sympy.acosh], lambda z: z.real > 1),
    ([sympy.Ei], lambda z: 0 not in z.real),
]
_ANALYTIC_IF = {function: test for functions, test in _CUTS for function in functions}
"""For each function that has a cut or a jump: whether its arguments keep clear of that."""


def compiled(value: sympy.Expr, variables: Sequence[sympy.Symbol], analytic: bool = False) -> Function:
    """The value as a function of complex balls, at the working precision. It is far quicker than substitution.

    With `analytic` it continues the real function, and is `UNKNOWN` on a ball where that may have a cut or a corner.
    """
    if not value.free_symbols:
        constant = balls.ball(value)
        return lambda *_: constant
    if value.is_Symbol:
        place = variables.index(value)
        return lambda *point: point[place]
    if value.is_Pow and value.exp.is_Integer:
        base, power = compiled(value.base, variables, analytic), int(value.exp)
        return lambda *point: base(*point) ** power
    if isinstance(value, sympy.Mod):
        return compiled(value.rewrite(sympy.floor), variables, analytic)
    if hasattr(value, "compiled"):
        return value.compiled(variables, analytic)
    if isinstance(value, PIECEWISE) and (analytic or value.func not in _FUNCTIONS):
        return _in_cases(value, variables, analytic)
    if value.func not in _FUNCTIONS:
        return lambda *point: substituted(value, variables, point)
    operation, parts = _FUNCTIONS[value.func], [compiled(part, variables, analytic) for part in value.args]
    if not analytic or value.func not in _ANALYTIC_IF:
        return lambda *point: operation(*[part(*point) for part in parts])

    def guarded(*point: Any) -> Any:
        arguments = [part(*point) for part in parts]
        return operation(*arguments) if _ANALYTIC_IF[value.func](*arguments) else UNKNOWN

    return guarded


def _in_cases(value: sympy.Expr, variables: Sequence[sympy.Symbol], analytic: bool) -> Function:
    cases = [
        (
            compiled(formula, variables, analytic),
            [(compiled(test.difference, variables, analytic), test.relation) for test in tests],
        )
        for formula, tests in cases_of(value)
    ]

    def fails(gap: Any, relation: str) -> bool:
        return bool({">": gap <= 0, ">=": gap < 0, "==": gap != 0, "!=": gap == 0}[relation])

    def either(*point: Any) -> Any:
        possible = [f for f, tests in cases if not any(fails(gap(*point).real, relation) for gap, relation in tests)]
        if not possible or (analytic and len(possible) > 1):
            return UNKNOWN
        return reduce(acb.union, (f(*point) for f in possible))

    return either


def is_point(ball: Any) -> bool:
    """Whether the ball is wide by rounding alone."""
    return bool(ball.imag.is_zero() and ball.real.rel_accuracy_bits() > balls.working_bits() // 2)


def substituted(value: sympy.Expr, variables: Sequence[sympy.Symbol], point: Sequence[Any]) -> Any:
    if not all(map(is_point, point)):
        raise NoClosedFormError(f"No bounds are known for {value.func.__name__} over a range. Write it in other terms.")
    return balls.ball(value.xreplace({x: _middle(place) for x, place in zip(variables, point)}))


def _middle(value: Any) -> sympy.Rational:
    mantissa, exponent = map(int, value.real.mid().man_exp())
    return mantissa * sympy.Integer(2) ** exponent


def on_floats(value: sympy.Expr, x: sympy.Symbol) -> Callable[[float], float]:
    with balls.precision(_FLOAT_BITS):
        function = compiled(value, [x])

    def evaluated(point: float) -> float:
        with balls.precision(_FLOAT_BITS):
            return float(function(acb(point)).real)

    return evaluated


def bounds_on_floats(value: sympy.Expr, x: sympy.Symbol) -> Callable[[float, float], tuple[float, float]]:
    """From the ends of a range to a lower and an upper bound of the value on it. Both are nan if none are found."""
    with balls.precision(_FLOAT_BITS):
        function = compiled(value, [x])

    def bounds(low: float, high: float) -> tuple[float, float]:
        with balls.precision(_FLOAT_BITS):
            found = function(acb(arb(low).union(high))).real
            return float(found.lower()), float(found.upper())

    return bounds


def negative_point(value: sympy.Expr, x: sympy.Symbol, low: sympy.Expr, high: sympy.Expr) -> sympy.Rational | None:
    """A point of the range where the value is negative or not real, if halving the parts in doubt leads to one."""
    with balls.precision(_FLOAT_BITS):
        function, first, places = compiled(value, [x]), balls.ball(low).real, count()
        far = [first + 2**power for power in range(_FARTHEST)] if high.is_infinite else [balls.ball(high).real]
        pending = [(0, next(places), *ends) for ends in pairwise([first, *far])]
        while pending and pending[0][1] < _MOST_PROBES:
            depth, _, start, end = heapq.heappop(pending)
            middle = ((start + end) / 2).mid()
            if (found := function(acb(middle))).real < 0 or found.imag != 0:
                return _middle(middle)
            try:
                bound = function(acb(start.union(end)))
            except NoClosedFormError:
                bound = UNKNOWN
            if not (bound.real >= 0 and bound.imag.is_zero()):
                for ends in ((start, middle), (middle, end)):
                    heapq.heappush(pending, (depth + 1, next(places), *ends))
    return None
