"""The parts of a document. Strings are plain text in every notation; all else is mathematics."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from symchain.render.grids import Grid


@dataclass(frozen=True)
class Heading:
    title: str
    level: int = 2
    """1 for the title of a whole sheet, 3 for a question, and 4 for a word that opens a paragraph."""


class Line(tuple[Any, ...]):
    """A paragraph of strings, SymPy objects, formulas and equations."""

    def __new__(cls, *parts: Any) -> Line:
        return super().__new__(cls, parts)

    def __getnewargs__(self) -> tuple[Any, ...]:
        return tuple(self)

    def written(self, words: Callable[[str], str], mathematics: Callable[[Any], str]) -> str:
        return "".join(words(part) if isinstance(part, str) else mathematics(part) for part in self)


@dataclass(frozen=True)
class Display:
    """Equations or lone parts, set off from the text. `end` is the punctuation after the last."""

    items: Sequence[Any]
    end: str = ""
    boxed: bool = False


@dataclass(frozen=True)
class Table:
    """Rows under a header. A cell is a string, mathematics, or a `Line` of both."""

    header: Sequence[Any]
    rows: Sequence[Sequence[Any]]
    alignment: str = ""
    """A letter for each column: "l", "r", or "p" for one whose text may wrap. By default all are "l"."""

    @property
    def lines(self) -> list[list[Line]]:
        return [[cell if isinstance(cell, Line) else Line(cell) for cell in row] for row in (self.header, *self.rows)]

    @property
    def sides(self) -> str:
        return self.alignment or "l" * len(self.header)


class Picture(Protocol):
    def tikz(self) -> str: ...

    def svg(self) -> str: ...

    def text(self) -> str: ...


@dataclass(frozen=True)
class Figure:
    picture: Picture


@dataclass(frozen=True)
class PageBreak:
    pass


Block = Heading | Line | Display | Grid | Table | Figure | PageBreak


def mathematics(block: Block) -> Iterator[Any]:
    """The parts of a block that are not words."""
    if isinstance(block, Table):
        yield from (part for cells in block.lines for cell in cells for part in mathematics(cell))
    elif isinstance(block, Line | Display):
        parts = block if isinstance(block, Line) else block.items
        yield from (part for part in parts if part is not ... and not isinstance(part, str))
