"""A table of weights over the totals of its rows, in lowest terms."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from symchain.algebra.fields import RATIONALS, Element, Field
from symchain.algebra.numbers import LongRational

Entry = Callable[[int, int], Element]
_LEAST_BITS_WORTH_SHARING = 20_000


def shares(field: Field, size: int, weight: Entry, total: Callable[[int], Element]) -> Entry:
    """Rational weights are whole. Where a row of long ones is read, they share one long gcd."""
    if field is not RATIONALS:
        return lambda t, i: weight(t, i) / total(t)
    last_read = None

    @lru_cache(1)
    def suspect(t: int) -> Any:
        """What any weight of the row has in common with the total, so has their product."""
        whole, product = total(t).p, 1
        for i in range(size):
            product = product * (weight(t, i).p or 1) % whole
        return whole.gcd(product)

    def share(t: int, i: int) -> Element:
        nonlocal last_read
        is_repeated, last_read = last_read == t, t
        above, below = weight(t, i), total(t)
        if is_repeated and above and field.bits(below) > _LEAST_BITS_WORTH_SHARING:
            common = suspect(t).gcd(above.p)
            if (least := below.p // common).bit_length() > _LEAST_BITS_WORTH_SHARING:
                return LongRational.from_coprime_ints(int(above.p // common), int(least))
        return above / below

    return share
