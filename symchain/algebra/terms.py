"""Formulas in an integer index: their pieces, their factors, and how fast a product of them shrinks."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import sympy

from symchain import limits
from symchain.algebra.cases import SIGNS, Case
from symchain.algebra.conditions import Condition
from symchain.algebra.fields import RationalFunctions, field_of
from symchain.algebra.functions import coefficients, factored
from symchain.algebra.generators import PIECEWISE
from symchain.algebra.periods import period_of, phase
from symchain.algebra.regions import Region
from symchain.algebra.searches import searched
from symchain.algebra.signs import Sign
from symchain.errors import NoClosedFormError

_MOST_UNCHECKED = 1_000
_LARGE = sympy.Dummy(positive=True)
Factor = tuple[tuple[sympy.Expr, ...], int]  # rising coefficients, and a power


class Piece(NamedTuple):
    """One formula on the integers from `low` to `high`. With symbolic ends it may be empty: high = low - 1."""

    low: sympy.Expr
    high: sympy.Expr
    formula: Any


def varies(value: sympy.Basic, k: sympy.Symbol) -> bool:
    return k in value.free_symbols


def at(value: Any, k: sympy.Symbol, point: Any) -> Any:
    point = sympy.sympify(point, strict=True)
    if point.is_Integer and abs(point.p) > _MOST_UNCHECKED:
        check_powers(value, {k: point}, "Keep the large number a symbol, and evaluate the formula")
    return value.xreplace({k: point})


def raised(base: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
    k = sympy.Dummy("k")
    return at(base**k, k, exponent)


def check_powers(
    value: sympy.Basic, values: Mapping[sympy.Symbol, sympy.Expr], mend: str = "Use numeric()", weight: int = 1
) -> None:
    """Refuse a substitution that would make a factorial, or `weight` such powers, too large to hold."""
    for part in value.atoms(sympy.binomial, sympy.RisingFactorial, sympy.gamma, sympy.harmonic):
        last = part.args[0 if isinstance(part, sympy.harmonic) else -1]
        if last.free_symbols and (count := last.xreplace(values)).is_Rational:
            top = part.args[0].xreplace(values)
            count = min(count, top - count) if isinstance(part, sympy.binomial) and top.is_Integer else count
            limits.check("number_bits", 200 * count, "The size in bits of a product of counts", mend)
    for part in value.atoms(sympy.Pow, sympy.factorial):
        count = part.args[-1].xreplace(values)
        if count.is_Rational and not part.args[-1].is_Rational:
            if (base := part.args[0].xreplace(values)).is_number or base.is_Mul:
                numbers = base.atoms(sympy.Rational) if base.is_number else {base.as_coeff_Mul(rational=True)[0]}
                bits = max((max(abs(x.p), x.q).bit_length() - 1 for x in numbers), default=0)
                limits.check(
                    "number_bits", weight * bits * abs(count.p) // count.q, "The size in bits of a power", mend
                )


def is_rational(value: sympy.Expr, k: sympy.Symbol) -> bool:
    if value.is_Add or value.is_Mul:
        return all(is_rational(part, k) for part in value.args)
    return is_rational(value.base, k) if value.is_Pow and value.exp.is_Integer else value == k or not varies(value, k)


@lru_cache(maxsize=2048)
def factors_in(value: sympy.Expr, k: sympy.Symbol) -> tuple[sympy.Expr, tuple[Factor, ...]]:
    """A rational function of k, as a constant and irreducible polynomials."""
    field = field_of([value, k])
    assert isinstance(field, RationalFunctions)
    element = field.reduced(field.element(value))
    place = [generator.expression for generator in field.generators].index(k)
    constant, found = sympy.S.One, []
    for polynomial, side in ((element.numerator, 1), (element.denominator, -1)):
        scale, factors = factored(polynomial)
        constant *= sympy.Integer(int(scale)) ** side
        for factor, count in factors:
            parts = tuple(map(field.polynomial, coefficients(factor, place)))
            if len(parts) == 1:
                constant *= parts[0] ** (side * int(count))
            else:
                found.append((parts, side * int(count)))
    return constant, tuple(found)


def polynomial(parts: tuple[sympy.Expr, ...] | list[sympy.Expr], k: sympy.Expr) -> sympy.Expr:
    return sympy.Add(*(part * k**power for power, part in enumerate(parts)))


def factors_on(case: Case, value: sympy.Expr, k: sympy.Symbol) -> tuple[sympy.Expr, tuple[Factor, ...]]:
    """Like `factors_in`, with leading coefficients that are nowhere zero in the case."""
    constant, factors = factors_in(case.applied(value), k)
    for parts, _ in factors:
        if case.is_zero(parts[-1]):
            lowered = (polynomial(p[:-1] if p is parts else p, k) ** count for p, count in factors)
            return factors_on(case, constant * sympy.Mul(*lowered), k)
    return constant, factors


def pieces(case: Case, value: Any, k: sympy.Symbol, low: sympy.Expr, high: sympy.Expr) -> Iterator[Piece]:
    """The range cut up so that the value, a formula or a Tuple, has no Piecewise, Min, Max or Abs on each part.

    Cases that turn on the remainder of k stay.
    """
    if (high - low).is_Integer and high - low < 0:
        return
    atoms = _outermost(value, k)
    if not atoms:
        yield Piece(low, high, case.applied(value))
        return
    atom = min(atoms, key=sympy.default_sort_key)
    while inner := [found for part in _tested(atom, k) for found in _outermost(part, k)]:
        atom = inner[0]
    if not varies(atom, k):
        yield from pieces(case, value.xreplace({atom: case.resolved(atom)}), k, low, high)
        return
    relation, outcome = _first_test(atom, k)
    for start, end, holds in _stretches(case, relation, k, low, high, ties=not isinstance(atom, sympy.Piecewise)):
        yield from pieces(case, value.xreplace({atom: outcome(holds)}), k, start, end)


def _outermost(value: sympy.Basic, k: sympy.Symbol) -> list[sympy.Expr]:
    if isinstance(value, PIECEWISE) and _tested(value, k):
        return [value]
    return [] if hasattr(value, "limits") else [found for part in value.args for found in _outermost(part, k)]


def _tested(atom: sympy.Expr, k: sympy.Symbol) -> list[sympy.Basic]:
    """What the atom turns on first, other than the remainder of k."""
    if not isinstance(atom, sympy.Piecewise):
        return list(atom.args)
    for _, condition in atom.args:
        if tests := [test for test in condition.atoms(sympy.core.relational.Relational) if period_of(test, k) == 1]:
            return sorted(tests, key=sympy.default_sort_key)
    return []


def _first_test(atom: sympy.Expr, k: sympy.Symbol) -> tuple[tuple[sympy.Expr, str], Any]:
    """A comparison with zero on which the atom turns, and what is left of the atom once its truth is known."""
    if isinstance(atom, sympy.Piecewise):
        test = _tested(atom, k)[0]
        return (test.lhs - test.rhs, test.rel_op), lambda holds: atom.xreplace({test: sympy.sympify(holds)})
    if isinstance(atom, sympy.sign):
        x = atom.args[0]
        return (x, ">"), lambda holds: sympy.S.One if holds else sympy.Piecewise((-1, x < 0), (0, True))
    first, second, *rest = (atom.args[0], -atom.args[0]) if isinstance(atom, sympy.Abs) else atom.args
    kind = sympy.Min if isinstance(atom, sympy.Min) else sympy.Max
    return (first - second, "<=" if kind is sympy.Min else ">="), lambda holds: kind(first if holds else second, *rest)


def _stretches(
    case: Case, test: tuple[sympy.Expr, str], k: sympy.Symbol, low: sympy.Expr, high: sympy.Expr, ties: bool
) -> list[tuple[sympy.Expr, sympy.Expr, bool]]:
    """The range as stretches on which a comparison is true or false. With `ties`, equality may count as either."""
    difference, relation = test
    if not varies(difference, k):
        return [(low, high, case.holds(difference, relation))]
    zones = [
        (start, sign in SIGNS[relation]) for start, sign in sign_zones(case, difference, k, high if ties else None)
    ]
    zones = [zone for place, zone in enumerate(zones) if not place or zone[1] != zones[place - 1][1]]
    found: list[tuple[sympy.Expr, sympy.Expr, bool]] = []
    for (_, holds), (cut, _) in zip(zones, [*zones[1:], (sympy.oo, None)]):
        if cut is sympy.oo or not case.at_most(cut, high + 1):
            return [*found, (low, high, holds)]
        if case.at_most(low, cut):
            found.append((low, cut - 1, holds))
            low = cut
    return found


def sign_zones(
    case: Case, value: sympy.Expr, k: sympy.Symbol, last: sympy.Expr | None = None
) -> list[tuple[sympy.Expr, Sign]]:
    """The sign of a value at the integers, with the integer from which each holds, starting at -oo.

    With `last`, a single zero is counted with the stretch after it, or with that before it if it is at `last`.
    """
    if is_rational(value, k):
        constant, factors = factors_on(case, value, k)
        if all(part.is_Rational for parts, _ in factors for part in parts):
            roots = [root for parts, _ in factors for root in sympy.Poly(parts[::-1], k).real_roots()]
            starts = sorted({sympy.floor(root.evalf(30)) + step for root in roots for step in (0, 1, 2)})
            shape = sympy.Mul(*(polynomial(parts, k) ** abs(count) for parts, count in factors)) * case.sign(constant)
            probes = [(-sympy.oo, starts[0] - 1 if starts else 0), *zip(starts, starts)]
            return [(start, Sign.of(at(shape, k, probe))) for start, probe in probes]
        ahead = sympy.Mul(*(parts[-1] ** count for parts, count in factors), constant)
        moving = [(parts, count) for parts, count in factors if not _stays_positive(case, parts, k)]
        if len(moving) == 1 and len(moving[0][0]) == 2 and moving[0][1] == 1:
            root = sympy.cancel(-moving[0][0][0] / moving[0][0][1])
            before, after = (Sign.of(side * case.sign(ahead)) for side in (-1, 1))
            if not case.is_whole(root):
                return [(-sympy.oo, before), (sympy.ceiling(root), Sign.ZERO), (sympy.floor(root) + 1, after)]
            if last is not None:
                return [(-sympy.oo, before), (root + 1 if root == last else root, after)]
            return [(-sympy.oo, before), (root, Sign.ZERO), (root + 1, after)]
    raise NoClosedFormError(
        f"Cannot tell at which states {at(value, k, sympy.Symbol('n'))} changes sign. "
        "Write the cases with bounds on the state, such as n < 3."
    )


def _stays_positive(case: Case, parts: tuple[sympy.Expr, ...], k: sympy.Symbol) -> bool:
    return len(parts) > 2 and case.signs(polynomial(parts, k) * parts[-1]) == Sign.POSITIVE


def ratio_of(term: sympy.Expr, k: sympy.Symbol) -> sympy.Expr:
    """term(k + 1)/term(k), with factorials and powers cancelled."""
    if not varies(term, k):
        return sympy.S.One
    if term.is_Mul:
        return sympy.Mul(*(ratio_of(factor, k) for factor in term.args))
    base, exponent = term.args if term.is_Pow else term.as_base_exp()
    if not varies(base, k):
        return base ** sympy.expand(at(exponent, k, k + 1) - exponent)
    if exponent != 1 and not varies(exponent, k):
        return ratio_of(base, k) ** exponent
    if isinstance(term, sympy.Product) and term.limits[0][2] - k in sympy.Integers and not varies(term.function, k):
        return at(term.function, term.limits[0][0], term.limits[0][2] + 1)
    if term.func in _GAMMAS:
        steps = [(x, sympy.expand(at(x, k, k + 1) - x), power) for x, power in _GAMMAS[term.func](*term.args)]
        if all(step.is_Integer for _, step, _ in steps):
            return sympy.Mul(*(sympy.rf(x, step) ** power for x, step, power in steps))
    return at(term, k, k + 1) / term


_GAMMAS: dict[Any, Any] = {  # the arguments of the gamma functions above and below
    sympy.gamma: lambda x: [(x, 1)],
    sympy.factorial: lambda x: [(x + 1, 1)],
    sympy.binomial: lambda a, b: [(a + 1, 1), (b + 1, -1), (a - b + 1, -1)],
    sympy.RisingFactorial: lambda a, b: [(a + b, 1), (a, -1)],
    sympy.FallingFactorial: lambda a, b: [(a + 1, 1), (a - b + 1, -1)],
}


class Growth(NamedTuple):
    """A ratio of terms tends to `limit`, perhaps 0 or oo. If that is finite, it is limit·(1 - decay/k + O(1/k²))."""

    limit: sympy.Expr
    decay: sympy.Expr = sympy.S.Zero


def growth_of(case: Case, ratio: sympy.Expr, k: sympy.Symbol) -> Growth:
    ratio = case.applied(ratio)
    plain, others = sympy.sift(sympy.Mul.make_args(ratio), lambda factor: is_rational(factor, k), binary=True)
    others = _without_settled_sums(case, others, k)
    powers = [(sympy.Mul(*plain), sympy.S.One), *(f.args if f.is_Pow else f.as_base_exp() for f in others)]
    geometric, degree, limit, decay = sympy.S.One, sympy.S.Zero, sympy.S.One, sympy.S.Zero
    for base, exponent in powers:
        if not varies(base, k) and not varies(slope := exponent.diff(k), k):
            geometric, limit = geometric * base**slope, limit * base ** at(exponent, k, 0)
        elif is_rational(base, k) and not varies(exponent, k):
            constant, factors = factors_on(case, base, k)
            degree += exponent * sum(count * (len(parts) - 1) for parts, count in factors)
            limit *= sympy.Mul(constant, *(parts[-1] ** count for parts, count in factors)) ** exponent
            decay -= exponent * sum(count * parts[-2] / parts[-1] for parts, count in factors)
        else:
            return _growth_by_limits(case, ratio, k)
    logarithm = geometric.exp if isinstance(geometric, sympy.exp) else geometric - 1
    if trend := case.sign(logarithm) or case.sign(degree):
        return Growth(sympy.oo if trend > 0 and not case.is_zero(limit) else sympy.S.Zero)
    return Growth(limit, decay)


def _without_settled_sums(case: Case, factors: list[sympy.Expr], k: sympy.Symbol) -> list[sympy.Expr]:
    """Without a ratio of successive partial sums of a series like exp's, which tends to 1 faster than any power."""
    for total in (factor for factor in factors if isinstance(factor, sympy.Sum)):
        ((j, low, high),) = total.limits
        if high.diff(k) == 1 and not varies(sympy.Tuple(total.function, low), k):
            if (before := 1 / at(total, k, k - 1)) in factors and growth_of(
                case, ratio_of(total.function, j), j
            ).limit == 0:
                return [factor for factor in factors if factor not in (total, before)]
    return factors


def _growth_by_limits(case: Case, ratio: sympy.Expr, k: sympy.Symbol) -> Growth:
    """Raabe's test. A decay of exactly 1 is left open unless the remainder is small, as Gauss's test requires."""

    def limit_of(value: sympy.Expr) -> sympy.Expr:
        found = _limit(case.region, at(value, k, _LARGE))
        if found is None or found.has(sympy.nan, sympy.AccumBounds) or (found.has(sympy.oo) and not found.is_Atom):
            raise undecided
        return found

    undecided = NoClosedFormError(
        f"Cannot tell whether a series with the term ratio {at(ratio, k, sympy.Symbol('n'))} converges. "
        "Give the parameters values, or cut the model off at a largest state."
    )
    if period_of(ratio, k) > 1:
        raise undecided
    plain = sympy.Mul(*(factor for factor in sympy.Mul.make_args(ratio) if is_rational(factor, k)))
    scale = growth_of(case, plain, k).limit  # set apart, so that a total and its moments share one search
    limit = scale * limit_of(ratio / plain) if scale.is_Rational and scale > 0 else limit_of(ratio)
    if limit.is_infinite or not case.holds(limit, "==", 1):
        return Growth(limit)
    decay = limit_of(k * (1 - case.applied(ratio)))
    if case.holds(decay, "==", 1) and limit_of(k * sympy.sqrt(k) * (case.applied(ratio) - 1 + 1 / k)).is_infinite:
        raise undecided
    return Growth(limit, decay)


@lru_cache(maxsize=256)
def _limit(region: Region, value: sympy.Expr) -> sympy.Expr | None:
    region = region.including(value.free_symbols).narrowed([Condition(_LARGE, ">")])
    return searched(region, lambda f, x: sympy.gruntz(f, x, sympy.oo), value, _LARGE)


def converges(case: Case, ratio: sympy.Expr, k: sympy.Symbol) -> bool:
    """Whether a series with this term ratio converges absolutely: the ratio test, and Gauss's where that is silent."""
    if (period := period_of(ratio, k)) > 1:  # the terms of each remainder are a series of their own
        steps = [phase(ratio, k, period, remainder) for remainder in range(2 * period)]
        return all(converges(case, sympy.Mul(*steps[first : first + period]), k) for first in range(period))
    limit, decay = growth_of(case, ratio, k)
    if limit is sympy.oo:
        return False
    limit = case.greatest(limit, -limit)
    return case.holds(limit, "<", 1) or (case.holds(limit, "==", 1) and case.holds(decay, ">", 1))
