"""Proofs that a formula without cases is zero throughout a part of the region."""

import math
from collections.abc import Iterator
from itertools import combinations, islice

import sympy

from symchain import limits
from symchain.algebra.fields import RationalFunctions, field_of
from symchain.algebra.searches import bounded
from symchain.algebra.signs import Sign
from symchain.checking import heights
from symchain.checking.normal import normal, with_exponentials
from symchain.checking.parts import Part
from symchain.checking.points import at, is_undefined
from symchain.checking.recurrences import first_values
from symchain.errors import SymchainError

_MOST_OPERATIONS_TO_SIMPLIFY = 200
_MOST_PAIRS = 60


def is_zero(value: sympy.Expr, part: Part) -> bool:
    """True only if that is proved. Raises `ZeroDivisionError` if the formula is nowhere defined."""
    value = _numerator(part.region.applied(value))
    if value == 0 or (
        value.is_polynomial() and not value.atoms(sympy.Function, sympy.NumberSymbol) and _is_plain(value)
    ):
        return value == 0
    return bool(bounded(lambda: _by_rules(value, part) or _by_search(value, part)))


def _is_plain(value: sympy.Expr) -> bool:
    return all(generator.expression.is_Symbol for generator in field_of([value]).generators)


def _by_rules(value: sympy.Expr, part: Part) -> bool:
    if value == 0 or is_undefined(value):
        return value == 0
    value = _numerator(_merged(normal(value, part), part))
    if _has_zero_coefficients(value):
        return True
    if value.has(sympy.cos, sympy.sin) and _has_zero_coefficients(with_exponentials(value)):
        return True
    if (values := first_values(value, part)) is not None:
        return all(_by_rules(value, part) for value in values)
    return any(_by_induction(value, total, part) for total in value.atoms(sympy.Sum))


def _numerator(value: sympy.Expr) -> sympy.Expr:
    """In the field that treats whatever is not a rational function as one more variable."""
    if value.is_Rational:
        return value
    check_size(value)
    field = field_of([value])
    element = field.element(value)
    if not isinstance(field, RationalFunctions):
        return field.expression(element)
    return field.polynomial(field.reduced(element).numerator) if element else sympy.S.Zero


def _has_zero_coefficients(value: sympy.Expr) -> bool:
    """As a polynomial in all that is not an algebraic number."""
    groups: dict[sympy.Expr, list[sympy.Expr]] = {}
    for term in sympy.Add.make_args(_numerator(_numerator(value))):  # the first pass lets SymPy reduce powers of i
        factors = [f for factor in sympy.Mul.make_args(term) for f in _split_exponential(factor)]
        numbers, rest = sympy.sift(factors, heights.is_algebraic, binary=True)
        groups.setdefault(sympy.Mul(*rest), []).append(sympy.Mul(*numbers))
    return all(heights.is_proved_zero(sympy.Add(*numbers)) for numbers in groups.values())


def _split_exponential(factor: sympy.Expr) -> Iterator[sympy.Expr]:
    if isinstance(factor, sympy.exp):
        yield from map(sympy.exp, sympy.Add.make_args(factor.exp))
    else:
        yield factor


def _merged(value: sympy.Expr, part: Part) -> sympy.Expr:
    """With one spelling for two calls of a function whose arguments are equal."""
    calls = sorted(value.atoms(sympy.Function, sympy.Sum, sympy.Product, sympy.Integral), key=sympy.default_sort_key)
    pairs = ((a, b) for a, b in combinations(calls, 2) if a.func == b.func and not isinstance(a, sympy.exp))
    same: dict[sympy.Expr, sympy.Expr] = {}
    for kept, other in islice(pairs, _MOST_PAIRS):
        if kept not in same and other not in same and len(kept.args) == len(other.args):
            if all(_are_equal(a, b, part) for a, b in zip(kept.args, other.args)):
                same[other] = kept
            elif isinstance(kept, sympy.erf) and _are_equal(kept.args[0], -other.args[0], part):
                same[other] = -kept
    return value.xreplace(same)


def _are_equal(first: sympy.Basic, second: sympy.Basic, part: Part) -> bool:
    if first == second or not isinstance(first, sympy.Expr):
        return first == second
    return _has_zero_coefficients(normal(first - second, part))


def _by_induction(value: sympy.Expr, total: sympy.Sum, part: Part) -> bool:
    """If the value is a + b·Σ, then -a/b must start as the sum does, and grow by its terms."""
    (index, low, count), *others = total.limits
    stand_in = sympy.Dummy()
    line = value.xreplace({total: stand_in})
    slope = line.diff(stand_in)
    if others or count not in part.counts or total.function.has(count) or slope.has(stand_in) or low != 0:
        return False
    claim = -line.xreplace({stand_in: 0}) / slope
    start, step = at(claim, {count: low}) - at(total.function, {index: low}), at(claim, {count: count + 1}) - claim
    return _by_rules(start, part) and _by_rules(step - at(total.function, {index: count + 1}), part)


def _by_search(value: sympy.Expr, part: Part) -> bool:
    """SymPy's own routines, told what is known of each symbol."""
    if sympy.count_ops(value) > _MOST_OPERATIONS_TO_SIMPLIFY or (
        value.has(sympy.Tuple) and not value.has(sympy.Sum, sympy.Integral)
    ):
        return False
    for kind in (sympy.Sum, sympy.Integral):  # the algebra's own refuse to be worked out
        value = value.replace(lambda node, kind=kind: isinstance(node, kind), lambda node, kind=kind: kind(*node.args))
    known = {}
    for symbol in value.free_symbols:
        sign = part.region.sign_of(symbol)
        facts = {
            "positive": sign == Sign.POSITIVE,
            "nonnegative": sign in Sign.NONNEGATIVE,
            "integer": symbol in part.counts,
        }
        known[symbol] = sympy.Dummy(real=True, **{fact: True for fact, holds in facts.items() if holds})
    try:
        found = sympy.simplify(value.xreplace(known).doit()).xreplace({dummy: s for s, dummy in known.items()})
        return all(_by_rules(rest, piece) for piece, (rest,) in part.without_cases([found]))
    except (SymchainError, NotImplementedError, TypeError, ValueError, sympy.PolynomialError):
        return False


def check_size(value: sympy.Expr) -> None:
    """Refuse what would have too many terms over one denominator, since FLINT could not be stopped."""
    terms, degree = _size(value)
    if terms * degree > limits.polynomial_terms:
        variables = len(value.free_symbols) + len(value.atoms(sympy.Function))
        dense = math.comb(degree + variables, variables)
        limits.check("polynomial_terms", min(terms, dense) * degree // 100, "The answer, multiplied out,")


def _size(value: sympy.Expr) -> tuple[int, int]:
    """Bounds on the terms and the degree of a numerator or denominator."""
    if value.is_Pow and value.exp.is_Rational:
        (terms, degree), times = _size(value.base), abs(value.exp.p) // value.exp.q + (value.exp.q > 1)
        limits.check("exponent", times, "An exponent")
        return math.comb(terms + times - 1, times) if terms < 10**4 else terms ** min(times, 9), degree * times
    if not (value.is_Add or value.is_Mul):
        return 1, int(not value.is_Rational)
    sizes = list(map(_size, value.args))
    if value.is_Mul:
        return math.prod(terms for terms, _ in sizes), sum(degree for _, degree in sizes)
    divisors = {f for term in value.args for f in sympy.Mul.make_args(term) if f.is_Pow and f.exp.is_negative}
    below = [_size(divisor) for divisor in divisors] if len(divisors) > 8 else []
    terms = sum(terms for terms, _ in sizes) * math.prod(terms for terms, _ in below)
    return terms, max(degree for _, degree in sizes) + sum(degree for _, degree in below)
