"""Changed copies of immutable models and results."""

from typing import Any, TypeVar

Kind = TypeVar("Kind")


def twin(original: Kind, **changes: Any) -> Kind:
    """A shallow copy with these attributes. `copy.copy` would go through `__reduce__`, and build a model anew."""
    made = object.__new__(type(original))
    vars(made).update(vars(original), **changes)
    return made
