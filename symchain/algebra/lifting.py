"""The exact solution of a large integer system, by refining one in floats (Wan's method).

Each step finds a few dozen more bits of x in floats, and keeps the exact residual in machine integers, so that
A X = 2^bits b - residual always holds. A continued fraction then gives the denominator. Floats only make guesses:
`_fractions` proves the answer from that identity.
"""

import math
from collections.abc import Sequence
from itertools import repeat

import numpy
from flint import fmpz

from symchain.algebra.factors import Array, Factors, Inverse, Sparse
from symchain.algebra.systems import Row, Solution, sides_of

_WORD = 62  # bits that a signed machine integer holds with room for a carry
_SPARE_BITS = 160  # past the denominator: for the residual, the norm of A, and a factor that the first entry lacks
_FIRST_TRY = 512
_MOST_BYTES = 2**31


def lifted(rows: Sequence[Row], is_dense: bool) -> Solution | None:
    """None if the entries are too long for machine integers, or the system too ill-conditioned for floats."""
    sides, size = sides_of(rows), len(rows)
    inverse: Inverse | Factors
    try:
        right = -numpy.array([[int(row.get(side, 0)) for side in sides] for row in rows], numpy.int64)
        if is_dense:
            matrix = numpy.array([list(map(int, map(row.get, range(size), repeat(0)))) for row in rows], numpy.int64)
            rough = matrix.astype(float)
            diagonal, inverse = numpy.diagonal(rough), Inverse(rough)
        else:
            inner = [{j: int(value) for j, value in row.items() if j >= 0} for row in rows]
            matrix, rough = Sparse(inner, numpy.int64), Sparse(inner, float)
            diagonal = numpy.array([row[i] for i, row in enumerate(inner)], float)
            inverse = Factors([{j: float(value) for j, value in row.items()} for row in inner])
    except (OverflowError, ZeroDivisionError, numpy.linalg.LinAlgError):
        return None
    norm = int((abs(rough) @ numpy.ones((size, 1))).max() * 1.001) + 1
    height = math.ceil(numpy.log2(numpy.abs(diagonal)).sum())  # this bounds the determinant of an M-matrix
    if height * right.size // 2 > _MOST_BYTES:
        return None
    with numpy.errstate(all="ignore"):
        for step in range(_step_bits(rough, inverse, size), 0, -8):
            if (found := _refined(matrix, inverse, right, norm, height, step)) is not None:
                numerators, denominator = found
                width = len(sides)
                return Solution(lambda i: dict(zip(sides, numerators[i * width : (i + 1) * width])), denominator)  # noqa: B023
    return None


def _step_bits(rough: Array, inverse: Array, size: int) -> int:
    """The whole bytes by which a solve in floats shrinks the error that earlier ones have left."""
    error = numpy.sin(numpy.arange(1.0, size + 1) ** 2)[:, None]
    for _ in range(3):
        error /= numpy.abs(error).max() or 1
        error -= inverse @ (rough @ error)
    kept = max(numpy.abs(error).max(), 2.0**-50)
    return int(-math.log2(kept) - 1) // 8 * 8 if kept < 1 else 0


def _refined(
    matrix: Array, inverse: Array, residual: Array, norm: int, height: int, step: int
) -> tuple[list[fmpz], fmpz] | None:
    digits: list[Array] = []
    most, next_try = 2 * (height + _SPARE_BITS), _FIRST_TRY
    while True:
        guess = inverse @ residual
        shift = step if digits else 0
        guess *= 2.0**shift
        largest = numpy.abs(guess).max()
        if not largest < 2.0**_WORD:
            return None
        digits.append(guess.round().astype(numpy.int64))
        # Machine integers wrap round, which is harmless if the true result fits. Floats show that it does.
        if largest * norm > 2.0**_WORD or float(numpy.abs(residual).max()) * 2.0**shift > 2.0**_WORD:
            rough = residual * 2.0**shift - matrix @ digits[-1].astype(float)
            if not numpy.abs(rough).max() + (largest + 1) * norm * len(guess) * 2.0**-50 < 2.0**_WORD:
                return None
        residual = (residual << shift) - matrix @ digits[-1]
        if (bits := step * (len(digits) - 1)) >= next_try:
            found = _fractions(digits, step, norm, int(numpy.abs(residual).max()))
            if found is not None or bits >= most:
                return found
            next_try = min(most, bits * 5 // 4 if 3 * bits > most else 2 * bits)


def _integers(digits: Sequence[Array], step: int) -> list[fmpz]:
    """The numbers with these signed digits in base 2^step, the highest first."""
    width, carry = step // 8, numpy.zeros(digits[0].size, numpy.int64)
    packed = numpy.empty((len(digits) - 1, carry.size, width), numpy.uint8)
    for place, digit in zip(packed, reversed(digits)):
        carry += digit.ravel()
        place[:] = carry.astype("<i8").view(numpy.uint8).reshape(-1, 8)[:, :width]
        carry >>= step
    whole, bits = (carry + digits[0].ravel()).tolist(), step * len(packed)
    columns = packed.view(f"V{width}")[:, :, 0].T
    return [fmpz((top << bits) + int.from_bytes(low.tobytes(), "little")) for top, low in zip(whole, columns)]


def _fractions(digits: Sequence[Array], step: int, norm: int, residual: int) -> tuple[list[fmpz], fmpz] | None:
    """Numerators N and a denominator D with A N = D b, if the digits suffice.

    A N - D b is whole, and equals A (N - D X / 2^bits) - D residual / 2^bits. If both terms are below 1/2, it is 0.
    """
    bits = step * (len(digits) - 1)
    (first,) = _integers([digit[:1, :1] for digit in digits], step)
    if (denominator := _denominator(first, bits, bits // 2 - 48)) is None:
        return None
    # Only the leading digits matter now, unless the first entry's denominator is far from the common one.
    for count in dict.fromkeys(
        (min(len(digits), (denominator.bit_length() + 2 * _SPARE_BITS) // step + 2), len(digits))
    ):
        found = _rounded(_integers(digits[:count], step), step * (count - 1), denominator, norm)
        if found is not None and (2 * found[1] * residual).bit_length() <= bits:
            return found
    return None


def _rounded(values: list[fmpz], bits: int, denominator: fmpz, norm: int) -> tuple[list[fmpz], fmpz] | None:
    """The whole numbers within 1/(4 norm) of D times each value over 2^bits, where D grows until there are such."""
    close, half = bits - (4 * norm).bit_length(), fmpz(1) << bits - 1
    numerators, place, settled = list(values), 0, 0
    while settled < len(values):  # round and round: starting again whenever D grows would be quadratic
        room = bits - denominator.bit_length() - _WORD - 1  # the digits left out weigh less than a word in the last
        if room < bits - close:
            return None
        product = values[place] * denominator
        nearest = (product + half) >> bits
        if (product - (nearest << bits)).bit_length() <= close:
            numerators[place], place, settled = nearest, (place + 1) % len(values), settled + 1
        elif (extra := _denominator(product, bits, room // 2)) is None or extra == 1:
            return None
        else:
            denominator, settled = denominator * extra, 0
    return numerators, denominator


def _denominator(value: fmpz, bits: int, most_bits: int) -> fmpz | None:
    """That of the convergent to value / 2^bits which is followed by a leap, if it has no more than these bits."""
    a, b = fmpz(1) << bits, value % (fmpz(1) << bits)
    before, current = fmpz(0), fmpz(1)
    while b:
        whole, rest = divmod(a, b)
        following = before + whole * current
        if following.bit_length() > most_bits:
            return current if whole.bit_length() > 40 else None
        a, b, before, current = b, rest, current, following
    return current
