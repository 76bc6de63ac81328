"""Exact powers of a sparse matrix, for a given number of steps."""

from collections.abc import Iterable, Mapping, Sequence

from symchain import limits
from symchain.algebra.fields import RATIONALS, Element, Field
from symchain.algebra.linear import Values, weighted_sum

Rows = Sequence[Mapping[int, Element]]
_BITS_PER_STEP = 64
_MOST_SCALED_BITS = 500_000
_SETTLED_BITS = 2_000  # from this size on, entries grow at least in proportion to the steps


def times(vectors: Rows, rows: Rows, field: Field) -> list[Values]:
    """Each sparse vector times the matrix."""
    size = len(rows)
    sparse_work = sum(len(rows[i]) for vector in vectors for i in vector)
    if field.has_matrices and sparse_work > size * (4 * size + len(vectors) * (4 + size / 100)):
        product = field.matrix(dense(vectors, size)) * field.matrix(dense(rows, size))
        # A ball round zero is neither equal nor unequal to it.
        return [{j: x for j, x in enumerate(row) if not x == 0} for row in product.tolist()]  # noqa: SIM201
    return [weighted_sum((value, rows[i]) for i, value in vector.items()) for vector in vectors]


def dense(rows: Rows, width: int) -> list[list[Element]]:
    return [[row.get(j, 0) for j in range(width)] for row in rows]


def advanced(vectors: Rows, rows: Rows, steps: int, field: Field) -> list[Values]:
    """Each sparse vector times the matrix to the power `steps`."""
    if field is RATIONALS and steps > 2:
        # Whole numbers need no gcd, unless a common denominator is far more than the answer has.
        _, scale = field.integral([entry for row in rows for entry in row.values()])
        if 1 < scale.bit_length() <= min(_BITS_PER_STEP * steps, _MOST_SCALED_BITS // steps):
            below = [field.integral(vector.values())[1] for vector in vectors]
            starts = [{j: x * own for j, x in vector.items()} for vector, own in zip(vectors, below)]
            found = _advanced(starts, [{j: x * scale for j, x in row.items()} for row in rows], steps, field)
            below = [own * scale**steps for own in below]
            return [{j: x / own for j, x in vector.items()} for vector, own in zip(found, below)]
    return _advanced(vectors, rows, steps, field)


def _advanced(vectors: Rows, rows: Rows, steps: int, field: Field) -> list[Values]:
    """Step by step, or by squaring if that is less work."""
    result = [dict(vector) for vector in vectors]
    size = len(rows)
    squaring_work = steps.bit_length() * size * size * (1 + size / 100 if field.has_matrices else size)
    if steps * len(vectors) * sum(map(len, rows)) <= 4 * squaring_work:
        return _stepped(result, rows, steps, steps, field)
    if size > 30 and field is RATIONALS:  # a few cheap steps show whether the squares would be too large
        _stepped(result[:1], rows, min(steps, size, 128), steps, field)
    for bit in range(steps.bit_length()):
        if bit:
            rows = times(rows, rows, field)
            _check_growth(rows, 1 << bit, steps, field)
        if steps >> bit & 1:
            result = times(result, rows, field)
    return result


def _stepped(vectors: list[Values], rows: Rows, count: int, steps: int, field: Field) -> list[Values]:
    for done in range(1, count + 1):
        vectors = times(vectors, rows, field)
        if done & (done - 1) == 0:
            _check_growth(vectors, done, steps, field)
    return vectors


def _check_growth(vectors: Iterable[Mapping[int, Element]], done: int, steps: int, field: Field) -> None:
    """Refuse early what would pass a limit by the last step."""
    sizes = [field.bits(value) for vector in vectors for value in vector.values()]
    if done < 16 or max(sizes, default=0) < _SETTLED_BITS:
        return
    # A polynomial's terms grow with each generator, and its coefficients once more.
    growth = (steps // done) ** min(1 + len(field.generators), 3)
    mend = "Use a symbol for the number of steps, or numeric()"
    if field is RATIONALS:
        limits.check("number_bits", max(sizes) * growth, f"The size in bits of an entry after {steps:,} steps", mend)
    limits.check("answer_bits", sum(sizes) * growth, f"The size in bits of the answer after {steps:,} steps", mend)
