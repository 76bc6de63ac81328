"""The coefficients of a generating function."""

from collections.abc import Iterable
from functools import lru_cache

import sympy

from symchain import limits
from symchain.algebra.cases import Case
from symchain.algebra.fields import RationalFunctions, field_of
from symchain.algebra.forms import is_undefined, neat
from symchain.algebra.functions import coefficients
from symchain.algebra.searches import bounded
from symchain.algebra.terms import at, factors_in, is_rational, polynomial, varies
from symchain.errors import NoClosedFormError

_MOST_CASES = 12


def is_polynomial(value: sympy.Expr, s: sympy.Symbol) -> bool:
    return is_rational(value, s) and all(power.exp > 0 for power in value.atoms(sympy.Pow) if varies(power, s))


@lru_cache(maxsize=64)
def polynomial_coefficients(value: sympy.Expr, s: sympy.Symbol) -> tuple[sympy.Expr, ...]:
    field = field_of([value, s])
    assert isinstance(field, RationalFunctions)
    element, place = field.element(value), [generator.expression for generator in field.generators].index(s)
    parts = coefficients(element.numerator, place)
    return tuple(field.expression(field.fraction(part, element.denominator)) for part in parts)


def expansion(value: sympy.Expr, s: sympy.Symbol, count: int) -> list[sympy.Expr]:
    """The first coefficients of the power series about 0."""
    limits.check("series_terms", count * count // 10, "The work for so many coefficients")
    found = _expansion(value, s, count)
    if any(map(is_undefined, found)):  # a removable singularity at 0
        if (series := bounded(sympy.series, value, s, 0, count)) is None or not is_polynomial(series.removeO(), s):
            raise NoClosedFormError("Cannot expand the generating function as a power series. Give the law as a list.")
        found = _expansion(series.removeO(), s, count)
    return list(found)


@lru_cache(maxsize=256)
def _expansion(value: sympy.Expr, s: sympy.Symbol, count: int) -> tuple[sympy.Expr, ...]:
    if is_polynomial(value, s):
        known = polynomial_coefficients(value, s) if varies(value, s) else (value,)
        return (*known, *[sympy.S.Zero] * count)[:count]
    if value.is_Add:
        return tuple(sympy.Add(*column) for column in zip(*(_expansion(term, s, count) for term in value.args)))
    if value.is_Mul:
        f, g = (_expansion(part, s, count) for part in value.as_two_terms())
        return tuple(_total(f[j] * g[n - j] for j in range(n + 1)) for n in range(count))
    base, exponent = value.args if value.is_Pow else value.as_base_exp()
    found = [sympy.S.One]
    if not varies(base, s):  # from y' = g'y
        g = _expansion(exponent * sympy.log(base), s, count)
        for n in range(1, count):
            found.append(_total(j * g[j] * found[n - j] / n for j in range(1, n + 1)))
        return tuple(sympy.exp(g[0]) * part for part in found)
    if exponent != 1 and not varies(exponent, s):  # from g y' = a g'y
        g = _expansion(base, s, count)
        for n in range(1, count):
            found.append(_total((exponent * j - n + j) * g[j] / g[0] * found[n - j] / n for j in range(1, n + 1)))
        return tuple(g[0] ** exponent * part for part in found)
    slope = _expansion(value.diff(s), s, count - 1) if count > 1 else ()
    return (at(value, s, 0), *(part / (n + 1) for n, part in enumerate(slope)))


def _total(terms: Iterable[sympy.Expr]) -> sympy.Expr:
    return sympy.Add(*(term if term.is_Rational else sympy.expand_mul(term, deep=False) for term in terms))


def coefficient(
    case: Case, value: sympy.Expr, s: sympy.Symbol, k: sympy.Expr, power: sympy.Expr = sympy.S.One
) -> sympy.Expr:
    """The coefficient of s**k in value**power, for whole k ≥ 0. It is a Piecewise in k if need be."""
    value = case.applied(value)
    if not is_polynomial(value, s) or power != 1:
        if (found := _of_a_product(case, value, s, k, power)) is not None:
            return found
    if k.is_Integer:
        return expansion(value**power, s, int(k) + 1)[-1]
    if power == 1 and is_polynomial(value, s):
        known = [(c, sympy.Eq(k, j)) for j, c in enumerate(polynomial_coefficients(value, s)) if c != 0]
        if len(known) <= _MOST_CASES:
            return sympy.Piecewise(*known, (0, True))
    elif power == 1:
        split = bounded(sympy.apart, value, s) if is_rational(value, s) else sympy.expand_mul(value)
        if split is not None and split.is_Add:
            return sympy.Add(*(coefficient(case, term, s, k) for term in split.args))
    raise NoClosedFormError("No formula was found for the general term of this law. Ask for a number of your choice.")


def _of_a_product(
    case: Case, value: sympy.Expr, s: sympy.Symbol, k: sympy.Expr, power: sympy.Expr
) -> sympy.Expr | None:
    """For c·s**j times one of exp(a + bs), (a + b·s**m)**r and log(a + bs)."""
    rational, cores = sympy.sift(sympy.Mul.make_args(value), lambda factor: is_rational(factor, s), binary=True)
    front, factors = factors_in(sympy.Mul(*rational), s)
    k -= power * sum(count for parts, count in factors if parts == (0, 1))
    factors = tuple(factor for factor in factors if factor[0] != (0, 1))
    if len(factors) > 1 and len({count for _, count in factors}) == 1:
        factors = ((polynomial_coefficients(sympy.Mul(*(polynomial(p, s) for p, _ in factors)), s), factors[0][1]),)
    shapes = [(polynomial(parts, s), sympy.Integer(count)) for parts, count in factors]
    shapes += [core.args if core.is_Pow else core.as_base_exp() for core in cores]
    if len(shapes) > 1:
        return None
    if not shapes:
        return sympy.Piecewise((front**power, sympy.Eq(k, 0)), (0, True))
    ((base, exponent),) = shapes
    if not varies(base, s) and not varies(slope := exponent.diff(s) * sympy.log(base), s):
        term = (front * base ** at(exponent, s, 0)) ** power * (slope * power) ** k / sympy.factorial(k)
    elif isinstance(base, sympy.log) and exponent * power == 1 and not varies(slope := base.args[0].diff(s), s):
        start = at(base.args[0], s, 0)
        later = -((-slope / start) ** k) / k if k != 0 else k
        return front * sympy.Piecewise((0, k < 0), (sympy.log(start), sympy.Eq(k, 0)), (later, True))
    elif varies(exponent, s):
        return None
    elif not is_polynomial(base, s):
        return (
            _of_a_product(case, front ** (1 / exponent) * base, s, k, power * exponent)
            if is_rational(base, s)
            else None
        )
    else:
        start, *middle, last = polynomial_coefficients(base, s)
        if any(part != 0 for part in middle) or case.is_zero(start):
            return None
        j, r, z = k / (len(middle) + 1), exponent * power, neat(case.region, last / start)
        if j.is_Rational and not (j.is_Integer and j >= 0):
            return sympy.S.Zero
        falling = r.could_extract_minus_sign()
        term = sympy.binomial(j - r - 1, j) * neat(case.region, -z) ** j if falling else sympy.binomial(r, j) * z**j
        term *= neat(case.region, front * start**exponent) ** power
        if exponent == 1 and not falling:
            a, b = (neat(case.region, front * part) for part in (start, last))
            term = sympy.binomial(r, j) * b**j * a ** sympy.expand(r - j)
        if middle:
            term *= divides(len(middle) + 1, k)
    return term if k.is_Integer and k >= 0 else sympy.Piecewise((term, k >= 0), (0, True))


def divides(divisor: int, value: sympy.Expr) -> sympy.Expr:
    """1 if the divisor divides a value that is whole wherever its symbols are, and else 0."""
    wholes = {symbol: sympy.Dummy(integer=True) for symbol in value.free_symbols}
    rest = sympy.Mod(value.xreplace(wholes), divisor).xreplace({dummy: symbol for symbol, dummy in wholes.items()})
    return sympy.Piecewise((1, sympy.Eq(rest, 0)), (0, True))
