"""Answers in floats with every digit right: by ball arithmetic where that suffices, else from the exact answer."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from functools import cache
from itertools import chain, islice
from typing import Any

import sympy

from symchain.algebra.balls import Imprecise, bits_for, precision, rising_precisions
from symchain.algebra.decimals import decimal
from symchain.results.labelled import Labelled

_MOST_PRECISION_GROWTH = 16  # beyond that, a value is most likely an exact zero, which no ball can show


class NeedsExact(Exception):
    """No precision will do: the question has a symbol in it, or turns on an exact zero."""


def rounded(answer: Any, digits: int) -> Any:
    """An exact answer of any shape in floats. Labels, truth values and plain ints stay as they are."""
    if isinstance(answer, Labelled):
        return answer.evalf(digits)
    if isinstance(answer, sympy.Expr):
        return decimal(answer, digits)
    if type(answer) is list:
        return [rounded(x, digits) if isinstance(x, Labelled) or is_dataclass(x) else x for x in answer]
    if type(answer) is dict:
        return {key: rounded(part, digits) for key, part in answer.items()}
    if is_dataclass(answer) and not isinstance(answer, type):
        return replace(answer, **{part.name: rounded(getattr(answer, part.name), digits) for part in fields(answer)})
    return answer.numeric(digits) if hasattr(answer, "numeric") else answer


def approximated(on_balls: Callable[[], Any], exactly: Callable[[], Any], digits: int) -> Any:
    """A scalar, `Vector` or `Matrix`. Each entry comes from the lowest precision at which it is known well enough."""
    exact = cache(exactly)

    @cache
    def attempt(bits: int) -> Any:
        with precision(bits), suppress(Imprecise):
            return on_balls()
        return None

    def attempts() -> Iterator[tuple[int, Any]]:
        with suppress(NeedsExact):
            for bits in rising_precisions(digits, _MOST_PRECISION_GROWTH * 2 * (bits_for(digits) + 40)):
                if (answer := attempt(bits)) is not None:
                    yield bits, answer

    def entry(place: Any) -> sympy.Expr:
        for bits, answer in chain([found], islice(attempts(), 1, None)):
            with precision(bits), suppress(Imprecise):
                return answer._at(place)
        return decimal(exact()._at(place), digits)

    found: tuple[int, Any] = next(attempts(), (0, None))
    if (first := found[1]) is None:
        return rounded(exact(), digits)
    return first.refilled(entry, first._domain.as_written()) if isinstance(first, Labelled) else first
