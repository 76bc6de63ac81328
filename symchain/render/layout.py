"""The order and grouping in which a textbook writes an expression, whatever the notation."""

from __future__ import annotations

import math
from functools import cmp_to_key, lru_cache
from typing import Any, NamedTuple

import sympy
from sympy.core.function import AppliedUndef

from symchain.algebra.roots import RootSum

RANGING = sympy.Sum | sympy.Product | sympy.Integral | RootSum
"""What is written with a sign that takes in the factors after it."""

_COUNTERS = frozenset("ijknKN")  # a textbook writes n + 1, but 1 + p


class Product(NamedTuple):
    negative: bool
    above: list[sympy.Expr]
    below: list[sympy.Expr]


@cmp_to_key
def _last_resort(first: sympy.Expr, second: sympy.Expr) -> int:
    """SymPy's order, which is slow on a long sum, and so is worked out only to break a tie."""
    a, b = map(sympy.default_sort_key, (first, second))
    return 0 if a == b else -1 if a < b else 1


def _is_algebraic(term: sympy.Expr) -> bool:
    """Whether the term is a product of powers of parameters and surds."""
    return all(
        factor.is_Atom or (factor.is_Pow and factor.exp.is_Rational and factor.exp.p > 0)
        for factor in sympy.Mul.make_args(term)
    )


def _is_complex(total: sympy.Expr) -> bool:
    return any(sympy.I in sympy.Mul.make_args(term) for term in total.args)


def content(total: sympy.Expr) -> sympy.Rational:
    """The number that a polynomial is written with in front: 2(1 - p), (1 + √5)/2."""
    coefficients = [term.as_coeff_Mul()[0] for term in total.args]
    if not all(c.is_Rational for c in coefficients) or not all(map(_is_algebraic, total.args)):
        return sympy.S.One
    denominators = [c.q for c in coefficients]
    if min(denominators) == 1 and total.free_symbols and len(coefficients) == 2 and 1 in total.args:
        return sympy.S.One  # 1 - p/2
    sign = -1 if all(c.p < 0 for c in coefficients) and not _is_complex(total) else 1
    return sympy.Rational(sign * math.gcd(*(c.p for c in coefficients)), math.lcm(*denominators))


def ordered_terms(total: sympy.Expr, variable: sympy.Symbol = None) -> list[sympy.Expr]:
    """Rising powers, then what decays, slowest first. A positive term leads, if need be by falling powers."""
    terms = sorted(total.args, key=_term_key)
    if _is_complex(total):
        return sorted(terms, key=lambda term: term.has(sympy.I))
    if variable is not None and total.has(variable):  # a polynomial whose roots are meant is written the usual way
        return sorted(terms, key=lambda term: -term.as_coeff_exponent(variable)[1])
    counts = bool(symbols := total.free_symbols) and all(getattr(x, "name", "") in _COUNTERS for x in symbols)
    if (counts or is_negative(terms[0])) and not is_negative(terms[-1]) and all(map(_is_algebraic, terms)):
        return sorted(terms, key=lambda term: (-_term_key(term)[1], is_negative(term)))
    if is_negative(terms[0]) and len(terms) <= 4:
        leader = next((term for term in terms if not is_negative(term)), terms[0])
        terms.remove(leader)
        terms.insert(0, leader)
    return terms


def is_negative(term: sympy.Expr) -> bool:
    number = term.as_coeff_Mul()[0]  # asking SymPy for the sign of a new fraction sets off a slow deduction
    return bool(number.p < 0 if number.is_Rational else number.is_extended_negative)


@lru_cache(maxsize=16384, typed=True)
def _term_key(term: sympy.Expr) -> tuple[Any, ...]:
    decay, degree, names, others = 0.0, 0.0, [], []
    for factor in sympy.Mul.make_args(term.as_coeff_Mul()[1]):
        base, exponent = factor.as_base_exp()
        if base.is_Symbol and exponent.is_Rational:
            degree += exponent.p / exponent.q
            names.append((base.name, -exponent.p / exponent.q))
        elif factor != 1:
            degree += 100 * (exponent.is_Rational and not base.is_number)  # a radical follows the polynomial part
            decay += _decay(base, exponent)
            others.append(_last_resort(factor))
    return decay, degree, sorted(names), others


def _decay(base: sympy.Expr, exponent: sympy.Expr) -> float:
    """Positive for a factor with a variable exponent, and larger for one that dies sooner."""
    if isinstance(base, sympy.KroneckerDelta):
        return math.inf
    if exponent.is_number and base is not sympy.E:
        return 0
    rate = (exponent * sympy.log(abs(base)) if base.is_number else exponent).xreplace(
        dict.fromkeys(exponent.free_symbols, sympy.S.One)
    )
    size = abs(rate.evalf(5))
    return 1e-9 + (float(size) if size.is_Number and size.is_finite else 1)


def product(expression: sympy.Expr) -> Product:
    """A product or a power as a fraction, each side in reading order."""
    coefficient, rest = expression.as_coeff_Mul()
    above, below = [], []
    for factor in sympy.Mul.make_args(rest):
        base, exponent = factor.args if factor.is_Pow and factor.exp.is_Rational else factor.as_base_exp()
        if base.is_Add and exponent.is_Integer and (scale := content(base)) != 1:
            coefficient, base = coefficient * scale**exponent, sympy.Add(*(term / scale for term in base.args))
            factor = sympy.Pow(base, exponent, evaluate=False) if exponent != 1 else base
        if factor.is_Pow and (exponent.is_Rational or not base.is_Integer) and is_negative(exponent):
            below.append(base if exponent == -1 else sympy.Pow(base, -exponent, evaluate=False))
        elif factor != 1:
            above.append(factor)
    size = abs(coefficient)
    top, bottom = (sympy.Integer(size.p), sympy.Integer(size.q)) if size.is_Rational else (size, sympy.S.One)
    return Product(
        is_negative(coefficient),
        [top] * (top is not sympy.S.One or not above) + sorted(above, key=_factor_key),
        [bottom] * (bottom != 1) + sorted(below, key=_factor_key),
    )


def is_compound(factor: sympy.Expr) -> bool:
    """Whether a factor needs brackets. But for a sum, only an unevaluated product has such a one."""
    is_fraction = factor.q > 1 if factor.is_Rational else factor.is_Pow and factor.exp.is_Rational and factor.exp.p < 0
    return bool(factor.is_Add or factor.is_Mul or is_negative(factor) or is_fraction)


def trailing(parts: Product) -> tuple[Product, list[sympy.Expr]]:
    """What varies with time follows the fraction, as in λ/(λ + μ)·exp(-t), unless the denominator has some too."""
    late = [factor for factor in parts.above if parts.below and _is_late(factor)]
    if not late or any(_is_late(x) or isinstance(x, sympy.factorial) for x in parts.below):
        return parts, []
    early = [factor for factor in parts.above if not _is_late(factor)]
    if not early and any(factor.is_Add for factor in late) and not all(factor.is_number for factor in parts.below):
        return parts, []  # (1 - pⁿ)/(1 - p)
    return Product(parts.negative, early or [sympy.S.One], parts.below), late


def _is_late(factor: sympy.Expr) -> bool:
    powers = factor.atoms(sympy.Pow)
    return factor.has(sympy.exp, sympy.cos, sympy.sin, sympy.Tuple, AppliedUndef) or any(
        p.exp.free_symbols for p in powers
    )


def _factor_key(factor: sympy.Expr) -> tuple[Any, ...]:
    base, exponent = factor.as_base_exp()
    if base is sympy.E or not exponent.is_number:
        return 3, "", 0, _last_resort(factor)
    if base.is_Symbol:
        return 2.5 if base.name in ("s", "t") else 1, base.name, 0, ()
    rank = 0 if factor.is_number and base.is_Atom else 2 if base.is_Add or isinstance(base, sympy.Abs) else 4
    return rank, "", len(base.args), _last_resort(factor)


def chains(conjunction: Any) -> list[list[Any]]:
    """The parts of a conjunction, with bounds on one thing joined: [0, "<", p, "<", 1]."""
    links: list[list[Any]] = []
    others = []
    for part in sorted(conjunction.args, key=lambda part: (sorted(map(str, part.free_symbols)), len(str(part)))):
        if getattr(part, "rel_op", None) in ("<", "<=", ">", ">="):
            links.append([part.lts, "<=" if "=" in part.rel_op else "<", part.gts])
        else:
            others.append([part])
    joined: list[list[Any]] = []
    for link in links:
        for chain in joined:
            if chain[-1] == link[0] and not link[0].is_number:
                chain += link[1:]
                break
            if chain[0] == link[-1] and not link[-1].is_number:
                chain[:0] = link[:-1]
                break
        else:
            joined.append(link)
    flipped = {"<": ">", "<=": ">="}
    return [[c[2], flipped[c[1]], c[0]] if len(c) == 3 and c[0].is_number else c for c in joined] + others
