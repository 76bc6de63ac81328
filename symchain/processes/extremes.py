"""Recipes for the maximum of a Brownian motion from 0, and for the time at which it first reaches some levels."""

from __future__ import annotations

import math

import sympy

from symchain.algebra.cases import Case
from symchain.algebra.exponentials import exponential_terms, logarithm, root
from symchain.algebra.forms import neat
from symchain.algebra.integrals import definite
from symchain.algebra.quadrature import Area, FadingSeries
from symchain.algebra.textbook import tidy
from symchain.processes.normal import (
    Bottomless,
    is_certain,
    joint_cdf,
    moved,
    normal,
    normal_cdf,
    normal_pdf,
    point_mass,
)
from symchain.processes.windows import infinite
from symchain.results import named
from symchain.results.laws import Formula, Formulas, InCase

ZERO, ONE = sympy.S.Zero, sympy.S.One


def reached(case: Case, drift: sympy.Expr, variance: sympy.Expr, level: sympy.Expr, t: sympy.Expr) -> sympy.Expr:
    """The probability of reaching a level above the start by time t."""
    spread = root(case, variance * t)
    mirrored = sympy.exp(2 * drift * level / variance) * normal_cdf(-(level + drift * t) / spread)
    return normal_cdf(-(level - drift * t) / spread) + mirrored


def _spread_out(factor: sympy.Expr, total: sympy.Expr) -> sympy.Expr:
    """The product, term by term. Nested, the formulas of a recurrence would grow exponentially."""
    return sympy.Add(*(factor * term for term in sympy.Add.make_args(total)))


def _maximum(case: Case, drift: sympy.Expr, variance: sympy.Expr, t: sympy.Expr) -> Formulas:
    if t is sympy.oo:
        return named.gamma(case, ONE, -2 * drift / variance) if case.holds(drift, "<") else infinite(case)
    if is_certain(case, t):
        return point_mass(case, ZERO)
    mean, spread, tilt = drift * t, root(case, variance * t), 2 * drift / variance

    def density(x: sympy.Expr) -> sympy.Expr:
        return 2 * normal_pdf((x - mean) / spread) / spread - tilt * sympy.exp(tilt * x) * normal_cdf(
            -(x + mean) / spread
        )

    def moment(order: int) -> sympy.Expr:
        """From the tail, by parts. `partial[j]` is E[X(t)**j; X(t) > 0]."""
        partial = [normal_cdf(mean / spread), mean * normal_cdf(mean / spread) + spread * normal_pdf(mean / spread)]
        for j in range(2, order + 1):
            partial.append(_spread_out(mean, partial[-1]) + _spread_out((j - 1) * variance * t, partial[-2]))
        if case.is_zero(drift):
            return 2 * partial[order]
        mirrored = (partial[0] - normal_cdf(-mean / spread)) / tilt
        for j in range(1, order):
            mirrored = _spread_out(1 / tilt, partial[j] - j * mirrored)
        return partial[order] + order * mirrored

    def mgf(s: sympy.Expr) -> sympy.Expr:
        tilted = sympy.exp(s * mean + s**2 * variance * t / 2) * normal_cdf(mean / spread + s * spread)
        if drift == 0:
            return 2 * tilted
        if case.is_zero(s + tilt):
            z = mean / spread
            return 2 * (1 + z**2) * normal_cdf(-z) - 2 * z * normal_pdf(z)
        return ((2 * s + tilt) * tilted + tilt * normal_cdf(-mean / spread)) / (s + tilt)

    return Formulas(
        density,
        above=lambda x: reached(case, drift, variance, x, t),
        mgf=mgf,
        moment=moment,
        quantile=(lambda level: spread * sympy.sqrt(2) * sympy.erfinv(level)) if drift == 0 else None,
    )


def _later_maximum(case: Case, drift: sympy.Expr, variance: sympy.Expr, t: sympy.Expr, since: sympy.Expr) -> Formulas:
    """The value at `since`, plus the independent maximum of what follows."""
    first = InCase(case, normal(case, drift * since, variance * since), False)
    length = t if t is sympy.oo else neat(case.region, t - since)
    rise = InCase(case, _maximum(case, drift, variance, length), False)
    if rise.given.high == 0 or rise.given.mass == 0:
        return first.given if rise.given.mass else rise.given
    early, tilt = root(case, variance * since), 2 * drift / variance

    def mirrored(x: sympy.Expr) -> sympy.Expr:
        """The probability of starting and ending below x, but passing it in between."""
        if t is sympy.oo:
            return sympy.exp(tilt * x) * normal_cdf((x + drift * since) / early)
        ends = (x + drift * since) / early, -(x + drift * t) / root(case, variance * t)
        return sympy.exp(tilt * x) * joint_cdf(*ends, -root(case, since / t))

    def below(x: sympy.Expr) -> sympy.Expr:
        if t is sympy.oo:
            return first.below(x) - mirrored(x)
        if drift == 0:  # the skew normal law, with Owen's integral
            z, u, angle = x / root(case, variance * t), sympy.Dummy("u"), sympy.acos(root(case, since / t))
            owen = Area.over(sympy.exp(-(z**2) / (2 * sympy.cos(u) ** 2)), u, ZERO, angle) if x != 0 else angle
            return normal_cdf(z) - owen / sympy.pi
        ends = (x - drift * since) / early, (x - drift * t) / root(case, variance * t)
        return joint_cdf(*ends, root(case, since / t)) - mirrored(x)

    def density(x: sympy.Expr) -> sympy.Expr:
        if t is sympy.oo:
            return -tilt * mirrored(x)
        end = InCase(case, normal(case, drift * t, variance * t), False).formula(x)
        return 2 * end * normal_cdf(x * root(case, (t - since) / (variance * since * t))) - (
            tilt and tilt * mirrored(x)
        )

    def mgf(s: sympy.Expr) -> sympy.Expr:
        return part if (part := rise.mgf(s)) is sympy.oo else first.mgf(s) * part

    def moment(order: int) -> sympy.Expr:
        return sympy.Add(*(math.comb(order, j) * first.moment(j) * rise.moment(order - j) for j in range(order + 1)))

    return Formulas(density, -sympy.oo, below=below, mgf=mgf, moment=moment)


def extreme(
    case: Case,
    side: sympy.Integer,
    start: sympy.Expr,
    drift: sympy.Expr,
    variance: sympy.Expr,
    since: sympy.Expr,
    t: sympy.Expr,
) -> Formulas:
    """The maximum for the side 1, and the minimum for -1."""
    motion = case, side * drift, variance, t
    law = _maximum(*motion) if is_certain(case, since) else _later_maximum(*motion, since)
    if law.mass == 0 and side < 0:
        raise Bottomless("The motion falls below every level, so its minimum is -∞. Give a finite time.")
    return moved(case, law, start, int(side))


def bridge_extreme(case: Case, side: sympy.Integer, start: sympy.Expr, end: sympy.Expr, spread: sympy.Expr) -> Formulas:
    """Of a bridge over its whole time; `spread` is the variance that the free motion gains in that time."""
    rise = side * (end - start)
    low, gap = (rise, rise) if case.holds(rise, ">") else (ZERO, -rise)
    scale = root(case, spread)

    def above(x: sympy.Expr) -> sympy.Expr:
        return sympy.exp(-2 * x * (x + gap) / spread)

    def mgf(s: sympy.Expr) -> sympy.Expr:
        z = gap / scale - s * scale / 2
        return 1 + s * scale / 2 * normal_cdf(-z) / normal_pdf(z)

    def moment(order: int) -> sympy.Expr:
        tails = [scale / 2 * normal_cdf(-gap / scale) / normal_pdf(gap / scale)]  # the integrals of x**j times the tail
        for j in range(order - 1):
            tails.append(spread / 4 * (j * tails[j - 1] if j else 1) - gap / 2 * tails[j])
        return order * tails[-1]

    law = Formulas(
        density=lambda x: (4 * x + 2 * gap) / spread * above(x),
        above=above,
        mgf=mgf,
        moment=moment,
        quantile=lambda level: (sympy.sqrt(gap**2 - 2 * spread * sympy.log(1 - level)) - gap) / 2,
    )
    return moved(case, law, start + side * low, int(side))


def _after_zero(case: Case, formula: Formula, at_zero: sympy.Expr) -> Formula:
    """A Dummy is the variable of an integral, to which one point makes no difference."""
    return lambda t: at_zero if not t.atoms(sympy.Dummy) and is_certain(case, t) else formula(t)


def passage(case: Case, drift: sympy.Expr, variance: sympy.Expr, level: sympy.Expr) -> Formulas:
    """The inverse Gaussian law, which is defective if the drift is away from the level."""
    if not (side := case.sign(level)):
        return point_mass(case, ZERO)
    distance, toward = side * level, side * drift

    def density(t: sympy.Expr) -> sympy.Expr:
        bell = sympy.exp(-((distance - toward * t) ** 2) / (2 * variance * t))
        return distance * bell / (sympy.sqrt(2 * sympy.pi) * root(case, variance) * t ** sympy.Rational(3, 2))

    def moment(order: int) -> sympy.Expr:
        if not case.holds(toward, ">"):
            return sympy.oo
        weights = (math.perm(order - 1 + j, 2 * j) * sympy.Rational(1, math.factorial(j)) for j in range(order))
        series = (weight * (variance / (2 * distance * toward)) ** j for j, weight in enumerate(weights))
        return (distance / toward) ** order * sympy.Add(*series)

    def mgf(s: sympy.Expr) -> sympy.Expr:
        if not case.holds(2 * variance * s, "<=", toward**2):
            return sympy.oo
        return sympy.exp(distance * (toward - root(case, toward**2 - 2 * variance * s)) / variance)

    def quantile(level: sympy.Expr) -> sympy.Expr:
        return distance**2 / (2 * variance * sympy.erfinv(1 - level) ** 2)

    return Formulas(
        _after_zero(case, density, ZERO),
        below=_after_zero(case, lambda t: reached(case, toward, variance, distance, t), ZERO),
        mgf=mgf,
        moment=moment,
        quantile=quantile if toward == 0 else None,
        mass=sympy.Piecewise((1, toward >= 0), (sympy.exp(2 * toward * distance / variance), True)),
    )


def upper_first(case: Case, drift: sympy.Expr, variance: sympy.Expr, low: sympy.Expr, high: sympy.Expr) -> sympy.Expr:
    """The probability of reaching high > 0 before low < 0."""
    if case.is_zero(drift):
        return low / (low - high)
    tilt = 2 * drift / variance
    return (1 - sympy.exp(tilt * low)) / (1 - sympy.exp(tilt * (low - high)))


def nearest(case: Case, levels: sympy.Tuple) -> list[sympy.Expr]:
    """The levels that can be reached first: the start alone, or the nearest on either side of it, from below."""
    signs = [case.sign(level) for level in levels]
    sides = (
        ([x for x, sign in zip(levels, signs) if sign == side], pick)
        for side, pick in ((-1, case.greatest), (1, case.least))
    )
    return [ZERO] if 0 in signs else [pick(*found) for found, pick in sides if found]


def hitting_time(case: Case, drift: sympy.Expr, variance: sympy.Expr, levels: sympy.Tuple) -> Formulas:
    ends = nearest(case, levels)
    return (passage if len(ends) == 1 else _exit)(case, drift, variance, *ends)


def _exit(case: Case, drift: sympy.Expr, variance: sympy.Expr, low: sympy.Expr, high: sympy.Expr) -> Formulas:
    width, tilt = high - low, drift / variance

    def moment(order: int) -> sympy.Expr:
        """Each solves v·u''/2 + drift·u' = -j·(the one before), and is 0 at both ends. x counts from the lower."""
        if order == 1:
            chance = upper_first(case, drift, variance, low, high)
            return -low * high / variance if case.is_zero(drift) else (width * chance + low) / drift
        x, y = sympy.Dummy("x"), sympy.Dummy("y")

        def integral(value: sympy.Expr) -> sympy.Expr:
            return definite(case, value.xreplace({x: y}), y, ZERO, x)

        u, scale = ONE, integral(sympy.exp(-2 * tilt * x))
        for j in range(1, order + 1):
            u = -2 * j / variance * integral(sympy.exp(-2 * tilt * x) * integral(sympy.exp(2 * tilt * x) * u))
            terms = exponential_terms(u - scale * (u / scale).xreplace({x: width}), x) or {}
            u = sympy.Add(*(tidy(case.region, c) * x**n * sympy.exp(logarithm(b) * x) for (n, b), c in terms.items()))
        return u.xreplace({x: -low})

    def mgf(s: sympy.Expr) -> sympy.Expr:
        square = tilt**2 - 2 * s / variance
        if not case.holds(square * width**2, ">", -(sympy.pi**2)):
            return sympy.oo
        side = case.sign(square)
        wave, speed = {1: sympy.sinh, 0: sympy.Id, -1: sympy.sin}[side], root(case, side * square) if side else ONE
        if drift == 0 and side:
            even = sympy.cosh if side > 0 else sympy.cos
            return even(speed * (high + low) / 2) / even(speed * width / 2)
        ends = sympy.exp(tilt * high) * wave(-speed * low) + sympy.exp(tilt * low) * wave(speed * high)
        return ends / wave(speed * width)

    def modes(t: sympy.Expr, power: int) -> sympy.Expr:
        """The expansion in the sines that vanish at both ends."""
        n = sympy.Dummy("n")
        decay = (drift * tilt + variance * (n * sympy.pi / width) ** 2) / 2
        ends = sympy.exp(tilt * low) - (-1) ** n * sympy.exp(tilt * high)
        term = n * ends * sympy.sin(-n * sympy.pi * low / width) * sympy.exp(-decay * t) * decay**power
        return sympy.pi * variance / width**2 * FadingSeries.over(term, n, ONE, sympy.oo)

    density, above = _after_zero(case, lambda t: modes(t, 0), ZERO), _after_zero(case, lambda t: modes(t, -1), ONE)
    return Formulas(density, above=above, mgf=mgf, moment=moment)


def hitting_chance(
    case: Case, drift: sympy.Expr, variance: sympy.Expr, levels: sympy.Tuple, avoided: sympy.Tuple
) -> sympy.Expr:
    """The probability that the first level to be reached, if any, is not an avoided one."""
    ends = nearest(case, levels + avoided)
    wanted = [any(case.is_zero(end - level) for level in levels) for end in ends]
    if len(ends) == 1:
        return passage(case, drift, variance, *ends).mass * int(wanted[0])
    if wanted[0] == wanted[1]:
        return sympy.Integer(wanted[0])
    return (
        upper_first(case, drift, variance, *ends)
        if wanted[1]
        else upper_first(case, -drift, variance, -ends[1], -ends[0])
    )
