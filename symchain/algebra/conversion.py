"""A FLINT polynomial as a SymPy sum, which can cost more than the solve that produced it."""

from collections.abc import Sequence
from functools import cmp_to_key
from operator import itemgetter

import sympy

from symchain.algebra import numbers
from symchain.algebra.functions import Polynomial

_SYMPY_ORDER = cmp_to_key(sympy.Basic.compare)


def polynomial_expression(polynomial: Polynomial, symbols: Sequence[sympy.Expr]) -> sympy.Expr:
    """The variables of the polynomial's ring are x0, x1, ..., and stand for `symbols`."""
    coefficients = polynomial.coeffs()
    # FLINT's text names only the variables that a term has, and costs less than its tuples of exponents.
    texts = str(polynomial).replace(" - ", " + ").split(" + ")
    monomials = [text[text.index("x") :].split("*") if "x" in text else [] for text in texts]
    powers = {}
    for name in set().union(*monomials):
        variable, _, exponent = name[1:].partition("^")
        powers[name] = symbols[int(variable)], int(exponent or 1)
    if not all(base.is_Symbol for base, _ in powers.values()):  # sqrt(2)**2 and exp(a)*exp(b) must be left to SymPy
        return sympy.Add(
            *(
                sympy.Mul(numbers.to_sympy(coefficient), *(sympy.Pow(*powers[name]) for name in names))
                for coefficient, names in zip(coefficients, monomials)
            )
        )
    return _sum_of_products(coefficients, monomials, powers)


def _sum_of_products(
    coefficients: Sequence[numbers.Rational], monomials: Sequence[list[str]], powers: dict[str, tuple[sympy.Expr, int]]
) -> sympy.Expr:
    """Nothing can combine, so SymPy's constructors would only sort. Plain keys give their order far sooner."""
    factors = {name: _power(*power) for name, power in powers.items()}
    bases = {base: place for place, base in enumerate(sorted({base for base, _ in powers.values()}, key=_SYMPY_ORDER))}
    names = sorted(powers, key=lambda name: (powers[name][1] > 1, bases[powers[name][0]], powers[name][1]))
    if not (is_plain := all(type(base) is sympy.Symbol for base in bases)):  # SymPy ranks other classes apart
        names.sort(key=lambda name: _SYMPY_ORDER(factors[name]))
    letters = {name: chr(place) for place, name in enumerate(names)}
    by_letter = {letters[name]: factor for name, factor in factors.items()}
    constant, keyed = [], []
    for coefficient, monomial in zip(coefficients, monomials):
        word = "".join(sorted(map(letters.__getitem__, monomial)))
        if not word:
            constant.append(numbers.to_sympy(coefficient))
        elif coefficient == 1:
            keyed.append(((len(word), 2, 0, word), sympy.Mul._from_args([*map(by_letter.__getitem__, word)], True)))
        else:
            number = numbers.to_sympy(coefficient)
            is_plain = is_plain and number.q == 1 and type(number) is not numbers.LongInteger
            term = sympy.Mul._from_args((number, *map(by_letter.__getitem__, word)), True)
            keyed.append(((len(word) + 1, number.p != -1, number.p, word), term))
    keyed.sort(key=itemgetter(0))
    terms = [term for _, term in keyed]
    return sympy.Add._from_args(constant + (terms if is_plain else sorted(terms, key=_SYMPY_ORDER)), True)


def _power(base: sympy.Expr, exponent: int) -> sympy.Expr:
    """What `Pow(base, exponent)` gives for a symbol or a sum of symbols, without its search for a simpler form."""
    if exponent == 1:
        return base
    power = sympy.Expr.__new__(sympy.Pow, base, sympy.Integer(exponent))
    power.is_commutative = True
    return power


def product_expression(
    coefficient: numbers.Rational, factors: Sequence[tuple[Polynomial, int]], symbols: Sequence[sympy.Expr]
) -> sympy.Expr:
    """The coefficient times powers of distinct polynomials."""
    number = numbers.to_sympy(coefficient)
    powers = [(polynomial_expression(factor, symbols), count) for factor, count in factors]
    if not all(symbol.is_Symbol for symbol in symbols):
        return sympy.Mul(number, *(base**count for base, count in powers))
    if len(powers) < 2 or not all(base.is_Add or base.is_Symbol for base, _ in powers):
        return sympy.Mul(number, *(_power(base, count) if base.is_Add else base**count for base, count in powers))
    parts = sorted((_power(*power) for power in powers), key=_SYMPY_ORDER)
    return sympy.Mul._from_args(parts if coefficient == 1 else [number, *parts], True)
