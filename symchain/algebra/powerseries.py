"""The coefficients of a generating function."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, partial, reduce

import sympy
from flint import fmpq, fmpq_poly

from symchain import limits
from symchain.algebra import univariate
from symchain.algebra.cases import Case
from symchain.algebra.fields import Element, Field, RationalFunctions, field_of
from symchain.algebra.forms import neat
from symchain.algebra.functions import coefficients
from symchain.algebra.searches import bounded
from symchain.algebra.terms import at, factors_in, is_rational, polynomial, varies
from symchain.algebra.values import is_undefined
from symchain.errors import NoClosedFormError

_MOST_CASES = 12
_FEW_TERMS = 20


def is_polynomial(value: sympy.Expr, s: sympy.Symbol) -> bool:
    return is_rational(value, s) and all(power.exp > 0 for power in value.atoms(sympy.Pow) if varies(power, s))


@lru_cache(maxsize=64)
def polynomial_coefficients(value: sympy.Expr, s: sympy.Symbol) -> tuple[sympy.Expr, ...]:
    field = field_of([value, s])
    assert isinstance(field, RationalFunctions)
    element, place = field.element(value), [generator.expression for generator in field.generators].index(s)
    parts = coefficients(element.numerator, place)
    return tuple(field.expression(field.fraction(part, element.denominator)) for part in parts)


def open_powers(value: sympy.Expr, s: sympy.Symbol) -> set[sympy.Expr]:
    """The exponents of s that have symbols in them."""
    return {power.exp for power in value.atoms(sympy.Pow) if power.base == s and power.exp.free_symbols}


def without_pole(value: sympy.Expr, s: sympy.Symbol) -> tuple[sympy.Expr, int]:
    """The value times the power of s that clears 1/s from its factors, and that power."""
    inverse = (power for power in value.atoms(sympy.Pow) if power.base == s and power.exp.is_negative)
    value = sympy.together(value) if next(inverse, None) is not None else value
    power = sympy.sympify(value.as_powers_dict()[s])
    return (value / s**power, int(-power)) if power.is_Integer and power < 0 else (value, 0)


def expansion(value: sympy.Expr, s: sympy.Symbol, count: int, first: int = 0) -> list[sympy.Expr]:
    """The coefficients of the power series about 0, from that of s**first to that of s**(count - 1)."""
    limits.check("series_terms", count * count // 10, "The work for so many coefficients")
    spare = -count % (1 << max(count.bit_length() - 4, 0))  # so that neighbouring coefficients share their work
    field, found = _expansion(value, s, count + spare)
    return list(map(field.expression, found[first:count]))


@lru_cache(maxsize=64)
def _expansion(value: sympy.Expr, s: sympy.Symbol, count: int) -> tuple[Field, list[Element]]:
    formula, shift = without_pole(value.rewrite([sympy.sinh, sympy.cosh], sympy.exp), s)
    with suppress(ZeroDivisionError):
        field = field_of(_constants(formula, s))
        found = _series(field, formula, s, count + shift)
        if not any(found[:shift]):
            return field, found[shift:]
    # Another removable singularity at 0, or a rare function.
    series = None if open_powers(value, s) else bounded(sympy.series, value, s, 0, count)
    if series is None or not is_polynomial(series.removeO(), s):
        raise NoClosedFormError("Cannot expand the generating function as a power series. Give the law as a list.")
    return _expansion(series.removeO(), s, count)


def _origin(value: sympy.Expr, s: sympy.Symbol) -> sympy.Expr:
    """The value at 0, with the argument of each function in lowest terms."""
    if value.is_Atom or not varies(value, s):
        return at(value, s, 0)
    if is_undefined(there := value.func(*(_origin(part, s) for part in value.args))):
        raise ZeroDivisionError
    field = field_of([there])
    return field.expression(field.element(there)) if there.is_Add else there


def _constants(value: sympy.Expr, s: sympy.Symbol) -> Iterator[sympy.Expr]:
    """Numbers and parameters, of which every coefficient is a rational function."""
    if not varies(value, s):
        yield value
        return
    for part in value.args:
        yield from _constants(part, s)
    if value.is_Pow and varies(value.exp, s):
        yield sympy.log(value.base)
    if not (value.is_Add or value.is_Mul or is_rational(value, s)):
        yield _origin(value, s)


def _series(field: Field, value: sympy.Expr, s: sympy.Symbol, count: int) -> list[Element]:
    """Raises ZeroDivisionError for a part that it cannot expand."""

    def padded(parts: list[Element]) -> list[Element]:
        return [*parts, *[field.zero] * count][:count]

    def solved(g: list[Element], first: Element, weight: Callable[[int, int], Element]) -> list[Element]:
        found, terms = [first], [(j, c) for j, c in enumerate(g) if j and c]
        for n in range(1, count):
            found.append(field.sum(weight(j, n) * c * found[n - j] for j, c in terms if j <= n) / n)
        return found

    if value == s or not varies(value, s):
        return padded([field.zero, field.one] if value == s else [field.element(value)])
    base, exponent = value.args if value.is_Pow else value.as_base_exp()
    if value.is_Add or value.is_Mul:
        parts = (univariate.trimmed(_series(field, part, s, count)) for part in value.args)
        join = univariate.added if value.is_Add else partial(truncated_product, count=count)
        return padded([field.zero + c for c in reduce(join, parts)])
    if not varies(base, s):  # from y' = g'y
        g = _series(field, exponent * sympy.log(base), s, count)
        return solved(g, field.element(_origin(value, s)), lambda j, _: j)
    if isinstance(value, sympy.log):
        g = _series(field, value.args[0], s, count)
        slope = univariate.series(univariate.derivative(g), univariate.trimmed(g) or [field.zero], count - 1)
        return [field.element(_origin(value, s)), *(c / n for n, c in enumerate(slope, 1))]
    if exponent == 1 or varies(exponent, s):
        raise ZeroDivisionError
    g, power = _series(field, base, s, count), field.element(exponent)
    if exponent.is_Integer and exponent > 0 and (not g[0] or len(univariate.trimmed(g)) > _FEW_TERMS):
        found = g
        for digit in bin(exponent)[3:]:
            found = truncated_product(found, found, count)
            found = truncated_product(found, g, count) if digit == "1" else found
        return padded([field.zero + c for c in found])
    first = g[0] ** int(exponent) if exponent.is_Integer else field.element(_origin(value, s))
    return solved([c / g[0] for c in g], first, lambda j, n: power * j - (n - j))  # from g y' = a g'y


def truncated_product(f: list[Element], g: list[Element], count: int) -> list[Element]:
    if all(type(c) in (int, fmpq) for c in (*f, *g)):
        product = fmpq_poly(f).mul_low(fmpq_poly(g), count)
        return [product[power] for power in range(min(len(f) + len(g), count))]
    found: list[Element] = [0] * min(len(f) + len(g), count)
    for i, a in enumerate(f):
        for j, b in enumerate(g[: count - i] if a else (), i):
            found[j] += a * b
    return found


def coefficient(
    case: Case, value: sympy.Expr, s: sympy.Symbol, k: sympy.Expr, power: sympy.Expr = sympy.S.One
) -> sympy.Expr:
    """The coefficient of s**k in value**power, for whole k ≥ 0. It is a Piecewise in k if need be."""
    value = case.applied(value)
    if not is_polynomial(value, s) or power != 1:
        if (found := _of_a_product(case, value, s, k, power)) is not None:
            return found
    if k.is_Integer and not open_powers(value, s):
        return expansion(value**power, s, int(k) + 1, int(k))[0] if k >= 0 else sympy.S.Zero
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
    if open_powers(value, s) and (lead := value.as_powers_dict()[s]) != 0:
        value, k = value / s**lead, k - power * lead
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
