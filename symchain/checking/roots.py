"""Typed series, integrals, roots of polynomials and sums over those roots, as the algebra's own."""

from typing import Any

import sympy

from symchain import limits
from symchain.algebra.quadrature import Area
from symchain.algebra.roots import ExponentialSum, PowerSum, Root
from symchain.algebra.unevaluated import OpenProduct, OpenSum
from symchain.checking.proofs import check_size
from symchain.errors import ParseError
from symchain.syntax.special import REAL_ROOT, RESIDUE_SUM, ROOT, ROOT_SUM, TypedProduct, TypedSum

_TYPED = (ROOT, REAL_ROOT, ROOT_SUM, RESIDUE_SUM)
_OPEN = {TypedSum: OpenSum, TypedProduct: OpenProduct}


def with_roots(value: Any, known: frozenset[sympy.Symbol]) -> Any:
    """`known` are the symbols that cannot be a polynomial's variable."""
    if value.has(sympy.Integral):
        value = value.replace(lambda node: type(node) is sympy.Integral, _area)
    if value.has(sympy.Sum, sympy.Product):
        value = value.replace(lambda node: type(node) in _OPEN, _open)
    if value.is_Rational or not value.has(*_TYPED):
        return value
    return value.replace(lambda node: isinstance(node, _TYPED), lambda node: _converted(node, known))


def _open(series: sympy.Expr) -> sympy.Expr:
    total = series.function
    for limit in series.limits:
        total = _OPEN[type(series)].unwritten(total, *limit)
    return total


def _area(integral: sympy.Integral) -> sympy.Expr:
    area = integral.function
    for limit in integral.limits:
        area = Area(area, limit)
    return area


def _converted(node: sympy.Expr, known: frozenset[sympy.Symbol]) -> sympy.Expr:
    if isinstance(node, ROOT_SUM | RESIDUE_SUM):
        polynomial, x, summand = node.args
        return _root_sum(polynomial, x, summand, simple=isinstance(node, ROOT_SUM))
    polynomial, place = node.args
    variables = polynomial.free_symbols - known or polynomial.free_symbols
    coefficients = _coefficients(polynomial, variables.pop()) if len(variables) == 1 else []
    if not place.is_Integer or not 0 <= place < len(coefficients) - 1:
        raise ParseError("A root needs a polynomial in one unknown, and a place among its roots that counts from 0.")
    if isinstance(node, ROOT):
        return Root(coefficients, int(place))
    return sympy.CRootOf(sympy.Poly(coefficients[::-1], sympy.Symbol("x")), int(place))


def _coefficients(polynomial: sympy.Expr, x: sympy.Symbol) -> list[sympy.Expr]:
    if not x.is_Symbol or not polynomial.is_polynomial(x):
        raise ParseError("A sum over roots needs a polynomial, and a quotient of polynomials times x^n or e^(xt).")
    check_size(polynomial)
    powers = [power.exp for power in polynomial.atoms(sympy.Pow) if power.has(x)]
    limits.check("spectral_states", max(powers, default=1), "The degree of a polynomial")
    return sympy.Poly(polynomial, x).all_coeffs()[::-1]


def _root_sum(polynomial: sympy.Expr, x: sympy.Symbol, summand: sympy.Expr, simple: bool) -> sympy.Expr:
    """The algebra holds residues of top/(f·rest). At a simple root, top/(f'·rest) is the same."""
    kind, time, weight = PowerSum, sympy.S.Zero, sympy.S.One
    for factor in sympy.Mul.make_args(summand):
        base, exponent = factor.as_base_exp()
        if base is sympy.E and exponent.has(x) and not (exponent / x).has(x) and time == 0:
            kind, time = ExponentialSum, exponent / x
        elif base == x and exponent.free_symbols and not exponent.has(x) and time == 0:
            shift, time = exponent.as_coeff_Add()
            weight *= x**shift
        else:
            weight *= factor
    f = _coefficients(polynomial, x)
    for part in weight.as_numer_denom():
        _coefficients(part, x)
    top, rest = sympy.cancel(weight * (polynomial.diff(x) if simple else polynomial)).as_numer_denom()
    return kind(_coefficients(top, x), f, _coefficients(rest, x), time)
