"""Recipes for the normal and lognormal laws, and for a continuous law that is moved or mirrored."""

from collections.abc import Callable

import sympy

from symchain.algebra.cases import Case
from symchain.algebra.exponentials import logarithm, root
from symchain.algebra.quadrature import Area
from symchain.algebra.signs import Sign
from symchain.errors import NoAnswerError
from symchain.render.printers import as_text
from symchain.results.laws import Formula, Formulas, InCase

ZERO, ONE = sympy.S.Zero, sympy.S.One


class Bottomless(NoAnswerError):
    """The quantity is surely -∞, which no law can hold."""


def normal_cdf(z: sympy.Expr) -> sympy.Expr:
    """Φ(z). A lower tail is written with erfc, which keeps its digits."""
    x = z / sympy.sqrt(2)
    return sympy.erfc(-x) / 2 if x.could_extract_minus_sign() else (1 + sympy.erf(x)) / 2


def normal_pdf(z: sympy.Expr) -> sympy.Expr:
    return sympy.exp(-(z**2) / 2) / sympy.sqrt(2 * sympy.pi)


def joint_cdf(h: sympy.Expr, k: sympy.Expr, correlation: sympy.Expr) -> sympy.Expr:
    """P(Y ≤ h, Z ≤ k) for standard normal variables, by Sheppard's integral over the angle of the correlation."""
    if correlation in (1, -1):
        shared = normal_cdf(sympy.Min(h, correlation * k))
        return shared if correlation == 1 else normal_cdf(h) - shared
    side, u = -1 if correlation.could_extract_minus_sign() else 1, sympy.Dummy("u")
    angle = sympy.asin(side * correlation)
    # So written, the exponent keeps its digits where the correlation is near 1.
    bell = sympy.exp(-((h - side * k) ** 2) / (2 * sympy.cos(u) ** 2) - side * h * k / (1 + sympy.sin(u)))
    gain = angle if bell == 1 else Area.over(bell, u, ZERO, angle)
    return normal_cdf(h) * normal_cdf(k) + side * gain / (2 * sympy.pi)


def with_one_logarithm(value: sympy.Expr) -> sympy.Expr:
    """ln(6/5) for ln(120) - ln(100), in a sum whose logarithms are of positive values."""
    terms = [term.as_coeff_Mul() for term in sympy.Add.make_args(value)]
    logs = [(power, x) for power, x in terms if isinstance(x, sympy.log) and power.is_Integer and abs(power) < 20]
    rest = [term for term in terms if term not in logs]
    if len(logs) < 2:
        return value
    return sympy.Add(sympy.log(sympy.Mul(*(log.args[0] ** power for power, log in logs))), *(a * b for a, b in rest))


def _tails(law: Formulas) -> list[Formula]:
    """The distribution function and its complement, for points that are known to be in the support."""
    below, above = law.below, law.above
    assert below or above
    return [below or (lambda x: 1 - above(x)), above or (lambda x: 1 - below(x))]  # type: ignore[misc]


def is_certain(case: Case, variance: sympy.Expr) -> bool:
    """Whether a variance is zero, with a case for each edge on which a rational one is."""
    if variance.is_number:
        return bool(variance == 0)
    return case.is_zero(variance) if variance.is_rational_function() else case.signs(variance) == Sign.ZERO


def point_mass(case: Case, value: sympy.Expr) -> Formulas:
    """A constant, as a continuous law."""

    def density(_: sympy.Expr) -> sympy.Expr:
        raise NoAnswerError(f"This quantity is surely {as_text(value)}, and has no density. Call cdf or mean.")

    return Formulas(
        density,
        value,
        value,
        mgf=lambda s: sympy.exp(s * value),
        moment=lambda order: value**order,
        variance=ZERO,
        quantile=lambda _: value,
    )


def normal(case: Case, mean: sympy.Expr, variance: sympy.Expr) -> Formulas:
    if is_certain(case, variance):
        return point_mass(case, mean)

    def standard(x: sympy.Expr) -> sympy.Expr:
        return with_one_logarithm(x - mean) / root(case, variance)

    def moment(order: int) -> sympy.Expr:
        even = range(0, order + 1, 2)
        terms = (
            sympy.binomial(order, j) * sympy.factorial2(j - 1) * variance ** (j // 2) * mean ** (order - j)
            for j in even
        )
        return sympy.Add(*terms)

    return Formulas(
        density=lambda x: (
            sympy.exp(-((x - mean) ** 2) / (2 * variance)) / (sympy.sqrt(2 * sympy.pi) * root(case, variance))
        ),
        low=-sympy.oo,
        below=lambda x: normal_cdf(standard(x)),
        above=lambda x: normal_cdf(-standard(x)),
        mgf=lambda s: sympy.exp(mean * s + variance * s**2 / 2),
        mean=mean,
        variance=variance,
        moment=moment,
        quantile=lambda level: mean + root(case, variance) * sympy.sqrt(2) * sympy.erfinv(2 * level - 1),
    )


def moved(case: Case, law: Formulas, shift: sympy.Expr, side: int = 1) -> Formulas:
    """The law of shift + side·X, for a continuous X and a side of ±1."""
    if law.low == law.high:
        return point_mass(case, shift + side * law.low)
    own, inverse = InCase(case, law, False), law.quantile
    below, above = _tails(law)[::side]
    low, high = [shift + side * law.low, shift + side * law.high][::side]

    def inner(x: sympy.Expr) -> sympy.Expr:
        return with_one_logarithm(side * (x - shift))

    def moment(order: int) -> sympy.Expr:
        parts = [side**j * own.moment(j) for j in range(order + 1)]
        if parts[-1].is_infinite:
            return parts[-1]
        return sympy.Add(*(sympy.binomial(order, j) * shift ** (order - j) * part for j, part in enumerate(parts)))

    return Formulas(
        lambda x: own.formula(inner(x)),
        low,
        high,
        lambda x: below(inner(x)),
        lambda x: above(inner(x)),
        mgf=lambda s: _scaled(sympy.exp(s * shift), own.mgf(side * s)),
        moment=moment,
        variance=law.variance,
        quantile=inverse and (lambda level: shift + side * inverse(level if side > 0 else 1 - level)),
        mass=law.mass,
    )


def _scaled(factor: sympy.Expr, value: sympy.Expr) -> sympy.Expr:
    return value if value is sympy.oo else factor * value


def exponentiated(case: Case, recipe: sympy.Basic) -> Formulas:
    """The law of exp(X), for a continuous X."""
    try:
        law = recipe.formulas(case)
    except Bottomless:
        return point_mass(case, ZERO)
    if law.low == law.high:
        return point_mass(case, sympy.exp(law.low))
    own = InCase(case, law, False)

    def at_log(formula: Callable[[sympy.Expr], sympy.Expr], at_zero: sympy.Expr) -> Callable[[sympy.Expr], sympy.Expr]:
        return lambda x: at_zero if x == 0 else formula(logarithm(x))

    def mgf(s: sympy.Expr) -> sympy.Expr:
        if law.high is sympy.oo and case.holds(s, ">"):
            return sympy.oo
        x = sympy.Dummy("x")
        return (
            law.mass
            if case.is_zero(s)
            else Area.over(sympy.exp(s * sympy.exp(x)) * own.formula(x), x, law.low, law.high)
        )

    lognormal = law.mean is not None  # of the laws that come here, only the normal one states its mean
    return Formulas(
        density=at_log(lambda y: own.formula(y) * sympy.exp(-y), ZERO),
        low=sympy.exp(law.low),
        high=sympy.exp(law.high),
        below=at_log(_tails(law)[0], ZERO),
        above=at_log(_tails(law)[1], ONE),
        mgf=mgf,
        moment=lambda order: own.mgf(sympy.Integer(order)) if case.holds(law.mass, "==", 1) else sympy.oo,
        variance=sympy.exp(2 * law.mean + law.variance) * (sympy.exp(law.variance) - 1) if lognormal else None,
        quantile=law.quantile and (lambda level: sympy.exp(law.quantile(level))),
        mass=law.mass,
    )
