"""Definite integrals in closed form, and whether they converge."""

import math
from functools import lru_cache
from typing import Any

import sympy
from sympy.simplify.fu import TR8

from symchain.algebra.cases import Case
from symchain.algebra.exponentials import exponent_apart, exponential_terms, logarithm, root
from symchain.algebra.forms import neat
from symchain.algebra.generators import PIECEWISE
from symchain.algebra.powerseries import is_polynomial, polynomial_coefficients
from symchain.algebra.quadrature import Area
from symchain.algebra.regions import Region
from symchain.algebra.searches import searched
from symchain.algebra.signs import Sign
from symchain.algebra.stretches import denominators, stretches
from symchain.algebra.terms import at, factors_in, is_rational, varies
from symchain.algebra.values import is_undefined
from symchain.errors import NoClosedFormError

_POSITIVE = sympy.Dummy("x", positive=True)
_SHARE = 0.35  # of the steps of a search. What SymPy finds only after more is too long to be of use.
# A floor mends the jumps of a tangent, at which the formula has no value.
_UNUSABLE = (
    *(sympy.Integral, sympy.meijerg, sympy.hyper, sympy.AccumBounds, sympy.floor),
    *(sympy.exp_polar, sympy.I, sympy.arg, sympy.nan, sympy.zoo),
)


def weighted_sum(parts: list[tuple[sympy.Expr, sympy.Expr]]) -> sympy.Expr:
    """Of pairs of a positive weight and a value, which may be `oo`."""
    return sympy.oo if any(x is sympy.oo for _, x in parts) else sympy.Add(*(weight * x for weight, x in parts))


def definite(case: Case, value: sympy.Expr, x: sympy.Symbol, low: sympy.Expr, high: sympy.Expr) -> sympy.Expr:
    """The integral from `low` to `high` ≥ low. One that diverges is `oo`, so the integrand must end up positive.

    Without a closed form it holds an unevaluated `Area`.

    >>> from symchain.algebra.regions import Region
    >>> x = sympy.Symbol("x")
    >>> definite(Case(Region()), sympy.Min(x, 1) * sympy.exp(-x), x, sympy.S.Zero, sympy.oo)
    1 - exp(-1)
    """
    if low == high:
        return sympy.S.Zero
    parts = [_smooth(case, formula, x, start, end) for start, end, formula in stretches(case, value, x, low, high)]
    return sympy.oo if sympy.oo in parts and sympy.nan not in parts else sympy.Add(*parts)


def _smooth(case: Case, value: sympy.Expr, x: sympy.Symbol, low: sympy.Expr, high: sympy.Expr) -> sympy.Expr:
    if (value := case.applied(value)) is sympy.nan or value == 0:
        return value
    if low.is_infinite and not high.is_infinite:
        return _smooth(case, at(value, x, -x), x, -high, -low)
    for method in (_bell,) if low.is_infinite else (_powers, _power_of_a_line, _waves, _bell):
        if (found := method(case, value, x, low, high)) is not None:
            return found
    outside, inside = value.as_independent(x, as_Add=False)
    sides = [side for side, end in ((1, high), (-1, low)) if end.is_infinite]
    endless = sympy.Add(*(_divergence(at(inside, x, side * x), x) for side in sides))
    if endless and not _degenerates(case, inside, x):
        return endless * case.sign(outside) if not case.is_zero(outside) else sympy.S.Zero
    rough = inside.has(*PIECEWISE, sympy.floor, sympy.ceiling, sympy.Mod, sympy.Sum, sympy.Integral)
    hopeless = any(varies(wave, x) for power in inside.atoms(sympy.exp) for wave in power.atoms(sympy.sin, sympy.cos))
    rough = rough or (bool(sympy.Tuple(low, high).free_symbols) and _divides_by_wave(inside, x))
    # SymPy goes wrong on what is rough, and searches in vain on the exponential of a wave.
    found = None if rough or hopeless else _searched(case.region, inside, x, low, high)
    if found is not None and found.is_infinite:
        return found * case.sign(outside) if not case.is_zero(outside) else sympy.S.Zero
    if found is not None and not any(map(case.is_zero, _divisors(found, inside.free_symbols))):
        if (found := case.resolved(found)).is_infinite or not is_undefined(found):
            return outside * found
    if high.is_infinite and inside.has(sympy.floor, sympy.ceiling, sympy.Mod):
        raise NoClosedFormError("Cannot integrate floor, ceiling or Mod up to infinity. Write it as a Piecewise.")
    return outside * Area.over(inside, x, low, high)


def _divides_by_wave(value: sympy.Expr, x: sympy.Symbol) -> bool:
    divisors = sympy.Tuple(*denominators(value))
    waves = divisors.atoms(sympy.sin, sympy.cos) | value.atoms(sympy.tan, sympy.cot, sympy.sec, sympy.csc)
    return any(varies(wave, x) for wave in waves)


@lru_cache(maxsize=256)
def _searched(region: Region, value: sympy.Expr, x: sympy.Symbol, low: sympy.Expr, high: sympy.Expr) -> Any:
    """SymPy's closed form, or None. Between finite ends there is none without a primitive, which is sought once."""
    if not (low.is_infinite or high.is_infinite or _has_primitive(region, value, x)):
        return None
    found = searched(region, sympy.integrate, value, sympy.Tuple(x, low, high), share=_SHARE)
    return None if found is None or found.has(*_UNUSABLE) else found


@lru_cache(maxsize=256)
def _has_primitive(region: Region, value: sympy.Expr, x: sympy.Symbol) -> bool:
    found = searched(region, sympy.integrate, at(value, x, _POSITIVE), _POSITIVE, share=_SHARE)
    return found is not None and not found.has(sympy.Integral, sympy.meijerg, sympy.hyper)


def _divisors(value: sympy.Expr, parameters: set[sympy.Symbol]) -> list[sympy.Expr]:
    """SymPy's formula for 1/((x + a)(x + b)) divides by a - b, and has no case for a = b."""
    bases = denominators(value)
    return sorted((base for base in bases if base.free_symbols <= parameters and base.is_polynomial()), key=str)


def _powers(case: Case, value: sympy.Expr, x: sympy.Symbol, low: sympy.Expr, high: sympy.Expr) -> Any:
    """For a sum of terms c·x**n·b**x."""
    terms = exponential_terms(value, x)
    if not terms or not all((n.is_Integer and n >= 0) or (b == 1 and n > -1) for n, b in terms):
        return None
    parts = [_term(case, c, n, neat(case.region, logarithm(b)), low, high) for (n, b), c in terms.items()]
    return sympy.oo if sympy.oo in parts else sympy.Add(*parts)


def _waves(case: Case, value: sympy.Expr, x: sympy.Symbol, low: sympy.Expr, high: sympy.Expr) -> Any:
    """For the same times powers of sines and cosines of lines. Up to infinity, all must die away."""
    letters = {wave: sympy.Dummy() for wave in _steady_waves(value, x)}
    if not letters or not value.xreplace(letters).is_polynomial(*letters.values()):
        return None
    total = sympy.S.Zero
    for part in sympy.Add.make_args(sympy.expand_mul(TR8(sympy.expand(value, deep=False)))):
        waves = _steady_waves(part, x)
        terms = exponential_terms(part / waves[0] if waves else part, x)
        if terms is None or not all(n.is_Integer and n >= 0 for n, _ in terms):
            return None
        for (n, b), c in terms.items():
            slope = neat(case.region, logarithm(b))
            if high.is_infinite and not case.holds(slope, "<"):
                return None
            if not waves or case.is_zero(speed := waves[0].args[0].diff(x)):
                total += _term(case, c * (at(waves[0], x, 0) if waves else 1), n, slope, low, high)
                continue
            # A primitive of exp(slope·x)·(p·wave + q·turned) has the same form, with `turned` a quarter period on.
            turned, p, q, size, primitive = waves[0].fdiff(), 1, 0, slope**2 + speed**2, sympy.S.Zero
            for j in range(n + 1):
                p, q = (slope * p + speed * q) / size, (slope * q - speed * p) / size
                primitive += (-1) ** j * math.perm(n, j) * c * x ** (n - j) * b**x * (p * waves[0] + q * turned)
            total += (0 if high.is_infinite else at(primitive, x, high)) - at(primitive, x, low)
    return total


def _steady_waves(value: sympy.Expr, x: sympy.Symbol) -> list[sympy.Expr]:
    return [w for w in value.atoms(sympy.sin, sympy.cos) if varies(w, x) and not varies(w.args[0].diff(x), x)]


def _bell(case: Case, value: sympy.Expr, x: sympy.Symbol, low: sympy.Expr, high: sympy.Expr) -> Any:
    """For a polynomial times the exponential of a parabola that opens downwards, in x or in ln x."""
    if value.has(sympy.log(x)) and low == 0:
        u = sympy.Dummy(real=True)
        return _bell(case, at(x * value, x, sympy.exp(u)), u, -sympy.oo, sympy.log(high))
    exponent, rest = exponent_apart(value)
    if not (varies(exponent, x) and is_polynomial(exponent, x) and is_polynomial(rest, x)):
        return None
    if varies(bend := -exponent.diff(x, 2), x) or case.signs(bend) != Sign.POSITIVE:
        return None
    centre, scale = neat(case.region, at(exponent.diff(x), x, 0) / bend), root(case, bend) / sympy.sqrt(2)
    weights, front = list(polynomial_coefficients(rest, x)), sympy.S.Zero
    while n := len(weights) - 1:  # by parts, the highest power of x leaves the two below it
        top = neat(case.region, weights.pop() / bend)
        front += top * x ** (n - 1)
        weights[n - 1] += top * bend * centre
        weights[n - 2] += top * (n - 1)
    height = neat(case.region, weights[0]) * sympy.exp(neat(case.region, at(exponent, x, centre)))

    def primitive(end: sympy.Expr) -> sympy.Expr:
        z = end if end.is_infinite else scale * (end - centre)
        area = height * sympy.sqrt(sympy.pi) / (2 * scale) * (-sympy.erfc(z) if high.is_infinite else sympy.erf(z))
        return (
            area if end.is_infinite else area - at(front, x, end) * sympy.exp(neat(case.region, at(exponent, x, end)))
        )

    return primitive(high) - primitive(low)


def _power_of_a_line(case: Case, value: sympy.Expr, x: sympy.Symbol, low: sympy.Expr, high: sympy.Expr) -> Any:
    """For a polynomial times a power of a + b·x, which rises and is not negative on the range."""
    factors = [_as_power(part) for factor in sympy.Mul.make_args(value) for part in _exponentials_apart(factor)]
    odd = [(base, n) for base, n in factors if varies(base, x) and not (n.is_Integer and n > 0)]
    if len({base for base, _ in odd}) != 1 or any(varies(n, x) for _, n in factors):
        return None
    line, u = odd[0][0], sympy.Dummy("u")
    slope, first = line.diff(x), at(line, x, low)
    rest = sympy.Mul(*(base**n for base, n in factors if (base, n) not in odd))
    if (
        varies(slope, x)
        or not is_polynomial(rest, x)
        or case.signs(slope) != Sign.POSITIVE
        or Sign.NEGATIVE in case.signs(first)
    ):
        return None
    last, total = high if high is sympy.oo else at(line, x, high), sympy.S.Zero
    for (n, _), c in (exponential_terms(at(rest, x, (u - at(line, x, 0)) / slope), u) or {}).items():
        power = neat(case.region, n + 1 + sum(exponent for _, exponent in odd))
        if (last is sympy.oo and case.holds(power, ">=")) or (first == 0 and case.holds(power, "<=")):
            if case.is_zero(c):
                continue
            return sympy.oo
        ends = (sympy.S.Zero if end in (0, sympy.oo) else end**power for end in (last, first))
        total += c * (sympy.log(last / first) if case.is_zero(power) else (next(ends) - next(ends)) / power)
    return total / slope


def _exponentials_apart(factor: sympy.Expr) -> list[sympy.Expr]:
    if not isinstance(factor, sympy.exp):
        return [factor]
    return [sympy.exp(term, evaluate=False) for term in sympy.Add.make_args(sympy.expand_mul(factor.exp))]


def _as_power(factor: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr]:
    """With exp(c·ln u) as the power c of u."""
    base, exponent = factor.args if factor.is_Pow else factor.as_base_exp()
    logs = [part for part in sympy.Mul.make_args(exponent) if isinstance(part, sympy.log)]
    return (logs[0].args[0], exponent / logs[0]) if base is sympy.E and len(logs) == 1 else (base, exponent)


def _envelope(value: sympy.Expr, x: sympy.Symbol) -> sympy.Expr:
    """A product without its constant and periodic factors."""

    def is_periodic(factor: sympy.Expr) -> bool:
        return not varies(factor.xreplace(dict.fromkeys(_steady_waves(factor, x), sympy.Dummy())), x)

    return sympy.Mul(*(factor for factor in sympy.Mul.make_args(value) if not is_periodic(factor)))


def _degenerates(case: Case, value: sympy.Expr, x: sympy.Symbol) -> bool:
    """Whether a wave stands still, a periodic factor is zero or a degree drops. Each gets a case where it may."""
    if value.free_symbols == {x}:
        return False
    envelope, waves = _envelope(value, x), _steady_waves(value, x)
    letters = {wave: sympy.Dummy() for wave in waves}
    periodic = sympy.expand_mul((value / envelope).xreplace(letters))
    weights = [term.as_independent(*letters.values(), as_Add=False)[0] for term in sympy.Add.make_args(periodic)]
    leading = [parts[-1] for parts, _ in factors_in(envelope, x)[1]] if is_rational(envelope, x) else []
    speeds = [wave.args[0].diff(x) for wave in waves]
    return any(map(case.is_zero, (*speeds, *leading))) or all(map(case.is_zero, weights))


def is_finite(case: Case, value: sympy.Expr) -> bool:
    """Whether each integral up to infinity in the value is known to converge there, since its envelope does."""
    for area in value.atoms(Area):
        ((x, low, high),) = area.limits
        tails = (definite(case, _envelope(term, x), x, low + 1, high) for term in sympy.Add.make_args(area.function))
        if high is sympy.oo and any(tail.has(Area, sympy.oo, sympy.nan, sympy.zoo) for tail in tails):
            return False
    return True


@lru_cache(maxsize=256)
def _divergence(value: sympy.Expr, x: sympy.Symbol) -> sympy.Expr:
    """±oo if the value plainly falls no faster than 1/x, and else 0. A periodic factor is taken to be positive."""
    front, value = value.as_independent(x, as_Add=False)[0], _envelope(value, x)
    if is_rational(value, x):
        lasts = sum((len(parts) - 1) * count for parts, count in factors_in(value, x)[1]) >= -1
        return front * sympy.oo if lasts else sympy.S.Zero
    if value.free_symbols != {x} or value.has(sympy.sin, sympy.cos, sympy.floor, sympy.Mod, sympy.Integral, *PIECEWISE):
        return sympy.S.Zero
    limit = searched(Region(), sympy.limit, x * value, x, sympy.oo, share=_SHARE / 5)
    return front * limit * sympy.oo if limit is not None and limit.is_extended_nonzero else sympy.S.Zero


def _term(case: Case, c: sympy.Expr, n: sympy.Expr, slope: sympy.Expr, low: sympy.Expr, high: sympy.Expr) -> sympy.Expr:
    """The integral of c·x**n·exp(slope·x)."""
    if high.is_infinite and not case.holds(slope, "<"):
        return sympy.S.Zero if case.is_zero(c) else sympy.oo
    if case.is_zero(slope):
        return c * (high ** (n + 1) - low ** (n + 1)) / (n + 1)

    def primitive(x: sympy.Expr) -> sympy.Expr:
        parts = ((-1) ** j * sympy.ff(n, j) * x ** (n - j) / slope ** (j + 1) for j in range(n + 1))
        return sympy.S.Zero if x.is_infinite else c * sympy.exp(slope * x) * sympy.Add(*parts)

    return primitive(high) - primitive(low)
