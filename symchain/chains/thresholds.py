"""The first time at which a falling quantity is down to a level: mixing times and quantiles."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import sympy

from symchain.algebra import balls, numbers
from symchain.algebra.conditions import Condition
from symchain.algebra.decimals import crossing, decimal
from symchain.algebra.extremes import largest
from symchain.algebra.fields import Element, RationalFunctions, field_of
from symchain.algebra.functions import irreducible_factors
from symchain.algebra.oracle import real_roots
from symchain.algebra.regions import Region
from symchain.algebra.relations import comparison
from symchain.algebra.signs import Sign
from symchain.algebra.textbook import tidy
from symchain.chains.approximation import on_balls
from symchain.chains.kernel import Kernel
from symchain.errors import NoClosedFormError

_TIME = sympy.Dummy("t")
_HIGHEST_DEGREE = 60
_SEARCH_DIGITS = 15


@dataclass(frozen=True)
class Falling:
    """`at(kernel, time)` gives the quantity as an element of that kernel's field, or as a formula."""

    kernel: Kernel
    at: Callable[[Kernel, sympy.Expr], Element]
    name: str
    roughly: Callable[[int], tuple[float, float]] | None = None
    """Quick bounds on it after so many steps."""

    def exactly(self, time: sympy.Expr | int) -> sympy.Expr:
        return self.kernel.value(self.at(self.kernel, sympy.sympify(time)))

    def first_time(self, level: sympy.Expr, digits: int | None, symbolic: bool) -> sympy.Expr:
        """The quantity must come down to the level in finite time, wherever the region allows."""
        region = self.kernel.region
        if region.decides(Condition(level, ">=", self.exactly(0))):
            return sympy.S.Zero if digits is None or self.kernel.discrete else sympy.Float(0)
        if not level.free_symbols and not self.kernel.parameters and not symbolic:
            if self.kernel.discrete:
                return sympy.Integer(self._search(level))
            if digits is not None:
                return crossing(lambda time: self._excess(numbers.to_sympy(time), level), digits)
        formula = self.exactly(_TIME)
        found = _single_term(region, formula, level, self.kernel.discrete)
        if found is None and not self.kernel.discrete:
            found = _polynomial_in_one_exponential(formula - level)
        if found is None:
            way_out = "Call subs to give the parameters values" if formula.free_symbols - {_TIME} else ""
            raise NoClosedFormError(
                f"No closed form was found for the {self.name}. "
                + (f"{way_out}, and numeric() if that is not enough." if way_out else "Ask numeric() for its digits.")
            )
        return found if digits is None else decimal(found, digits)

    def _excess(self, time: sympy.Expr, level: sympy.Expr) -> Element:
        return self.at(on_balls(self.kernel, _SEARCH_DIGITS), time) - balls.BALLS.element(level)

    def is_down(self, steps: int, level: sympy.Expr) -> bool:
        """Balls decide all but a tie, where exact powers may have millions of digits."""
        if self.roughly is not None:
            low, high = self.roughly(steps)
            if not low <= float(level) <= high:
                return high < float(level)
        lost = level.q.bit_length() if level.is_Rational else 0  # so many bits may cancel above a small level
        for bits in balls.rising_precisions(_SEARCH_DIGITS, most=2_000 + 4 * lost):
            with balls.precision(bits), suppress(balls.Imprecise):
                if 0 not in (excess := self._excess(sympy.Integer(steps), level)):
                    return bool(excess < 0)
        return Sign.POSITIVE not in Region().sign_of(self.exactly(steps) - level)

    def _search(self, level: sympy.Expr) -> int:
        low, high = 0, 1
        while not self.is_down(high, level):
            low, high = high, 2 * high
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if self.is_down(middle, level) else (middle, high)
        return high


def _single_term(region: Region, formula: sympy.Expr, level: sympy.Expr, discrete: bool) -> sympy.Expr | None:
    """The time at which limit + scale * rate**time is at the level."""
    limit, decaying = formula.as_independent(_TIME, as_Add=True)
    scale, power = decaying.as_independent(_TIME, as_Add=False)
    base, exponent = power.as_base_exp()
    if power.is_Mul or base.has(_TIME) or (exponent / _TIME).has(_TIME):
        return None
    region = region.narrowed([Condition(level, ">"), Condition(1 - level, ">")] if level.free_symbols else [])
    ratio = tidy(region, scale / (level - limit)) if not scale.has(sympy.Max) else scale / (level - limit)
    speed = tidy(region, -exponent / _TIME) * sympy.log(base)
    time = min(sympy.log(ratio) / speed, sympy.log(1 / ratio) / -speed, key=sympy.count_ops)
    if discrete:
        time = sympy.ceiling(time, evaluate=False) if time.free_symbols else sympy.ceiling(time)
    cases = []
    for value, gap, relation in (
        (sympy.oo, limit - level, ">="),
        (0, level - limit - scale, ">="),
        (1, base.args[0] if isinstance(base, sympy.Abs) else base, "=="),
    ):
        wider = region.including([gap])
        cases.append((value, comparison(wider, wider.element(gap), relation)))
    return sympy.Piecewise(*cases, (time, True))


def _polynomial_in_one_exponential(excess: sympy.Expr) -> sympy.Expr | None:
    """With rational rates the equation is algebraic in y = exp(-c t), which falls from 1."""
    field = field_of([excess])
    if not isinstance(field, RationalFunctions) or len(field.generators) != 1:
        return None
    (generator,) = field.generators
    if generator.base is not sympy.E or generator.unit != _TIME:
        return None
    polynomial = field.element(excess).numerator
    if polynomial.total_degree() > _HIGHEST_DEGREE:
        return None
    roots = [root for factor in irreducible_factors(polynomial) for root in real_roots(factor)]
    inside = [root for root in roots if Region().sign_of(root * (1 - root)) == Sign.POSITIVE]
    return sympy.log(largest(Region(), inside)) / generator.step
