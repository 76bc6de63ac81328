"""An answer that is given as a Python object, as the text, lists and dictionaries that a shape can judge."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import sympy

from symchain.algebra import numbers
from symchain.algebra.values import exact
from symchain.chains.base import ChainBase
from symchain.results import Matrix, Vector

_LARGEST_DENOMINATOR, _FLOAT_DIGITS = 10**5, 12


def plain(value: Any) -> Any:
    """Arrays, tables and symchain's own results as lists and dictionaries."""
    if isinstance(value, ChainBase):
        value = value.matrix
    if isinstance(value, Vector | Matrix):
        return value.to_dict()
    if hasattr(value, "to_dict") and hasattr(value, "ndim"):  # pandas
        return value.to_dict("index") if value.ndim == 2 else value.to_dict()
    if isinstance(value, sympy.FiniteSet | set):
        return frozenset(value)
    return value.tolist() if hasattr(value, "tolist") else value


def as_answer(answer: Any) -> Any:
    """A float is its digits, since it may be rounded, unless it is a small fraction."""
    answer = plain(answer)
    if isinstance(answer, list | tuple):
        return _Pair(answer) if isinstance(answer, tuple) else list(map(as_answer, answer))
    if isinstance(answer, Mapping):
        return {key: as_answer(value) for key, value in answer.items()}
    if isinstance(answer, float | sympy.Float):
        return _float_text(answer)
    if isinstance(answer, sympy.Expr):
        return exact(answer)
    if isinstance(answer, bool) or not hasattr(answer, "as_integer_ratio"):
        return answer
    return str(answer) if isinstance(answer, Decimal) else sympy.Rational(*answer.as_integer_ratio())


class _Pair(list[Any]):
    """A tuple, which is a vector's entries or else one state."""

    def __init__(self, entries: tuple[Any, ...]) -> None:
        super().__init__(map(as_answer, entries))
        self.label = entries


def _float_text(value: Any) -> str:
    text = str(value)
    if text.lstrip("-") in ("inf", "nan") or len(Decimal(text).normalize().as_tuple().digits) <= _FLOAT_DIGITS:
        return text if isinstance(value, float) or value._prec < 53 else str(Decimal(text).normalize())
    if isinstance(value, sympy.Float) and value._prec > 53:
        return text
    fraction: Any = numbers.rational(value)
    return str(fraction) if fraction.q <= _LARGEST_DENOMINATOR else f"{float(value):.{_FLOAT_DIGITS - 1}e}"
