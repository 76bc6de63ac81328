"""SymPy's open-ended routines, cut off after a fixed amount of work.

The work is counted in function calls by a trace function. Unlike an alarm signal, that belongs to one thread, and
gives the same outcome on a slow computer as on a fast one.
"""

import inspect
import sys
from collections.abc import Callable
from functools import cache
from types import FrameType
from typing import Any

import sympy

from symchain import limits
from symchain.algebra.regions import Region
from symchain.algebra.signs import Sign

_FAILURES = (ArithmeticError, NotImplementedError, RecursionError, TypeError, ValueError, sympy.PoleError)


class _OutOfSteps(BaseException):
    """Not an Exception, which SymPy would catch."""


def bounded(routine: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    """What the routine returns; None if it fails, or makes more than `limits.search_steps` calls."""
    return _within(limits.search_steps, routine, *arguments, **options)


def looked_up(series: sympy.Expr) -> Any:
    """A hypergeometric series in special functions. The sum itself is a good answer, so the search is short."""
    _load_table()
    return _within(limits.search_steps // 15, sympy.hyperexpand, series)


@cache
def _load_table() -> None:
    sympy.hyperexpand(sympy.hyper([], [1], sympy.Dummy()))


def _within(left: int, routine: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    """The calls also count against a search that this one is part of."""
    previous: Any = sys.gettrace()
    outer = previous if getattr(previous, "__module__", None) == __name__ else None

    def count(frame: FrameType, event: str, argument: object) -> None:
        nonlocal left
        left -= 1
        if outer:
            outer(frame, event, argument)
        # Python drops an exception in a generator that is being closed, and mpmath would keep a raised precision.
        if left < 0 and not frame.f_code.co_flags & inspect.CO_GENERATOR:
            if frame.f_globals.get("__name__", "").startswith("sympy.core."):
                raise _OutOfSteps(count)

    sys.settrace(count)
    try:
        return routine(*arguments, **options)
    except _OutOfSteps as stop:
        if stop.args[0] is not count:
            raise
        return None
    except (sympy.polys.polyerrors.BasePolynomialError, *_FAILURES):
        return None
    finally:
        sys.settrace(previous)


def searched(region: Region, routine: Callable[..., Any], *arguments: sympy.Basic, share: float = 1) -> Any:
    """Like `bounded`, on a `share` of its steps, with SymPy told the sign that each parameter has on the region."""
    kinds = {Sign.POSITIVE: "positive", Sign.NONNEGATIVE: "nonnegative", Sign.NEGATIVE: "negative"}
    present = sympy.Tuple(*arguments).free_symbols & set(region.symbols)
    signed = {s: sympy.Dummy(s.name, **{kinds.get(region.sign_of(s), "real"): True}) for s in sorted(present, key=str)}
    found = _within(int(limits.search_steps * share), routine, *(argument.xreplace(signed) for argument in arguments))
    return None if found is None else found.xreplace({dummy: symbol for symbol, dummy in signed.items()})
