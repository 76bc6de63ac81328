"""SymPy floats that print as a value rounded. Near a half in the last digit, the nearest float may lie across it."""

from functools import lru_cache

import sympy
from mpmath.libmp import MPZ, dps_to_prec, from_int, mpf_div, mpf_log, mpf_pow_int, round_up, to_int

_SPARE_BITS = 128


def binary_float(mantissa: int, exponent: int, digits: int) -> sympy.Float:
    """For mantissa * 2**exponent. A half goes away from zero."""
    size, length = abs(mantissa), mantissa.bit_length()
    bits, scale, shift, most = _scaling(length + exponent, digits)
    if (excess := length - bits) > 0:
        quarters = size * scale >> shift + length  # of a unit in the last digit
        quarter = (quarters if quarters < most else quarters // 10) & 3
        carry = 0 if quarter == 1 else (1 << excess) - 1 if quarter == 2 else 1 << excess - 1
        size, exponent = size + carry >> excess, exponent + excess
    return sympy.Float._new((int(mantissa < 0), MPZ(size), exponent, size.bit_length()), bits, zero=False)


@lru_cache(maxsize=1024)
def _scaling(height: int, digits: int) -> tuple[int, int, int, int]:
    """For a value just below 2**height: the power of ten that gives it `digits` whole digits, or one more."""
    bits, wide = dps_to_prec(digits), height.bit_length() + _SPARE_BITS
    decades = mpf_div(mpf_log((0, MPZ(1), height - 1, 1), wide), mpf_log(from_int(10), wide), wide)
    power = digits - 1 - to_int(decades, "f")
    _, scale, exponent, _ = mpf_pow_int(from_int(10), power, bits + wide, round_up)
    return bits, int(scale) << _SPARE_BITS, _SPARE_BITS - exponent - height - 2, 4 * 10**digits
