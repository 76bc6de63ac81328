"""Equal entries of a model are one object, and a large model has few of them. So work on them is done once."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any


def by_identity(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function with a memory, for arguments that need not be hashable."""
    known: dict[tuple[int, ...], tuple[Any, Any]] = {}

    def remembered(*elements: Any) -> Any:
        if (key := tuple(map(id, elements))) not in known:
            known[key] = function(*elements), elements  # which are kept, so that no other object takes their id
        return known[key][0]

    return remembered


def mapped(function: Callable[[Any], Any], rows: Iterable[Mapping[int, Any]]) -> list[dict[int, Any]]:
    """Sparse rows with the function applied to their entries, in the order of the columns."""
    once = by_identity(function)
    return [{j: once(row[j]) for j in sorted(row)} for row in rows]
