"""Functions that users give."""

import inspect
from contextlib import suppress
from typing import Any

from symchain.errors import ModelError


def require_arguments(function: Any, count: int, form: str) -> None:
    """Refuse, with the sentence `form`, what cannot be called with so many arguments."""
    with suppress(ValueError):  # a built-in may have no signature
        try:
            inspect.signature(function).bind(*[None] * count)
        except TypeError:
            raise ModelError(form) from None
