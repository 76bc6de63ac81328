"""Exact numbers on their way in and out."""

import math
import numbers
import re
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import sympy
from flint import fmpq, fmpz

from symchain import limits
from symchain.errors import ModelError

Rational: TypeAlias = fmpq

_FRACTION = re.compile(r"-?[0-9]+(?:/0*[1-9][0-9]*)?")
_DECIMAL = re.compile(r"[-+]?(?:[0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))(?:[eE][-+]?[0-9]{1,4})?")
# (digits taken literally, largest denominator recognised, relative rounding error), by bytes in the float.
# The error allows for a few operations, and for the 15 digits to which spreadsheets print a double.
_FLOATS = {8: (12, 10**6, 5e-15), 4: (6, 10**3, 2e-7), 2: (3, 10, 1e-3)}
_PRINTABLE_BITS = 14_000  # Python refuses to print an int of over 4,300 digits


def rational(value: Any) -> Rational | None:
    """The value as an exact fraction; None for a formula, whether text or SymPy."""
    kind = type(value)
    if kind is Fraction:
        return fmpq(*value.as_integer_ratio())
    if kind is int or kind is fmpq:
        return fmpq(value)
    if kind is float:
        return _from_float(value)
    if isinstance(value, str):
        if _FRACTION.fullmatch(value):
            return fmpq(str(value))
        return rational(Decimal(value)) if _DECIMAL.fullmatch(value) else None
    if isinstance(value, sympy.Basic):
        if value.is_Float:
            return rational(float(value) if value._prec <= 53 else Decimal(str(value)))
        return fmpq(value.p, value.q) if value.is_Rational else None
    if isinstance(value, numbers.Rational | fmpz):
        return fmpq(int(value.numerator), int(value.denominator))
    if hasattr(value, "_mpf_"):
        return rational(sympy.sympify(value, strict=True))
    if isinstance(value, Decimal) and value.is_finite():
        limits.check("exponent", abs(value.adjusted()), "A decimal exponent")
        return fmpq(*value.as_integer_ratio())
    if isinstance(value, numbers.Real | Decimal):
        return _from_float(value)
    if kind.__name__ in ("bool", "bool_"):  # NumPy's is not registered as a number
        return fmpq(int(value))
    raise ModelError(f"{value!r:.60} is not a number or a formula. Give a number, a SymPy expression or text.")


def _from_float(value: Any) -> Rational:
    if not math.isfinite(value):
        raise ModelError(f"{value} is not a finite number. Put a number in its place (0 for no transition).")
    literal_digits, denominator, error = _float_kind(value)
    written = Decimal(str(value))
    p, q = written.as_integer_ratio()
    if _digit_count(written.normalize()) > literal_digits:
        a, b = _last_convergent(p, q, denominator)
        if abs(a * q - p * b) / (abs(p) * b) <= error:
            return fmpq(a, b)
    return fmpq(p, q)


def _last_convergent(p: int, q: int, most: int) -> tuple[int, int]:
    """The best approximation to p/q from its continued fraction that has a denominator of at most this."""
    a, b, a_before, b_before = 1, 0, 0, 1
    while q and (following := b_before + (whole := p // q) * b) <= most:
        a, b, a_before, b_before, p, q = a_before + whole * a, following, a, b, q, p - whole * q
    return a, b


def _float_kind(value: Any) -> tuple[int, int, float]:
    return _FLOATS.get(getattr(value, "itemsize", 8), _FLOATS[8])


def _digit_count(value: Decimal) -> int:
    return len(value.as_tuple().digits)


def as_cell(value: Any) -> Any:
    """A matrix cell as it was meant: text that is a double printed to 15 to 19 digits is that float."""
    if isinstance(value, str) and len(value) > 15 and _DECIMAL.fullmatch(value):
        written = Decimal(value)
        count = _digit_count(written)
        if 15 <= count <= 19 and written in (Decimal(f"{float(value):.{count - 1}e}"), Decimal(repr(float(value)))):
            return float(value)
    return value


def rounding_error(value: Any) -> float:
    """The relative error that `value` may carry: 0 unless it is a float written to its full precision."""
    if isinstance(value, sympy.Float):
        value = float(value)
    if type(value) is not float and (not isinstance(value, numbers.Real) or isinstance(value, numbers.Rational)):
        return 0
    literal_digits, _, error = _float_kind(value)
    return error if _digit_count(Decimal(str(value)).normalize()) > literal_digits else 0


def digits(integer: int) -> str:
    """An integer of any length in decimal."""
    return str(fmpz(integer))


class _Long:
    """A SymPy number that prints although it is past Python's limit on the digits of an int."""

    p: int
    q: int

    def _sympystr(self, _printer: object) -> str:
        return str(fmpq(self.p, self.q))

    def _latex(self, _printer: object) -> str:
        fraction = rf"{'-' * (self.p < 0)}\frac{{{digits(abs(self.p))}}}{{{digits(self.q)}}}"
        return digits(self.p) if self.q == 1 else fraction

    def __hash__(self) -> int:
        return hash(sympy.Rational.from_coprime_ints(self.p, self.q))


class LongRational(_Long, sympy.Rational):
    pass


class LongInteger(_Long, sympy.Integer):
    pass


def to_sympy(value: Rational | fmpz) -> sympy.Rational:
    p, q = int(value.numerator), int(value.denominator)
    if value.height_bits() < _PRINTABLE_BITS:
        return sympy.Rational.from_coprime_ints(p, q)
    return LongInteger(p) if q == 1 else LongRational.from_coprime_ints(p, q)
