"""Sums over a range of integers, in closed form. Convergence is decided first, from the term ratio.

A term is a polynomial times a kernel with a rational ratio. Gosper's telescoping removes as much of the polynomial as
it can, so that the total, the mean and the variance of a law all come out in the same few sums.
"""

import math
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import combinations
from typing import Any

import sympy

from symchain import limits
from symchain.algebra import univariate
from symchain.algebra.cases import Case, Open
from symchain.algebra.conditions import Condition
from symchain.algebra.equalities import EmptyRegion, Unsolved
from symchain.algebra.fields import field_of
from symchain.algebra.forms import neat
from symchain.algebra.periods import period_of, phases
from symchain.algebra.searches import bounded, looked_up
from symchain.algebra.signs import Sign
from symchain.algebra.terms import (
    Factor,
    at,
    converges,
    factors_in,
    factors_on,
    is_rational,
    pieces,
    polynomial,
    ratio_of,
    varies,
)
from symchain.algebra.textbook import textbook
from symchain.algebra.unevaluated import OpenSum
from symchain.algebra.values import is_undefined

_FEW_TERMS = 30
_MOST_WRITTEN_OUT = 5_000
Range = tuple[sympy.Symbol, sympy.Expr, sympy.Expr]


def summed(case: Case, term: sympy.Expr, k: sympy.Symbol, low: sympy.Expr, high: sympy.Expr = sympy.oo) -> sympy.Expr:
    """The sum for k from `low` to `high` ≥ low - 1. One that diverges is `oo`, so its terms must end up positive.

    Without a closed form it holds an unevaluated `OpenSum`.

    >>> from symchain.algebra.regions import Region
    >>> k = sympy.Symbol("k")
    >>> summed(Case(Region()), k * 3**k / sympy.factorial(k), k, sympy.S.Zero)
    3*exp(3)
    """
    total = sympy.S.Zero
    for start, end, formula in pieces(case, term, k, sympy.sympify(low), sympy.sympify(high)):
        if period_of(formula, k) > 1:
            parts = [summed(case, each, k, *span) for each, *span in phases(formula, k, start, end)]
            part = sympy.oo if sympy.oo in parts else sympy.Add(*parts)
        elif start is -sympy.oo:
            turn = sympy.S.Zero if end is sympy.oo else end + 1
            part = _sum(case, at(formula, k, -k), (k, 1 - turn, sympy.oo)) + _sum(case, formula, (k, turn, end))
        else:
            part = _sum(case, formula, (k, start, end))
        if part.has(sympy.oo) and is_undefined(part):
            return sympy.oo
        total += part
    return total


def summed_within(
    case: Case, term: sympy.Expr, k: sympy.Symbol, low: sympy.Expr, high: sympy.Expr, upward: bool
) -> sympy.Expr:
    """The sum of a term without cases from k to `high` if `upward`, and else from `low` to k, as a formula in k."""
    j = sympy.Dummy("j")
    within = replace(case, whole=case.whole | {k})
    with suppress(EmptyRegion, Unsolved):
        within = within.assuming(*(Condition(room, ">=") for room in (k - low, high - k) if not room.has(sympy.oo)))
    span = (k, high) if upward else (low, k)
    try:
        return summed(within, at(term, k, j), j, *span)
    except Open as fork:
        if not varies(fork.difference, k):
            raise
        return OpenSum.over(at(term, k, j), j, *span)


def written_out(term: sympy.Expr, k: sympy.Symbol, low: sympy.Expr, high: sympy.Expr) -> sympy.Expr:
    limits.check("series_terms", high - low, "The number of terms in a sum")
    return sympy.Add(*(at(term, k, low + step) for step in range(high - low + 1)))


def _sum(case: Case, term: sympy.Expr, span: Range) -> sympy.Expr:
    k, low, high = span
    if term == 0:
        return term
    if (high - low).is_Integer and high - low < _FEW_TERMS:
        return written_out(term, *span)
    groups = _by_kernel(term, k)
    ratios = {kernel: ratio_of(kernel, k) for kernel in groups}
    if high is sympy.oo:
        diverging = [g for g, front in groups.items() if not _converges(case, front, ratios[g], k)]
        if len(diverging) > 1:
            return OpenSum.over(term, *span) if converges(case, ratio_of(term, k), k) else sympy.oo
        if diverging:
            return sympy.oo
    return sympy.Add(*(_closed(case, front, kernel, ratios[kernel], span) for kernel, front in groups.items()))


def _converges(case: Case, front: sympy.Expr, ratio: sympy.Expr, k: sympy.Symbol) -> bool:
    return converges(case, ratio_of(front, k) * ratio, k) or (not varies(front, k) and case.is_zero(_plain(front)))


def _plain(constant: sympy.Expr) -> sympy.Expr:
    """Without the factors that cannot be zero and that the oracle knows nothing of."""
    return sympy.Mul(*(factor for factor in sympy.Mul.make_args(constant) if factor.is_rational_function()))


def _by_kernel(term: sympy.Expr, k: sympy.Symbol) -> dict[sympy.Expr, sympy.Expr]:
    """The term as a sum of rational functions, each times something that is not one."""
    parts = [sympy.S.One]
    for factor in sympy.Mul.make_args(term):
        if factor.is_Add and not is_rational(factor, k):
            options = [front * kernel for addend in factor.args for kernel, front in _by_kernel(addend, k).items()]
            parts = [part * option for part in parts for option in options]
        else:
            parts = [part * factor for part in parts]
    groups: dict[sympy.Expr, sympy.Expr] = defaultdict(lambda: sympy.S.Zero)
    for part in parts:
        front, kernel = sympy.sift(sympy.Mul.make_args(part), lambda factor: is_rational(factor, k), binary=True)
        groups[sympy.Mul(*kernel)] += sympy.Mul(*front)
    return {kernel: front for kernel, front in groups.items() if front != 0}


def _closed(case: Case, front: sympy.Expr, kernel: sympy.Expr, ratio: sympy.Expr, span: Range) -> sympy.Expr:
    k, low, high = span
    outside, front = front.as_independent(k, as_Add=False)
    if not is_rational(ratio, k):
        return outside * _other(case, front, kernel, span)
    scale, factors = factors_on(case, front, k)
    if scale == 0:
        return scale
    top = sympy.Mul(*(polynomial(parts, k) ** count for parts, count in factors if count > 0))
    bottom = sympy.Mul(*(polynomial(parts, k) ** -count for parts, count in factors if count < 0))
    step, shape = factors_on(case, ratio / ratio_of(bottom, k), k)
    if case.is_zero(step):
        return outside * at(front * kernel, k, low) if case.holds(low, "<=", high) else sympy.S.Zero
    solution, rest, before = _telescoped(case, top, step, shape, k)
    if rest and not factors_on(case, ratio, k)[1] and (found := _by_fractions(case, top / bottom, kernel, ratio, span)):
        return outside * scale * found
    most = _MOST_WRITTEN_OUT if ratio.free_symbols <= {k} else 10 * _FEW_TERMS
    if rest and (high - low).is_Integer and high - low < most:
        return outside * _by_horner(case.applied(front), kernel, case.applied(ratio), span)
    primitive = neat(case.region, solution * before / bottom) * kernel
    end = sympy.S.Zero if high is sympy.oo else at(primitive, k, high + 1)
    if is_undefined(end):
        end = at(primitive + (top - polynomial(rest, k)) / bottom * kernel, k, high)
    basic = (c * _basic(case, k**power * kernel / bottom, span) for power, c in enumerate(rest) if c != 0)
    total = scale * (end - at(primitive, k, low) + sympy.Add(*basic))
    if solution != 0 and len(total.atoms(OpenSum)) > len(sympy.Tuple(front, kernel).atoms(OpenSum)):
        return outside * _left(neat(case.region, front) * kernel, span)  # no shorter for being telescoped in part
    return outside * total


@lru_cache(maxsize=64)
def _by_horner(front: sympy.Expr, kernel: sympy.Expr, ratio: sympy.Expr, span: Range) -> sympy.Expr:
    """Many terms, each from the one before, in the field."""
    k, low, high = span
    shapes = [factors_in(at(value, k, k + low), k) for value in (front, ratio)]
    field = field_of(part for c, factors in shapes for part in (c, *(x for parts, _ in factors for x in parts)))
    known = [(field.element(c), [(list(map(field.element, f)), power) for f, power in fs]) for c, fs in shapes]

    def value(which: int, place: int) -> Any:
        constant, factors = known[which]
        return math.prod((univariate.value(parts, place) ** power for parts, power in factors), start=constant)

    if (first := at(kernel, k, low)) != 0 and not is_undefined(first):
        with suppress(ZeroDivisionError):
            total = value(0, int(high - low))
            for place in reversed(range(high - low)):
                total = value(0, place) + value(1, place) * total
            return first * field.expression(total)
    return written_out(front * kernel, *span)


def _telescoped(
    case: Case, top: sympy.Expr, step: sympy.Expr, shape: tuple[Factor, ...], k: sympy.Symbol
) -> tuple[sympy.Expr, list[sympy.Expr], sympy.Expr]:
    """For the ratio A/B: x, the coefficients of r, and B(k - 1), with top = A(k) x(k + 1) - B(k - 1) x(k) + r."""
    above = step * sympy.Mul(*(polynomial(parts, k) ** count for parts, count in shape if count > 0))
    before = sympy.Mul(*(polynomial(parts, k - 1) ** -count for parts, count in shape if count < 0))
    lists = [_coefficients(part, k) for part in (top, above, before)]
    region = case.region.including(part for parts in lists for part in parts)
    rest, a, b = ([region.element(part) for part in parts] for parts in lists)
    zero, one = region.field.zero, region.field.one
    level = len(a) == len(b) and case.is_zero(textbook(region, a[-1] - b[-1]))
    rise = max(len(a), len(b)) - 1 - level
    solution = sympy.S.Zero
    for power in range(len(rest) - 1 - rise, -1 + (rise < 0), -1):
        x = [*[zero] * power, one]
        image = univariate.added(
            univariate.multiplied(a, univariate.taylor(x, one, power + 1)), univariate.multiplied(b, x), -1
        )
        lead = zero + image[power + rise]
        if rest[power + rise] and not (level and case.is_zero(textbook(region, lead))):
            multiple = rest[power + rise] / lead
            rest = univariate.added(rest, image[: power + rise + 1], -multiple)
            solution += textbook(region, multiple) * k**power
    return solution, [textbook(region, zero + part) for part in univariate.trimmed(rest)], before


def _coefficients(value: sympy.Expr, k: sympy.Symbol) -> list[sympy.Expr]:
    constant, factors = factors_in(value, k)
    found = [constant]
    for parts, count in factors:
        for _ in range(count):
            found = univariate.multiplied(found, parts)
    return found


def _by_fractions(
    case: Case, front: sympy.Expr, kernel: sympy.Expr, ratio: sympy.Expr, span: Range
) -> sympy.Expr | None:
    """A rational function times z**k, through partial fractions: harmonic numbers, logarithms and their kin."""
    k, low, high = span
    poles = [parts for parts, count in factors_in(front, k)[1] if count < 0]
    if any(len(parts) > 2 for parts in poles):
        return None
    if any(Sign.ZERO in case.signs(a * d - b * c) for (a, b), (c, d) in combinations(poles, 2)):
        return None
    z, total = neat(case.region, ratio), sympy.S.Zero
    level = high is sympy.oo and case.holds(z, "==", 1) if z != 1 else True
    if (not level and high is not sympy.oo) or (fractions := bounded(sympy.apart, front, k)) is None:
        return None
    for fraction in sympy.Add.make_args(fractions):
        constant, factors = factors_in(fraction, k)
        if not factors or factors[0][1] > 0:
            total += summed(case, fraction * z**k, *span)
            continue
        (((offset, slope), count),) = factors
        first, order = low + offset / slope, -count
        if level and high is not sympy.oo and case.signs(first) in Sign.NONPOSITIVE:
            part = (-1) ** order * _reciprocals(case, -first - high + low, -first, order)
        elif level:
            part = _reciprocals(case, first, first + high - low, order)
        elif first.is_Integer and first > 0:
            whole = -sympy.log(1 - z) if order == 1 else sympy.polylog(order, z)
            part = (whole - written_out(z**k / k**order, k, sympy.S.One, first - 1)) / z ** (first - low)
        else:
            return None
        total += constant * slope**count * part
    return total * at(kernel, k, 0)


def _reciprocals(case: Case, first: sympy.Expr, last: sympy.Expr, order: int) -> sympy.Expr:
    """1/first**order + ... + 1/last**order. To infinity at order 1, the part that diverges cancels, and is left out."""
    whole = case.is_whole(first)

    def up_to(end: sympy.Expr) -> sympy.Expr:
        if end is sympy.oo:
            return (sympy.zeta(order) if order > 1 else sympy.EulerGamma) if whole else sympy.S.Zero
        if whole:
            return sympy.harmonic(end) if order == 1 else sympy.harmonic(end, order)
        return sympy.polygamma(0, end + 1) if order == 1 else -sympy.zeta(order, end + 1)

    return up_to(last) - up_to(first - 1)


def _basic(case: Case, term: sympy.Expr, span: Range) -> sympy.Expr:
    """A hypergeometric series: first·Σ z**j Π(above)_j/Π(below)_j."""
    k, low, high = span
    if any(is_rational(factor, k) and at(factor, k, low) == 0 for factor in sympy.Mul.make_args(term)):
        return _basic(case, term, (k, low + 1, high))
    z, factors = factors_on(case, ratio_of(term, k), k)
    if any(len(parts) > 2 for parts, _ in factors):
        return _left(term, span)
    z = neat(case.region, sympy.Mul(z, *(parts[1] ** count for parts, count in factors)))
    above, below = (
        [neat(case.region, low + parts[0] / parts[1]) for parts, count in factors for _ in range(side * count)]
        for side in (1, -1)
    )
    ends = high is sympy.oo or any(case.signs(a + high - low) == Sign.ZERO for a in above)
    found = None
    if ends and len(below) == 1 and len(above) <= 1 and below[0].is_Integer and 0 < below[0] < _MOST_WRITTEN_OUT:
        found = _exponential_or_binomial(case, above, below[0] - 1, z)
    elif high is sympy.oo and len(below) == 1 and not above and case.signs(z) == Sign.POSITIVE:
        found = 1 + z ** (1 - below[0]) * sympy.exp(z) * sympy.lowergamma(below[0], z)
    elif high is sympy.oo and all(parameter.is_Rational for parameter in (*above, *below)):
        found = _special((sympy.S.One, *above), tuple(below), z)
    return _left(term, span) if found is None else at(term, k, low) * found


def _exponential_or_binomial(
    case: Case, above: list[sympy.Expr], skipped: sympy.Integer, z: sympy.Expr
) -> sympy.Expr | None:
    """The whole series of exp(z) or (1 - z)**-a, without the terms that are skipped."""
    starts = [a - skipped for a in above]
    if any(case.is_zero(start + j) for start in starts for j in range(skipped)):
        return None
    terms = [sympy.S.One]
    for j in range(skipped):
        terms.append(terms[-1] * z * sympy.Mul(*(start + j for start in starts)) / (j + 1))
    whole = neat(case.region, 1 - z) ** -starts[0] if starts else sympy.exp(z)
    return (whole - sympy.Add(*terms[:-1])) / terms[-1]


@lru_cache(maxsize=256)
def _special(above: tuple[sympy.Expr, ...], below: tuple[sympy.Expr, ...], z: sympy.Expr) -> sympy.Expr | None:
    """SymPy's table of special functions. It may pick a wrong branch, so its answer is checked at one point."""
    if len(above) + len(below) > 5 or any(abs(parameter) > 5 or parameter.q > 2 for parameter in (*above, *below)):
        return None
    x = sympy.Dummy(positive=True)
    series = sympy.hyper(above, below, z if z.is_number else x)
    found = looked_up(series)
    if found is None or found.has(sympy.hyper, sympy.meijerg, sympy.exp_polar, sympy.I, sympy.Piecewise):
        return None
    values = [at(part, x, sympy.Rational(1, 3)).evalf(20) for part in (found, series)]
    return at(found, x, z) if values[0].is_Float and abs(values[0] / values[1] - 1) < 1e-15 else None


def _other(case: Case, front: sympy.Expr, kernel: sympy.Expr, span: Range) -> sympy.Expr:
    k, low, high = span
    front = neat(case.region, front)
    outside, inside = kernel.as_independent(k, as_Add=False)
    if isinstance(inside, sympy.harmonic) and len(inside.args) == 1 and high is not sympy.oo and front.is_polynomial(k):
        if (slope := (x := inside.args[0]).diff(k)) in (1, -1):  # by parts, from the end at which x is least
            partial = summed_within(case, front, k, low, high, upward=slope < 0)
            first, last = (low, high)[::slope]
            steps = at(partial, k, k - slope) / x
            return outside * (at(partial * inside, k, last) - summed(case, steps, k, *(first + slope, last)[::slope]))
    term = front * kernel
    base, exponent = term.as_base_exp()
    if high is sympy.oo and base.diff(k) == 1 and not varies(exponent, k):
        first = at(base, k, low)
        return sympy.zeta(-exponent) if first == 1 else sympy.zeta(-exponent, first)
    if (high - low).is_Integer and high - low < 10 * _FEW_TERMS:
        return written_out(term, *span)
    return _left(term, span)


def _left(term: sympy.Expr, span: Range) -> sympy.Expr:
    outside, inside = term.as_independent(span[0], as_Add=False)
    return outside * OpenSum.over(inside, *span)
