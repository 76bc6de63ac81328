"""Sequences of observations, as users give them."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from symchain.errors import ModelError


def split_text(text: str) -> list[str]:
    """The words of a text or, if it has only one, the letters."""
    words = re.findall(r"[^\s,;]+", text)
    return list(words[0]) if len(words) == 1 else words


def is_missing(value: Any) -> bool:
    """None, NaN, or the like of pandas."""
    return value is None or type(value).__name__ in ("NAType", "NaTType") or bool(value != value)


def several(data: Any) -> list[Any]:
    """One sequence or several, as a list of them. A tuple inside a sequence is an observation."""
    if isinstance(data, str):
        return [data]
    if hasattr(data, "squeeze") and getattr(data, "shape", ())[1:] == (1,):  # one column of a table
        data = data.squeeze(axis=1)
    if isinstance(data, Mapping | set | frozenset) or hasattr(data, "columns") or not isinstance(data, Iterable):
        raise ModelError("Give the observations in order: as a list or one column, or as a list of such lists.")
    data = data.tolist() if hasattr(data, "tolist") else list(data)
    if data and isinstance(data[0], Iterable) and not isinstance(data[0], str | bytes | tuple | frozenset):
        return data
    return [data]
