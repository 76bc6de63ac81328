"""Real numbers as balls with proved error bounds: the field of `numeric()`, and exact values as decimals."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache, reduce
from typing import Any

import flint
import sympy
from flint import acb, acb_poly, arb, arb_mat, fmpq, fmpq_poly
from sympy.core.evalf import PrecisionExhausted

from symchain import limits
from symchain.algebra.fields import Element, Field, Integral
from symchain.algebra.floats import binary_float

_GUARD_BITS = 24
_PRECISION = threading.RLock()  # FLINT has one precision for the whole process


class Imprecise(Exception):
    """The working precision is too low to tell."""


@contextmanager
def precision(bits: int) -> Iterator[None]:
    with _PRECISION, flint.ctx.workprec(bits):
        yield


def working_bits() -> int:
    return int(flint.ctx.prec)


@cache
def bits_for(digits: int) -> int:
    return math.ceil(digits * math.log2(10)) + _GUARD_BITS


def rising_precisions(digits: int, most: float = math.inf) -> Iterator[int]:
    bits = 1 << (bits_for(digits) + 40).bit_length()  # few different precisions, so that cached roots are found again
    while bits <= min(most, limits.precision_bits):
        yield bits
        bits *= 2


class Balls(Field):
    zero = arb(0)
    one = arb(1)
    has_matrices = True

    def element(self, value: Any) -> Element:
        return arb(value) if type(value) is fmpq else ball(value).real

    def expression(self, element: Element) -> sympy.Expr:
        return _float(element, max(element.rel_accuracy_bits(), 10) * 3 // 10 if element.rad() else 30)

    def fraction(self, numerator: Integral, denominator: Integral) -> Element:
        return numerator / denominator

    def integral(self, elements: Collection[Element]) -> tuple[list[Integral], Integral]:
        return list(elements), self.one

    def bits(self, element: Element) -> int:
        return 0

    def weight(self, member: Integral) -> int:
        return 0

    def primitive(self, row: dict[int, Integral]) -> dict[int, Integral]:
        return row

    def cancelled(self, a: Integral, b: Integral) -> tuple[Integral, Integral]:
        return 1, b / a

    def divided(self, pivot: Integral, row: dict[int, Integral]) -> tuple[Integral, dict[int, Integral]]:
        return 1, {key: member / pivot for key, member in row.items()}

    def matrix(self, rows: list[list[Element]]) -> Any:
        return arb_mat(rows)

    def solved(
        self, matrix: list[list[Integral]], right: list[list[Integral]]
    ) -> tuple[list[list[Integral]], Integral]:
        """Plain elimination keeps the balls of an M-matrix narrow, at a fraction of the cost of preconditioning."""
        try:
            return arb_mat(matrix).solve(arb_mat(right), algorithm="lu").tolist(), self.one
        except ZeroDivisionError:
            raise Imprecise from None


BALLS = Balls()


def _real(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *values: acb(function(*(value.real for value in values)))


_NAMED_ALIKE = ["exp", "log", "sin", "cos", "tan", "cot", "sec", "asin", "acos", "atan", "sinh", "cosh", "tanh", "sech"]
_NAMED_ALIKE += ["asinh", "acosh", "atanh", "erf", "erfc", "erfi", "gamma", "Si", "Ci"]
FUNCTIONS: dict[Any, Callable[..., Any]] = {
    sympy.Add: lambda *terms: sum(terms[1:], terms[0]),
    sympy.Mul: lambda *factors: math.prod(factors[1:], start=factors[0]),
    sympy.Abs: lambda value: acb(abs(value)),
    sympy.re: lambda value: acb(value.real),
    sympy.im: lambda value: acb(value.imag),
    sympy.atan2: _real(arb.atan2),
    sympy.Max: _real(lambda *values: reduce(arb.max, values)),
    sympy.Min: _real(lambda *values: reduce(arb.min, values)),
    **{getattr(sympy, name): getattr(acb, name.lower()) for name in _NAMED_ALIKE},
    sympy.Ei: lambda z: -(-z).expint(1) if z.real < 0 else z.ei(),
    sympy.factorial: lambda z: (z + 1).gamma(),
    sympy.fresnelc: acb.fresnel_c,
    sympy.fresnels: acb.fresnel_s,
    sympy.besseli: lambda order, z: z.bessel_i(order),
    sympy.besselj: lambda order, z: z.bessel_j(order),
    sympy.besselk: lambda order, z: z.bessel_k(order),
    sympy.lowergamma: lambda order, z: z.gamma_lower(order),
    sympy.uppergamma: lambda order, z: z.gamma_upper(order),
    sympy.expint: lambda order, z: z.expint(order),
}


def ball(constant: sympy.Expr) -> Any:
    """A complex ball round a SymPy number, at the working precision."""
    if constant.is_Rational:
        return acb(fmpq(constant.p, constant.q))
    if hasattr(constant, "ball"):
        return constant.ball()
    if constant.func in FUNCTIONS:
        return FUNCTIONS[constant.func](*map(ball, constant.args))
    if constant.is_Pow:
        return ball(constant.base) ** (int(constant.exp) if constant.exp.is_Integer else ball(constant.exp))
    if constant is sympy.I:
        return acb(0, 1)
    if isinstance(constant, sympy.CRootOf):
        real = [root for root in roots(tuple(constant.poly.all_coeffs()[::-1])) if root.imag.is_zero()]
        if constant.index < len(real):  # SymPy counts the real roots first, upwards
            return real[-1 - constant.index]
    return _from_mpmath(constant)


def _from_mpmath(constant: sympy.Expr) -> Any:
    """Series, integrals and the rarer special functions go through SymPy to mpmath, whose error is an estimate."""
    digits = flint.ctx.dps + 5
    try:
        parts = constant.evalf(digits, strict=True, maxn=4 * digits).as_real_imag()
    except (PrecisionExhausted, TypeError, ValueError):
        raise Imprecise from None
    if not all(part.is_Number and part.is_finite for part in parts):
        raise Imprecise
    error = 1 + arb(0, (1, -flint.ctx.prec))
    return acb(*(arb(fmpq(*map(int, sympy.Rational(part).as_numer_denom()))) * error for part in parts))


def roots(coefficients: tuple[sympy.Expr, ...]) -> tuple[Any, ...]:
    """The roots of the polynomial with these rising coefficients, by falling real and then imaginary part."""
    return _roots(coefficients, flint.ctx.prec)


@lru_cache(maxsize=256)
def _roots(coefficients: tuple[sympy.Expr, ...], bits: int) -> tuple[Any, ...]:
    if all(coefficient.is_Rational for coefficient in coefficients):
        exact = fmpq_poly([fmpq(c.p, c.q) for c in coefficients]).numer()
        found = [root for root, count in exact.complex_roots() for _ in range(count)]
    else:
        try:
            found = acb_poly(list(map(ball, coefficients))).roots(tol=arb(2) ** (-bits // 2), maxprec=2 * bits)
        except ValueError:
            raise Imprecise from None
    found.sort(key=lambda root: -root.real.mid())
    columns: list[list[Any]] = []
    for root in found:
        if not columns or not columns[-1][0].real.overlaps(root.real):
            columns.append([])
        columns[-1].append(root)
    return tuple(root for column in columns for root in sorted(column, key=lambda root: -root.imag.mid()))


def _float(value: Any, digits: int) -> sympy.Float:
    if (middle := value.mid()).is_zero():
        return sympy.Float(0)
    mantissa, exponent = map(int, value.abs_upper().man_exp())  # so that an exact half goes up
    return binary_float(mantissa if middle > 0 else -mantissa, exponent, digits)


def to_float(value: Any, digits: int) -> sympy.Expr:
    """A real or complex ball as SymPy floats, if it is narrow enough for every digit to be right."""
    if not value.is_finite() or (not value.is_exact() and value.rel_accuracy_bits() < bits_for(digits)):
        raise Imprecise
    if type(value) is arb:
        return _float(value, digits)
    # A part that may be zero is far below the last digit of the other.
    real, imaginary = (None if 0 in part else to_float(part, digits) for part in (value.real, value.imag))
    return (real or sympy.Float(0)) if imaginary is None else (real or 0) + imaginary * sympy.I


def exponential(generator: list[list[Element]], time: sympy.Expr) -> Any:
    return (arb_mat(generator) * ball(time).real).exp()
