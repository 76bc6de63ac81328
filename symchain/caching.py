"""A cached property that cannot deadlock."""

import functools
from contextlib import nullcontext
from typing import Any, TypeVar

Value = TypeVar("Value")


class cached_property(functools.cached_property[Value]):  # noqa: TID251
    """Python 3.11 computes under one lock for all instances, so threads that nest two properties, or one and FLINT's
    precision, can wait for each other for ever. Without it, as in 3.12, a value is at worst computed twice."""

    def __set_name__(self, owner: type[Any], name: str) -> None:
        super().__set_name__(owner, name)
        self.lock = nullcontext()
