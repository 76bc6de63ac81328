"""Normal probabilities as the books write them: Φ in place of the error function, and √(2πt) under one root."""

from collections import defaultdict
from typing import Any

import sympy

from symchain.algebra.forms import size
from symchain.render.names import name

_ERROR_FUNCTIONS = (sympy.erf, sympy.erfc)
ONE = sympy.S.One


def in_phi(value: Any) -> Any:
    if not isinstance(value, sympy.Basic) or not value.args or not _is_normal(value):
        return value
    if value.is_Add or isinstance(value, sympy.erf | sympy.erfc):
        return _collected(value) if value.has(*_ERROR_FUNCTIONS) else sympy.Add(*map(in_phi, value.args))
    if isinstance(value, sympy.erfinv):
        return name(r"\Phi^{-1}(#0)", (1 + value.args[0]) / 2) / sympy.sqrt(2)
    if value.is_Mul:
        return _product(*value.args)
    parts = list(map(in_phi, value.args))
    return value.func(*parts, evaluate=False) if value.is_Relational else value.func(*parts)


def _is_normal(value: sympy.Basic) -> bool:
    bells = value.has(sympy.pi) and any(map(_is_root_of_pi, value.atoms(sympy.Pow)))
    return bells or value.has(*_ERROR_FUNCTIONS, sympy.erfinv)


def _is_root_of_pi(value: sympy.Basic) -> bool:
    return bool(value.base is sympy.pi and abs(value.exp) == sympy.S.Half)


def _linear(value: sympy.Expr) -> dict[sympy.Expr, sympy.Expr]:
    """The value as a sum of multiples of Φ, by their names, and of 1."""
    if isinstance(value, sympy.erf | sympy.erfc):
        x = sympy.sqrt(2) * value.args[0]
        phi = name(r"\Phi(#0)", in_phi(sympy.factor_terms(x) if x.is_Add else x))
        return {phi: 2 * ONE, ONE: -ONE} if isinstance(value, sympy.erf) else {phi: -2 * ONE, ONE: 2 * ONE}
    bearing, plain = sympy.sift(value.args, lambda part: part.has(*_ERROR_FUNCTIONS), binary=True)
    if value.is_Mul and len(bearing) == 1:
        return {phi: sympy.Mul(*plain, part) for phi, part in _linear(bearing[0]).items()}
    if not value.is_Add:
        return {in_phi(value): ONE} if bearing else {ONE: value}
    found: dict[sympy.Expr, sympy.Expr] = defaultdict(int)
    for term in value.args:
        for phi, part in _linear(term).items():
            found[phi] += part
    return found


def _collected(value: sympy.Expr) -> sympy.Expr:
    """Each Φ once, as Φ or as 1 - Φ, whichever leaves less over."""
    multiples = _linear(value)
    rest, terms = sympy.expand_mul(multiples.pop(ONE, sympy.S.Zero)), []
    for phi, multiple in multiples.items():
        other = sympy.expand_mul(rest + multiple)
        if not phi.is_Mul and rest != 0 and (other == 0 or size(other) < size(rest) - 0.8):
            phi, multiple, rest = 1 - phi, -multiple, other
        terms.append(phi if multiple == 1 else _product(min(multiple, sympy.expand_mul(multiple), key=size), phi))
    return sympy.Add(*terms, in_phi(rest)) if rest != 0 or len(terms) != 1 else terms[0]


def _product(*factors: sympy.Expr) -> sympy.Expr:
    """A number stays outside a sum, as in 2(1 - Φ)."""
    parts = [in_phi(part) for factor in factors for part in sympy.Mul.make_args(factor)]
    numbers, others = sympy.sift([x for part in parts for x in sympy.Mul.make_args(part)], _is_rational, binary=True)
    more, rest = sympy.Mul(*others).as_coeff_Mul()
    number, rest = _under_one_root(sympy.Mul(more, *numbers), rest)
    if rest.is_Add and len(rest.args) == 2 and ONE in rest.args and abs(number) != 1:
        return sympy.Mul(number, rest, evaluate=False)
    return number * rest


def _is_rational(value: sympy.Expr) -> bool:
    return bool(value.is_Rational)


def _under_one_root(number: sympy.Expr, rest: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr]:
    roots = [f for f in sympy.Mul.make_args(rest) if f.is_Pow and f.exp.is_Rational and f.exp.q == 2]
    if len(roots) < 2 or not any(map(_is_root_of_pi, roots)) or not number.is_Rational:
        return number, rest
    square = sympy.Mul(*(root.base ** (2 * root.exp) for root in roots))
    shared = sympy.gcd(square.as_coeff_Mul()[0], number.q)  # √2/2 is 1/√2
    top, bottom = sympy.fraction(square := square / shared**2)
    root = 1 / name(r"\sqrt{#0}", bottom) if top == 1 else name(r"\sqrt{#0}", square)
    return number * shared, sympy.Mul(root, *(factor for factor in rest.args if factor not in roots))
