"""Products over a range of integers, in closed form."""

from collections import defaultdict
from itertools import chain, product

import sympy

from symchain import limits
from symchain.algebra.cases import Case
from symchain.algebra.forms import neat
from symchain.algebra.periods import period_of, phases
from symchain.algebra.series import Range, summed
from symchain.algebra.signs import Sign
from symchain.algebra.terms import at, factors_on, is_rational, pieces, polynomial, varies
from symchain.algebra.unevaluated import OpenProduct

_MOST_TELESCOPED = 30


def multiplied(case: Case, factor: sympy.Expr, k: sympy.Symbol, low: sympy.Expr, high: sympy.Expr) -> sympy.Expr:
    """The product of a factor that is nowhere zero, for k from `low` to `high` ≥ low - 1. An infinite one converges.

    >>> from symchain.algebra.regions import Region
    >>> k, n = sympy.symbols("k n")
    >>> multiplied(Case(Region()), 2 * k / (k + 2) ** 2, k, sympy.S.One, n)
    4*2**n/((n + 1)*(n + 2)*factorial(n + 2))
    """
    return sympy.Mul(*(_product(case, part, k, start, end) for start, end, part in pieces(case, factor, k, low, high)))


def _product(case: Case, factor: sympy.Expr, k: sympy.Symbol, low: sympy.Expr, high: sympy.Expr) -> sympy.Expr:
    if period_of(factor, k) > 1:
        return sympy.Mul(*(multiplied(case, each, k, *span) for each, *span in phases(factor, k, low, high)))
    if (count := high - low + 1).is_Integer and varies(factor, k):
        limits.check("series_terms", count, "The number of factors in a product")
        if count <= _MOST_TELESCOPED:
            return sympy.Mul(*(at(factor, k, low + step) for step in range(count)))
    bases: dict[sympy.Expr, sympy.Expr] = defaultdict(lambda: sympy.S.One)  # by exponent
    result = rest = sympy.S.One
    for part in sympy.Mul.make_args(factor):
        base, exponent = part.args if part.is_Pow else part.as_base_exp()
        if is_rational(part, k):
            bases[sympy.S.One] *= part
        elif not varies(base, k):
            result *= base ** summed(case, exponent, k, low, high)
        elif is_rational(base, k) and not varies(exponent, k):
            side = -1 if exponent.could_extract_minus_sign() else 1
            bases[side * exponent] *= base**side
        else:
            rest *= part
    if high is sympy.oo and (rest != 1 or len(bases) > 1):
        return OpenProduct.over(factor, k, low, high)
    result *= sympy.Mul(*(_power(case, base, exponent, (k, low, high)) for exponent, base in bases.items()))
    return result if rest == 1 else result * OpenProduct.over(rest, k, low, high)


def _power(case: Case, base: sympy.Expr, exponent: sympy.Expr, span: Range) -> sympy.Expr:
    """(n + 1)**(-a) rather than (1/(n + 1))**a, if all the factors are positive."""
    value, (k, low, _) = _rational(case, base, *span), span
    _, factors = factors_on(case, base, k)
    if exponent != 1 and all(len(f) == 2 and case.signs(low + f[0] / f[1]) == Sign.POSITIVE for f, _ in factors):
        top, bottom = sympy.fraction(value)
        if top == 1:
            return bottom**-exponent
    return value**exponent


def _rational(case: Case, value: sympy.Expr, k: sympy.Symbol, low: sympy.Expr, high: sympy.Expr) -> sympy.Expr:
    constant, factors = factors_on(case, value, k)
    sides: dict[bool, list[sympy.Expr]] = {True: [], False: []}
    for parts, power in factors:
        constant *= parts[-1] ** power
        sides[power > 0] += [polynomial([neat(case.region, part / parts[-1]) for part in parts], k)] * abs(power)
    above, below = sides.values()
    if high is sympy.oo:
        if any(len(parts) > 2 for parts, _ in factors):
            return OpenProduct.over(value, k, low, high)
        return sympy.gammasimp(sympy.Mul(*(sympy.gamma(at(f, k, low)) ** -side for f, side in _signed(above, below))))
    result, count = sympy.S.One, high - low + 1
    while pair := _closest(case, above, below, k, low):
        top, bottom, shift = pair
        above.remove(top)
        below.remove(bottom)
        f, side = (bottom, 1) if shift > 0 else (top, -1)
        ends = [(at(f, k, high + 1 + j) ** side, at(f, k, low + j) ** -side) for j in range(abs(shift))]
        result = neat(case.region, sympy.Mul(result, *chain(*ends)))
    for f, side in _signed(above, below):
        first = at(f, k, low)
        if f.diff(k) != 1:
            result *= OpenProduct.over(f, k, low, high) ** side
        elif case.signs(first) in Sign.NONPOSITIVE:
            constant = -constant
            result *= _run(case, -first - count + 1, -first, sympy.ff(-first, count, evaluate=False), True) ** side
        else:
            rising = sympy.rf(first, count, evaluate=False)
            result *= _run(case, first, first + count - 1, rising, case.signs(first) == Sign.POSITIVE) ** side
    return neat(case.region, constant) ** count * _with_binomials(result)


def _signed(above: list[sympy.Expr], below: list[sympy.Expr]) -> list[tuple[sympy.Expr, int]]:
    return [*((f, 1) for f in above), *((f, -1) for f in below)]


def _closest(
    case: Case, above: list[sympy.Expr], below: list[sympy.Expr], k: sympy.Symbol, low: sympy.Expr
) -> tuple[sympy.Expr, sympy.Expr, int] | None:
    """Two monic polynomials with top(k) = bottom(k + shift) and no zero between them, whose product telescopes."""
    found = []
    for top, bottom in product(above, below):
        degree = sympy.degree(top, k)
        shift = sympy.cancel((top - bottom).coeff(k, degree - 1) / degree)
        if shift.is_Integer and abs(shift) <= _MOST_TELESCOPED and sympy.expand(top - at(bottom, k, k + shift)) == 0:
            passed = (at(bottom if shift > 0 else top, k, low + j) for j in range(abs(shift)))
            if not any(case.signs(value) == Sign.ZERO for value in passed):
                found.append((top, bottom, int(shift)))
    return min(found, key=lambda pair: abs(pair[2]), default=None)


def _run(case: Case, least: sympy.Expr, most: sympy.Expr, general: sympy.Expr, positive: bool) -> sympy.Expr:
    """least·(least + 1)···most, in factorials where these are whole numbers."""
    if positive and case.is_whole(general.args[0]):
        return sympy.factorial(most) / sympy.factorial(least - 1)
    return general.doit()


def _with_binomials(value: sympy.Expr) -> sympy.Expr:
    powers = value.as_powers_dict()
    lower = [f.args[0] for f, power in powers.items() if isinstance(f, sympy.factorial) and power < 0]
    for f, power in powers.items():
        if isinstance(f, sympy.RisingFactorial) and power > 0 and f.args[1] in lower:
            first, count = f.args
            return value / f * sympy.factorial(count) * sympy.binomial(first + count - 1, count)
    for a, b in product(sorted(lower, key=lambda x: x.is_Add), lower):
        if a != b and ((a + b).is_Integer or powers.get(sympy.factorial(a + b), 0) > 0):
            rest = value * sympy.factorial(a) * sympy.factorial(b) / sympy.factorial(a + b)
            return _with_binomials(rest) * sympy.binomial(a + b, a)
    return value
