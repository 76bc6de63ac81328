"""How a many-part answer is shown in a terminal and in a notebook."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import sympy

from symchain.algebra.decimals import decimal
from symchain.render.blocks import Block
from symchain.render.documents import Document

_MOST_BITS_SHOWN = 64


class Report(ABC):
    @abstractmethod
    def _blocks(self) -> Sequence[Block]: ...

    def text(self) -> str:
        """The answer as it is printed."""
        return Document(self._blocks()).text()

    def __repr__(self) -> str:
        return self.text()

    def _repr_markdown_(self) -> str:
        return Document(self._blocks()).markdown()


def is_long(value: sympy.Expr, bits: int = _MOST_BITS_SHOWN) -> bool:
    """Whether this is a fraction that a reader would rather see as a decimal."""
    return bool(value.is_Rational and value.q.bit_length() > bits)


def legible(value: sympy.Expr) -> list[Any]:
    """The parts of a sentence that show a value: itself, unless it is a long fraction."""
    return ["≈ ", decimal(value, 6)] if is_long(value) else [value]
