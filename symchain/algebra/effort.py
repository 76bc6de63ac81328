"""A bound on SymPy's open-ended routines that works in any thread, and gives the same outcome on any machine."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar

from symchain import limits

Result = TypeVar("Result")


class _Spent(BaseException):
    """No `Exception`, since SymPy catches those."""


def within_budget(work: Callable[[], Result]) -> Result | None:
    """The result, or None if it takes more than `limits.search_steps` function calls."""
    left, outer = limits.search_steps, sys.gettrace()

    def count(*_: Any) -> None:
        nonlocal left
        left -= 1
        if left < 0:
            raise _Spent

    sys.settrace(count)
    try:
        return work()
    except _Spent:
        return None
    finally:
        sys.settrace(outer)
