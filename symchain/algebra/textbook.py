"""An element as a textbook would write it: factored where that is shorter, each factor positive on the region."""

import math
from collections.abc import Sequence

import sympy

from symchain.algebra import numbers
from symchain.algebra.aliases import Aliases
from symchain.algebra.fields import Element, RationalFunctions
from symchain.algebra.functions import Polynomial, factored
from symchain.algebra.regions import Region

_MOST_TERMS_TO_FACTOR = 250  # nobody reads more, and factoring can cost more than the solve
Factor = tuple[Polynomial, int]


def textbook(region: Region, element: Element) -> sympy.Expr:
    field = region.field
    if not isinstance(field, RationalFunctions):
        return field.expression(element)
    element = field.reduced(element)
    if (constant := element.constant()) is not None:
        return numbers.to_sympy(constant)
    aliases = Aliases.of(region)
    above, top = _factors(region, aliases, element.numerator)
    below, bottom = _factors(region, aliases, element.denominator)
    coefficient, factors = numbers.Rational(above, below), top + [(factor, -count) for factor, count in bottom]
    if coefficient < 0:  # 2p - 1 rather than -(1 - 2p), where neither keeps its sign
        for place, (factor, count) in enumerate(factors):
            if count % 2 and 1 < len(factor) < 20 and not region.oracle.keeps_sign(factor):
                coefficient, factors[place] = -coefficient, (-factor, count)
                break
    return aliases.product(coefficient, factors)


def tidy(region: Region, value: sympy.Expr) -> sympy.Expr:
    """The textbook form of any expression."""
    if value.is_Rational or value in (sympy.oo, -sympy.oo, sympy.nan):
        return value
    value = region.resolved(value)
    region = region.including([value])
    return textbook(region, region.element(value))


def common_denominator(region: Region, values: Sequence[sympy.Expr]) -> tuple[list[sympy.Expr], sympy.Expr]:
    """The values as numerators over their least common denominator."""
    region = region.including(values)
    field = region.field
    elements = [region.element(value) for value in values]
    _, common = field.integral(elements)
    if field.generators and region.oracle.leans_negative(common):
        common = -common
    scale = field.fraction(common, field.integral([field.one])[1])
    return [textbook(region, element * scale) for element in elements], textbook(region, scale)


def _factors(region: Region, aliases: Aliases, polynomial: Polynomial) -> tuple[Element, list[Factor]]:
    oracle = region.oracle
    bounds = oracle.bounding_factors
    scale, found = _split(polynomial, bounds)
    by_count: dict[int, list[Polynomial]] = {}
    factors: list[Factor] = []
    for factor, count in found:
        if len(factor) > 1 and oracle.leans_negative(factor):
            factor, scale = -factor, scale * (-1) ** count
        if aliases.length(factor) == 1:
            factors.append((factor, count))
        else:
            by_count.setdefault(count, []).append(factor)
    for count, group in by_count.items():
        factors += [(factor, count) for factor in _merged(group, bounds, aliases)]
    return scale, factors


def _split(polynomial: Polynomial, likely: Sequence[Polynomial]) -> tuple[Element, list[Factor]]:
    """A full factorisation if the result could be read; else only the `likely` factors are taken out."""
    if len(polynomial) <= _MOST_TERMS_TO_FACTOR and polynomial.total_degree() <= 60:
        return factored(polynomial)
    scale, found = factored(polynomial.term_content())
    polynomial = polynomial / polynomial.term_content()
    for factor in likely[:20]:
        count = 0
        while len(factor) > 1 and not (division := divmod(polynomial, factor))[1]:
            polynomial, count = division[0], count + 1
        found += [(factor, count)] * bool(count)
    if len(polynomial) <= 40:
        unit, rest = polynomial.factor_squarefree()
        if sum(len(factor) for factor, _ in rest) <= len(polynomial):
            return scale * unit, found + rest
    return scale, [*found, (polynomial, 1)]


def _merged(group: list[Polynomial], bounds: Sequence[Polynomial], aliases: Aliases) -> list[Polynomial]:
    """The factors, multiplied out where that is shorter. One that bounds the region, such as 1 - p, stays in sight."""
    if len(group) == 1:
        return group
    product = math.prod(group[1:], start=group[0])
    if aliases.length(product) == 2:
        return [product]
    kept = [factor for factor in group if factor in bounds or -factor in bounds]
    rest = [factor for factor in group if factor not in kept]
    if len(rest) > 1:
        product = math.prod(rest[1:], start=rest[0])
        plain = all(abs(coefficient) == 1 for coefficient in product.coeffs()[:-1])
        if aliases.length(product) < sum(map(aliases.length, rest)) and (
            plain or aliases.length(product) < len(product)
        ):
            rest = [product]
    return kept + rest
