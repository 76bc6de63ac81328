"""What the formats share that set their mathematics from LaTeX: the walk over a document, and its fitting."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain
from typing import Any

from symchain.render.blocks import Block, Display, Figure, Heading, Line, PageBreak, Picture, Table, mathematics
from symchain.render.fitting import Aligned, Fitter
from symchain.render.formulas import Equation, written
from symchain.render.grids import Grid
from symchain.render.labels import words_latex
from symchain.render.measure import width

_WIDEST_INLINE = 24.0
_GAP = r" \qquad "


class Markup(ABC):
    page_break = ""

    @abstractmethod
    def words(self, text: str) -> str: ...

    @abstractmethod
    def inline(self, latex: str) -> str: ...

    @abstractmethod
    def display(self, lines: Sequence[Aligned]) -> str: ...

    @abstractmethod
    def heading(self, heading: Heading) -> str: ...

    @abstractmethod
    def table(self, table: Table) -> str: ...

    @abstractmethod
    def figure(self, picture: Picture) -> str: ...

    def paragraph(self, text: str) -> str:
        return text

    def joined(self, parts: Sequence[tuple[Block, str]]) -> str:
        return "\n\n".join(text for _, text in parts if text)

    def line(self, line: Line) -> str:
        return line.written(self.words, lambda part: self.inline(written(part, latex=True)))

    def body(self, blocks: Sequence[Block]) -> str:
        parts: list[tuple[Block, str]] = []
        context = cache(lambda: " ".join(written(x, True) for block in blocks for x in mathematics(block)))
        fitter = Fitter(context)
        for block in chain.from_iterable(map(_without_long_inlines, blocks)):
            match block:
                case Heading():
                    parts.append((block, self.heading(block)))
                    fitter = Fitter(context)
                case Line():
                    parts.append((block, self.paragraph(self.line(block))))
                case Display():
                    *lines, last = _lines(block, fitter)
                    if definitions := fitter.definitions(block.end):
                        last = Aligned(last.left, last.right.removesuffix(block.end))
                    parts.append((block, self.display([*lines, last])))
                    if definitions:
                        parts += [(Line("where"), self.paragraph("where")), (block, self.display(definitions))]
                case Table():
                    parts.append((block, self.table(block)))
                case Figure():
                    parts.append((block, self.figure(block.picture)))
                case PageBreak():
                    parts.append((block, self.page_break))
        return self.joined(parts)


def _without_long_inlines(block: Block) -> Iterator[Block]:
    """Mathematics that is too wide for a line of text is displayed, and takes its punctuation along."""
    if not isinstance(block, Line):
        yield Display([block]) if isinstance(block, Grid) else block
        return
    held: list[Any] = []
    parts = list(block)
    while parts:
        part = parts.pop(0)
        if isinstance(part, str) or (width(latex := written(part, True)) <= _WIDEST_INLINE and r"\begin" not in latex):
            held.append(part)
            continue
        end = parts[0][:1] if parts and isinstance(parts[0], str) and parts[0][:1] in ".,;" else ""
        parts[:1] = [parts[0][len(end) :].lstrip()] if parts and isinstance(parts[0], str) else parts[:1]
        yield from [Line(*held)] * any(map(_is_visible, held))
        yield Display([part], end)
        held = []
    yield from [Line(*held)] * any(map(_is_visible, held))


def _is_visible(part: Any) -> bool:
    return not isinstance(part, str) or bool(part.strip())


def _lines(display: Display, fitter: Fitter) -> list[Aligned]:
    items, indent = display.items, fitter.indent(display.items)
    lines: list[Aligned] = []
    for place, item in enumerate(items, start=1):
        if item is ...:
            lines.append(Aligned("", r"\ \vdots"))
            continue
        note = Line(*item.note if isinstance(item, Equation) else ())
        after = r"\quad " * bool(note) + note.written(words_latex, lambda part: written(part, latex=True))
        tabular = isinstance(item.sides[-1] if isinstance(item, Equation) else item, Grid)
        mark = "" if tabular or display.boxed else display.end if place == len(items) else ","
        lines += fitter.lines(item, indent, after + mark)
    flat = _GAP.join(f"{left} {right}".strip() for left, right in lines)
    if len(lines) == len(items) and ... not in items and width(flat) <= fitter.page - 1:
        lines = [Aligned("", flat)]
    if display.boxed and len(lines) == 1 and width(flat) <= fitter.page - 1:
        return [Aligned("", rf"\boxed{{{flat}}}")]
    return lines


def stacked(lines: Sequence[Aligned], environment: str = "align*") -> str:
    """A line by itself, or several in an environment that aligns them."""
    if len(lines) == 1:
        return " ".join(lines[0]).strip()
    rows = (f"{left} &{right}".strip() for left, right in lines)
    return rf"\begin{{{environment}}}" + "\n" + " \\\\\n".join(rows) + "\n" + rf"\end{{{environment}}}"
